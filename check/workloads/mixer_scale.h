/* The mixer's objects that go beyond one device's memory, or beyond one block. */
#ifndef CLMOVE_CHECK_WORKLOADS_MIXER_SCALE_H
#define CLMOVE_CHECK_WORKLOADS_MIXER_SCALE_H

#include "check/workloads/mixer_objects.h"

typedef struct mixer_scale {
  block cells; /* the field of both stencils, whose step is that of mixer_make_stencil */
  clmv_stencil slabs, team;
  clmv_halo_group ring; /* the upper and the lower half of a field, each with two rows of ghosts */
} mixer_scale;

/* `other` is the context of the team's second block. */
void mixer_make_scale(mixer_scale *self, const device *on, clmv_context other,
                      const clmv_view *field);

void mixer_free_scale(mixer_scale *self);

#endif
