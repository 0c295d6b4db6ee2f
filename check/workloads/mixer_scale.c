/* Makes the mixer's slabs, its team and its group of halos. */
#include "check/workloads/mixer_scale.h"

enum { HALVES = 2 };

static clmv_stencil make_slabs(const device *on, const clmv_view *field) {
  /* A device that held the whole grid would need two copies of it. */
  const clmv_stencil_options tight = {sizeof tight, .device_bytes = sizeof(block) * 3 / 2};
  clmv_stencil stencil = mixer_draft_stencil(on, field, &tight);
  MUST(clmv_stencil_build(stencil));
  return stencil;
}

static clmv_stencil make_team(const device *on, clmv_context other, const clmv_view *field) {
  clmv_stencil stencil = mixer_draft_stencil(on, field, NULL);
  MUST(clmv_stencil_build_across(stencil, HALVES, (clmv_context[]){on->context, other},
                                 (double[]){1, 1}));
  return stencil;
}

static clmv_halo_group make_ring(const device *on, const clmv_view *field) {
  clmv_halo halos[HALVES];
  for (int half = 0; half < HALVES; half++) {
    clmv_view rows = *field;
    MUST(clmv_view_slice(&rows, 0, half * SIDE / HALVES, SIDE / HALVES, 1));
    halos[half] = mixer_draft_halo(on, &rows);
    MUST(clmv_halo_set_grid(halos[half], 1, (int[]){HALVES}, (cl_bool[]){CL_TRUE}, half));
  }
  clmv_halo_group group = NULL;
  MUST(clmv_halo_group_create(HALVES, halos, &group));
  for (int half = 0; half < HALVES; half++)
    MUST(clmv_halo_release(halos[half]));
  return group;
}

static clmv_stencil_info info_of(clmv_stencil stencil) {
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(stencil, &info));
  return info;
}

void mixer_make_scale(mixer_scale *self, const device *on, clmv_context other,
                      const clmv_view *field) {
  const clmv_view on_host = mixer_on_host(self->cells, mixer_matrix(NULL, SIDE));
  self->slabs = make_slabs(on, &on_host);
  self->team = make_team(on, other, &on_host);
  self->ring = make_ring(on, field);
  if (info_of(self->slabs).crossing_steps == 0 || info_of(self->team).devices != HALVES)
    die("the mixer's grid was not split into slabs, or not over two devices");
}

void mixer_free_scale(mixer_scale *self) {
  MUST(clmv_stencil_release(self->slabs));
  MUST(clmv_stencil_release(self->team));
  MUST(clmv_halo_group_release(self->ring));
}
