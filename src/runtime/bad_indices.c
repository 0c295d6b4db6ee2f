/* The ledger of marks. Marks are read through a queue of its own, so that no read waits behind the
 * caller's commands. They stay unread until a read has followed the end of all their kernels. */
#include "runtime/bad_indices.h"

#include "runtime/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Calls that do not block spend a marker and a few reads on marks at most once in this time. A
 * shorter one would raise a bad index sooner, and take more from a loop of small calls. */
static const int64_t PAUSE_MICROSECONDS = 10000;

/* Every byte of CLMVI_NO_MARK. */
enum { UNMARKED_BYTE = 0xff };

struct clmvi_marks {
  struct clmvi_ledger *ledger;
  cl_mem buffer;
  size_t slots;
  uint32_t *values; /* room for a copy of the buffer */
  clmvi_teller *tell;
  void *notes;
  bool lent; /* they belong to the ledger, and serve calls that have no owner */

  /* The ledger's lock guards the rest. */
  size_t users;
  bool overlapped;           /* several calls have had them at once since there was no user */
  cl_command_queue borrower; /* of lent marks that are in use or unread; only compared */
  cl_command_queue queue;    /* of the latest kernel, retained; NULL unless they are unread */
  cl_event fence;            /* follows all their kernels; NULL if there is no such event yet */
  clmvi_marks *next_unread, *next_lent;
};

typedef struct clmvi_ledger {
  atomic_size_t references;
  atomic_size_t unread_count;
  atomic_size_t users; /* of all marks */

  pthread_mutex_t lock; /* guards the rest */
  cl_command_queue reader;
  clmvi_marks *unread, *lent; /* the oldest unread ones come first */
  clmvi_marks **unread_end;
  int64_t next_poll, next_fence; /* by now() */
} ledger;

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static size_t bytes_of(const clmvi_marks *marks) { return marks->slots * sizeof *marks->values; }

static void set_fence(clmvi_marks *marks, cl_event fence) {
  if (fence)
    clRetainEvent(fence);
  if (marks->fence)
    clReleaseEvent(marks->fence);
  marks->fence = fence;
}

static void destroy(clmvi_marks *marks) {
  if (marks->buffer)
    clReleaseMemObject(marks->buffer);
  free(marks->values);
  free(marks->notes);
  free(marks);
}

static cl_int open_reader(ledger *self, clmv_context context) {
  cl_int status = CL_SUCCESS;
  pthread_mutex_lock(&self->lock);
  if (!self->reader)
    self->reader = clCreateCommandQueue(context->opencl, context->device, 0, &status);
  pthread_mutex_unlock(&self->lock);
  return clmvi_opencl(status, "clCreateCommandQueue");
}

static cl_int equip(clmvi_marks *marks, clmv_context context, const void *notes,
                    size_t note_bytes) {
  CLMVI_TRY(open_reader(marks->ledger, context));
  if (note_bytes > 0) {
    marks->notes = malloc(note_bytes);
    CLMVI_TRY(clmvi_allocated(marks->notes, note_bytes));
    memcpy(marks->notes, notes, note_bytes);
  }
  marks->values = malloc(bytes_of(marks));
  CLMVI_TRY(clmvi_allocated(marks->values, bytes_of(marks)));
  memset(marks->values, UNMARKED_BYTE, bytes_of(marks));
  CLMVI_TRY(clmvi_buffer_create(context, CL_MEM_READ_WRITE, (int64_t)bytes_of(marks), marks->values,
                                &marks->buffer));
  return clmvi_buffer_commit(context, marks->buffer);
}

cl_int clmvi_marks_create(clmv_context context, size_t slots, clmvi_teller *tell, const void *notes,
                          size_t note_bytes, clmvi_marks **marks) {
  clmvi_marks *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  *made = (clmvi_marks){.ledger = context->ledger, .slots = slots, .tell = tell, .users = 1};
  const cl_int status = equip(made, context, notes, note_bytes);
  if (status != CL_SUCCESS) {
    destroy(made);
    return status;
  }
  atomic_fetch_add(&context->ledger->users, 1);
  *marks = made;
  return CL_SUCCESS;
}

/* Those that the queue has already, or else idle ones, or NULL. */
static clmvi_marks *find_lent(const ledger *self, cl_command_queue queue) {
  clmvi_marks *idle = NULL;
  for (clmvi_marks *marks = self->lent; marks; marks = marks->next_lent) {
    if (marks->users == 0 && !marks->queue)
      idle = marks;
    else if (queue && marks->borrower == queue)
      return marks;
  }
  return idle;
}

