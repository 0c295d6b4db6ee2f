/* With neighbours, a pass updates the interior, which needs no ghosts, while the messages travel,
 * and then the rim. */
#include "stencil/run/pass.h"

#include "layout/boundary.h"
#include "stencil/run/state.h"

/* ---- Rounds ---- */

/* Of the stages before one, those that begin with a round in every step. */
static int count_exchanging(clmv_stencil stencil, int end) {
  int count = 0;
  for (int stage = 0; stage < end; stage++)
    count += stencil->solos[stage].exchanged != 0;
  return count;
}

static int rounds_in_a_pass(clmv_stencil stencil) {
  if (clmvi_is_fused(stencil))
    return clmvi_count_up_to(&stencil->problem, CLMVI_FIELD) > 0;
  return count_exchanging(stencil, stencil->recipe->count);
}

/* Whether the inputs have a round of their own: no other comes before the first launch. */
static bool inputs_go_alone(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  const bool begins_with_round =
      clmvi_is_fused(stencil) ? rounds_in_a_pass(stencil) > 0 : stencil->solos[0].exchanged != 0;
  return problem->array_count > problem->field_count && !begins_with_round;
}

int64_t clmvi_round_count(clmv_stencil stencil, int64_t passes) {
  return passes > 0 ? inputs_go_alone(stencil) + passes * rounds_in_a_pass(stencil) : 0;
}

/* The arrays of a round. */
typedef struct exchange {
  uint64_t arrays;
  uint64_t in_spare;
} exchange;

/* A field changes copies with each pass. */
static exchange exchange_of_pass(const clmvi_problem *problem, int64_t pass) {
  const uint64_t fields = UINT64_MAX >> (64 - clmvi_count_up_to(problem, CLMVI_FIELD));
  return (exchange){fields, pass % 2 != 0 ? fields : 0};
}

static exchange exchange_of_solo(clmv_stencil stencil, int64_t number) {
  const int64_t rounds = clmvi_max(rounds_in_a_pass(stencil), 1);
  const int64_t step = number / rounds;
  int stage = 0;
  while (count_exchanging(stencil, stage + 1) <= number % rounds)
    stage++;
  exchange found = {stencil->solos[stage].exchanged, 0};
  for (int i = 0; i < stencil->recipe->count; i++)
    if (!stencil->solos[i].is_partial && (step + (i < stage)) % 2 != 0)
      found.in_spare ^= stencil->solos[i].displaced;
  return found;
}

const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t round) {
  const clmvi_problem *problem = &stencil->problem;
  const int64_t number = round - inputs_go_alone(stencil);
  exchange found = {0};
  if (number >= 0)
    found = clmvi_is_fused(stencil) ? exchange_of_pass(problem, number)
                                    : exchange_of_solo(stencil, number);
  size_t count = 0;
  for (int i = 0; i < problem->field_count; i++)
    if (found.arrays >> i & 1)
      self->fields[count++] = stencil->storage[i].halo_fields[!(found.in_spare >> i & 1)];
  for (int input = problem->field_count; input < problem->array_count && round == 0; input++)
    self->fields[count++] = stencil->storage[input].halo_fields[0];
  self->selection = (clmv_halo_selection){sizeof self->selection, count, self->fields, 0};
  return &self->selection;
}

/* ---- Launches ---- */

typedef struct job {
  clmv_stencil stencil;
  clmv_stencil owner; /* of the kernel */
  const clmvi_kernel *kernel;
  const clmvi_pass *pass;
  const clmvi_region *cells;
  clmvi_chain *chain;
} job;

static cl_int launch(const job *self, const clmvi_region *region) {
  if (clmvi_region_is_empty(region))
    return CL_SUCCESS;
  return clmvi_kernel_launch(self->owner, self->kernel, self->pass, region, self->chain);
}

static clmvi_region find_interior(const job *self) {
  const clmvi_problem *problem = &self->owner->problem;
  const clmvi_region *owned = &self->stencil->problem.owned;
  clmvi_region interior = *self->cells;
  for (int axis = 0; axis < problem->axes; axis++) {
    int64_t rim = (int64_t)self->pass->steps * clmvi_phase_count(problem) * problem->reach[axis];
    /* A kernel writes whole vectors. */
    if (axis == clmvi_fastest(problem))
      rim = clmvi_round_up(rim, problem->vector_cells);
    if (self->stencil->neighbours[axis][CLMVI_LOW])
      interior.low[axis] = clmvi_max(interior.low[axis], owned->low[axis] + rim);
    if (self->stencil->neighbours[axis][CLMVI_HIGH])
      interior.high[axis] = clmvi_min(interior.high[axis], owned->high[axis] - rim);
  }
  return interior;
}

/* Peels a slab off each side. The slow axes go first, and take the edges and corners in whole rows.
 */
static cl_int update_rim(const job *self, const clmvi_region *interior) {
  const clmvi_problem *problem = &self->owner->problem;
  clmvi_region rest = *self->cells;
  for (int i = 0; i < problem->axes; i++) {
    const int axis = problem->order[i];
    clmvi_region slabs[] = {rest, rest};
    slabs[CLMVI_LOW].high[axis] = interior->low[axis];
    slabs[CLMVI_HIGH].low[axis] = interior->high[axis];
    CLMVI_TRY(launch(self, &slabs[CLMVI_LOW]));
    CLMVI_TRY(launch(self, &slabs[CLMVI_HIGH]));
    rest.low[axis] = interior->low[axis];
    rest.high[axis] = interior->high[axis];
  }
  return CL_SUCCESS;
}

static cl_int launch_with_round(const job *self, int64_t round) {
  clmv_halo halo = self->stencil->halo;
  clmvi_chain *chain = self->chain;
  clmvi_ghost_selection selected;
  const clmv_halo_selection *ghosts = clmvi_ghosts_select(&selected, self->stencil, round);
  const clmvi_region interior = find_interior(self);
  if (clmvi_region_is_empty(&interior)) {
    CLMVI_TRY(clmvi_chain_advance(
        chain, clmv_enqueue_halo_update(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
    return launch(self, self->cells);
  }
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_begin(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
  CLMVI_TRY(launch(self, &interior));
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_end(halo, chain->queue, CLMVI_LINK(chain, false))));
  return update_rim(self, &interior);
}

cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                      int64_t number, clmvi_chain *chain) {
  const job self = {stencil, stencil, kernel, pass, &stencil->problem.owned, chain};
  if (stencil->halo && number < clmvi_round_count(stencil, number + 1))
    return launch_with_round(&self, number);
  return launch(&self, self.cells);
}

cl_int clmvi_solo_run(clmv_stencil stencil, int stage, const clmvi_pass *pass, int64_t number,
                      bool is_needed, clmvi_chain *chain) {
  const clmvi_solo *solo = &stencil->solos[stage];
  const clmvi_region *cells = is_needed ? &solo->cells : &(clmvi_region){0};
  const job self = {stencil, solo->part, &solo->part->kernels[CLMVI_MAIN], pass, cells, chain};
  if (stencil->halo && solo->exchanged != 0)
    return launch_with_round(&self, inputs_go_alone(stencil) + number * rounds_in_a_pass(stencil) +
                                        count_exchanging(stencil, stage));
  if (stencil->halo && number == 0 && stage == 0 && inputs_go_alone(stencil))
    return launch_with_round(&self, 0);
  return launch(&self, self.cells);
}
