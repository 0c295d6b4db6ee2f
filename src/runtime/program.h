/* Builds kernels, and keeps those of the library's own .cl files in a cache. */
#ifndef CLMVI_RUNTIME_PROGRAM_H
#define CLMVI_RUNTIME_PROGRAM_H

#include "base/list.h"
#include "runtime/device.h"

#include <stdatomic.h>

#define CLMVI_MAX_MACROS 12

/* The first option of every build: some drivers print a count of warnings to stderr. */
#define CLMVI_QUIET "-w"

/* An embedded .cl file, its kernel, and the macros that specialise it. */
typedef struct clmvi_source {
  const char *text;
  const char *kernel;
  const char *macros[CLMVI_MAX_MACROS];
} clmvi_source;

typedef struct clmvi_variant {
  const clmvi_source *source;
  int64_t values[CLMVI_MAX_MACROS]; /* of source->macros */
} clmvi_variant;

typedef struct clmvi_program {
  struct clmvi_program *next;
  clmvi_variant variant;
  /* Held while building, and from the first argument of `kernel` through its enqueue. */
  clmvi_mutex lock;
  cl_program program;
  cl_kernel kernel;   /* shared by one-shot calls; plans make their own */
  int64_t most_items; /* in a group of that kernel */
  bool launched;      /* on the device's own queue */
} clmvi_program;

typedef struct clmvi_programs {
  clmvi_device *device;
  atomic_size_t built; /* so far; whoever builds a stencil counts it here too */
  clmvi_mutex lock;    /* guards the list */
  clmvi_program *first;
} clmvi_programs;

void clmvi_programs_init(clmvi_programs *cache, clmvi_device *device);
void clmvi_programs_release(clmvi_programs *cache);

/* Builds outside the cache. A failure's sentence has `what` and the log. The caller releases a
 * program that is not NULL, also after a failure. */
cl_int clmvi_program_compile(const clmvi_device *device, const char *what, const char *text,
                             const char *options, cl_program *program);

/* Releases a kernel and its program, either of which may be NULL, and sets both to NULL. */
void clmvi_program_discard(cl_program *program, cl_kernel *kernel);

/* The work-items that a group of a kernel may have. That can be fewer than the device's limit, as
 * when the kernel needs many registers. */
cl_int clmvi_kernel_most_items(const clmvi_device *device, cl_kernel kernel, int64_t *items);

/* Builds the variant unless it is cached. The program lives as long as the cache. */
cl_int clmvi_program_get(clmvi_programs *cache, const clmvi_variant *variant,
                         clmvi_program **program);

cl_int clmvi_program_make_kernel(const clmvi_program *program, cl_kernel *kernel);

#endif
