/* Goes through the stages in turn, and joins each to the group before it if that is possible and is
 * estimated to gain. It does the same again with those groups, across the phases. */
#include "stencil/setup/groups.h"

#include "stencil/program/channels.h"
#include "stencil/step/phases.h"

#include <string.h>

/* A kernel of several phases must be estimated so many times as fast as its parts. Less takes more
 * of those, which are slow to build and have no floor to be timed against. */
static const double GAIN_ACROSS_PHASES = 1.25;

/* Two neighbouring groups, and what they would be together. */
enum { EARLIER, LATER, JOINED, CHOICES };

typedef struct grouper {
  clmv_stencil stencil;
  bool crosses_phases;
  clmvi_solo solos[CHOICES];
} grouper;

static const clmvi_stage *first_stage_of(const grouper *self, int choice) {
  return &self->stencil->recipe->stages[self->solos[choice].stages.first];
}

/* A launch covers one region. Stages that only reduce are left out of all steps but a run's last.
 */
static bool have_same_cells(const grouper *self) {
  const clmvi_stage *earlier = first_stage_of(self, EARLIER);
  const clmvi_stage *later = first_stage_of(self, LATER);
  return memcmp(&earlier->region, &later->region, sizeof later->region) == 0 &&
         self->solos[EARLIER].is_partial == self->solos[LATER].is_partial &&
         self->solos[EARLIER].only_reduces == self->solos[LATER].only_reduces;
}

/* Ghosts and belts have room for one update between launches. */
static bool may_cross_phases(const grouper *self) {
  const clmvi_problem *whole = &self->stencil->problem;
  return self->crosses_phases && !clmvi_is_part(whole) && !whole->written &&
         !self->solos[EARLIER].is_partial;
}

/* Terms are reduced where they were first stored, so no launch may move them. */
static bool displaces_terms(const grouper *self) {
  const clmvi_problem *whole = &self->stencil->problem;
  for (int i = clmvi_count_up_to(whole, CLMVI_OUTPUT); i < clmvi_count_up_to(whole, CLMVI_TERMS);
       i++)
    if (self->solos[JOINED].displaced >> i & 1)
      return true;
  return false;
}

/* One update must not take more memory than its parts. */
static bool can_be_one_kernel(const grouper *self) {
  const clmvi_solo *solos = self->solos;
  const clmvi_problem *joined = &solos[JOINED].part->problem;
  if (joined->later_phases > 0)
    return !clmvi_wraps_in_part(joined) && !clmvi_is_short(joined) && !displaces_terms(self);
  return (solos[JOINED].displaced & ~(solos[EARLIER].displaced | solos[LATER].displaced)) == 0 &&
         (!joined->written || clmvi_channels_can_merge(joined->written));
}

static bool gains(const grouper *self) {
  const clmvi_solo *solos = self->solos;
  if (self->stencil->problem.has_neighbours)
    return true;
  const double gain = solos[JOINED].part->problem.later_phases > 0 ? GAIN_ACROSS_PHASES : 1;
  return gain * solos[JOINED].estimate < solos[EARLIER].estimate + solos[LATER].estimate;
}

static cl_int try_to_join(grouper *self, bool *joins) {
  clmv_stencil stencil = self->stencil;
  const clmvi_stages both = {self->solos[EARLIER].stages.first, self->solos[LATER].stages.end};
  const clmvi_stage *stages = stencil->recipe->stages;
  const bool is_one_phase = stages[both.first].phase == stages[both.end - 1].phase;
  *joins = have_same_cells(self) && (is_one_phase || may_cross_phases(self)) &&
           clmvi_stages_can_share(clmvi_as_written(&stencil->problem), stencil->recipe, both);
  if (!*joins)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_solo_plan(&self->solos[JOINED], stencil, both));
  *joins = can_be_one_kernel(self);
  if (!*joins)
    return CL_SUCCESS;
  /* There may be no tile that holds it. Ranks must all cut alike, so there that is an error. */
  const cl_int status = clmvi_solo_estimate(&self->solos[JOINED], stencil);
  *joins = status == CL_SUCCESS && gains(self);
  return stencil->problem.has_neighbours ? status : CL_SUCCESS;
}

static void make_earlier(grouper *self, int choice) {
  const clmvi_solo next = self->solos[choice];
  self->solos[choice] = (clmvi_solo){0};
  for (int i = 0; i < CHOICES; i++)
    clmvi_solo_release(&self->solos[i]);
  self->solos[EARLIER] = next;
}

/* Joins groups of one cut, if `may_join`, and estimates those that result. */
static cl_int regroup(grouper *self, clmvi_cut cut, bool may_join, clmvi_grouping *found) {
  clmv_stencil stencil = self->stencil;
  clmvi_solo *solos = self->solos;
  *found = (clmvi_grouping){.cut = cut};
  for (int first = 0; first < stencil->recipe->count; first = solos[EARLIER].stages.end) {
    CLMVI_TRY(clmvi_solo_plan(&solos[LATER], stencil, clmvi_group_at(stencil, cut, first)));
    CLMVI_TRY(clmvi_solo_estimate(&solos[LATER], stencil));
    bool joins = false;
    if (may_join && first > 0)
      CLMVI_TRY(try_to_join(self, &joins));
    if (joins)
      found->cut &= ~((clmvi_cut)1 << first);
    else if (first > 0 && !solos[EARLIER].only_reduces)
      found->step_seconds += solos[EARLIER].estimate;
    make_earlier(self, joins ? JOINED : LATER);
  }
  if (!solos[EARLIER].only_reduces)
    found->step_seconds += solos[EARLIER].estimate;
  return CL_SUCCESS;
}

/* A single group would be the fused step, for which these are to stand in. */
static bool is_whole_step(clmvi_cut cut) { return cut == 1; }

static cl_int find(grouper *self, clmvi_groupings *found) {
  clmv_stencil stencil = self->stencil;
  const clmvi_cut each_alone = (clmvi_cut)((UINT64_C(1) << stencil->recipe->count) - 1);
  const bool may_join = !clmvi_is_pinned(&stencil->options) && !stencil->is_pinned_elsewhere;
  CLMVI_TRY(regroup(self, each_alone, may_join, &found->within_phases));
  if (is_whole_step(found->within_phases.cut))
    CLMVI_TRY(regroup(self, each_alone, false, &found->within_phases));
  found->across_phases = found->within_phases;
  const int phases = stencil->recipe->stages[stencil->recipe->count - 1].phase + 1;
  if (!may_join || phases == 1 || clmvi_is_part(&stencil->problem))
    return CL_SUCCESS;
  self->crosses_phases = true;
  CLMVI_TRY(regroup(self, found->within_phases.cut, true, &found->across_phases));
  if (is_whole_step(found->across_phases.cut))
    found->across_phases = found->within_phases;
  return CL_SUCCESS;
}

cl_int clmvi_groups_find(clmvi_groupings *found, clmv_stencil stencil) {
  grouper self = {.stencil = stencil};
  const cl_int status = find(&self, found);
  for (int i = 0; i < CHOICES; i++)
    clmvi_solo_release(&self.solos[i]);
  return status;
}
