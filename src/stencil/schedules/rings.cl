/* Where a CPU's tile holds its planes, and how they get their cells from memory and their ghosts.
 *
 * Each array has one ring of planes for all its levels. A step writes each vector just behind the
 * last cell that it still has to read: so many planes lower as the body reads the field below, and
 * CLMV_SHIFT cells earlier. So its stores hit lines that are in the first cache, and a level takes
 * no more planes than the next one waits for. Of several phases, each moves only the fields that it
 * writes and also reads at other cells. rings.c has the sizes.
 *
 * A leader and its follower may be partners. Their two rings then swap roles at each level: a step
 * writes the leader over the follower's own cell, and the leader's old cells are the follower's new
 * ones. */

#if CLMV_IN_SCRATCH
#define CLMV_RING __global
#else
#define CLMV_RING __local
#endif

/* Where the ring of an array begins, in bytes, and its planes. */
CLMV_TABLE(int, clmv_ring_start, (int array), CLMV_RING_STARTS, array)
CLMV_TABLE(int, clmv_ring_planes, (int array), CLMV_RING_PLANES, array)
/* The other of two partners, or -1. */
CLMV_TABLE(int, clmv_partner, (int array), CLMV_PARTNERS, array)
/* The planes and the shifts by which a field has moved within a step, before a use; and for the
 * whole step's use, after it. */
CLMV_ARRAY_TABLE(clmv_drops, CLMV_DROPS)
CLMV_ARRAY_TABLE(clmv_shifts, CLMV_SHIFTS)
/* Whether a phase shifts a field. */
CLMV_ARRAY_TABLE(clmv_is_shifted, CLMV_ARE_SHIFTED)
/* Whether every tile has all of an axis. Cells that wrap are then ghosts like any other. */
CLMV_TABLE(int, clmv_is_whole, (int axis), CLMV_WHOLE, axis)

typedef struct clmv_tile {
  const clmv_launch *launch;
  CLMV_RING uchar *memory;
  __private clmv_purses *purses;
  clmv_region region; /* to write */
  /* The index of the cell that is first in a plane, and of a plane below all that it holds. */
  int first[3];
} clmv_tile;

/* Whether a field gets its new cells without a store. */
CLMV_INLINE bool clmv_inherits(int field) {
  return clmv_partner(field) >= 0 && clmv_renamed_from(field) >= 0;
}

/* Whether the cells of an array beyond a side are loaded from the far side of the grid. */
CLMV_INLINE bool clmv_loads_beyond(int array, int axis, int side) {
  return clmv_rule(array, axis, side) == CLMV_WRAP && !clmv_is_whole(axis) &&
         clmv_frozen(axis, side) <= 0;
}

/* The cells of the fields at a level, from 1 on. */
CLMV_MAKES clmv_region clmv_held(const clmv_tile *self, int level) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int later = pass->steps * CLMV_PHASES - level;
  clmv_region held;
  CLMV_EACH (axis, 3) {
    held.low[axis] = self->region.low[axis] - clmv_margin(later, axis, 0);
    held.high[axis] = self->region.high[axis] + clmv_margin(later, axis, 1);
    if (clmv_frozen(axis, 0) >= 0)
      held.low[axis] = clmv_max(held.low[axis], 0);
    if (clmv_frozen(axis, 1) >= 0)
      held.high[axis] = clmv_min(held.high[axis], pass->length[axis]);
    if (clmv_is_whole(axis)) {
      held.low[axis] = 0;
      held.high[axis] = pass->length[axis];
    }
  }
  return held;
}

/* The cells of an array that a phase reads to make those, with the ghosts. */
CLMV_MAKES clmv_region clmv_read_for(const clmv_region *held, int array) {
  clmv_region read;
  CLMV_EACH (axis, 3) {
    read.low[axis] = held->low[axis] - clmv_side_reach(array, axis, 0);
    read.high[axis] = held->high[axis] + clmv_side_reach(array, axis, 1);
  }
  return read;
}

