/* One reduction while it is enqueued: its kernel, its temporaries and its commands. */
#ifndef CLMVI_REDUCE_REDUCER_H
#define CLMVI_REDUCE_REDUCER_H

#include "reduce/plan.h"
#include "runtime/context.h"

typedef struct clmvi_reducer {
  clmv_context context;
  clmvi_chain chain;
  clmvi_reduce_request request;

  /* The rest stays zeroed if there are no outputs. */
  cl_mem temporaries[2]; /* for the sources that the kernel cannot read as they are */
  clmvi_reduce_plan plan;
  clmvi_program *program;
  int64_t group_size;
  clmvi_workspace *workspace;
} clmvi_reducer;

/* For a reducer that has its context and its request, and whose chain has begun. This stages the
 * sources, builds the kernel and takes the workspace. */
cl_int clmvi_reducer_prepare(clmvi_reducer *reducer, bool is_shared);

/* What a launch makes of the totals of its outputs. */
typedef enum clmvi_reduce_goal { CLMVI_TO_RESULTS, CLMVI_TO_TOTALS } clmvi_reduce_goal;

/* These two take the batch from output `first` on. One starts from the terms, and the other from
 * totals that are in the workspace. */
cl_int clmvi_reducer_add(clmvi_reducer *reducer, int64_t first, clmvi_reduce_goal goal);
cl_int clmvi_reducer_round(clmvi_reducer *reducer, int64_t first);

/* The outputs in that batch. */
static inline int64_t clmvi_reducer_outputs(const clmvi_reducer *reducer, int64_t first) {
  return clmvi_min(reducer->plan.batch, reducer->request.outputs - first);
}

/* The source of the copy to dst. */
clmv_view clmvi_reducer_results(const clmvi_reducer *reducer);

/* Releases all that it holds and ends its chain. Returns the status of the whole call. */
cl_int clmvi_reducer_end(clmvi_reducer *reducer, cl_int status);

#endif
