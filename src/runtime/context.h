#ifndef CLMVI_RUNTIME_CONTEXT_H
#define CLMVI_RUNTIME_CONTEXT_H

#include "base/list.h"
#include "runtime/facts.h"
#include "runtime/ring.h"
#include "runtime/workers.h"

#include <pthread.h>
#include <stdatomic.h>

/* How many different fill values one-shot calls can alternate between without allocating. */
#define CLMVI_CACHED_CONSTANTS 8

typedef struct clmvi_constants {
  clmvi_bytes contents;
  cl_mem buffer;
} clmvi_constants;

struct clmv_context_s {
  cl_context opencl;
  cl_device_id device;
  clmvi_facts facts;
  atomic_size_t references; /* the caller's, and one for each plan */
  atomic_size_t programs_built;
  clmvi_workers *workers;
  clmvi_ring ring;
  struct clmvi_ledger *ledger; /* of bad indices */

  pthread_mutex_t lock; /* guards the rest */
  struct clmvi_program *programs;
  cl_command_queue own_queue; /* made on demand */
  clmvi_constants constants[CLMVI_CACHED_CONSTANTS];
  size_t constants_made;
  struct clmvi_recent *recent;              /* one-shot moves; one allocation, made on demand */
  struct clmvi_workspace *workspace;        /* likewise; NULL while a call has it */
  CLMVI_LIST(clmvi_allocation) allocations; /* by address */
};

/* An in-order queue for work on the library's own memory. Nothing on it waits for the caller. */
cl_int clmvi_context_own_queue(clmv_context context, cl_command_queue *queue);

#endif
