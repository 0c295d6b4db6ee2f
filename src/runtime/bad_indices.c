/* The ledger of bad indices. It reads records through a queue of its own, so that no read waits
 * behind other commands. A record stays unread until a read has followed the end of its kernels. */
#include "runtime/bad_indices.h"

#include "runtime/buffer.h"
#include "system/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Calls that do not block spend a marker and a few reads at most once in this time. A shorter one
 * would raise a bad index sooner, and take more from a loop of small calls. */
static const double POLL_SECONDS = 0.01;

/* Every byte of CLMVI_NO_BAD_INDEX. */
enum { CLEAR_BYTE = 0xff };

struct clmvi_bad_indices {
  clmvi_ledger *ledger;
  cl_mem buffer;
  size_t slots;
  uint32_t *values; /* room for a copy of the buffer */
  clmvi_teller *tell;
  void *notes;
  bool lent; /* it belongs to the ledger, and serves calls that have no owner */

  /* The ledger's lock guards the rest. */
  size_t users;
  bool overlapped;           /* several calls have had it at once since there was no user */
  cl_command_queue borrower; /* of a lent record that is in use or unread; only compared */
  cl_command_queue queue;    /* of the latest kernel, retained; NULL unless it is unread */
  cl_event fence;            /* follows all its kernels; NULL if there is no such event yet */
  clmvi_bad_indices *next_unread, *next_lent;
};

struct clmvi_ledger {
  clmvi_device device; /* apart from the context's, for its queue */
  atomic_size_t references;
  atomic_size_t unread_count;
  atomic_size_t users; /* of all records */

  clmvi_mutex lock;          /* guards the rest */
  clmvi_bad_indices *unread; /* the oldest first */
  clmvi_bad_indices *lent;
  clmvi_bad_indices **unread_end;
  double next_poll, next_fence; /* by clmvi_now() */
};

static size_t bytes_of(const clmvi_bad_indices *record) {
  return record->slots * sizeof *record->values;
}

static void set_fence(clmvi_bad_indices *record, cl_event fence) {
  if (fence)
    clRetainEvent(fence);
  if (record->fence)
    clReleaseEvent(record->fence);
  record->fence = fence;
}

static void destroy(clmvi_bad_indices *record) {
  if (record->buffer)
    clReleaseMemObject(record->buffer);
  free(record->values);
  free(record->notes);
  free(record);
}

static cl_int allocate(clmvi_bad_indices *record, const void *notes, size_t note_bytes) {
  clmvi_device *device = &record->ledger->device;
  if (note_bytes > 0) {
    record->notes = malloc(note_bytes);
    CLMVI_TRY(clmvi_allocated(record->notes, note_bytes));
    memcpy(record->notes, notes, note_bytes);
  }
  record->values = malloc(bytes_of(record));
  CLMVI_TRY(clmvi_allocated(record->values, bytes_of(record)));
  memset(record->values, CLEAR_BYTE, bytes_of(record));
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, (int64_t)bytes_of(record),
                                record->values, &record->buffer));
  return clmvi_buffer_commit(device, record->buffer);
}

cl_int clmvi_bad_indices_create(clmvi_ledger *ledger, size_t slots, clmvi_teller *tell,
                                const void *notes, size_t note_bytes, clmvi_bad_indices **record) {
  clmvi_bad_indices *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  *made = (clmvi_bad_indices){.ledger = ledger, .slots = slots, .tell = tell, .users = 1};
  const cl_int status = allocate(made, notes, note_bytes);
  if (status != CL_SUCCESS) {
    destroy(made);
    return status;
  }
  atomic_fetch_add(&ledger->users, 1);
  *record = made;
  return CL_SUCCESS;
}

/* The one that the queue has already, or else an idle one, or NULL. */
static clmvi_bad_indices *find_lent(const clmvi_ledger *ledger, cl_command_queue queue) {
  clmvi_bad_indices *idle = NULL;
  for (clmvi_bad_indices *record = ledger->lent; record; record = record->next_lent) {
    if (record->users == 0 && !record->queue)
      idle = record;
    else if (queue && record->borrower == queue)
      return record;
  }
  return idle;
}

cl_int clmvi_bad_indices_borrow(clmvi_ledger *ledger, cl_command_queue queue, size_t slots,
                                clmvi_teller *tell, clmvi_bad_indices **record) {
  clmvi_mutex_lock(&ledger->lock);
  *record = find_lent(ledger, queue);
  if (*record) {
    (*record)->overlapped = (*record)->users > 0;
    (*record)->users++;
    (*record)->borrower = queue;
    atomic_fetch_add(&ledger->users, 1);
  }
  clmvi_mutex_unlock(&ledger->lock);
  if (*record)
    return CL_SUCCESS;

  CLMVI_TRY(clmvi_bad_indices_create(ledger, slots, tell, NULL, 0, record));
  clmvi_mutex_lock(&ledger->lock);
  (*record)->lent = true;
  (*record)->borrower = queue;
  (*record)->next_lent = ledger->lent;
  ledger->lent = *record;
  clmvi_mutex_unlock(&ledger->lock);
  return CL_SUCCESS;
}

