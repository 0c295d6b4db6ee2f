/* Hands the terms to the library's own reductions. */
#include "stencil/drive/reductions.h"

#include "copy/one_shot.h"
#include "layout/types.h"
#include "reduce/calls.h"
#include "reduce/ranks.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"

#include <stdlib.h>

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

/* The cells of the whole grid that hold terms. A stage has the rules of that grid. */
static clmvi_region region_of_terms(clmv_stencil stencil, int terms) {
  return clmvi_unkept_cells(clmvi_as_written(&stencil->problem),
                            &stencil->recipe->stages->alone->arrays[terms]);
}

/* As the source of a call that merges them. */
static clmv_view view_of_tallies(clmv_stencil stencil, int terms) {
  clmv_view view = stencil->storage[terms].copies[1];
  view.rank = 0;
  return view;
}

/* The terms among some cells of the kernel's, in the user's axes. */
static clmv_view view_of_terms(clmv_stencil stencil, int terms, clmvi_region cells) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  const clmvi_region all = region_of_terms(stencil, terms);
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t origin = problem->origin[axis];
    cells.low[axis] =
        clmvi_min(clmvi_max(cells.low[axis], all.low[axis] - origin), cells.high[axis]);
    cells.high[axis] =
        clmvi_max(clmvi_min(cells.high[axis], all.high[axis] - origin), cells.low[axis]);
  }
  return clmvi_view_of_region(stencil->storage[terms].copies[1], &cells);
}

static clmvi_reduce_call call_for(clmv_stencil stencil, int terms, const clmv_view *view) {
  return (clmvi_reduce_call){.dst = &stencil->storage[terms].result.view,
                             .sources = {view},
                             .source_count = 1,
                             .reduction = stencil->problem.arrays[terms].reduction,
                             .totals =
                                 clmvi_has_tallies(stencil, terms) ? stencil->problem.tallies : 0};
}

static int first_terms(clmv_stencil stencil) {
  return clmvi_count_up_to(&stencil->problem, CLMVI_OUTPUT);
}

static int end_of_terms(clmv_stencil stencil) {
  return clmvi_count_up_to(&stencil->problem, CLMVI_TERMS);
}

static cl_int clear_tallies(clmv_stencil stencil, int terms, clmvi_chain *chain) {
  if (!clmvi_has_tallies(stencil, terms))
    return CL_SUCCESS;
  const clmv_view *tallies = &stencil->storage[terms].copies[1];
  const clmvi_problem *problem = &stencil->problem;
  const int64_t empty = clmvi_empty_word(problem->arrays[terms].reduction == CLMV_REDUCTION_SUM);
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueFillBuffer, chain->queue, tallies->buffer,
                                               &empty, sizeof empty, (size_t)tallies->offset,
                                               (size_t)clmvi_tally_bytes(problem, terms),
                                               CLMVI_LINK(chain, false)));
}

void clmvi_reductions_release(clmv_stencil stencil) {
  for (int i = first_terms(stencil); i < end_of_terms(stencil); i++) {
    free(stencil->storage[i].total.words);
    stencil->storage[i].total = (clmvi_total){0};
  }
}

cl_int clmvi_reductions_open(clmv_stencil stencil, clmvi_chain *chain) {
  clmvi_reductions_release(stencil);
  for (int i = first_terms(stencil); i < end_of_terms(stencil); i++)
    CLMVI_TRY(clear_tallies(stencil, i, chain));
  return CL_SUCCESS;
}

/* The first term stands in for the result. */
cl_int clmvi_reductions_prepare(clmv_stencil stencil) {
  for (int i = first_terms(stencil); i < end_of_terms(stencil); i++) {
    const clmvi_storage *storage = &stencil->storage[i];
    const clmv_view all = clmvi_has_tallies(stencil, i)
                              ? view_of_tallies(stencil, i)
                              : clmvi_owned_view(&stencil->problem, &storage->copies[1]);
    clmv_view first = all;
    first.rank = 0;
    cl_command_queue queue = NULL;
    CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &queue));
    CLMVI_TRY(clear_tallies(stencil, i, &(clmvi_chain){.queue = queue, .in_order = true}));
    clmvi_reduce_call call = call_for(stencil, i, &all);
    call.dst = &first;
    CLMVI_TRY(clmvi_reduce_enqueue(stencil->context, queue, &call, 0, NULL, NULL));
    CLMVI_TRY(CLMVI_CALL(clFinish, queue));
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &storage->result.view, &first));
  }
  return CL_SUCCESS;
}

cl_int clmvi_reductions_add(clmv_stencil stencil, const clmvi_region *cells, clmvi_chain *chain) {
  for (int i = first_terms(stencil); i < end_of_terms(stencil); i++) {
    const clmv_view view = view_of_terms(stencil, i, *cells);
    const clmvi_reduce_call call = call_for(stencil, i, &view);
    if (!clmvi_view_is_empty(&view))
      CLMVI_TRY(
          clmvi_reduce_part(stencil->context, chain->queue, &call, &stencil->storage[i].total));
  }
  return CL_SUCCESS;
}

static cl_int write_result(clmv_stencil stencil, int terms, clmvi_chain *chain) {
  const clmvi_storage *storage = &stencil->storage[terms];
  const clmvi_region all = region_of_terms(stencil, terms);
  if (stencil->empty || clmvi_region_is_empty(&all)) {
    const cl_int status =
        clmv_enqueue_fill(stencil->context, chain->queue, &storage->result.view,
                          &stencil->problem.arrays[terms].initial, CLMVI_LINK(chain, false));
    return clmvi_ranks_agree(stencil->transport, clmvi_chain_advance(chain, status));
  }
  /* A belt's terms are all in their total by now. */
  const clmvi_region cells =
      stencil->belt ? (clmvi_region){0} : clmvi_as_written(&stencil->problem)->owned;
  const clmv_view view = clmvi_has_tallies(stencil, terms) ? view_of_tallies(stencil, terms)
                                                           : view_of_terms(stencil, terms, cells);
  const clmvi_reduce_call call = call_for(stencil, terms, &view);
  if (clmvi_is_part(&stencil->problem))
    return clmvi_reduce_all(stencil->context, chain->queue, &call, &storage->total,
                            stencil->transport);
  return clmvi_chain_advance(
      chain, clmvi_reduce_enqueue(stencil->context, chain->queue, &call, CLMVI_LINK(chain, false)));
}

cl_int clmvi_reductions_run(clmv_stencil stencil, clmvi_chain *chain) {
  for (int i = first_terms(stencil); i < end_of_terms(stencil); i++)
    CLMVI_TRY(write_result(stencil, i, chain));
  return CL_SUCCESS;
}
