/* Compares the estimates of both ways, and then their timings. */
#include "stencil/setup/fusion.h"

#include "stencil/setup/groups.h"
#include "stencil/setup/referee.h"

#include <math.h>

/* The other way is built too, unless its estimate is so many times the time of the first. More
 * doubts the model, and slows builds. */
static const double DOUBT = 1.8;

/* For a step. It is infinite for a way that is ruled out. */
typedef struct estimates {
  double fused;
  double apart;
  int depth;
  clmvi_groupings groups; /* unless that way is ruled out */
} estimates;

static bool has_two_ways(clmv_stencil stencil) {
  const clmvi_recipe *recipe = stencil->recipe;
  return recipe->count > 1 || recipe->stages->has_region || !clmvi_is_one_update(&stencil->problem);
}

static const char *find_obstacle(clmv_stencil stencil, int deepest) {
  const clmvi_problem *problem = &stencil->problem;
  const clmv_schedule schedule = stencil->options.schedule;
  const bool is_shallow = schedule == CLMV_SCHEDULE_PLAIN || schedule == CLMV_SCHEDULE_LOCAL;
  if (is_shallow && (stencil->recipe->count > 1 || !clmvi_is_one_update(problem)))
    return "that schedule is pinned";
  if (!stencil->phases_fit)
    return "there are too many arrays for so many phases";
  if (problem->later_phases > 0 && clmvi_wraps_in_part(problem))
    return "some arrays wrap where others do not";
  if (deepest == 0 || (clmvi_is_short(problem) && !clmvi_is_one_update(problem)))
    return "an axis is too short";
  return NULL;
}

static cl_int estimate_fused(clmv_stencil stencil, int deepest, estimates *found) {
  stencil->why_apart = find_obstacle(stencil, deepest);
  if (stencil->why_apart)
    return CL_SUCCESS;
  clmvi_candidates candidates;
  const cl_int status = clmvi_candidates_find(&candidates, &stencil->problem, &stencil->facts,
                                              &stencil->options, deepest);
  if (status == CL_SUCCESS) {
    found->fused = candidates.sweeps[0].seconds;
    found->depth = candidates.sweeps[0].depth;
  } else if (has_two_ways(stencil) && !clmvi_pins_sizes(&stencil->options)) {
    stencil->why_apart = "no tile holds a whole step";
    return CL_SUCCESS;
  }
  return status;
}

static cl_int estimate(clmv_stencil stencil, int deepest, estimates *found) {
  *found = (estimates){.fused = INFINITY, .apart = INFINITY};
  CLMVI_TRY(estimate_fused(stencil, deepest, found));
  if (!stencil->why_apart && (!has_two_ways(stencil) || clmvi_is_pinned(&stencil->options)))
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_groups_find(&found->groups, stencil));
  found->apart = found->groups.across_phases.step_seconds;
  return CL_SUCCESS;
}

cl_int clmvi_fusion_propose(clmv_stencil stencil, int deepest, int *depth, double *step_seconds) {
  estimates found;
  CLMVI_TRY(estimate(stencil, deepest, &found));
  *depth = found.fused <= found.apart ? found.depth : 0;
  *step_seconds = fmin(found.fused, found.apart);
  return CL_SUCCESS;
}

static void release_fused(clmv_stencil stencil) {
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    clmvi_kernel_release(&stencil->kernels[duty]);
  stencil->means = (clmvi_means){0};
}

/* Gives the stencil the solos of another cut, if those are quicker. */
static cl_int try_cut(clmv_stencil stencil, clmvi_cut cut) {
  clmvi_solos other = {0};
  const cl_int status = clmvi_solos_build(&other, stencil, cut, true);
  const bool wins = status == CL_SUCCESS && clmvi_solos_seconds(&other, stencil) <=
                                                clmvi_solos_seconds(&stencil->solos, stencil);
  clmvi_solos_release(wins ? &stencil->solos : &other);
  if (wins)
    stencil->solos = other;
  return status;
}

/* A kernel of several phases may spill, or take longer than its parts are estimated to. */
static cl_int build_solos(clmv_stencil stencil, const clmvi_groupings *groups) {
  const clmvi_grouping *safe = &groups->within_phases;
  CLMVI_TRY(clmvi_solos_build(&stencil->solos, stencil, groups->across_phases.cut, true));
  if (safe->cut == groups->across_phases.cut ||
      clmvi_solos_seconds(&stencil->solos, stencil) <= safe->step_seconds)
    return CL_SUCCESS;
  return try_cut(stencil, safe->cut);
}

/* Gives the seconds of a step, which are infinite for a kernel that spills. */
static cl_int build_fused(clmv_stencil stencil, int deepest, double *seconds) {
  CLMVI_TRY(clmvi_stencil_choose_kernels(stencil, deepest));
  const clmvi_entrant *winner = clmvi_contest_winner(&stencil->contest);
  *seconds = winner->verdict == CLMVI_SPILLS ? INFINITY : winner->step_seconds;
  if (winner->verdict == CLMVI_SPILLS)
    stencil->why_apart = "a whole step does not fit the registers";
  return CL_SUCCESS;
}

cl_int clmvi_fusion_build(clmv_stencil stencil, int *depth) {
  double seconds = INFINITY;
  if (*depth > 0)
    CLMVI_TRY(build_fused(stencil, *depth, &seconds));
  *depth = isinf(seconds) ? 0 : clmvi_contest_winner(&stencil->contest)->sweep.depth;
  if (*depth > 0)
    return CL_SUCCESS;
  release_fused(stencil);
  clmvi_groupings groups;
  CLMVI_TRY(clmvi_groups_find(&groups, stencil));
  return build_solos(stencil, &groups);
}

cl_int clmvi_fusion_settle(clmv_stencil stencil, int deepest) {
  if (!has_two_ways(stencil))
    return clmvi_stencil_choose_kernels(stencil, deepest);
  estimates found;
  CLMVI_TRY(estimate(stencil, deepest, &found));
  double fused = INFINITY;
  double apart = INFINITY;
  const bool fuses_first = found.depth > 0 && found.fused <= found.apart;
  if (fuses_first)
    CLMVI_TRY(build_fused(stencil, deepest, &fused));
  if (isinf(fused) ||
      (clmvi_contest_winner(&stencil->contest)->is_timed && found.apart < DOUBT * fused)) {
    CLMVI_TRY(build_solos(stencil, &found.groups));
    apart = clmvi_solos_seconds(&stencil->solos, stencil);
  }
  if (!fuses_first && clmvi_solos_are_timed(&stencil->solos) && found.fused < DOUBT * apart)
    CLMVI_TRY(build_fused(stencil, deepest, &fused));
  if (fused <= apart)
    clmvi_solos_release(&stencil->solos);
  else
    release_fused(stencil);
  return CL_SUCCESS;
}

void clmvi_fusion_undo(clmv_stencil stencil) {
  release_fused(stencil);
  clmvi_solos_release(&stencil->solos);
}
