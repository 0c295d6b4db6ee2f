/* The geometry of a stencil with neighbours. */
#include "stencil/setup/block.h"

#include "halo/halo.h"
#include "layout/boundary.h"
#include "stencil/run/layout.h"
#include "stencil/run/loans.h"
#include "stencil/run/state.h"

#include <inttypes.h>

static cl_int check_rule(const clmvi_array *array, int axis, bool is_periodic) {
  const clmv_rule rule = array->rule[axis][CLMVI_LOW];
  if (is_periodic == (rule == CLMV_RULE_WRAP))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ARGUMENT,
                    "axis %d is %speriodic, and %s has the rule %s; arrays wrap on the "
                    "periodic axes, and need another rule on the others",
                    axis, is_periodic ? "" : "not ", array->name, clmv_rule_name(rule));
}

cl_int clmvi_stencil_block_check(clmv_stencil stencil, const clmvi_transport *grid) {
  const clmvi_problem *problem = &stencil->problem;
  if (grid->axes != problem->axes && (grid->axes > 0 || grid->ranks > 1))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the communicator must be Cartesian with the stencil's %d axes, and has %d",
                      problem->axes, grid->axes);
  if (stencil->empty && grid->ranks > 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the block has no cell beside any ghosts; a rank "
                                           "without cells must be left out of the communicator");
  /* A team's grid has been cut to suit the rules. */
  for (int axis = 0; axis < grid->axes; axis++)
    for (int i = 0; i < problem->array_count && !stencil->leader; i++)
      if (problem->arrays[i].role != CLMVI_TERMS)
        CLMVI_TRY(check_rule(&problem->arrays[i], axis, grid->periodic[axis]));
  return CL_SUCCESS;
}

cl_int clmvi_stencil_block_deepest(clmv_stencil stencil, const clmvi_transport *grid,
                                   int *deepest) {
  const clmvi_problem *problem = &stencil->problem;
  *deepest = CLMV_MAX_STENCIL_DEPTH;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t length = problem->length[axis];
    const int radius = problem->radius[axis];
    if (grid->blocks[axis] == 1 || radius == 0)
      continue;
    if (length < radius)
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the block has %" PRId64 " cells along axis %d, fewer than the radius %d",
                        length, axis, radius);
    *deepest = (int)clmvi_min(*deepest, length / radius / clmvi_phase_count(problem));
  }
  return CL_SUCCESS;
}

/* Ranks are in C order, so neighbours along the axis are `rank_stride` apart. The blocks on the
 * line through rank 0 give the lengths that all others must have. */
static cl_int place_along(clmv_stencil stencil, const clmvi_transport *grid,
                          const clmvi_stencil_handshake *handshakes, int axis, int rank_stride) {
  clmvi_problem *problem = &stencil->problem;
  const int blocks = grid->blocks[axis];
  const int place = grid->rank / rank_stride % blocks;
  const int model = place * rank_stride;
  if (problem->length[axis] != handshakes[model].length[axis])
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the block has %" PRId64 " cells along axis %d, and that of rank %d beside "
                      "it %" PRId64,
                      problem->length[axis], axis, model, handshakes[model].length[axis]);
  problem->whole[axis] = 0;
  for (int block = 0; block < blocks; block++) {
    if (block == place)
      problem->origin[axis] = problem->whole[axis];
    problem->whole[axis] += handshakes[block * rank_stride].length[axis];
  }
  if (problem->whole[axis] > CLMV_MAX_STENCIL_LENGTH)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d has the length %" PRId64 "; the limit is %d",
                      axis, problem->whole[axis], CLMV_MAX_STENCIL_LENGTH);
  const bool is_ring = blocks > 1 && grid->periodic[axis];
  stencil->neighbours[axis][CLMVI_LOW] = is_ring || place > 0;
  stencil->neighbours[axis][CLMVI_HIGH] = is_ring || place < blocks - 1;
  return CL_SUCCESS;
}