static void destroy_if_unwanted(clmvi_bad_indices *record) {
  if (record->users == 0 && !record->queue && !record->lent)
    destroy(record);
}

void clmvi_bad_indices_release(clmvi_bad_indices *record) {
  if (!record)
    return;
  clmvi_ledger *ledger = record->ledger;
  clmvi_mutex_lock(&ledger->lock);
  record->users--;
  atomic_fetch_sub(&ledger->users, 1);
  destroy_if_unwanted(record);
  clmvi_mutex_unlock(&ledger->lock);
}

cl_mem clmvi_bad_indices_buffer(const clmvi_bad_indices *record) { return record->buffer; }

/* A marker without a wait list follows all earlier commands, on any kind of queue. */
static cl_int ensure_fence(clmvi_bad_indices *record) {
  if (record->fence)
    return CL_SUCCESS;
  return CLMVI_CALL(clEnqueueMarkerWithWaitList, record->queue, 0, NULL, &record->fence);
}

static void list_as_unread(clmvi_bad_indices *record, const clmvi_chain *chain) {
  clmvi_ledger *ledger = record->ledger;
  if (!record->queue) {
    record->next_unread = NULL;
    *ledger->unread_end = record;
    ledger->unread_end = &record->next_unread;
    atomic_fetch_add(&ledger->unread_count, 1);
  }
  if (record->queue != chain->queue) {
    clRetainCommandQueue(chain->queue);
    if (record->queue)
      clReleaseCommandQueue(record->queue);
    record->queue = chain->queue;
  }
  /* Borrowers may come here in another order than that of their kernels. */
  const bool is_last = !record->lent || (chain->in_order && !record->overlapped);
  set_fence(record, is_last ? chain->latest : NULL);
}

cl_int clmvi_bad_indices_launched(clmvi_bad_indices *record, const clmvi_chain *chain) {
  if (!chain->started)
    return CL_SUCCESS;
  clmvi_ledger *ledger = record->ledger;
  const double time = clmvi_now();
  cl_int status = CL_SUCCESS;
  clmvi_mutex_lock(&ledger->lock);
  list_as_unread(record, chain);
  /* Each launch voids the fence, so a loop of them would never be polled without this. */
  if (time >= ledger->next_fence) {
    ledger->next_fence = time + POLL_SECONDS;
    ledger->next_poll = time;
    status = ensure_fence(record);
  }
  clmvi_mutex_unlock(&ledger->lock);
  return status;
}

/* Takes the record that `link` points to off the list of unread ones. */
static void unlist(clmvi_ledger *ledger, clmvi_bad_indices **link) {
  clmvi_bad_indices *record = *link;
  *link = record->next_unread;
  if (!*link)
    ledger->unread_end = link;
  atomic_fetch_sub(&ledger->unread_count, 1);
  set_fence(record, NULL);
  clReleaseCommandQueue(record->queue);
  record->queue = NULL;
  destroy_if_unwanted(record);
}

/* Reads the record. If it holds a bad index, clears it and raises that. */
static cl_int read_and_clear(clmvi_bad_indices *record, clmv_bad_index *found) {
  /* Committing the buffer has made the queue. */
  cl_command_queue reader = record->ledger->device.queue;
  CLMVI_TRY(CLMVI_CALL(clEnqueueReadBuffer, reader, record->buffer, CL_TRUE, 0, bytes_of(record),
                       record->values, 0, NULL, NULL));
  size_t slot = 0;
  while (slot < record->slots && record->values[slot] == CLMVI_NO_BAD_INDEX)
    slot++;
  if (slot == record->slots)
    return CL_SUCCESS;
  const uint32_t value = record->values[slot];
  memset(record->values, CLEAR_BYTE, bytes_of(record));
  CLMVI_TRY(CLMVI_CALL(clEnqueueWriteBuffer, reader, record->buffer, CL_TRUE, 0, bytes_of(record),
                       record->values, 0, NULL, NULL));
  /* The record is cleared, so another status would lose the bad index. */
  clmvi_queue_finish(reader);
  clmv_bad_index told = {0};
  record->tell(record->notes, slot, value, &told);
  if (found)
    *found = told;
  return CLMV_ERROR_INDEX;
}

