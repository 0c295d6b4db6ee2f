/* Tries lengths of the belt and of the slabs against a model of a crossing. */
#include "stencil/plan/belt.h"

#include "stencil/program/values.h"

#include <math.h>

/* ---- The axis ---- */

/* Another axis than the slowest has smaller planes, and takes strided transfers. It is cut if it is
 * so many times as long; the fastest one also takes transposes. */
static const int64_t LONGER = 4;
static const int64_t LONGER_IF_FASTEST = 16;

static bool wraps_alike(const clmvi_problem *problem, int axis) {
  int wrapping = 0;
  int count = 0;
  for (int i = 0; i < problem->array_count; i++) {
    if (problem->arrays[i].role == CLMVI_TERMS)
      continue;
    wrapping += problem->arrays[i].rule[axis][0] == CLMV_RULE_WRAP;
    count++;
  }
  return wrapping == 0 || wrapping == count;
}

cl_int clmvi_axis_to_cut(const clmvi_problem *problem, int *axis) {
  *axis = CLMVI_NO_AXIS;
  for (int i = 0; i < problem->axes; i++) {
    const int next = problem->order[i];
    const int64_t factor = next == clmvi_fastest(problem) ? LONGER_IF_FASTEST : LONGER;
    const bool is_better =
        *axis == CLMVI_NO_AXIS || problem->length[next] >= factor * problem->length[*axis];
    if (is_better && wraps_alike(problem, next))
      *axis = next;
    /* A later axis would have to change places with this one. */
    if (problem->reach[next] > 0 && clmvi_corners_have_order(problem))
      break;
  }
  if (*axis == CLMVI_NO_AXIS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the grid cannot be cut across axis %d, where some arrays wrap and others do "
                      "not",
                      problem->order[0]);
  return CL_SUCCESS;
}

int64_t clmvi_pass_reach(const clmvi_problem *problem, int steps) {
  const int axis = problem->order[0];
  /* Such a body must meet no stale cell, even in an update whose result is dropped. */
  int64_t reach = (int64_t)steps * clmvi_phase_count(problem) * problem->radius[axis];
  if (!problem->guarded && !problem->checks) {
    clmvi_needs needs;
    clmvi_needs_find(&needs, problem, steps);
    reach = clmvi_max(needs.widest.cells[axis][0], needs.widest.cells[axis][1]);
  }
  return problem->axes == 1 ? clmvi_round_up(reach, problem->vector_cells) : reach;
}

/* ---- Sizes ---- */

/* A crossing of more steps gains nothing, and delays Ctrl-C. */
static const int64_t MOST_STEPS = 2048;
/* What a launch takes however thin it is, and the threads and the transfers of a slab. More of
 * either favours thick slabs. */
static const double LAUNCH_SECONDS = 15e-6;
static const double SLAB_SECONDS = 500e-6;
/* Each size that is tried is this part of the one before. */
static const double SHRINKAGE = 0.85;
/* A shorter belt may be this much slower. More saves memory. */
static const double TOLERANCE = 1.02;

/* The planes of a belt that give a crossing no further steps. */
static int64_t margins_of(const clmvi_belt_costs *costs) {
  return 2 * costs->guard + costs->reach + costs->last_lag;
}

int64_t clmvi_belt_steps(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes) {
  const int64_t room = sizes.length - sizes.slab - margins_of(costs);
  if (room < costs->lag)
    return 0;
  const int64_t most_passes = MOST_STEPS / costs->depth;
  return costs->depth * (costs->lag > 0 ? clmvi_min(room / costs->lag, most_passes) : most_passes);
}

int64_t clmvi_belt_least_bytes(const clmvi_belt_costs *costs) {
  return (costs->unit + margins_of(costs) + costs->lag) * costs->belt_bytes +
         costs->unit * costs->tray_bytes;
}

/* The belt slides once a slab has taken its steps and the one before has left. The link carries
 * planes one way only until the first are ready to leave, and the device has little to do by then.
 */
double clmvi_belt_seconds(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes) {
  const double steps = (double)clmvi_belt_steps(costs, sizes);
  const double passes = steps / costs->depth;
  const double lag = passes * (double)costs->lag;
  const double slab = (double)sizes.slab;
  const double slabs = ((double)costs->planes + (costs->is_open ? lag : 0)) / slab;
  const double in = slab * costs->link_seconds[CLMVI_IN];
  const double out = slab * costs->link_seconds[CLMVI_OUT];
  const double launches =
      steps * costs->step_seconds * (slab + (double)costs->reach) + passes * LAUNCH_SECONDS;
  const double slides = (lag + slab) * costs->slide_seconds + SLAB_SECONDS;
  const double ramps = (lag / slab / 2 + 1) * (in + out);
  return (slabs * fmax(in, fmax(out, launches) + slides) + ramps) / steps;
}

static int64_t shrunk(int64_t planes, int64_t unit) {
  return (int64_t)((double)planes * SHRINKAGE) / unit * unit;
}

/* The best sizes within some memory. */
static clmvi_belt_sizes fit_within(const clmvi_belt_costs *costs, int64_t bytes, double *seconds) {
  clmvi_belt_sizes best = {0};
  *seconds = INFINITY;
  const int64_t thickest =
      clmvi_min(bytes / (costs->belt_bytes + costs->tray_bytes), costs->longest);
  for (int64_t slab = thickest / costs->unit * costs->unit; slab > 0;
       slab = shrunk(slab, costs->unit)) {
    const int64_t length = (bytes - slab * costs->tray_bytes) / costs->belt_bytes;
    const clmvi_belt_sizes next = {slab,
                                   clmvi_min(length, costs->longest) / costs->unit * costs->unit};
    if (clmvi_belt_steps(costs, next) > 0 && clmvi_belt_seconds(costs, next) < *seconds) {
      best = next;
      *seconds = clmvi_belt_seconds(costs, next);
    }
  }
  return best;
}

clmvi_belt_sizes clmvi_belt_fit(const clmvi_belt_costs *costs) {
  double least = 0;
  clmvi_belt_sizes best = fit_within(costs, costs->memory_bytes, &least);
  for (int64_t bytes = costs->memory_bytes; best.slab > 0;) {
    double seconds = 0;
    bytes = shrunk(bytes, 1);
    const clmvi_belt_sizes smaller = fit_within(costs, bytes, &seconds);
    if (seconds > TOLERANCE * least)
      break;
    best = smaller;
  }
  return best;
}

/* The belt grows if the memory allows, and otherwise it shrinks. Either may take thinner slabs. */
clmvi_belt_sizes clmvi_belt_round(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes,
                                  int64_t longest, int64_t period) {
  const int64_t longer = longest - (longest - sizes.length) / period * period;
  for (; sizes.slab > 0; sizes.slab -= costs->unit)
    for (sizes.length = longer; sizes.length >= longer - period; sizes.length -= period)
      if (sizes.length * costs->belt_bytes + sizes.slab * costs->tray_bytes <=
              costs->memory_bytes &&
          clmvi_belt_steps(costs, sizes) > 0)
        return sizes;
  return sizes;
}

/* ---- The launches of a slab ---- */

void clmvi_front_fall_back(clmvi_front *self, int64_t reach) {
  self->lag += clmvi_max(reach, self->reach);
  self->reach = reach;
  const clmvi_planes valid = {self->crossing.low + (self->is_open[0] ? self->lag : 0),
                              self->crossing.high - (self->is_open[1] ? self->lag : 0)};
  self->launched = clmvi_planes_within(
      (clmvi_planes){self->slab.low - self->lag, self->slab.high - self->lag}, valid);
}
