/* Every rank finds the same arrays for a round, wherever it holds them. Sets of arrays have a bit
 * for each. */
#include "stencil/run/rounds.h"

#include "stencil/run/loans.h"

/* Of the arrays from `first` to `end` - 1, those whose ghosts a pass reads. */
static uint64_t with_ghosts(clmv_stencil stencil, int first, int end) {
  const clmvi_problem *problem = &stencil->problem;
  const bool has_levels =
      clmvi_is_fused(stencil) && stencil->ghost_depth * clmvi_phase_count(problem) > 1;
  uint64_t arrays = 0;
  for (int i = first; i < end; i++)
    if (has_levels || !clmvi_is_pointwise(problem, i))
      arrays |= UINT64_C(1) << i;
  return arrays;
}

static uint64_t exchanged_fields(clmv_stencil stencil) {
  return with_ghosts(stencil, 0, clmvi_count_up_to(&stencil->problem, CLMVI_FIELD));
}

static uint64_t exchanged_inputs(clmv_stencil stencil) {
  return with_ghosts(stencil, stencil->problem.field_count, stencil->problem.array_count);
}

/* Of the solos before one, those that begin with a round in every step. */
static int count_exchanging(clmv_stencil stencil, int end) {
  int count = 0;
  for (int solo = 0; solo < end; solo++)
    count += stencil->solos.items[solo].exchanged != 0;
  return count;
}

static int rounds_in_a_pass(clmv_stencil stencil) {
  if (clmvi_is_fused(stencil))
    return exchanged_fields(stencil) != 0;
  return count_exchanging(stencil, stencil->solos.count);
}

/* Whether the inputs have a round of their own: no other comes before the first launch. */
static bool inputs_go_alone(clmv_stencil stencil) {
  const bool begins_with_round = clmvi_is_fused(stencil) ? rounds_in_a_pass(stencil) > 0
                                                         : stencil->solos.items[0].exchanged != 0;
  return exchanged_inputs(stencil) != 0 && !begins_with_round;
}

int64_t clmvi_round_count(clmv_stencil stencil, int64_t passes) {
  if (!stencil->halo || passes == 0)
    return 0;
  return inputs_go_alone(stencil) + passes * rounds_in_a_pass(stencil);
}

int64_t clmvi_round_of_pass(clmv_stencil stencil, int64_t pass) {
  return pass < clmvi_round_count(stencil, pass + 1) ? pass : CLMVI_NO_ROUND;
}

int64_t clmvi_round_of_solo(clmv_stencil stencil, int64_t step, int solo) {
  if (!stencil->halo)
    return CLMVI_NO_ROUND;
  if (stencil->solos.items[solo].exchanged != 0)
    return inputs_go_alone(stencil) + step * rounds_in_a_pass(stencil) +
           count_exchanging(stencil, solo);
  return step == 0 && solo == 0 && inputs_go_alone(stencil) ? 0 : CLMVI_NO_ROUND;
}

/* ---- The arrays of a round ---- */

typedef struct exchange {
  uint64_t arrays;
  uint64_t in_spare;
} exchange;

/* For a solo that begins with a round. */
static exchange exchange_of_solo(clmv_stencil stencil, int64_t step, int solo) {
  exchange found = {stencil->solos.items[solo].exchanged, 0};
  for (int i = 0; i < stencil->solos.count; i++)
    if (!stencil->solos.items[i].is_partial && (step + (i < solo)) % 2 != 0)
      found.in_spare ^= stencil->solos.items[i].displaced;
  return found;
}

static exchange exchange_of_round(clmv_stencil stencil, int64_t round) {
  const int64_t number = round - inputs_go_alone(stencil);
  const int rounds = rounds_in_a_pass(stencil);
  exchange found = {0};
  if (number >= 0 && rounds > 0 && clmvi_is_fused(stencil)) {
    found.arrays = exchanged_fields(stencil);
    found.in_spare = number % 2 != 0 ? found.arrays : 0;
  } else if (number >= 0 && rounds > 0) {
    int solo = 0;
    while (count_exchanging(stencil, solo + 1) <= number % rounds)
      solo++;
    found = exchange_of_solo(stencil, number / rounds, solo);
  }
  if (round == 0)
    found.arrays |= exchanged_inputs(stencil);
  return found;
}

static void choose(clmvi_ghost_selection *self, clmv_stencil stencil, exchange chosen) {
  size_t count = 0;
  for (int i = 0; i < stencil->problem.array_count; i++) {
    const int copy = chosen.in_spare >> i & 1 ? 0 : clmvi_stand_in(&stencil->problem, i);
    if (chosen.arrays >> i & 1)
      self->fields[count++] = stencil->storage[i].halo_fields[copy];
  }
  self->selection = (clmv_halo_selection){sizeof self->selection, count, self->fields, 0};
}

const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t round) {
  choose(self, stencil, exchange_of_round(stencil, round));
  return &self->selection;
}

const clmv_halo_selection *clmvi_ghosts_select_in(clmvi_ghost_selection *self, clmv_stencil stencil,
                                                  int64_t round, const clmv_view *const *views) {
  const clmvi_run_operands *running = &stencil->running;
  const clmvi_operand *lent[CLMV_MAX_STENCIL_ARRAYS] = {NULL};
  exchange chosen = {exchange_of_round(stencil, round).arrays, 0};
  for (int i = 0; i < stencil->problem.array_count; i++) {
    if (views[i] == &stencil->storage[i].copies[0])
      chosen.in_spare |= UINT64_C(1) << i;
    else if (views[i] == &running->dst[i].view)
      lent[i] = &running->dst[i];
    else if (views[i] == &running->src[i].view)
      lent[i] = &running->src[i];
  }
  choose(self, stencil, chosen);
  clmvi_loans_bind(stencil, lent);
  return &self->selection;
}
