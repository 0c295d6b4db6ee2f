/* Checks the caller's ghosts against a pass's, and keeps the halo on the memory that is in use. */
#include "stencil/run/loans.h"

#include "halo/halo.h"
#include "stencil/run/layout.h"
#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <inttypes.h>

/* ---- The build ---- */

/* The updates for which an array's ghosts last. */
static int64_t levels_of(clmv_stencil stencil, const clmvi_transport *grid, int array) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_storage *storage = &stencil->storage[array];
  int64_t levels = INT32_MAX;
  int64_t all_widths = 0;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t width = clmvi_min(storage->width[axis][0], storage->width[axis][1]);
    if (grid->blocks[axis] > 1 && problem->radius[axis] > 0)
      levels = clmvi_min(levels, width / problem->radius[axis]);
    if (problem->arrays[array].repeats[axis])
      return 0;
    all_widths += width;
  }
  return all_widths > 0 ? levels : 0;
}

static bool can_lend(clmv_stencil stencil, const clmvi_transport *grid, int array) {
  const clmvi_buffer *buffer = &stencil->storage[array].own.buffer;
  const int64_t pinned = (int64_t)stencil->options.depth * clmvi_phase_count(&stencil->problem);
  return buffer->handle && !(buffer->flags & CL_MEM_READ_ONLY) &&
         clmvi_seats_of(&stencil->problem, array) >= 2 &&
         levels_of(stencil, grid, array) >= clmvi_max(pinned, 1);
}

/* Whether the kernel of a compact problem could count cells up to the last ghost. */
static bool is_countable(const clmvi_operand *operand) {
  const int64_t bytes = operand->buffer.origin + operand->buffer.size;
  return bytes / (int64_t)operand->view.element_size < INT32_MAX;
}

/* A kernel sees the ghosts along x in whole vectors. */
static void make_room_for_ghosts(clmvi_problem *problem, const clmvi_transport *grid,
                                 const clmvi_storage *storage) {
  const int64_t *width = storage->width[clmvi_fastest(problem)];
  if (grid->blocks[clmvi_fastest(problem)] > 1)
    problem->vector_cells = clmvi_alignment(width[0] | width[1], problem->vector_cells);
  problem->is_compact &= is_countable(&storage->own);
}

void clmvi_loans_settle(clmv_stencil stencil, const clmvi_transport *grid, uint64_t barred,
                        int *deepest) {
  clmvi_problem *problem = &stencil->problem;
  bool may_lend = false;
  for (int i = 0; i < problem->array_count; i++) {
    stencil->storage[i].is_lent = !(barred >> i & 1) && can_lend(stencil, grid, i);
    may_lend |= stencil->storage[i].is_lent;
  }
  if (!may_lend)
    clmvi_layout_lengthen_rows(stencil);
  clmvi_layout_align(stencil);
  for (int i = 0; i < problem->array_count; i++) {
    clmvi_storage *storage = &stencil->storage[i];
    storage->is_lent = clmvi_is_direct(stencil, i, &storage->own);
    if (!storage->is_lent)
      continue;
    make_room_for_ghosts(problem, grid, storage);
    problem->has_loans |= problem->arrays[i].role == CLMVI_FIELD;
    *deepest = (int)clmvi_min(*deepest, levels_of(stencil, grid, i) / clmvi_phase_count(problem));
  }
}

int64_t clmvi_ghost_width(clmv_stencil stencil, int axis) {
  if (!stencil->neighbours[axis][0] && !stencil->neighbours[axis][1])
    return 0;
  const int levels = stencil->ghost_depth * clmvi_phase_count(&stencil->problem);
  return stencil->problem.radius[axis] * clmvi_max(levels, 1);
}

/* ---- A run ---- */

cl_int clmvi_loan_check(clmv_stencil stencil, int array, const clmvi_operand *operand) {
  const clmvi_problem *problem = &stencil->problem;
  if (!stencil->storage[array].is_lent ||
      (clmvi_is_direct(stencil, array, operand) && !(operand->buffer.flags & CL_MEM_READ_ONLY) &&
       (!problem->is_compact || is_countable(operand))))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_REBIND,
                    "an array with ghosts is used where it lies, so this one needs a buffer that "
                    "can be written, and rows along axis %d that are contiguous and aligned to "
                    "%" PRId64 " bytes",
                    clmvi_fastest(problem),
                    problem->vector_cells * clmvi_array_size(&problem->arrays[array]));
}

void clmvi_loans_widen(clmv_stencil stencil, clmvi_operand *operands, int count) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < count; i++) {
    clmv_view *view = &operands[i].view;
    operands[i].has_ghosts = stencil->storage[i].is_lent;
    for (int axis = 0; axis < problem->axes && operands[i].has_ghosts; axis++) {
      view->offset -= problem->owned.low[axis] * view->strides[axis];
      view->shape[axis] = problem->length[axis];
    }
  }
}

clmvi_operand clmvi_loan_of(clmv_stencil stencil, const clmvi_operand *operand) {
  clmvi_operand loan = {.view = clmvi_cells_of(&stencil->problem, operand),
                        .buffer = operand->buffer};
  for (int axis = 0; axis < loan.view.rank; axis++) {
    const int64_t width = clmvi_ghost_width(stencil, axis);
    loan.view.offset -= width * loan.view.strides[axis];
    loan.view.shape[axis] += 2 * width;
  }
  return loan;
}

void clmvi_loans_bind(clmv_stencil stencil, const clmvi_operand *const *operands) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_operand moved[CLMV_MAX_STENCIL_ARRAYS];
  const clmv_view *by_field[2 * CLMV_MAX_STENCIL_ARRAYS] = {NULL};
  uint64_t changed = 0;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_storage *storage = &stencil->storage[i];
    if (!storage->is_lent || !operands[i])
      continue;
    moved[i] = clmvi_loan_of(stencil, operands[i]);
    if (moved[i].view.buffer == storage->loan.view.buffer &&
        clmvi_operands_equal(&moved[i], &storage->loan))
      continue;
    by_field[storage->halo_fields[clmvi_stand_in(problem, i)]] = &moved[i].view;
    changed |= UINT64_C(1) << i;
  }
  if (changed != 0)
    clmvi_halo_move_fields(stencil->halo, by_field);
  for (int i = 0; i < problem->array_count; i++)
    if (changed >> i & 1)
      clmvi_operand_keep(&stencil->storage[i].loan, &moved[i]);
}

void clmvi_loans_return(clmv_stencil stencil) {
  const clmvi_operand *own[CLMV_MAX_STENCIL_ARRAYS];
  for (int i = 0; i < stencil->problem.array_count; i++)
    own[i] = &stencil->storage[i].own;
  clmvi_loans_bind(stencil, own);
}
