/* Makes the mixer's views and objects. */
#include "check/workloads/mixer_objects.h"

clmv_view mixer_matrix(cl_mem buffer, int64_t side) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, sizeof(float), 2, (int64_t[]){side, side}, CLMV_ORDER_C));
  view.type = CLMV_TYPE_FLOAT;
  return view;
}

clmv_view mixer_make_matrix(const device *on, float value) {
  block cells;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      cells[i][j] = value;
  return mixer_matrix(device_buffer(on, sizeof cells, cells), SIDE);
}

clmv_view mixer_on_host(void *host, clmv_view view) {
  view.buffer = NULL;
  view.host = host;
  return view;
}

clmv_view mixer_turned(clmv_view view) {
  MUST(clmv_view_permute(&view, (int[]){1, 0}));
  return view;
}

clmv_plan mixer_make_plan(const device *on, clmv_view dst, clmv_view src) {
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(on->context, NULL, &plan));
  for (int half = 0; half < 2; half++) {
    clmv_view views[2] = {dst, mixer_turned(src)};
    for (int side = 0; side < 2; side++)
      MUST(clmv_view_slice(&views[side], 0, half, SIDE / 2, 2));
    MUST(clmv_plan_add_copy(plan, &views[0], &views[1]));
  }
  MUST(clmv_plan_build(plan));
  return plan;
}

clmv_halo mixer_draft_halo(const device *on, const clmv_view *field) {
  clmv_field_options rows = clmv_field_uniform(1, CLMV_RULE_WRAP);
  rows.grid_axes = 1;
  clmv_halo halo = NULL;
  MUST(clmv_halo_create(on->context, NULL, &halo));
  MUST(clmv_halo_add_field(halo, field, &rows));
  return halo;
}

clmv_halo mixer_make_halo(const device *on, const clmv_view *field) {
  clmv_halo halo = mixer_draft_halo(on, field);
  MUST(clmv_halo_build(halo));
  return halo;
}

clmv_stencil mixer_draft_stencil(const device *on, const clmv_view *field,
                                 const clmv_stencil_options *options) {
  const clmv_field_options wrap = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(on->context, "u_next = u(1,1) + 1;", 2, NULL, options, &stencil));
  MUST(clmv_stencil_add_field(stencil, "u", field, &wrap));
  return stencil;
}

clmv_stencil mixer_make_stencil(const device *on, const clmv_view *field) {
  clmv_stencil stencil = mixer_draft_stencil(on, field, NULL);
  MUST(clmv_stencil_build(stencil));
  return stencil;
}

static clmv_points point_at(const int64_t *cell, const clmv_view *series) {
  return (clmv_points){sizeof(clmv_points), "u", .count = 1, .cells = cell, .series = series};
}

static void place_points(mixer_loop *self, const int64_t *cell, bool is_built) {
  const clmv_view pulse = mixer_on_host(&self->pulse, mixer_matrix(NULL, 1));
  const clmv_view trace = mixer_on_host(&self->trace, mixer_matrix(NULL, 1));
  const clmv_points source = point_at(cell, &pulse);
  const clmv_points receiver = point_at(cell, &trace);
  if (is_built) {
    MUST(clmv_stencil_rebind_points(self->stencil, 1, (const clmv_points *[]){&source}, 1,
                                    (const clmv_points *[]){&receiver}));
  } else {
    MUST(clmv_stencil_add_sources(self->stencil, &source));
    MUST(clmv_stencil_add_receivers(self->stencil, &receiver));
  }
}

void mixer_make_loop(mixer_loop *self, const device *on, const clmv_view *field) {
  clmv_view sum = mixer_on_host(&self->sum, mixer_matrix(NULL, 1));
  sum.rank = 0;
  self->pulse = 1;
  const clmv_stencil_options pins = {sizeof pins, .depth = 1};
  MUST(clmv_stencil_create(on->context, "t_next = u(0,0); sum_next = u(0,0);", 2, NULL, &pins,
                           &self->stencil));
  MUST(clmv_stencil_add_stage(self->stencil, "u_next = 2 * t(0,0);", NULL, NULL));
  MUST(clmv_stencil_add_stage(self->stencil, "u_next = 0;", NULL, (int64_t[]){1, CLMV_TO_END}));
  MUST(clmv_stencil_add_field(self->stencil, "u", field, NULL));
  MUST(clmv_stencil_add_temporary(self->stencil, "t", CLMV_TYPE_FLOAT, 0, NULL));
  MUST(clmv_stencil_add_reduction(self->stencil, "sum", CLMV_REDUCTION_SUM, &sum));
  place_points(self, (int64_t[]){0, 0}, false);
  MUST(clmv_stencil_build(self->stencil));
}

void mixer_aim_loop(mixer_loop *self, const int64_t cell[2]) {
  place_points(self, cell, true);
  MUST(clmv_stencil_set_step(self->stencil, 0));
}

cl_command_queue mixer_make_queue(const device *on) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(on->opencl, on->id, 0, &status);
  must_succeed(status, "clCreateCommandQueue");
  return queue;
}
