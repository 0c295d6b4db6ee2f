/* Plans the course of a batch whose stages are fused, and enqueues its copies and its passes. */
#include "stencil/drive/batch.h"

#include "copy/one_shot.h"
#include "stencil/points/points.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/slabs.h"
#include "stencil/sweep/seating.h"

static void plan(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  for (int field = 0; field < stencil->means.field_count; field++) {
    clmvi_ends *ends = &self->ends[field];
    ends->reads_source = clmvi_is_direct(stencil, field, &self->src[field]);
    ends->writes_destination = clmvi_is_direct(stencil, field, &self->dst[field]);
    ends->are_same = ends->reads_source && ends->writes_destination &&
                     clmvi_operands_equal(&self->src[field], &self->dst[field]);
    /* A single seat is for the field's home. Copying the source there takes no memory. */
    if (clmvi_seats_of(&stencil->problem, field) < 2)
      ends->reads_source = ends->are_same;
    /* It is opened with a copy to its home, and starts there. */
    if (stencil->problem.arrays[field].confines)
      ends->reads_source = ends->are_same = ends->writes_destination;
  }
  clmvi_course_plan(&self->course, &stencil->means, self->ends, self->steps);
}

static const clmv_view *view_at(const clmvi_step_batch *self, clmvi_spot spot) {
  const clmv_view *copies = self->stencil->storage[spot.field].copies;
  if (spot.kind == CLMVI_SOURCE)
    return &self->src[spot.field].view;
  if (spot.kind == CLMVI_SPARE)
    return &copies[0];
  return self->ends[spot.field].writes_destination ? &self->dst[spot.field].view : &copies[1];
}

/* Where a field lies after so many passes. */
static const clmv_view *view_after(const clmvi_step_batch *self, int field, int64_t passes) {
  return view_at(self, clmvi_course_spot(&self->course, field, passes));
}

static cl_int open_field(clmvi_step_batch *self, int field) {
  clmv_stencil stencil = self->stencil;
  clmvi_opening opening = clmvi_course_opening(&self->course, field);
  if (stencil->problem.arrays[field].confines &&
      !clmvi_operands_equal(&self->src[field], &self->dst[field]))
    opening = CLMVI_COPY_ALL;
  if (opening == CLMVI_COPY_ALL)
    return clmvi_stencil_load(stencil, view_after(self, field, 0), &self->src[field], &self->chain);
  if (opening == CLMVI_COPY_NOTHING)
    return CL_SUCCESS;
  const clmvi_seams kept = clmvi_kept_slabs_of(&stencil->problem, field);
  return clmvi_slabs_copy(stencil, &kept, view_at(self, (clmvi_spot){CLMVI_HOME, field}),
                          &self->src[field].view, &self->chain);
}

cl_int clmvi_fused_open(clmvi_step_batch *self) {
  const int fields = self->stencil->means.field_count;
  plan(self);
  self->passes = self->course.passes;
  clmvi_shelf_forget(self->stencil->shelf);
  /* The build has made all other copies, but could not know this run's destinations. */
  for (int field = 0; field < fields; field++)
    if (!self->ends[field].writes_destination && clmvi_course_visits_home(&self->course, field))
      CLMVI_TRY(clmvi_copy_reserve(self->stencil, field, 1));
  for (int field = 0; field < fields; field++)
    CLMVI_TRY(open_field(self, field));
  return CL_SUCCESS;
}