/* The address of the first cell of a plane, as a phase of a step finds it. */
CLMV_INLINE CLMV_RING uchar *clmv_plane(const clmv_tile *self, int array, int step, int phase,
                                        int z) {
  const int partner = clmv_partner(array);
  const int start =
      partner >= 0 && step % 2 != 0 ? clmv_ring_start(partner) : clmv_ring_start(array);
  const int use = clmv_use(phase, array);
  const int drops = step * clmv_drops(array) + (CLMV_PHASES > 1 ? clmv_drops(use) : 0);
  const int shifts = step * clmv_shifts(array) + (CLMV_PHASES > 1 ? clmv_shifts(use) : 0);
  const long slot = (uint)(z - self->first[CLMVI_Z] - drops) % (uint)clmv_ring_planes(array);
  const long cell = slot * CLMV_PLANE_CELLS + CLMV_LEAD - (long)shifts * CLMV_SHIFT;
  return self->memory + start + cell * clmv_size(array);
}

/* The same as it leaves it. */
CLMV_INLINE CLMV_RING uchar *clmv_plane_after(const clmv_tile *self, int array, int step, int phase,
                                              int z) {
  const bool is_last = phase == CLMV_PHASES - 1;
  return clmv_plane(self, array, step + is_last, is_last ? 0 : phase + 1, z);
}

/* The cells from there to another of the plane. */
CLMV_INLINE long clmv_offset_of(const clmv_tile *self, int y, int x) {
  return (long)(y - self->first[CLMVI_Y]) * CLMV_PITCH + (x - self->first[CLMVI_X]);
}

/* ---- Memory ---- */

/* Copies a line at any alignment. Mesa's llvmpipe, whose compiler names no processor, would round
 * the address of a packed type in local memory down. */
#if CLMV_NATIVE
typedef uint16 clmv_line __attribute__((aligned(1), may_alias));
#define CLMV_COPY_LINE(to_space, to, from_space, from)                                             \
  *(to_space clmv_line *)(to) = *(from_space const clmv_line *)(from)
#else
#define CLMV_COPY_LINE(to_space, to, from_space, from)                                             \
  for (int part = 0; part < CLMV_LINE / 16; part++)                                                \
  vstore16(vload16(part, from), part, to)
#endif

/* Copies whole lines if there is one. The last moves back to end with the bytes. */
#define CLMV_DEFINE_COPY(name, to_space, from_space)                                               \
  CLMV_INLINE void name(to_space uchar *to, from_space const uchar *from, long bytes,              \
                        clmv_cursor *cursor) {                                                     \
    const long last = bytes - CLMV_LINE;                                                           \
    if (last < 0) {                                                                                \
      CLMV_AS_WRITTEN                                                                              \
      for (long at = 0; at < bytes; at++)                                                          \
        to[at] = from[at];                                                                         \
      return;                                                                                      \
    }                                                                                              \
    CLMV_AS_WRITTEN                                                                                \
    for (long at = 0; at < last; at += CLMV_LINE) {                                                \
      clmv_prefetch_for_line(cursor);                                                              \
      CLMV_COPY_LINE(to_space, to + at, from_space, from + at);                                    \
    }                                                                                              \
    CLMV_COPY_LINE(to_space, to + last, from_space, from + last);                                  \
  }

CLMV_DEFINE_COPY(clmv_copy_in, CLMV_RING, __global)
CLMV_DEFINE_COPY(clmv_copy_out, __global, CLMV_RING)
CLMV_DEFINE_COPY(clmv_copy_across, __global, __global)

CLMV_INLINE void clmv_repeat(CLMV_RING uchar *to, clmv_word cell, long count, int size) {
  for (long i = 0; i < count; i++)
    clmv_put(to, i, size, cell);
}

/* Where the piece of a row that starts at x ends: rows are cut where they wrap, and in place also
 * at the ends of the region. */
CLMV_INLINE int clmv_end_of_piece(const clmv_tile *self, int x, int high) {
  const int length = self->launch->given.pass.length[CLMVI_X];
  const int end = x + clmv_min(high - x, length - clmv_wrapped(x, length));
  if (CLMV_IN_PLACE && x < self->region.low[CLMVI_X])
    return clmv_min(end, self->region.low[CLMVI_X]);
  if (CLMV_IN_PLACE && x < self->region.high[CLMVI_X])
    return clmv_min(end, self->region.high[CLMVI_X]);
  return end;
}

