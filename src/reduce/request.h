/* A caller's reduction, checked. */
#ifndef CLMVI_REDUCE_REQUEST_H
#define CLMVI_REDUCE_REQUEST_H

#include "layout/view.h"
#include "reduce/kernels/parameters.h"

/* As they were given. A dot product has two sources, and no `reduction`. */
typedef struct clmvi_reduce_call {
  const clmv_view *dst;
  const clmv_view *sources[2];
  int source_count;
  clmv_reduction reduction;
} clmvi_reduce_call;

typedef struct clmvi_reduce_request {
  int operation; /* see parameters.h */
  clmv_view dst;
  clmv_view sources[2];
  int source_count;
  clmv_type work_type;            /* in which the kernel reads the sources */
  clmv_type result_type;          /* that it writes, and that is then converted for dst */
  int64_t numbers;                /* in an element, each of which is reduced by itself */
  bool is_reduced[CLMV_MAX_AXES]; /* by the sources' axis */
  int64_t outputs;                /* the numbers of dst */
  int64_t terms;                  /* for each of those */
} clmvi_reduce_request;

cl_int clmvi_reduce_request_read(clmvi_reduce_request *request, const clmvi_reduce_call *call,
                                 bool has_double);

/* For a minimum or a maximum of nothing. `has_terms` is about all ranks. */
cl_int clmvi_reduce_check_terms(const clmvi_reduce_request *request, bool has_terms);

/* What errors call a source. */
const char *clmvi_reduce_source_name(const clmvi_reduce_request *request, int source);

static inline bool clmvi_reduce_is_sum(const clmvi_reduce_request *request) {
  return request->operation == CLMVI_REDUCE_SUM || request->operation == CLMVI_REDUCE_DOT;
}

#endif
