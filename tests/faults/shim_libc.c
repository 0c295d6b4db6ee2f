/* Memory, threads, files and the clock. */
#include "wrap.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define FAIL_TO_ALLOCATE                                                                           \
  if (shim_fails(__func__, ALLOCATOR, CL_OUT_OF_HOST_MEMORY))                                      \
  return NULL

#define DO_WITHOUT(result)                                                                         \
  if (shim_fails(__func__, OPTIONAL, CL_OUT_OF_HOST_MEMORY))                                       \
  return result

WRAP(void *, malloc, size_t size) {
  FAIL_TO_ALLOCATE;
  return counted(HOST_BLOCKS, __real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size) {
  FAIL_TO_ALLOCATE;
  return counted(HOST_BLOCKS, __real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t size) {
  FAIL_TO_ALLOCATE;
  outstanding[HOST_BLOCKS] += old == NULL;
  return __real_realloc(old, size);
}

WRAP(void, free, void *block) {
  if (!block)
    return;
  shim_check_unused(block, malloc_usable_size(block));
  outstanding[HOST_BLOCKS]--;
  __real_free(block);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *),
     void *argument) {
  DO_WITHOUT(EAGAIN);
  const int result = __real_pthread_create(thread, how, run, argument);
  outstanding[THREADS] += result == 0;
  return result;
}

WRAP(int, pthread_join, pthread_t thread, void **result) {
  outstanding[THREADS]--;
  return __real_pthread_join(thread, result);
}

/* Without shared memory, messages go by MPI. */
WRAP(int, open, const char *path, int flags, mode_t mode) {
  DO_WITHOUT(-1);
  const int file = __real_open(path, flags, mode);
  outstanding[DESCRIPTORS] += file >= 0;
  outstanding[FILES] += file >= 0 && flags & O_CREAT;
  return file;
}

WRAP(int, close, int file) {
  outstanding[DESCRIPTORS]--;
  return __real_close(file);
}

/* Both ranks remove a file that either may have made. */
WRAP(int, unlink, const char *path) {
  outstanding[FILES] -= outstanding[FILES] > 0;
  return __real_unlink(path);
}

WRAP(int, fstat, int file, struct stat *about) {
  DO_WITHOUT(-1);
  return __real_fstat(file, about);
}

WRAP(int, posix_fallocate, int file, off_t offset, off_t bytes) {
  DO_WITHOUT(ENOSPC);
  return __real_posix_fallocate(file, offset, bytes);
}

WRAP(void *, mmap, void *address, size_t bytes, int access, int flags, int file, off_t offset) {
  DO_WITHOUT(MAP_FAILED);
  void *memory = __real_mmap(address, bytes, access, flags, file, offset);
  outstanding[MAPPINGS] += memory != MAP_FAILED;
  return memory;
}

WRAP(int, munmap, void *memory, size_t bytes) {
  shim_check_unused(memory, bytes);
  outstanding[MAPPINGS]--;
  return __real_munmap(memory, bytes);
}

/* A stencil that measures then makes the same few calls in every attempt. The intervals are years,
 * so a build that has a bound makes one kernel. */
WRAP(int, clock_gettime, clockid_t clock, struct timespec *time) {
  static time_t readings;
  if (!shim_is_caller() || clock != CLOCK_MONOTONIC)
    return __real_clock_gettime(clock, time);
  readings++;
  *time = (struct timespec){.tv_sec = readings * (100000000 - readings)};
  return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