/* Brings what a box has of the cells `real` of a plane to level 0. */
CLMV_INLINE void clmv_load_box(const clmv_tile *self, const clmv_region *real, int box, int array,
                               int z, clmv_cursor *cursor) {
  const int *length = self->launch->given.pass.length;
  const int size = clmv_size(array);
  const int plane = clmv_wrapped(z, length[CLMVI_Z]);
  if (!clmv_box_has(box, array, CLMVI_Z, plane))
    return;
  CLMV_RING uchar *to = clmv_plane(self, array, 0, 0, z);
  CLMV_AS_WRITTEN
  for (int x = real->low[CLMVI_X], end; x < real->high[CLMVI_X]; x = end) {
    end = clmv_end_of_piece(self, x, real->high[CLMVI_X]);
    const int column = clmv_wrapped(x, length[CLMVI_X]);
    const int first = clmv_box_clamp(box, column);
    const long count = clmv_box_clamp(box, column + (end - x)) - first;
    const bool may_be_own = CLMV_IN_PLACE && array < CLMV_FIELDS &&
                            clmv_within(&self->region, CLMVI_Z, z) &&
                            clmv_within(&self->region, CLMVI_X, x);
    CLMV_AS_WRITTEN
    for (int y = real->low[CLMVI_Y]; y < real->high[CLMVI_Y] && count > 0; y++) {
      const bool is_own = may_be_own && clmv_within(&self->region, CLMVI_Y, y);
      const int row = clmv_wrapped(y, length[CLMVI_Y]);
      if (!clmv_box_has(box, array, CLMVI_Y, row))
        continue;
      CLMV_RING uchar *cells = to + clmv_offset_of(self, y, x + (first - column)) * size;
      __global const uchar *from = clmv_address(self->launch, array, is_own, plane, row, first);
      if (clmv_is_flat(array))
        clmv_repeat(cells, clmv_get(from, 0, size), count, size);
      else
        clmv_copy_in(cells, from, count * size, cursor);
    }
  }
}

/* Brings the cells that are `read` of a plane to level 0, but for the ghosts. */
CLMV_INLINE void clmv_load(const clmv_tile *self, const clmv_region *read, int array, int z,
                           clmv_cursor *cursor) {
  const int *length = self->launch->given.pass.length;
  clmv_region real = *read;
  CLMV_EACH (axis, 3) {
    if (!clmv_loads_beyond(array, axis, 0))
      real.low[axis] = clmv_max(real.low[axis], 0);
    if (!clmv_loads_beyond(array, axis, 1))
      real.high[axis] = clmv_min(real.high[axis], length[axis]);
  }
  if (!clmv_is_loaded(array) || !clmv_within(&real, CLMVI_Z, z))
    return;
  CLMV_AS_WRITTEN
  for (int box = 0; box < CLMV_BOXES; box++)
    clmv_load_box(self, &real, box, array, z, cursor);
}

/* A ring has its leader's kept cells where a field inherits, so its own go from its source. They
 * are those of the region that are not `updated`. */
CLMV_INLINE void clmv_store_kept(const clmv_tile *self, const clmv_region *updated, int field,
                                 int z, clmv_cursor *cursor) {
  const clmv_region *region = &self->region;
  const int low = region->low[CLMVI_X];
  const int high = region->high[CLMVI_X];
  CLMV_AS_WRITTEN
  for (int y = region->low[CLMVI_Y]; y < region->high[CLMVI_Y]; y++) {
    const bool is_updated = clmv_within(updated, CLMVI_Z, z) && clmv_within(updated, CLMVI_Y, y);
    const int first = is_updated ? clmv_min(updated->low[CLMVI_X], high) : high;
    const int end = clmv_max(updated->high[CLMVI_X], first);
    CLMV_AS_WRITTEN
    for (int side = 0; side < 2; side++) {
      const int x = side ? end : low;
      clmv_copy_across(clmv_address(self->launch, field, true, z, y, x),
                       clmv_address(self->launch, field, false, z, y, x),
                       (long)(side ? high - end : first - low) * clmv_size(field), cursor);
    }
  }
}

