/* Updating a vector whose stages have regions. Within the loop over lanes, a region would be a
 * mask, and every vector would pay for every stage. So each stage on a region is a piece with a
 * loop of its own, which only the vectors that meet the region go through. The stages between those
 * are pieces too. source.c lists them in CLMV_EACH_PIECE, and writes these two functions. */

/* Calls the stages from `first` to `end` - 1. Outside its region, a stage only passes cells on. */
CLMV_MAKES clmv_result clmv_update_piece(const clmv_cell *cell, clmv_result made, int first,
                                         int end, int is_outside);

/* Whether the vector that starts at a cell may meet the region of a stage. */
CLMV_INLINE int clmv_meets(const clmv_cell *start, int stage);

/* What clmv_index gives at least and at most in a vector. Along x it may wrap. */
CLMV_INLINE int clmv_index_bound(const clmv_cell *start, int axis, bool is_upper) {
  if (axis < CLMVI_X)
    return clmv_index(start, axis);
  const clmv_cell last = CLMV_IN_LANE(start, CLMV_LANES - 1);
  const uint span = (uint)clmv_index_in_cells(&last, CLMVI_X) - clmv_index_in_cells(start, CLMVI_X);
  if (axis == CLMV_CHANNEL_AXIS || span != CLMV_LANES - 1)
    return is_upper ? INT_MAX : 0;
  return clmv_index(is_upper ? &last : start, axis);
}

/* The two tests of a region, for some cell of a vector. */
#define CLMV_SOME_FROM(axis, index)                                                                \
  (clmv_index_bound(clmv_here, clmv_kernel_axis(axis), 1) >= index)
#define CLMV_SOME_BEFORE(axis, index)                                                              \
  (clmv_index_bound(clmv_here, clmv_kernel_axis(axis), 0) < index)

CLMV_INLINE bool clmv_may_lie_between(const clmv_cell *start, int axis, int low, int high) {
  return (low == 0 || clmv_index_bound(start, axis, true) >= low) &
         (high == INT_MAX || clmv_index_bound(start, axis, false) < high);
}

CLMV_INLINE ulong clmv_idle_fields(const clmv_cell *start) {
  ulong idle = CLMV_CONFINED;
#define CLMV_WAKE_BOX(fields, low_z, high_z, low_y, high_y, low_x, high_x)                         \
  if (clmv_may_lie_between(start, CLMVI_Z, low_z, high_z) &                                        \
      clmv_may_lie_between(start, CLMVI_Y, low_y, high_y) &                                        \
      clmv_may_lie_between(start, CLMVI_X, low_x, high_x))                                         \
    idle &= ~fields;
  CLMV_EACH_BOX(CLMV_WAKE_BOX)
  return idle;
}

/* A vector's results so far. */
typedef struct clmv_so_far {
  clmv_vectors made;
  uint culprits[CLMV_LANES];
} clmv_so_far;

typedef struct clmv_piece {
  int first, end; /* of its stages */
  ulong found;    /* a bit for each field that earlier pieces have made, */
  ulong written;  /* and for each that it writes */
} clmv_piece;

CLMV_INLINE void clmv_update_lanes(__private clmv_so_far *so_far, const clmv_cell *start, int first,
                                   int end, clmv_piece piece, bool is_outside) {
  const ulong stored = is_outside ? piece.written & ~piece.found : piece.written;
  CLMV_EACH_LANE(lane) {
    const clmv_cell cell = CLMV_IN_LANE(start, lane);
    if (CLMV_GUARDED && ((int)lane < first || (int)lane >= end))
      continue;
    clmv_result result = {{0}, CLMV_CHECKS ? so_far->culprits[lane] : CLMV_NO_CULPRIT};
    CLMV_EACH_FIELD(if (piece.found >> array & 1) result.clmv_cells[array] =
                        clmv_get(so_far->made.of[array], lane, clmv_size(array)));
    result = clmv_update_piece(&cell, result, piece.first, piece.end, is_outside);
    CLMV_EACH_FIELD(if (stored >> array & 1) clmv_put(so_far->made.of[array], lane,
                                                      clmv_size(array), result.clmv_cells[array]));
    if (CLMV_CHECKS)
      so_far->culprits[lane] = result.clmv_culprit;
  }
}

CLMV_INLINE uint clmv_update_vector(__private clmv_vectors *next, const clmv_cell *start, int first,
                                    int end) {
  clmv_so_far so_far;
  for (int lane = 0; CLMV_CHECKS && lane < CLMV_LANES; lane++)
    so_far.culprits[lane] = CLMV_NO_CULPRIT;
#define CLMV_TAKE_PIECE(first_stage, end_stage, own_phase, found, written)                         \
  if (start->phase == own_phase) {                                                                 \
    const clmv_piece piece = {first_stage, end_stage, found, written};                             \
    if (clmv_meets(start, first_stage))                                                            \
      clmv_update_lanes(&so_far, start, first, end, piece, false);                                 \
    else if (written & ~found & ~clmv_idle_fields(start))                                          \
      clmv_update_lanes(&so_far, start, first, end, piece, true);                                  \
  }
  CLMV_EACH_PIECE(CLMV_TAKE_PIECE)
  CLMV_EACH_FIELD(clmv_move(next->of[array], so_far.made.of[array], clmv_size(array)));
  uint bad = CLMV_NO_CULPRIT;
  for (int lane = 0; CLMV_CHECKS && lane < CLMV_LANES; lane++)
    bad =
        clmv_worse(bad, ((lane >= first) & (lane < end)) ? so_far.culprits[lane] : CLMV_NO_CULPRIT);
  return bad;
}
