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
  /* If this is not 0, the source has no axes, and so many totals of its type lie in its place. */
  int64_t totals;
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
  int64_t totals;                 /* see clmvi_reduce_call */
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

/* What a kernel knows of a type, beside its size. */
int clmvi_reduce_kind(clmv_type type);

/* The words of a total, and what each holds before any term is added. */
int64_t clmvi_total_words(bool is_sum, clmv_type type);
static inline int64_t clmvi_empty_word(bool is_sum) { return is_sum ? 0 : INT64_MIN; }

#endif
