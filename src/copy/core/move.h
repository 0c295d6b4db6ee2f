/* A caller's move after its checks, with its memories numbered. */
#ifndef CLMVI_COPY_MOVE_H
#define CLMVI_COPY_MOVE_H

#include "copy/core/parameters.h"
#include "layout/box.h"

/* The index list of one side. A side without one has the type CLMV_TYPE_OPAQUE here. */
typedef struct clmvi_indices {
  clmv_view view;
  int memory; /* CLMVI_CONSTANTS for a host list */
  bool wraps;
  bool may_repeat; /* it is of dst, and its repeats are left to the device */
  bool has_gaps;   /* it came from the host, and leaves out a row between its ends */
  bool misaligned; /* it is in a buffer */
  clmvi_groups groups;
} clmvi_indices;

typedef struct clmvi_move {
  clmv_view views[2]; /* by clmvi_side; a fill's source is its value in the script's `values` */
  int memory[2];
  clmv_operation operation;
  clmvi_indices *lists; /* two, by clmvi_side, if there is any; the move owns them */
  int spread[2]; /* by clmvi_side: the first axes that count positions, if more than one has to */
  size_t number; /* among the caller's moves */
  /* What planning assumed, and rebinding must check. */
  size_t phase;   /* moves of one phase are independent; 0 if the move does nothing */
  bool separated; /* its sides are proven disjoint */
} clmvi_move;

static inline bool clmvi_reads_dst(clmv_operation operation) {
  return operation == CLMV_OPERATION_ADD || operation == CLMV_OPERATION_SUBTRACT;
}

/* The list of one side if it is in a buffer of the caller's, or NULL. */
static inline const clmvi_indices *clmvi_device_list(const clmvi_move *move, clmvi_side side) {
  return move->lists && move->lists[side].view.buffer ? &move->lists[side] : NULL;
}

static inline bool clmvi_has_device_list(const clmvi_move *move) {
  return clmvi_device_list(move, CLMVI_DST) || clmvi_device_list(move, CLMVI_SRC);
}

/* The list of one side if it came from the host, or NULL. */
static inline const clmvi_indices *clmvi_host_list(const clmvi_move *move, clmvi_side side) {
  if (!move->lists || !move->lists[side].view.type || move->lists[side].view.buffer)
    return NULL;
  return &move->lists[side];
}

#endif
