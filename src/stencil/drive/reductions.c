/* Hands the terms to the library's own reductions. */
#include "stencil/drive/reductions.h"

#include "copy/one_shot.h"
#include "halo/halo.h"
#include "layout/types.h"
#include "reduce/ranks.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"

uint64_t clmvi_identity_of(clmv_reduction reduction, clmv_type type) {
  static const uint64_t INFINITIES[] = {[CLMV_TYPE_HALF] = 0x7c00,
                                        [CLMV_TYPE_FLOAT] = 0x7f800000,
                                        [CLMV_TYPE_DOUBLE] = UINT64_C(0x7ff) << 52};
  const uint64_t sign = UINT64_C(1) << (8 * clmv_type_size(type) - 1);
  const bool is_least = reduction == CLMV_REDUCTION_MAX;
  if (!is_least && reduction != CLMV_REDUCTION_MIN)
    return 0;
  if (clmvi_type_is_real(type))
    return INFINITIES[type] | (is_least ? sign : 0);
  if (clmvi_type_is_signed(type))
    return is_least ? sign : sign - 1;
  if (is_least)
    return 0;
  return type == CLMV_TYPE_BOOL ? 1 : sign | (sign - 1);
}

/* Some cells, without the layers that the rules of the terms keep at their sides. */
static clmvi_region without_kept(clmvi_region cells, const clmvi_problem *problem,
                                 const clmvi_array *terms) {
  for (int axis = 0; axis < problem->axes; axis++) {
    if (terms->rule[axis][0] == CLMV_RULE_KEEP)
      cells.low[axis] = clmvi_min(cells.low[axis] + problem->radius[axis], cells.high[axis]);
    if (terms->rule[axis][1] == CLMV_RULE_KEEP)
      cells.high[axis] = clmvi_max(cells.high[axis] - problem->radius[axis], cells.low[axis]);
  }
  return cells;
}

/* On any rank. A stage has the rules of the whole grid. */
static bool has_terms(clmv_stencil stencil, int terms) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  clmvi_region all = {0};
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++)
    all.high[axis] = axis < problem->axes ? problem->whole[axis] : 1;
  all = without_kept(all, problem, &stencil->recipe->stages->alone->arrays[terms]);
  return !clmvi_region_is_empty(&all);
}

static clmv_view view_of_terms(clmv_stencil stencil, int terms) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  const clmvi_region cells = without_kept(problem->owned, problem, &problem->arrays[terms]);
  return clmvi_view_of_region(stencil->storage[terms].copies[1], &cells);
}

static cl_int write_identity(clmv_stencil stencil, int terms, const clmv_view *result,
                             clmvi_chain *chain) {
  return clmvi_chain_advance(chain, clmv_enqueue_fill(stencil->context, chain->queue, result,
                                                      &stencil->problem.arrays[terms].initial,
                                                      CLMVI_LINK(chain, false)));
}

static cl_int reduce_alone(clmv_stencil stencil, int terms, const clmv_view *result,
                           clmvi_chain *chain) {
  const clmv_view view = view_of_terms(stencil, terms);
  if (stencil->empty || clmvi_view_is_empty(&view))
    return write_identity(stencil, terms, result, chain);
  return clmvi_chain_advance(chain, clmv_enqueue_reduce(stencil->context, chain->queue, result,
                                                        &view, stencil->storage[terms].reduction,
                                                        CLMVI_LINK(chain, false)));
}

/* The first term stands in for the result. */
cl_int clmvi_reductions_prepare(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_chain chain = {.in_order = true};
  for (int i = clmvi_count_up_to(problem, CLMVI_OUTPUT);
       i < clmvi_count_up_to(problem, CLMVI_TERMS); i++) {
    clmv_view first = clmvi_owned_view(problem, &stencil->storage[i].copies[1]);
    first.rank = 0;
    CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
    CLMVI_TRY(reduce_alone(stencil, i, &first, &chain));
    CLMVI_TRY(CLMVI_CALL(clFinish, chain.queue));
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &stencil->storage[i].result.view, &first));
  }
  return CL_SUCCESS;
}

cl_int clmvi_reductions_run(clmv_stencil stencil, clmvi_chain *chain) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = clmvi_count_up_to(problem, CLMVI_OUTPUT);
       i < clmvi_count_up_to(problem, CLMVI_TERMS); i++) {
    const clmvi_storage *storage = &stencil->storage[i];
    if (!stencil->halo) {
      CLMVI_TRY(reduce_alone(stencil, i, &storage->result.view, chain));
      continue;
    }
    if (!has_terms(stencil, i)) {
      const cl_int status = write_identity(stencil, i, &storage->result.view, chain);
      CLMVI_TRY(clmvi_ranks_agree(stencil->halo->transport, status));
      continue;
    }
    const clmv_view terms = view_of_terms(stencil, i);
    const clmvi_reduce_call call = {.dst = &storage->result.view,
                                    .sources = {&terms},
                                    .source_count = 1,
                                    .reduction = storage->reduction};
    CLMVI_TRY(clmv_impl_reduce(stencil->context, chain->queue, &call, stencil->halo->transport));
  }
  return CL_SUCCESS;
}
