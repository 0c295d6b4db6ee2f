/* Chooses the kernel's layout, and tells which of the caller's arrays have it. */
#include "stencil/run/layout.h"
#include "copy/one_shot.h"
#include "stencil/plan/choose.h"
#include "stencil/program/channels.h"
#include "stencil/run/state.h"
#include "stencil/step/phases.h"
#include "stencil/sweep/seating.h"

#include <string.h>

/* An axis of length 1 counts as the slowest. */
static uint64_t stride_of(const clmv_view *view, int axis) {
  return view->shape[axis] > 1 ? (uint64_t)clmvi_abs(view->strides[axis]) : UINT64_MAX;
}

/* The greatest stride first, and equal ones as they were. */
static void sort_by_stride(int *order, const clmv_view *view) {
  for (int next = 1; next < view->rank; next++) {
    const int axis = order[next];
    int place = next;
    for (; place > 0 && stride_of(view, order[place - 1]) < stride_of(view, axis); place--)
      order[place] = order[place - 1];
    order[place] = axis;
  }
}

static bool repeats_any(const clmvi_array *array) {
  return array->repeats[0] || array->repeats[1] || array->repeats[2];
}

/* The caller's first array that fills the grid, or NULL. */
static const clmv_view *find_model(clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.array_count; i++)
    if (clmvi_is_given(&stencil->problem.arrays[i]) && !repeats_any(&stencil->problem.arrays[i]))
      return &stencil->storage[i].own.view;
  return NULL;
}

void clmvi_layout_settle(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const clmv_view *model = find_model(stencil);
  for (int axis = 0; axis < problem->axes; axis++)
    problem->order[axis] = axis;
  /* A kernel folds x first at a corner, so that must be the highest axis where it matters. */
  if (model && !stencil->empty && !clmvi_corners_have_order(problem))
    sort_by_stride(problem->order, model);
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    const int64_t length = axis < problem->axes && !stencil->empty ? stencil->shape[axis] : 1;
    problem->length[axis] = length;
    problem->whole[axis] = length;
    problem->owned.high[axis] = length;
  }
}

/* ---- A short fastest axis ---- */

/* Rows of up to so many cells are short. Merging multiplies the reach along x by their length. That
 * costs a GPU registers, while a CPU only gains whole vectors. */
static const int64_t GPU_SHORT_ROW = 8;
static const int64_t CPU_SHORT_ROW = 31;

static bool has_short_rows(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  const int64_t cells = problem->length[clmvi_fastest(problem)];
  const int64_t most = clmvi_is_cpu(&stencil->facts) ? CPU_SHORT_ROW : GPU_SHORT_ROW;
  return problem->axes > 1 && cells > 1 && cells <= most &&
         problem->length[problem->order[problem->axes - 2]] > cells;
}

static bool can_keep_pins(clmv_stencil stencil, const clmv_stencil_options *pins) {
  const bool wants_solos = stencil->recipe->count > 1 && pins->schedule == CLMV_SCHEDULE_PLAIN;
  if ((pins->schedule == CLMV_SCHEDULE_AUTO || wants_solos) && !clmvi_pins_sizes(pins))
    return true;
  clmvi_candidates found;
  return clmvi_candidates_find(&found, &stencil->problem, &stencil->facts, pins,
                               CLMV_MAX_STENCIL_DEPTH) == CL_SUCCESS &&
         (pins->schedule == CLMV_SCHEDULE_AUTO || pins->schedule == found.sweeps[0].schedule->id);
}

/* Whether the stages are fused is not known yet. */
static bool can_merge(clmv_stencil stencil) {
  const clmvi_recipe *recipe = stencil->recipe;
  for (int stage = 0; stage < recipe->count && recipe->count > 1; stage++) {
    clmvi_problem solo;
    clmvi_problem_of_stages(&solo, &stencil->problem, recipe, (clmvi_stages){stage, stage + 1});
    if (!clmvi_channels_can_merge(&solo))
      return false;
  }
  return clmvi_channels_can_merge(&stencil->problem);
}

