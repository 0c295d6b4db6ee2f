/* A wire is one read or write command of the driver: plain for a box of rank 0, otherwise Rect.
 * `device` is the side of a box that is in a buffer. */
#ifndef CLMVI_COPY_WIRE_H
#define CLMVI_COPY_WIRE_H

#include "copy/core/script.h"
#include "runtime/chain.h"

static inline clmv_transfer clmvi_wire_kind(const clmvi_box *box) {
  return box->rank == 0 ? CLMV_TRANSFER_PLAIN : CLMV_TRANSFER_RECT;
}

/* Whether one command can express the box. */
bool clmvi_wire_fits(const clmvi_box *box);

/* Whether it also moves the box at the speed of the link, or has at most `few_rows`. */
bool clmvi_wire_suits(const clmvi_box *box, int64_t few_rows);

/* How many narrow rows a Rect call moves in the time that any other way would need to start. */
int64_t clmvi_wire_few_rows(const clmvi_facts *facts, clmvi_side device, bool pinned);

cl_int clmvi_wire_emit(clmvi_script *script, clmv_transfer transfer, const clmvi_box *box,
                       clmvi_side device);

cl_int clmvi_wire_run(const clmvi_script *script, clmv_context context,
                      const clmvi_command *command, clmvi_chain *chain, bool last);

/* Whether running the command, outside a pipeline, returns before its transfer has ended. */
bool clmvi_wire_is_left_running(const clmvi_script *script, const clmvi_command *command);

#endif
