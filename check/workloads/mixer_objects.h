/* What the mixer's operations work on: square matrices of floats, and a plan, a halo and a stencil
 * that each do one simple thing to them. */
#ifndef CLMOVE_CHECK_WORKLOADS_MIXER_OBJECTS_H
#define CLMOVE_CHECK_WORKLOADS_MIXER_OBJECTS_H

#include "support/device.h"

enum { SIDE = 16 };
typedef float block[SIDE][SIDE];

clmv_view mixer_matrix(cl_mem buffer, int64_t side);

/* A block in a new buffer. */
clmv_view mixer_make_matrix(const device *on, float value);

clmv_view mixer_on_host(void *host, clmv_view view);
clmv_view mixer_turned(clmv_view view);

/* Transposes in two halves. */
clmv_plan mixer_make_plan(const device *on, clmv_view dst, clmv_view src);

/* The first and the last row are ghosts, which wrap. */
clmv_halo mixer_make_halo(const device *on, const clmv_view *field);

/* The same, not built yet. */
clmv_halo mixer_draft_halo(const device *on, const clmv_view *field);

/* Each step turns the rows and the columns by one cell, and adds 1. */
clmv_stencil mixer_make_stencil(const device *on, const clmv_view *field);

/* The same, not built yet. */
clmv_stencil mixer_draft_stencil(const device *on, const clmv_view *field,
                                 const clmv_stencil_options *options);

/* A time loop with all that one can have. Its step sums the field, doubles it through a temporary,
 * clears its first row, and adds 1 to the source's cell. That cell is then received. */
typedef struct mixer_loop {
  clmv_stencil stencil;
  float pulse, trace, sum;
} mixer_loop;

void mixer_make_loop(mixer_loop *self, const device *on, const clmv_view *field);

/* Begins again, with both points in this cell. */
void mixer_aim_loop(mixer_loop *self, const int64_t cell[2]);

cl_command_queue mixer_make_queue(const device *on);

#endif
