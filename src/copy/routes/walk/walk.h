/* A walk goes through a box in the order of dst. It cuts each run into grains: a word or a vector
 * for a work-item of a GPU, and a long piece on a CPU. */
#ifndef CLMVI_COPY_WALK_H
#define CLMVI_COPY_WALK_H

#include "copy/core/script.h"
#include "copy/routes/walk/parameters.h"

/* Grains that a work-item of the GPU shape has in flight: hides latency, and costs registers. */
#define CLMVI_WALK_DEPTH 4

/* With few grains for each work-item, smaller groups spread a launch over more units. */
#define CLMVI_SHALLOW_GROUP 128

/* Whether the runs are long enough to be moved in vectors, whatever their alignment. */
bool clmvi_walk_is_best_as_rows(const clmvi_script *script, const clmvi_box *box);

/* Describes a box to the walk kernels. `as_rows` asks for vectors on a GPU, and for streaming
 * stores on a CPU if the launch, of `launch_bytes` in all, is large. */
void clmvi_walk_describe(const clmvi_script *script, const clmvi_box *box, bool as_rows,
                         int64_t launch_bytes, clmvi_walk *walk);

/* Cuts each run, with `slack` more bytes, into grains of `grain` bytes instead. */
void clmvi_walk_cut(const clmvi_box *box, int64_t grain, int64_t slack, clmvi_walk *walk);

/* Completes a launch that walks command->box. */
void clmvi_walk_prepare(const clmvi_script *script, clmvi_command *command, bool as_rows);

#endif