cl_int clmvi_marks_borrow(clmv_context context, cl_command_queue queue, size_t slots,
                          clmvi_teller *tell, clmvi_marks **marks) {
  ledger *self = context->ledger;
  pthread_mutex_lock(&self->lock);
  *marks = find_lent(self, queue);
  if (*marks) {
    (*marks)->overlapped = (*marks)->users++ > 0;
    (*marks)->borrower = queue;
    atomic_fetch_add(&self->users, 1);
  }
  pthread_mutex_unlock(&self->lock);
  if (*marks)
    return CL_SUCCESS;

  CLMVI_TRY(clmvi_marks_create(context, slots, tell, NULL, 0, marks));
  pthread_mutex_lock(&self->lock);
  (*marks)->lent = true;
  (*marks)->borrower = queue;
  (*marks)->next_lent = self->lent;
  self->lent = *marks;
  pthread_mutex_unlock(&self->lock);
  return CL_SUCCESS;
}

static void destroy_if_unwanted(clmvi_marks *marks) {
  if (marks->users == 0 && !marks->queue && !marks->lent)
    destroy(marks);
}

void clmvi_marks_release(clmvi_marks *marks) {
  if (!marks)
    return;
  ledger *self = marks->ledger;
  pthread_mutex_lock(&self->lock);
  marks->users--;
  atomic_fetch_sub(&self->users, 1);
  destroy_if_unwanted(marks);
  pthread_mutex_unlock(&self->lock);
}

cl_mem clmvi_marks_buffer(const clmvi_marks *marks) { return marks->buffer; }

/* A marker without a wait list follows all earlier commands, on any kind of queue. */
static cl_int ensure_fence(clmvi_marks *marks) {
  if (marks->fence)
    return CL_SUCCESS;
  return CLMVI_CALL(clEnqueueMarkerWithWaitList, marks->queue, 0, NULL, &marks->fence);
}

static void enter(clmvi_marks *marks, const clmvi_chain *chain) {
  ledger *self = marks->ledger;
  if (!marks->queue) {
    marks->next_unread = NULL;
    *self->unread_end = marks;
    self->unread_end = &marks->next_unread;
    atomic_fetch_add(&self->unread_count, 1);
  }
  if (marks->queue != chain->queue) {
    clRetainCommandQueue(chain->queue);
    if (marks->queue)
      clReleaseCommandQueue(marks->queue);
    marks->queue = chain->queue;
  }
  /* Borrowers may come here in another order than that of their kernels. */
  const bool is_last = !marks->lent || (chain->in_order && !marks->overlapped);
  set_fence(marks, is_last ? chain->latest : NULL);
}

cl_int clmvi_marks_launched(clmvi_marks *marks, const clmvi_chain *chain) {
  if (!chain->started)
    return CL_SUCCESS;
  ledger *self = marks->ledger;
  const int64_t time = now();
  cl_int status = CL_SUCCESS;
  pthread_mutex_lock(&self->lock);
  enter(marks, chain);
  /* Each launch voids the fence, so a loop of them would never be polled without this. */
  if (time >= self->next_fence) {
    self->next_fence = time + PAUSE_MICROSECONDS;
    self->next_poll = time;
    status = ensure_fence(marks);
  }
  pthread_mutex_unlock(&self->lock);
  return status;
}

/* Takes the marks that `link` points to off the list of unread ones. */
static void strike(ledger *self, clmvi_marks **link) {
  clmvi_marks *marks = *link;
  *link = marks->next_unread;
  if (!*link)
    self->unread_end = link;
  atomic_fetch_sub(&self->unread_count, 1);
  set_fence(marks, NULL);
  clReleaseCommandQueue(marks->queue);
  marks->queue = NULL;
  destroy_if_unwanted(marks);
}

/* Reads the marks, and clears and raises them if there is one. */
static cl_int take(clmvi_marks *marks, clmv_bad_index *found) {
  cl_command_queue reader = marks->ledger->reader;
  CLMVI_TRY(CLMVI_CALL(clEnqueueReadBuffer, reader, marks->buffer, CL_TRUE, 0, bytes_of(marks),
                       marks->values, 0, NULL, NULL));
  size_t slot = 0;
  while (slot < marks->slots && marks->values[slot] == CLMVI_NO_MARK)
    slot++;
  if (slot == marks->slots)
    return CL_SUCCESS;
  const uint32_t value = marks->values[slot];
  memset(marks->values, UNMARKED_BYTE, bytes_of(marks));
  CLMVI_TRY(CLMVI_CALL(clEnqueueWriteBuffer, reader, marks->buffer, CL_TRUE, 0, bytes_of(marks),
                       marks->values, 0, NULL, NULL));
  /* The mark is gone, so another status would lose it. */
  clmvi_queue_finish(reader);
  clmv_bad_index told = {0};
  marks->tell(marks->notes, slot, value, &told);
  if (found)
    *found = told;
  return CLMV_ERROR_INDEX;
}