void clmvi_layout_merge_channels(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const int short_axis = clmvi_fastest(problem);
  if (!has_short_rows(stencil) || stencil->options.tile[short_axis] ||
      stencil->options.item[short_axis])
    return;
  if (!can_merge(stencil))
    return;
  stencil->written = *problem;
  clmvi_channels_merge(problem, &stencil->written);
  clmvi_layout_align(stencil);
  clmv_stencil_options pins = stencil->options;
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES; axis++) {
    const bool exists = axis < problem->axes;
    pins.tile[axis] = exists ? stencil->options.tile[clmvi_user_axis(problem, axis)] : 0;
    pins.item[axis] = exists ? stencil->options.item[clmvi_user_axis(problem, axis)] : 0;
  }
  if (can_keep_pins(stencil, &pins))
    stencil->options = pins;
  else
    *problem = stencil->written;
}

void clmvi_layout_lengthen_rows(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const int axis = clmvi_fastest(problem);
  const bool must_be_fastest = problem->reach[axis] > 0 && clmvi_corners_have_order(problem);
  if (!has_short_rows(stencil) || must_be_fastest || clmvi_pins_sizes(&stencil->options))
    return;
  clmvi_layout_make_slowest(problem, axis);
}

void clmvi_layout_make_slowest(clmvi_problem *problem, int axis) {
  int place = 0;
  while (problem->order[place] != axis)
    place++;
  memmove(problem->order + 1, problem->order, (size_t)place * sizeof(int));
  problem->order[0] = axis;
}

clmv_view clmvi_merged_view(const clmvi_problem *problem, const clmv_view *view) {
  clmv_view merged = *view;
  if (!problem->written)
    return merged;
  merged.rank = problem->axes;
  for (int axis = 0; axis < problem->axes; axis++) {
    merged.shape[axis] = problem->length[axis];
    merged.strides[axis] = view->strides[clmvi_user_axis(problem, axis)];
  }
  merged.strides[clmvi_fastest(problem)] = (int64_t)view->element_size;
  return merged;
}

/* ---- The caller's memory ---- */

static bool has_dense_rows(const clmvi_problem *problem, const clmv_view *view) {
  const int64_t size = (int64_t)view->element_size;
  const int along = clmvi_user_axis(problem, clmvi_fastest(problem));
  if (problem->written && view->strides[clmvi_channel_axis(problem)] != size)
    return false;
  return view->shape[along] <= 1 || view->strides[along] == size * clmvi_channels(problem);
}

/* The most cells that an access to the caller's memory may take, or 0 if a kernel cannot use it. */
static int64_t vector_cells_of(clmv_stencil stencil, int array, const clmvi_operand *operand) {
  const clmvi_problem *problem = &stencil->problem;
  if (clmvi_is_part(problem) && !stencil->storage[array].is_lent)
    return 0;
  const clmv_view *view = &operand->view;
  const int64_t size = (int64_t)view->element_size;
  if (!operand->buffer.handle || view->swapped)
    return 0;
  const bool is_flat = problem->arrays[array].is_flat;
  if (!is_flat && !has_dense_rows(problem, view))
    return 0;
  int64_t row_starts = view->offset; /* has each bit that the start of some row may have */
  for (int axis = 0; axis < problem->axes; axis++) {
    if (axis == clmvi_fastest(problem))
      continue;
    const int64_t stride = view->strides[clmvi_user_axis(problem, axis)];
    /* A kernel's strides have 32 bits. */
    if (clmvi_abs(stride) / size > INT32_MAX)
      return 0;
    row_starts |= stride;
  }
  const int64_t cells = clmvi_alignment(row_starts, operand->buffer.alignment) / size;
  return is_flat && cells > 0 ? CLMVI_VECTOR : cells;
}

static bool is_compact(const clmvi_operand *operand) {
  const clmv_view *view = &operand->view;
  /* A run may name the parent of a sub-buffer. */
  int64_t bytes = operand->buffer.origin + view->offset;
  for (int axis = 0; axis < view->rank; axis++)
    bytes += (view->shape[axis] - 1) * clmvi_max(view->strides[axis], 0);
  return bytes / (int64_t)view->element_size < INT32_MAX;
}