static bool was_read(cl_int status) { return status == CL_SUCCESS || status == CLMV_ERROR_INDEX; }

cl_int clmvi_bad_indices_read(clmvi_bad_indices *record, clmv_bad_index *found) {
  clmvi_ledger *ledger = record->ledger;
  clmvi_mutex_lock(&ledger->lock);
  const cl_int status = read_and_clear(record, found);
  if (was_read(status) && record->queue) {
    clmvi_bad_indices **link = &ledger->unread;
    while (*link != record)
      link = &(*link)->next_unread;
    unlist(ledger, link);
  }
  clmvi_mutex_unlock(&ledger->lock);
  return status;
}

cl_int clmvi_bad_indices_await(clmvi_bad_indices *record, clmvi_chain *chain) {
  cl_int status = clmvi_chain_wait(chain, true);
  if (status == CL_SUCCESS)
    status = clmvi_bad_indices_read(record, NULL);
  if (!was_read(status)) {
    clmvi_mutex_lock(&record->ledger->lock);
    list_as_unread(record, chain);
    clmvi_mutex_unlock(&record->ledger->lock);
  }
  return status;
}

/* `all` also reads records whose latest kernel is in flight, for what earlier ones have met. */
static cl_int read_unread(clmvi_ledger *ledger, bool all, clmv_bad_index *found) {
  for (clmvi_bad_indices **link = &ledger->unread; *link;) {
    bool ended = false;
    /* The caller may never flush this queue again. */
    if (!(*link)->fence) {
      CLMVI_TRY(ensure_fence(*link));
      CLMVI_TRY(CLMVI_CALL(clFlush, (*link)->queue));
    }
    CLMVI_TRY(clmvi_event_query_end((*link)->fence, &ended));
    cl_int status = CL_SUCCESS;
    if (ended || all)
      status = read_and_clear(*link, found);
    if (ended && was_read(status))
      unlist(ledger, link);
    else
      link = &(*link)->next_unread;
    CLMVI_TRY(status);
  }
  return CL_SUCCESS;
}

cl_int clmvi_ledger_poll(clmvi_ledger *ledger) {
  if (atomic_load(&ledger->unread_count) == 0 || !clmvi_mutex_try(&ledger->lock))
    return CL_SUCCESS;
  const double time = clmvi_now();
  cl_int status = CL_SUCCESS;
  if (time >= ledger->next_poll) {
    ledger->next_poll = time + POLL_SECONDS;
    status = read_unread(ledger, false, NULL);
  }
  clmvi_mutex_unlock(&ledger->lock);
  if (status == CLMV_ERROR_INDEX)
    clmvi_say_first("this call was not made, since an earlier one failed: ");
  return status;
}

cl_int clmvi_ledger_read(clmvi_ledger *ledger, clmv_bad_index *found) {
  if (atomic_load(&ledger->unread_count) == 0)
    return CL_SUCCESS;
  clmvi_mutex_lock(&ledger->lock);
  const cl_int status = read_unread(ledger, true, found);
  clmvi_mutex_unlock(&ledger->lock);
  if (status == CLMV_ERROR_INDEX)
    clmvi_say_first("an earlier call failed: ");
  return status;
}

bool clmvi_ledger_is_in_use(const clmvi_ledger *ledger) {
  return atomic_load(&ledger->users) > 0 || atomic_load(&ledger->unread_count) > 0;
}

cl_int clmvi_ledger_create(const clmvi_device *device, clmvi_ledger **made) {
  clmvi_ledger *ledger = calloc(1, sizeof *ledger);
  CLMVI_TRY(clmvi_allocated(ledger, sizeof *ledger));
  clmvi_device_init(&ledger->device, device->opencl, device->id, &device->facts);
  atomic_init(&ledger->references, 1);
  atomic_init(&ledger->unread_count, 0);
  atomic_init(&ledger->users, 0);
  clmvi_mutex_init(&ledger->lock);
  ledger->unread_end = &ledger->unread;
  *made = ledger;
  return CL_SUCCESS;
}

clmvi_ledger *clmvi_ledger_retain(clmvi_ledger *ledger) {
  atomic_fetch_add(&ledger->references, 1);
  return ledger;
}

void clmvi_ledger_release(clmvi_ledger *ledger) {
  if (!ledger || atomic_fetch_sub(&ledger->references, 1) > 1)
    return;
  while (ledger->unread)
    unlist(ledger, &ledger->unread);
  while (ledger->lent) {
    clmvi_bad_indices *record = ledger->lent;
    ledger->lent = record->next_lent;
    destroy(record);
  }
  clmvi_device_release(&ledger->device);
  clmvi_mutex_destroy(&ledger->lock);
  free(ledger);
}