static bool was_read(cl_int status) { return status == CL_SUCCESS || status == CLMV_ERROR_INDEX; }

cl_int clmvi_marks_read(clmvi_marks *marks, clmv_bad_index *found) {
  ledger *self = marks->ledger;
  pthread_mutex_lock(&self->lock);
  const cl_int status = take(marks, found);
  if (was_read(status) && marks->queue) {
    clmvi_marks **link = &self->unread;
    while (*link != marks)
      link = &(*link)->next_unread;
    strike(self, link);
  }
  pthread_mutex_unlock(&self->lock);
  return status;
}

cl_int clmvi_marks_await(clmvi_marks *marks, clmvi_chain *chain) {
  cl_int status = clmvi_chain_wait(chain, true);
  if (status == CL_SUCCESS)
    status = clmvi_marks_read(marks, NULL);
  if (!was_read(status)) {
    pthread_mutex_lock(&marks->ledger->lock);
    enter(marks, chain);
    pthread_mutex_unlock(&marks->ledger->lock);
  }
  return status;
}

/* Marks whose latest kernel is in flight may hold those of earlier ones, which `all` asks for. */
static cl_int read_unread(ledger *self, bool all, clmv_bad_index *found) {
  for (clmvi_marks **link = &self->unread; *link;) {
    bool ended = false;
    /* The caller may never flush this queue again. */
    if (!(*link)->fence) {
      CLMVI_TRY(ensure_fence(*link));
      CLMVI_TRY(CLMVI_CALL(clFlush, (*link)->queue));
    }
    CLMVI_TRY(clmvi_event_query_end((*link)->fence, &ended));
    const cl_int status = ended || all ? take(*link, found) : CL_SUCCESS;
    if (ended && was_read(status))
      strike(self, link);
    else
      link = &(*link)->next_unread;
    CLMVI_TRY(status);
  }
  return CL_SUCCESS;
}

cl_int clmvi_ledger_poll(clmv_context context) {
  ledger *self = context->ledger;
  if (atomic_load(&self->unread_count) == 0 || pthread_mutex_trylock(&self->lock) != 0)
    return CL_SUCCESS;
  const int64_t time = now();
  cl_int status = CL_SUCCESS;
  if (time >= self->next_poll) {
    self->next_poll = time + PAUSE_MICROSECONDS;
    status = read_unread(self, false, NULL);
  }
  pthread_mutex_unlock(&self->lock);
  if (status == CLMV_ERROR_INDEX)
    clmvi_say_first("this call was not made, since an earlier one failed: ");
  return status;
}

cl_int clmvi_ledger_read(clmv_context context, clmv_bad_index *found) {
  ledger *self = context->ledger;
  if (atomic_load(&self->unread_count) == 0)
    return CL_SUCCESS;
  pthread_mutex_lock(&self->lock);
  const cl_int status = read_unread(self, true, found);
  pthread_mutex_unlock(&self->lock);
  if (status == CLMV_ERROR_INDEX)
    clmvi_say_first("an earlier call failed: ");
  return status;
}

bool clmvi_ledger_is_in_use(clmv_context context) {
  return atomic_load(&context->ledger->users) > 0 ||
         atomic_load(&context->ledger->unread_count) > 0;
}

cl_int clmvi_ledger_create(ledger *shared, ledger **made) {
  if (shared) {
    atomic_fetch_add(&shared->references, 1);
    *made = shared;
    return CL_SUCCESS;
  }
  ledger *self = calloc(1, sizeof *self);
  CLMVI_TRY(clmvi_allocated(self, sizeof *self));
  atomic_init(&self->references, 1);
  atomic_init(&self->unread_count, 0);
  atomic_init(&self->users, 0);
  pthread_mutex_init(&self->lock, NULL);
  self->unread_end = &self->unread;
  *made = self;
  return CL_SUCCESS;
}

void clmvi_ledger_release(ledger *self) {
  if (!self || atomic_fetch_sub(&self->references, 1) > 1)
    return;
  while (self->unread)
    strike(self, &self->unread);
  while (self->lent) {
    clmvi_marks *marks = self->lent;
    self->lent = marks->next_lent;
    destroy(marks);
  }
  if (self->reader)
    clReleaseCommandQueue(self->reader);
  pthread_mutex_destroy(&self->lock);
  free(self);
}
