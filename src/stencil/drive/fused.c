/* Plans the course of a batch whose stages are fused, and enqueues its copies and its passes. */
#include "stencil/drive/batch.h"

#include "stencil/points/points.h"
#include "stencil/run/bands.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/rounds.h"
#include "stencil/sweep/seating.h"

static void plan_course(clmvi_step_batch *self) {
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
    return clmvi_stencil_load(stencil, self->start[field], &self->src[field], &self->chain);
  if (opening == CLMVI_COPY_NOTHING)
    return CL_SUCCESS;
  const clmvi_seams kept = clmvi_kept_bands_of(&stencil->problem, field);
  return clmvi_bands_copy(stencil, &kept, view_at(self, (clmvi_spot){CLMVI_HOME, field}),
                          &self->src[field].view, &self->chain);
}

static cl_int plan(clmvi_step_batch *self) {
  plan_course(self);
  self->passes = self->course.passes;
  clmvi_shelf_forget(self->stencil->shelf);
  for (int field = 0; field < self->stencil->means.field_count; field++) {
    self->start[field] = view_after(self, field, 0);
    /* The build has made all other copies, but could not know this run's destinations. */
    if (!self->ends[field].writes_destination && clmvi_course_visits_home(&self->course, field))
      CLMVI_TRY(clmvi_copy_reserve(self->stencil, field, 1));
  }
  return CL_SUCCESS;
}

static cl_int open_fields(clmvi_step_batch *self) {
  for (int field = 0; field < self->stencil->means.field_count; field++)
    CLMVI_TRY(open_field(self, field));
  return CL_SUCCESS;
}

/* The seams hold ghosts too, and are those of whole tiles. So the round comes first. */
static cl_int run_in_place(clmvi_errand errand) {
  clmv_stencil stencil = errand.stencil;
  const clmvi_pass *pass = errand.pass;
  CLMVI_TRY(clmvi_errand_fill_ghosts(&errand));
  for (int field = 0; field < stencil->means.field_count; field++) {
    if (!clmvi_needs_seams(&stencil->means, field))
      continue;
    const clmvi_seams seams = clmvi_seams_of(&errand.kernel->sweep, &stencil->problem, field);
    CLMVI_TRY(clmvi_bands_copy(stencil, &seams, pass->from[field], pass->to[field], errand.chain));
  }
  errand.round = CLMVI_NO_ROUND;
  return clmvi_errand_run(&errand);
}

/* `pass` has all but what changes with its number. */
static cl_int make_pass(clmvi_step_batch *self, const clmvi_kernel *kernel, clmvi_pass *pass,
                        int64_t number) {
  clmv_stencil stencil = self->stencil;
  const int fields = stencil->means.field_count;
  const clmv_view *views[CLMV_MAX_STENCIL_ARRAYS];
  for (int field = 0; field < fields; field++) {
    pass->from[field] = view_at(self, clmvi_course_from(&self->course, field, number));
    pass->to[field] = view_at(self, clmvi_course_to(&self->course, field, number));
  }
  for (int i = 0; i < stencil->problem.array_count; i++)
    views[i] = i < fields ? view_after(self, i, number) : pass->from[i];
  pass->stores_followers = clmvi_course_stores_followers(&self->course, number);
  const clmvi_errand errand = {.stencil = stencil,
                               .owner = stencil,
                               .kernel = kernel,
                               .pass = pass,
                               .cells = clmvi_cells_due(stencil, pass->steps),
                               .round = clmvi_round_of_pass(stencil, number),
                               .views = views,
                               .chain = &self->chain};
  CLMVI_TRY(kernel->sweep.in_place ? run_in_place(errand) : clmvi_errand_run(&errand));
  if (!stencil->points || clmvi_visits_points(&kernel->sweep, &stencil->problem))
    return CL_SUCCESS;
  for (int field = 0; field < fields; field++)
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
      const bool closes_run = self->stores_outputs && number == course->passes - 1;
      pass.last_stored = closes_run ? CLMVI_TERMS : CLMVI_FIELD;
      pass.last = self->is_last && all_arrive && number == course->passes - 1;
      if (stencil->points)
        pass.points_info = clmvi_points_at(stencil, pass.step - stencil->step);
      CLMVI_TRY(make_pass(self, &stencil->kernels[stretch->duty], &pass, number));
      pass.step += pass.steps;
    }
  }
  return CL_SUCCESS;
}

/* A confined field's spare holds nothing outside its boxes, so those go home. */
static cl_int finish_field(clmvi_step_batch *self, int field) {
  const clmv_view *end = self->finish[field] = view_after(self, field, self->course.passes);
  const clmv_view *home = clmvi_home_of(self, field);
  if (!self->stencil->problem.arrays[field].confines || end == home)
    return CL_SUCCESS;
  self->finish[field] = home;
  return clmvi_boxes_copy(self->stencil, field, home, end, &self->chain);
}

static cl_int step(clmvi_step_batch *self) {
  const int fields = self->stencil->means.field_count;
  CLMVI_TRY(make_passes(self));
  for (int field = 0; field < fields; field++)
    CLMVI_TRY(finish_field(self, field));
  for (int i = fields; i < clmvi_count_up_to(&self->stencil->problem, CLMVI_OUTPUT); i++)
    self->finish[i] = clmvi_home_of(self, i);
  return CL_SUCCESS;
}

const clmvi_gait clmvi_fused_gait = {plan, open_fields, step};