/* Only a GPU gains, and only with three axes. Over ranks, the copies will have ghosts too. Copies
 * that share a pool may start anywhere in it. */
static bool can_be_compact(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  double cells = 1;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t ghosts =
        clmvi_min(problem->length[axis], CLMV_MAX_STENCIL_DEPTH * problem->radius[axis]) +
        CLMVI_VECTOR;
    cells *= (double)(problem->length[axis] + (problem->has_neighbours ? 2 * ghosts : 0));
  }
  return !clmvi_is_cpu(&stencil->facts) && problem->axes == 3 && cells < CLMV_MAX_STENCIL_LENGTH &&
         problem->seating.shared_pointers == 0;
}

void clmvi_layout_align(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  problem->vector_cells = clmvi_alignment(clmvi_owned(problem, clmvi_fastest(problem)),
                                          CLMVI_VECTOR / clmvi_widest(problem));
  problem->is_compact = can_be_compact(stencil);
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_operand *own = &stencil->storage[i].own;
    problem->arrays[i].is_flat = problem->arrays[i].repeats[clmvi_fastest(problem)] &&
                                 !problem->written && !problem->has_neighbours;
    const int64_t cells = vector_cells_of(stencil, i, own);
    problem->vector_cells = clmvi_alignment(cells, problem->vector_cells);
    problem->is_compact = problem->is_compact && (cells == 0 || is_compact(own));
  }
}

bool clmvi_is_too_far(const clmvi_problem *problem, const clmvi_operand *operand) {
  return problem->is_compact && operand->buffer.handle && !is_compact(operand);
}

bool clmvi_is_direct(clmv_stencil stencil, int array, const clmvi_operand *operand) {
  return clmvi_seats_of(&stencil->problem, array) > 0 &&
         vector_cells_of(stencil, array, operand) >= stencil->problem.vector_cells &&
         !clmvi_is_too_far(&stencil->problem, operand);
}

clmv_view clmvi_view_of_region(clmv_view view, const clmvi_region *region) {
  for (int axis = 0; axis < view.rank; axis++) {
    view.offset += region->low[axis] * view.strides[axis];
    view.shape[axis] = region->high[axis] - region->low[axis];
  }
  return view;
}

clmv_view clmvi_owned_view(const clmvi_problem *problem, const clmv_view *view) {
  return clmvi_is_part(problem) ? clmvi_view_of_region(*view, &problem->owned) : *view;
}

clmv_view clmvi_cells_of(const clmvi_problem *problem, const clmvi_operand *operand) {
  return operand->has_ghosts ? clmvi_owned_view(problem, &operand->view) : operand->view;
}

void clmvi_views_drop_repeats(clmv_view *own, clmv_view *given) {
  for (int axis = 0; axis < own->rank; axis++)
    if (own->strides[axis] == 0)
      own->shape[axis] = given->shape[axis] = 1;
}

/* The two sides of a copy that takes each repeated cell once. */
typedef struct loading {
  clmv_view to;
  clmv_view from;
} loading;

static loading loading_of(const clmvi_problem *problem, const clmv_view *to,
                          const clmv_view *from) {
  loading load = {clmvi_owned_view(problem, to), *from};
  clmvi_views_drop_repeats(&load.to, &load.from);
  return load;
}

cl_int clmvi_stencil_load(clmv_stencil stencil, const clmv_view *to, const clmvi_operand *from,
                          clmvi_chain *chain) {
  const clmv_view cells = clmvi_cells_of(&stencil->problem, from);
  const loading load = loading_of(&stencil->problem, to, &cells);
  return clmvi_copy_in_chain(stencil->context, &load.to, &load.from, false, chain);
}

cl_int clmvi_stencil_prepare_copies(clmv_stencil stencil, int array, const clmv_view *copy,
                                    const clmvi_operand *given) {
  const loading load = loading_of(&stencil->problem, copy, &given->view);
  if (clmvi_is_loaded(&stencil->problem, array) && !clmvi_is_direct(stencil, array, given))
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &load.to, &load.from));
  if (array < stencil->problem.field_count)
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &load.from, &load.to));
  return CL_SUCCESS;
}
