/* A mailbox is a file in /dev/shm, which both ranks map and pin. It is unlinked once both have
 * tried to open it, so that nothing is left if they end badly. */
#include "halo/transport/mailbox.h"

#include "base/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* A mailbox costs a download and an upload of its own, and MPI copies a smaller message in less
 * time than those take to start. */
static const int64_t LEAST_BYTES = 32 << 10;

/* It has the first page to itself, which the drivers never see. */
struct clmvi_mailbox_head {
  _Atomic uint64_t present[2]; /* by side: its key, once it can use the slots */
  _Atomic uint64_t posted[2];  /* by slot: the number of the delivery that it holds */
};

typedef struct path {
  char text[64];
} path;

static path path_of(const clmvi_mailbox *self) {
  path made;
  snprintf(made.text, sizeof made.text, "/dev/shm/clmove-%" PRIx64 "-%" PRIx64, self->keys[0],
           self->keys[1]);
  return made;
}

static int64_t page_bytes(void) { return sysconf(_SC_PAGESIZE); }

static size_t total_bytes(const clmvi_mailbox *self) {
  return (size_t)(page_bytes() + 2 * self->slot_bytes);
}

static int64_t least_bytes_for(const clmvi_facts *facts) {
  if (facts->mailbox_bytes > 0)
    return facts->mailbox_bytes;
  /* Between CPUs, MPI copies a message once and a mailbox twice. */
  if (facts->shares_host_memory && facts->maps_in_place)
    return 0;
  return LEAST_BYTES;
}

clmvi_address clmvi_address_make(const clmvi_facts *facts, const void *owner) {
  char name[256] = "";
  gethostname(name, sizeof name - 1);
  struct timespec time = {0};
  clock_gettime(CLOCK_REALTIME, &time);
  const uint64_t unique[] = {(uint64_t)getpid(), (uintptr_t)owner, (uint64_t)time.tv_sec,
                             (uint64_t)time.tv_nsec};
  return (clmvi_address){.machine = clmvi_hash(name, sizeof name),
                         .key = clmvi_hash(unique, sizeof unique) | 1,
                         .least_bytes = least_bytes_for(facts)};
}

/* MPI keeps sparse files beside ours, and would end the process if they could not grow. */
static bool leaves_half_free(int file, size_t more) {
  struct statvfs room;
  return fstatvfs(file, &room) == 0 && room.f_frsize > 0 &&
         room.f_bavail >= room.f_blocks / 2 + more / room.f_frsize;
}

/* So would pages of ours that were not reserved. Other ranks may be reserving theirs meanwhile. */
static bool reserve(int file, size_t bytes) {
  struct stat about;
  if (fstat(file, &about) != 0 || about.st_uid != geteuid())
    return false;
  const bool peer_has_reserved = about.st_size > 0;
  if (!leaves_half_free(file, peer_has_reserved ? 0 : bytes))
    return false;
#ifdef __linux__
  return posix_fallocate(file, 0, (off_t)bytes) == 0 && leaves_half_free(file, 0);
#else
  return false;
#endif
}

static void *map(const clmvi_mailbox *self) {
  const int file =
      open(path_of(self).text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0)
    return NULL;
  void *memory = MAP_FAILED;
  if (reserve(file, total_bytes(self)))
    memory = mmap(NULL, total_bytes(self), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory == MAP_FAILED ? NULL : memory;
}

void clmvi_mailbox_open(clmvi_mailbox *self, clmvi_device *device, const clmvi_address pair[2],
                        int side, int64_t largest_message) {
  const int64_t least = clmvi_max(pair[0].least_bytes, pair[1].least_bytes);
  if (pair[0].machine != pair[1].machine || least == 0 || largest_message < least)
    return;
  *self = (clmvi_mailbox){.slot_bytes = clmvi_round_up(largest_message, page_bytes()),
                          .least_bytes = least,
                          .keys = {pair[0].key, pair[1].key},
                          .side = side};
  self->head = map(self);
  if (!self->head)
    return;
  char *slots = (char *)self->head + page_bytes();
  if (clmvi_pinned_adopt(device, slots, 2 * self->slot_bytes, &self->slots) == CL_SUCCESS)
    self->head->present[side] = self->keys[side];
}

void clmvi_mailbox_settle(clmvi_mailbox *self, clmvi_device *device) {
  if (self->slot_bytes > 0)
    unlink(path_of(self).text);
  if (self->head &&
      (self->head->present[0] != self->keys[0] || self->head->present[1] != self->keys[1]))
    clmvi_mailbox_close(self, device);
}

void clmvi_mailbox_close(clmvi_mailbox *self, clmvi_device *device) {
  clmvi_pinned_release(device, &self->slots);
  if (self->head)
    munmap(self->head, total_bytes(self));
  *self = (clmvi_mailbox){0};
}

static int own_slot(const clmvi_mailbox *self) { return self->side ^ (int)(self->deliveries % 2); }

char *clmvi_mailbox_slot(const clmvi_mailbox *self) {
  return self->slots.host + own_slot(self) * self->slot_bytes;
}

void clmvi_mailbox_post(clmvi_mailbox *self) {
  self->head->posted[own_slot(self)] = self->deliveries + 1;
}

cl_int clmvi_mailbox_collect(clmvi_mailbox *self) {
  if (self->head->posted[!own_slot(self)] != self->deliveries + 1)
    return clmvi_fail(CLMV_ERROR_MPI, "an earlier failure of MPI has left two ranks out of step");
  self->deliveries++;
  return CL_SUCCESS;
}