/* Leaves out the cells that the terms keep. */
CLMV_INLINE void clmv_tally_plane(const clmv_tile *self, int field, int z) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  clmv_region cells = self->region;
  CLMV_EACH (axis, 3) {
    cells.low[axis] = clmv_max(cells.low[axis], clmv_kept_layers(field, axis, 0));
    cells.high[axis] =
        clmv_min(cells.high[axis], pass->length[axis] - clmv_kept_layers(field, axis, 1));
  }
  if (!clmv_is_tallied(field) || !clmv_is_stored(pass, field) || !clmv_within(&cells, CLMVI_Z, z))
    return;
  CLMV_RING const uchar *plane = clmv_plane(self, field, pass->steps, 0, z);
  CLMV_AS_WRITTEN
  for (int y = cells.low[CLMVI_Y]; y < cells.high[CLMVI_Y]; y++) {
    const long end = clmv_offset_of(self, y, cells.high[CLMVI_X]);
    CLMV_AS_WRITTEN
    for (long at = clmv_offset_of(self, y, cells.low[CLMVI_X]); at < end;) {
      const int count = clmv_min((int)(end - at), clmv_room_left(self->purses, field));
      clmv_word *shares = clmv_room_in_purse(self->purses, field);
      CLMV_EACH_SHARE (i, count)
        shares[i] = clmv_share_of(field, clmv_get(plane, at + i, clmv_size(field)));
      clmv_keep_shares(self->purses, field, count);
      at += count;
    }
  }
}

/* Takes the region's cells of a plane from the last level to memory. */
CLMV_INLINE void clmv_store(const clmv_tile *self, int field, int z, clmv_cursor *cursor) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  clmv_region region = self->region;
  if (!clmv_is_stored(pass, field) || clmv_is_tallied(field) || !clmv_within(&region, CLMVI_Z, z) ||
      (clmv_is_skipped(field) && !pass->stores_followers))
    return;
  if (clmv_is_skipped(field) || clmv_inherits(field))
    region = clmv_needed(pass, &self->region, 0);
  if (CLMV_KEEPS && !CLMV_SKIPS_FOLLOWERS && clmv_inherits(field))
    clmv_store_kept(self, &region, field, z, cursor);
  if (!clmv_within(&region, CLMVI_Z, z))
    return;
  const int size = clmv_size(field);
  CLMV_RING const uchar *from = clmv_plane(self, field, pass->steps, 0, z);
  CLMV_AS_WRITTEN
  for (int box = 0; box < CLMV_BOXES; box++) {
    const int x = clmv_box_clamp(box, region.low[CLMVI_X]);
    const long count = clmv_box_clamp(box, region.high[CLMVI_X]) - x;
    if (count <= 0 || !clmv_box_has(box, field, CLMVI_Z, z))
      continue;
    CLMV_AS_WRITTEN
    for (int y = region.low[CLMVI_Y]; y < region.high[CLMVI_Y]; y++)
      if (clmv_box_has(box, field, CLMVI_Y, y))
        clmv_copy_out(clmv_address(self->launch, field, true, z, y, x),
                      from + clmv_offset_of(self, y, x) * size, count * size, cursor);
  }
}

/* ---- Ghosts ---- */

/* Whether the tile has to make some array's cells beyond a side. */
CLMV_INLINE bool clmv_is_open(int axis, int side) {
  const int frozen = clmv_frozen(axis, side);
  return CLMV_BY_AXIS(axis, CLMV_R) > 0 && (frozen == 0 || (frozen < 0 && clmv_is_whole(axis)));
}

CLMV_INLINE bool clmv_makes_ghosts(int array, int axis, int side) {
  return clmv_is_open(axis, side) && !clmv_loads_beyond(array, axis, side);
}

/* The index of the cell that the ghost at `distance` from a side stands for. */
CLMV_INLINE int clmv_source_of(int array, int axis, int side, int distance, int length) {
  const int end = clmv_outermost(side, length);
  if (clmv_rule(array, axis, side) == CLMV_WRAP)
    return end + clmv_outwards(side) * (distance - length);
  return end - clmv_outwards(side) * clmv_mirrored(array, axis, side, distance);
}

CLMV_INLINE void clmv_make_ghosts(CLMV_RING uchar *to, CLMV_RING const uchar *from, long count,
                                  long stride, int array, int axis, int side) {
  const int size = clmv_size(array);
  CLMV_AS_WRITTEN
  for (long i = 0; i < count * stride; i += stride)
    clmv_put(to, i, size, clmv_ghost(array, axis, side, clmv_get(from, i, size)));
}

/* Where the cells that are `read` end at a side. A plane has no room beyond a frozen one. */
CLMV_INLINE int clmv_end_of_room(const clmv_tile *self, const clmv_region *read, int axis,
                                 int side) {
  const int end = side ? read->high[axis] : read->low[axis];
  if (clmv_frozen(axis, side) <= 0)
    return end;
  return side ? clmv_min(end, self->launch->given.pass.length[axis]) : clmv_max(end, 0);
}

