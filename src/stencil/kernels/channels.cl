/* The body's view of a grid whose rows hold pixels of CLMV_CHANNELS cells; see program/channels.h.
 * The user's short axis is CLMV_CHANNEL_AXIS here, and `dc` an offset along it. An ordinary grid
 * has one channel. */

enum { CLMV_CHANNEL_AXIS = 3 };

#if CLMV_CHANNELS == 1

#define CLMV_READ_PIXEL(cell, array, dz, dy, dx, dc) clmv_read(cell, array, dz, dy, dx)
#define CLMV_UNLESS_KEPT(cell, field, next) next

#else

/* The rules of the short axis, by array and side. */
CLMV_TABLE(int, clmv_channel_rule, (int array, int side), CLMV_CHANNEL_RULES,
           2 * clmv_array_of(array) + side)
CLMV_TABLE(int, clmv_channel_negates, (int array, int side), CLMV_CHANNEL_NEGATES,
           2 * clmv_array_of(array) + side)
CLMV_TABLE(clmv_word, clmv_channel_constant, (int array, int side), CLMV_CHANNEL_CONSTANTS,
           2 * clmv_array_of(array) + side)

/* A cell may lie below the grid, though by less than so many pixels. */
#define CLMV_PIXELS_BELOW (1u << 20)

CLMV_INLINE int clmv_channel_of(const clmv_cell *cell) {
  return (int)(((uint)cell->index[CLMVI_X] + CLMV_PIXELS_BELOW * CLMV_CHANNELS) % CLMV_CHANNELS);
}

/* What a cell of the channel `own` finds at an offset that leads out of the pixel. */
CLMV_INLINE clmv_word clmv_read_folded(const clmv_cell *cell, int array, int dz, int dy, int dx,
                                       int dc, int own) {
  int channel = own + dc;
  int constant_side = -1;
  bool negated = false;
  CLMV_EACH (fold, CLMV_CHANNEL_FOLDS) {
    const int side = channel >= 0;
    const int rule = clmv_channel_rule(array, side);
    const int outwards = clmv_outwards(side);
    const int end = clmv_outermost(side, CLMV_CHANNELS);
    const int distance = outwards * (channel - end);
    if (distance > 0) {
      if (rule == CLMV_WRAP)
        channel -= outwards * CLMV_CHANNELS;
      else
        channel = end - outwards * clmv_mirrored_by(rule, distance);
      constant_side = rule == CLMV_CONSTANT ? side : constant_side;
      negated ^= clmv_channel_negates(array, side) != 0;
    }
  }
  clmv_word value = clmv_read(cell, array, dz, dy, dx * CLMV_CHANNELS + channel - own);
  if (constant_side >= 0)
    value = clmv_channel_constant(array, constant_side);
  return negated ? clmv_negated(array, value) : value;
}

/* A window in registers needs constant offsets. So this reads what each channel would, and picks
 * the cell's own. Those that stay in the pixel share one read. */
CLMV_INLINE clmv_word clmv_read_channel(const clmv_cell *cell, int array, int dz, int dy, int dx,
                                        int dc) {
  const bool some_stay = -CLMV_CHANNELS < dc && dc < CLMV_CHANNELS;
  clmv_word value = clmv_read(cell, array, dz, dy, dx * CLMV_CHANNELS + (some_stay ? dc : 0));
  const int channel = clmv_channel_of(cell);
  CLMV_EACH (i, CLMV_CHANNELS_THAT_LEAVE) {
    const int own = dc < 0 ? i : CLMV_CHANNELS - 1 - i;
    if (i < clmv_max(dc, -dc)) {
      const clmv_word folded = clmv_read_folded(cell, array, dz, dy, dx, dc, own);
      value = channel == own ? folded : value;
    }
  }
  return value;
}

#if CLMV_CHANNELS_THAT_LEAVE > 0
#define CLMV_READ_PIXEL clmv_read_channel
#else
#define CLMV_READ_PIXEL(cell, array, dz, dy, dx, dc)                                               \
  clmv_read(cell, array, dz, dy, CLMV_CHANNELS *(dx))
#endif

/* Whether a cell is among so many channels at each side of its pixel. */
CLMV_INLINE bool clmv_is_outer_channel(const clmv_cell *cell, int low, int high) {
  const int channel = clmv_channel_of(cell);
  return ((low > 0) & (channel < low)) | ((high > 0) & (channel >= CLMV_CHANNELS - high));
}

CLMV_INLINE int clmv_kept_channels(int field, int side) {
  return clmv_channel_rule(field, side) == CLMV_KEEP ? CLMV_CHANNEL_RADIUS : 0;
}

CLMV_INLINE clmv_word clmv_unless_kept(const clmv_cell *cell, int field, clmv_word next) {
  const int low = clmv_kept_channels(field, 0);
  const int high = clmv_kept_channels(field, 1);
  if (low + high == 0)
    return next;
  const clmv_word old = clmv_read(cell, field, 0, 0, 0);
  return clmv_is_outer_channel(cell, low, high) ? old : next;
}
#define CLMV_UNLESS_KEPT clmv_unless_kept

/* No update is made of a channel that all fields keep, if it could fault or report a read. */
#define CLMV_SKIPS_CHANNEL(cell)                                                                   \
  ((CLMV_GUARDED || CLMV_CHECKS) &&                                                                \
   clmv_is_outer_channel(cell, CLMV_LOW_FROZEN_CHANNELS, CLMV_HIGH_FROZEN_CHANNELS))

#endif
