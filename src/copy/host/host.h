/* Copies within host memory: planned as tasks, and run as batches by the context's threads. */
#ifndef CLMVI_COPY_HOST_H
#define CLMVI_COPY_HOST_H

#include "copy/core/script.h"

/* Appends the tasks for a list of independent boxes, and empties it. */
cl_int clmvi_tasks_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_caching caching,
                        clmvi_slice *tasks);

/* For a copy of this size between memories that are the caller's. */
static inline clmvi_caching clmvi_caching_for(const clmvi_facts *facts, int64_t bytes) {
  return (clmvi_caching){.stream = bytes >= facts->streaming_bytes};
}

/* Emits a command for a list of independent boxes, if there are any, and empties it. */
cl_int clmvi_host_emit(clmvi_script *script, clmvi_box_list *boxes);

int64_t clmvi_tasks_shares(const clmvi_script *script, clmvi_slice tasks);

typedef struct clmvi_host_batch {
  clmvi_batch batch;
  const clmvi_script *script;
  clmvi_slice tasks;
  char *slots[2]; /* where CLMVI_HOST_SLOT is, by clmvi_side */
} clmvi_host_batch;

clmvi_host_batch clmvi_host_batch_of(const clmvi_script *script, clmvi_slice tasks, char *dst_slot,
                                     char *src_slot);

/* Runs tasks to their end. */
void clmvi_tasks_run(const clmvi_script *script, clmv_context context, clmvi_slice tasks,
                     char *slot);

#endif