/* `pass` has all but what changes with its number. */
static cl_int make_pass(clmvi_step_batch *self, const clmvi_kernel *kernel, clmvi_pass *pass,
                        int64_t number) {
  clmv_stencil stencil = self->stencil;
  for (int field = 0; field < stencil->means.field_count; field++) {
    pass->from[field] = view_at(self, clmvi_course_from(&self->course, field, number));
    pass->to[field] = view_at(self, clmvi_course_to(&self->course, field, number));
    if (!kernel->sweep.in_place || !clmvi_needs_seams(&stencil->means, field))
      continue;
    const clmvi_seams seams = clmvi_seams_of(&kernel->sweep, &stencil->problem, field);
    CLMVI_TRY(clmvi_slabs_copy(stencil, &seams, pass->from[field], pass->to[field], &self->chain));
  }
  pass->stores_followers = clmvi_course_stores_followers(&self->course, number);
  CLMVI_TRY(clmvi_pass_run(stencil, kernel, pass, number, &self->chain));
  if (!stencil->points || clmvi_visits_points(&kernel->sweep, &stencil->problem))
    return CL_SUCCESS;
  for (int field = 0; field < stencil->means.field_count; field++)
    if (clmvi_is_probed(&stencil->problem.arrays[field]))
      CLMVI_TRY(clmvi_points_visit(stencil, field, pass->to[field], pass->step - stencil->step,
                                   &self->chain));
  return CL_SUCCESS;
}

/* Places all arrays that do not move, and returns whether no copy has to follow the passes. A
 * temporary has no memory, so any will do. */
static bool place_others(const clmvi_step_batch *self, clmvi_pass *pass) {
  const clmvi_problem *problem = &self->stencil->problem;
  const int fields = self->stencil->means.field_count;
  bool all_arrive = true;
  for (int field = 0; field < fields; field++)
    all_arrive = all_arrive && clmvi_course_arrives(&self->course, field);
  for (int i = fields; i < problem->array_count; i++) {
    if (problem->arrays[i].role != CLMVI_TEMPORARY)
      pass->from[i] = clmvi_home_of(self, i);
    else
      pass->from[i] = fields > 0 ? view_after(self, 0, 0) : pass->from[0];
    pass->to[i] = pass->from[i];
    if (problem->arrays[i].role == CLMVI_OUTPUT)
      all_arrive = all_arrive && pass->to[i] == &self->dst[i].view;
  }
  return all_arrive;
}

static cl_int make_passes(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_course *course = &self->course;
  clmvi_pass pass = clmvi_first_pass(self);
  const bool all_arrive = place_others(self, &pass);
  int64_t number = 0;
  for (int i = 0; i < CLMVI_STRETCHES; i++) {
    const clmvi_stretch *stretch = &course->stretches[i];
    pass.steps = stretch->steps;
    for (const int64_t end = number + stretch->passes; number < end; number++) {
      pass.stores_outputs = self->stores_outputs && number == course->passes - 1;
      pass.last = self->is_last && all_arrive && number == course->passes - 1;
      if (stencil->points)
        pass.points_info = clmvi_points_at(stencil, pass.step - stencil->step);
      CLMVI_TRY(make_pass(self, &stencil->kernels[stretch->duty], &pass, number));
      pass.step += pass.steps;
    }
  }
  return CL_SUCCESS;
}

static cl_int close_field(clmvi_step_batch *self, int field) {
  const clmvi_problem *problem = &self->stencil->problem;
  const uint32_t confines = problem->arrays[field].confines;
  const clmv_view *end = view_after(self, field, self->course.passes);
  if (!confines)
    return clmvi_deliver(self, field, end);
  const clmv_view *home = clmvi_home_of(self, field);
  for (int i = 0; i < problem->stage_count && end != home; i++) {
    const clmv_view to = clmvi_view_of_region(*home, &problem->boxes[i]);
    const clmv_view from = clmvi_view_of_region(*end, &problem->boxes[i]);
    if (confines >> i & 1)
      CLMVI_TRY(clmvi_copy_in_chain(self->stencil->context, &to, &from, false, &self->chain));
  }
  return clmvi_deliver(self, field, home);
}

cl_int clmvi_fused_perform(clmvi_step_batch *self) {
  const int fields = self->stencil->means.field_count;
  const int given = clmvi_count_up_to(&self->stencil->problem, CLMVI_OUTPUT);
  CLMVI_TRY(make_passes(self));
  for (int field = 0; field < fields; field++)
    CLMVI_TRY(close_field(self, field));
  for (int output = fields; output < given && self->stores_outputs; output++)
    CLMVI_TRY(clmvi_deliver(self, output, clmvi_home_of(self, output)));
  return CL_SUCCESS;
}