/* The copies are padded on both sides, and the kernel sees the padding of those with neighbours. To
 * the kernel such a side wraps, which costs it least: nothing beyond the ghosts is needed. */
static void pad(clmv_stencil stencil, int axis, bool lends) {
  clmvi_problem *problem = &stencil->problem;
  int64_t padding = clmvi_ghost_width(stencil, axis);
  /* This keeps the rows' alignment. */
  if (axis == clmvi_fastest(problem))
    padding = clmvi_round_up(padding, lends ? problem->vector_cells : CLMVI_VECTOR);
  stencil->padding[axis] = padding;
  if (stencil->neighbours[axis][CLMVI_LOW]) {
    problem->origin[axis] -= padding;
    problem->owned.low[axis] += padding;
    problem->owned.high[axis] += padding;
  }
  for (int side = 0; side < 2; side++) {
    if (!stencil->neighbours[axis][side])
      continue;
    problem->length[axis] += padding;
    for (int i = 0; i < problem->array_count; i++) {
      problem->arrays[i].rule[axis][side] = CLMV_RULE_WRAP;
      problem->arrays[i].negates[axis][side] = false;
    }
  }
}

cl_int clmvi_stencil_block_locate(clmv_stencil stencil, const clmvi_transport *grid,
                                  const clmvi_stencil_handshake *handshakes) {
  int rank_stride = 1;
  for (int axis = stencil->problem.axes - 1; axis >= 0; axis--) {
    CLMVI_TRY(place_along(stencil, grid, handshakes, axis, rank_stride));
    rank_stride *= grid->blocks[axis];
  }
  return CL_SUCCESS;
}

void clmvi_stencil_block_pad(clmv_stencil stencil, int depth) {
  bool lends = false;
  for (int i = 0; i < stencil->problem.array_count; i++)
    lends |= stencil->storage[i].is_lent;
  stencil->ghost_depth = depth;
  for (int axis = 0; axis < stencil->problem.axes; axis++)
    pad(stencil, axis, lends);
}

static cl_int add_copies(clmv_stencil stencil, const clmvi_region *region,
                         const clmv_field_options *options) {
  size_t count = 0;
  for (int copy = 0; copy < 2; copy++)
    for (int i = 0; i < stencil->problem.array_count; i++) {
      clmvi_storage *storage = &stencil->storage[i];
      clmv_view view = clmvi_view_of_region(storage->copies[copy], region);
      if (storage->is_lent && copy == clmvi_stand_in(&stencil->problem, i)) {
        const clmvi_operand loan = clmvi_loan_of(stencil, &storage->own);
        clmvi_operand_keep(&storage->loan, &loan);
        view = loan.view;
      }
      if (!view.buffer || stencil->problem.arrays[i].role == CLMVI_TERMS)
        continue;
      CLMVI_TRY(clmv_halo_add_field(stencil->halo, &view, options));
      clmvi_halo_order_field(stencil->halo, count, stencil->problem.order);
      storage->halo_fields[copy] = count++;
    }
  return CL_SUCCESS;
}

cl_int clmvi_stencil_block_create_halo(clmv_stencil stencil, const clmvi_transport *grid) {
  const clmvi_problem *problem = &stencil->problem;
  clmv_field_options options = {.struct_size = sizeof options};
  clmvi_region with_ghosts = problem->owned;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t width = clmvi_ghost_width(stencil, axis);
    with_ghosts.low[axis] -= width;
    with_ghosts.high[axis] += width;
    for (int side = 0; side < 2; side++) {
      options.width[axis][side] = width;
      /* At the ends of the whole grid the kernel applies the rules, and the halo does nothing. */
      options.rule[axis][side] = grid->periodic[axis] ? CLMV_RULE_WRAP : CLMV_RULE_KEEP;
    }
  }
  const clmv_halo_options forced = {sizeof forced, .device_shape = stencil->options.device_shape};
  CLMVI_TRY(clmv_halo_create(stencil->context, &forced, &stencil->halo));
  stencil->halo->serves_stencil = true;
  return add_copies(stencil, &with_ghosts, &options);
}
