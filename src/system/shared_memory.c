/* Shared memory is a file in /dev/shm. */
#include "system/shared_memory.h"

#ifdef __linux__
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

clmvi_origin clmvi_origin_now(void) {
  clmvi_origin origin = {.process = (uint64_t)getpid()};
  gethostname(origin.machine, sizeof origin.machine - 1);
  struct timespec time = {0};
  clock_gettime(CLOCK_REALTIME, &time);
  origin.nanoseconds = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
  return origin;
}

int64_t clmvi_shared_page_bytes(void) { return sysconf(_SC_PAGESIZE); }

typedef struct path {
  char text[64];
} path;

static path path_of(const uint64_t keys[2]) {
  path made;
  snprintf(made.text, sizeof made.text, "/dev/shm/clmove-%" PRIx64 "-%" PRIx64, keys[0], keys[1]);
  return made;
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
  return posix_fallocate(file, 0, (off_t)bytes) == 0 && leaves_half_free(file, 0);
}

void *clmvi_shared_map(const uint64_t keys[2], size_t bytes) {
  const int file =
      open(path_of(keys).text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0)
    return NULL;
  void *memory = MAP_FAILED;
  if (reserve(file, bytes))
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory == MAP_FAILED ? NULL : memory;
}

void clmvi_shared_unlink(const uint64_t keys[2]) { unlink(path_of(keys).text); }

void clmvi_shared_unmap(void *memory, size_t bytes) { munmap(memory, bytes); }
#else
clmvi_origin clmvi_origin_now(void) { return (clmvi_origin){0}; }

int64_t clmvi_shared_page_bytes(void) { return 1; }

void *clmvi_shared_map(const uint64_t keys[2], size_t bytes) {
  (void)keys;
  (void)bytes;
  return NULL;
}

void clmvi_shared_unlink(const uint64_t keys[2]) { (void)keys; }

void clmvi_shared_unmap(void *memory, size_t bytes) {
  (void)memory;
  (void)bytes;
}
#endif