/* Makes only what is `read`, since an earlier phase may still need the rest as it is. */
CLMV_INLINE void clmv_make_ghost_plane(const clmv_tile *self, CLMV_RING uchar *to,
                                       CLMV_RING const uchar *from, const clmv_region *read,
                                       int array, int side) {
  const int x = clmv_end_of_room(self, read, CLMVI_X, 0);
  const int count = clmv_end_of_room(self, read, CLMVI_X, 1) - x;
  CLMV_AS_WRITTEN
  for (int y = clmv_end_of_room(self, read, CLMVI_Y, 0);
       y < clmv_end_of_room(self, read, CLMVI_Y, 1); y++) {
    const long start = clmv_offset_of(self, y, x) * clmv_size(array);
    clmv_make_ghosts(to + start, from + start, count, 1, array, CLMVI_Z, side);
  }
}

/* Gives a plane the ghosts that are `read` beyond one side of y, which are rows, or of x. */
CLMV_INLINE void clmv_fill_side(const clmv_tile *self, CLMV_RING uchar *plane,
                                const clmv_region *read, int array, int axis, int side) {
  const int *length = self->launch->given.pass.length;
  const int end = clmv_outermost(side, length[axis]);
  const int ghosts = side ? read->high[axis] - length[axis] : -read->low[axis];
  const int size = clmv_size(array);
  const int other = axis == CLMVI_Y ? CLMVI_X : CLMVI_Y;
  const int low = clmv_end_of_room(self, read, other, 0);
  const int high = clmv_end_of_room(self, read, other, 1);
  const long outer = axis == CLMVI_Y ? CLMV_PITCH : 1;
  const long inner = axis == CLMVI_Y ? 1 : CLMV_PITCH;
  CLMV_RING uchar *line = plane + (low - self->first[other]) * inner * size;
  CLMV_AS_WRITTEN
  for (int distance = 1; distance <= ghosts; distance++) {
    const int ghost = end + clmv_outwards(side) * distance;
    const int source = clmv_source_of(array, axis, side, distance, length[axis]);
    /* If the tile lacks the source, no update reads the ghost. */
    if (clmv_within(read, axis, source))
      clmv_make_ghosts(line + (ghost - self->first[axis]) * outer * size,
                       line + (source - self->first[axis]) * outer * size, high - low, inner, array,
                       axis, side);
  }
}

/* Comes before a phase first reads plane z of an array: gives that its ghosts, and makes the ghost
 * planes that are due. The low ones are when the phase is to make plane 0. */
CLMV_INLINE void clmv_fill_ghosts(const clmv_tile *self, const clmv_region *read, int array,
                                  int step, int phase, int z) {
  const int length = self->launch->given.pass.length[CLMVI_Z];
  const bool is_open[] = {clmv_makes_ghosts(array, CLMVI_Z, 0),
                          clmv_makes_ghosts(array, CLMVI_Z, 1)};
  if (!clmv_within(read, CLMVI_Z, z) || (z < 0 && !clmv_loads_beyond(array, CLMVI_Z, 0)) ||
      (z >= length && clmv_frozen(CLMVI_Z, 1) > 0))
    return;
  const bool completes_low = is_open[0] && z == clmv_side_reach(clmv_use(phase, array), CLMVI_Z, 1);
  const int low_ghosts = completes_low ? -read->low[CLMVI_Z] : 0;
  /* Turn 0 is for plane z itself. */
  CLMV_AS_WRITTEN
  for (int turn = 0; turn <= clmv_max(low_ghosts, 0); turn++) {
    CLMV_RING uchar *plane = clmv_plane(self, array, step, phase, turn > 0 ? -turn : z);
    if (turn > 0 || (is_open[1] && z >= length)) {
      const int side = turn == 0;
      const int source = clmv_source_of(array, CLMVI_Z, side, side ? z - length + 1 : turn, length);
      clmv_make_ghost_plane(self, plane, clmv_plane(self, array, step, phase, source), read, array,
                            side);
    }
    CLMV_RANGE (axis, CLMVI_Y, 3)
      CLMV_EACH (side, 2) {
        if (clmv_makes_ghosts(array, axis, side))
          clmv_fill_side(self, plane, read, array, axis, side);
      }
  }
}
