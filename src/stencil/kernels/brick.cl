/* A work-item's cells in registers: a brick of CLMV_CZ x CLMV_CY x CLMV_CX, and the window that its
 * updates read. The compiler drops what the body does not use.
 *
 * k, j and i are places from the brick's first cell along z, y and x.
 *
 * Along each axis a brick starts at a multiple of its length, less a constant. So the grid's first
 * and last cell have constant places in their bricks, and ghosts need no indexed access. */
#include "common.cl"
#if CLMV_WIDE
#include "wide.cl"
#endif

enum {
  /* The window. */
  CLMV_WZ = CLMV_CZ + 2 * CLMV_RZ,
  CLMV_WY = CLMV_CY + 2 * CLMV_RY,
  CLMV_WX = CLMV_CX + 2 * CLMV_RX,
  CLMV_ITEMS = CLMV_IZ * CLMV_IY * CLMV_IX, /* of a group */
  CLMV_FARTHEST = CLMV_RY > CLMV_RX ? CLMV_RY : CLMV_RX,
  CLMV_VECTORS = CLMV_CX / CLMV_VECTOR_CELLS, /* in a row of the brick */
  CLMV_BOTH_SIDES = 3                         /* a bit for each */
};

CLMV_INLINE int clmv_brick_length(int axis) { return CLMV_BY_AXIS(axis, CLMV_C); }

/* The place in its brick of the outermost cell of a side. */
CLMV_TABLE(int, clmv_end_place, (int axis, int side), CLMV_END_PLACES, 2 * axis + side)

typedef struct clmv_brick {
  clmv_word at[CLMV_ARRAYS][CLMV_CZ][CLMV_CY][CLMV_CX];
} clmv_brick;

/* How far a place lies outside the brick. */
CLMV_INLINE int clmv_outside(int place, int length) {
  return clmv_max(-place, 0) + clmv_max(place - length + 1, 0);
}

/* Whether the body may read a place of an array, counted from the brick's first cell. */
CLMV_INLINE bool clmv_is_read(int array, int k, int j, int i) {
  const int dz = clmv_outside(k, CLMV_CZ);
  const int dy = clmv_outside(j, CLMV_CY);
  const int dx = clmv_outside(i, CLMV_CX);
  return dz <= clmv_reach(array, CLMVI_Z) && dy <= clmv_reach(array, CLMVI_Y) &&
         dx <= clmv_reach(array, CLMVI_X) &&
         (!clmv_is_star(array) || (dz > 0) + (dy > 0) + (dx > 0) <= 1);
}

/* ---- CLMV_VECTOR_CELLS cells in one access, which is aligned and has at most 16 bytes ---- */

/* A vector travels as four parts of 32 bits. Cell i is in one of them at some shift, or if it has 8
 * bytes, in a pair. */
#define CLMV_PART_OF(i, size) ((i) * (size) / 4)
#define CLMV_SHIFT_OF(i, size) (8 * ((i) * (size) % 4))
#define CLMV_PAIR_OF(i) (2 * (i) % 4)

CLMV_INLINE void clmv_load_vector(clmv_word *cells, __global const uchar *from, int size) {
  const int bytes = size * CLMV_VECTOR_CELLS;
  uint4 bits = 0;
  if (bytes == 16) {
    bits = *(__global const uint4 *)from;
  } else if (bytes == 8) {
    bits.xy = *(__global const uint2 *)from;
  } else {
    uint part;
    if (bytes == 4)
      part = *(__global const uint *)from;
    else
      part = bytes == 2 ? *(__global const ushort *)from : *from;
    bits.x = part;
  }
  const uint parts[] = {bits.x, bits.y, bits.z, bits.w};
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    cells[i] =
        size == 8 ? (clmv_word)as_ulong((uint2)(parts[CLMV_PAIR_OF(i)], parts[CLMV_PAIR_OF(i) + 1]))
                  : parts[CLMV_PART_OF(i, size)] >> CLMV_SHIFT_OF(i, size);
}

CLMV_INLINE void clmv_store_vector(__global uchar *to, const clmv_word *cells, int size) {
  const int bytes = size * CLMV_VECTOR_CELLS;
  uint parts[4] = {0, 0, 0, 0};
  CLMV_EACH (i, CLMV_VECTOR_CELLS) {
    if (size == 8) {
      parts[CLMV_PAIR_OF(i)] = as_uint2((ulong)cells[i]).x;
      parts[CLMV_PAIR_OF(i) + 1] = as_uint2((ulong)cells[i]).y;
    } else {
      const uint mask = ~0u >> (32 - 8 * size);
      parts[CLMV_PART_OF(i, size)] |= ((uint)cells[i] & mask) << CLMV_SHIFT_OF(i, size);
    }
  }
  if (bytes == 16)
    *(__global uint4 *)to = (uint4)(parts[0], parts[1], parts[2], parts[3]);
  else if (bytes == 8)
    *(__global uint2 *)to = (uint2)(parts[0], parts[1]);
  else if (bytes == 4)
    *(__global uint *)to = parts[0];
  else if (bytes == 2)
    *(__global ushort *)to = (ushort)parts[0];
  else
    *to = (uchar)parts[0];
}

/* Has a cell computed by now. The compiler would move each update into the branch that stores it,
 * and hold all that it reads until then. */
CLMV_INLINE void clmv_settle(clmv_word cell) {
#if CLMV_PTX
  if (sizeof cell == 8)
    __asm__ volatile("" : : "l"((ulong)cell));
  else
    __asm__ volatile("" : : "r"((uint)cell));
#endif
}

/* Stores the cells within `region`, whose ends along x are multiples of CLMV_VECTOR_CELLS. */
CLMV_INLINE void clmv_store_brick(const clmv_launch *launch, const clmv_brick *brick,
                                  const int *first, const clmv_region *region) {
  CLMV_EACH (field, CLMV_FIELDS)
    CLMV_EACH (k, CLMV_CZ)
      CLMV_EACH (j, CLMV_CY)
        CLMV_EACH (i, CLMV_CX) {
          clmv_settle(brick->at[field][k][j][i]);
        }
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (vector, CLMV_VECTORS) {
        const int z = first[CLMVI_Z] + k;
        const int y = first[CLMVI_Y] + j;
        const int i = vector * CLMV_VECTOR_CELLS;
        const int x = first[CLMVI_X] + i;
        if (clmv_within(region, CLMVI_Z, z) & clmv_within(region, CLMVI_Y, y) &
            clmv_within(region, CLMVI_X, x))
          CLMV_EACH (field, CLMV_FIELDS)
            clmv_store_vector(clmv_address(launch, field, true, z, y, x),
                              &brick->at[field][k][j][i], clmv_size(field));
      }
}

/* ---- Boundaries ---- */

/* Takes values. From `?:` on two cells, a compiler makes a choice of addresses, and then has to
 * keep the window in memory. */
CLMV_INLINE clmv_word clmv_either(bool first, clmv_word a, clmv_word b) { return first ? a : b; }

/* Puts the ghosts into a line of a window along y or x. `line` points to the brick's first cell,
 * whose index is `first`. The axis is longer than the reach. `sides` has a bit for each. */
CLMV_INLINE void clmv_fill_line_ghosts(clmv_word *line, int stride, int array, int axis, int first,
                                       int length, int sides) {
  const int cells = clmv_brick_length(axis);
  const int reach = clmv_reach(array, axis);
  CLMV_EACH (side, 2)
    /* The grid may end in this brick, or in one within its reach. */
    CLMV_EACH (bricks_away, CLMV_BRICKS_IN_REACH) {
      const int outwards = clmv_outwards(side);
      const int end = clmv_end_place(axis, side) + outwards * bricks_away * cells;
      const bool is_end = first + end == clmv_outermost(side, length);
      CLMV_RANGE (distance, 1, CLMV_FARTHEST + 1) {
        const int ghost = end + outwards * distance;
        const int source = end - outwards * clmv_mirrored(array, axis, side, distance);
        if (sides >> side & 1 && clmv_has_ghosts(array, axis, side) && distance <= reach &&
            clmv_outside(ghost, cells) <= reach &&
            clmv_outside(source, cells) <= CLMV_BY_AXIS(axis, CLMV_R)) {
          const clmv_word value = clmv_ghost(array, axis, side, line[source * stride]);
          line[ghost * stride] = clmv_either(is_end, value, line[ghost * stride]);
        }
      }
    }
}

/* Whether a field keeps the cell at this place of a brick. Most places never can be. */
CLMV_INLINE bool clmv_is_kept(int field, int axis, int place, int index, int length) {
  const int cells = clmv_brick_length(axis);
  const int low = clmv_kept_layers(field, axis, 0);
  const int high = clmv_kept_layers(field, axis, 1);
  /* The places' distances from the grid's ends are constants. */
  const int from_low_end = (place - clmv_end_place(axis, 0) + cells) % cells;
  const bool is_low = (from_low_end < low) & (index < low);
  const int from_high_end = (clmv_end_place(axis, 1) - place + cells) % cells;
  const bool is_high = (from_high_end < high) & (index >= length - high);
  return is_low | is_high;
}

/* ---- A step ---- */

/* Reports the stray reads of the cells that are `needed`. Most bricks have none at all, and pay for
 * one test. */
CLMV_INLINE void clmv_report_brick(const clmv_launch *launch, uint bad[CLMV_CZ][CLMV_CY][CLMV_CX],
                                   const int *first, const clmv_region *needed) {
  uint all = CLMV_NO_CULPRIT;
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        all &= bad[k][j][i];
      }
  if (all == CLMV_NO_CULPRIT)
    return;
  uint worst = CLMV_NO_CULPRIT;
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        const bool counts = clmv_within(needed, CLMVI_Z, first[CLMVI_Z] + k) &
                            clmv_within(needed, CLMVI_Y, first[CLMVI_Y] + j) &
                            clmv_within(needed, CLMVI_X, first[CLMVI_X] + i);
        worst = clmv_worse(worst, counts ? bad[k][j][i] : CLMV_NO_CULPRIT);
      }
  clmv_report(launch, worst);
}

/* `needed` are the cells whose neighbours hold real values. A body that might fault or hang on
 * others is CLMV_GUARDED from them. `inner` says that no plane of the brick is kept. */
CLMV_INLINE void clmv_update_brick(clmv_brick *next, const clmv_launch *launch,
                                   const clmv_around *around, const int *first, int level,
                                   const clmv_region *needed, bool inner) {
  const int *length = launch->given.pass.length;
  uint bad[CLMV_CZ][CLMV_CY][CLMV_CX];
#if CLMV_WIDE
  clmv_column columns[CLMV_FIELDS];
  const clmv_cell top = {.launch = launch, .around = around};
  clmv_update_wide(columns, &top);
#endif
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        const int z = first[CLMVI_Z] + k;
        const int y = first[CLMVI_Y] + j;
        const int x = first[CLMVI_X] + i;
        const clmv_cell cell = {launch, around, level, {z, y, x}, {k, j, i}, 0};
        clmv_result result;
        result.bad = CLMV_NO_CULPRIT;
        CLMV_EACH (array, CLMV_ARRAYS)
          next->at[array][k][j][i] = clmv_read(&cell, array, 0, 0, 0);
        CLMV_EACH (field, CLMV_FIELDS)
          result.fields[field] = next->at[field][k][j][i];

#if CLMV_WIDE
        CLMV_EACH (field, CLMV_FIELDS)
          result.fields[field] = columns[field].cells[j];
#else
        if (!CLMV_GUARDED || (clmv_within(needed, CLMVI_Z, z) & clmv_within(needed, CLMVI_Y, y) &
                              clmv_within(needed, CLMVI_X, x)))
          result = clmv_update(&cell);
#endif
        bad[k][j][i] = result.bad;

        CLMV_EACH (field, CLMV_FIELDS) {
          const bool kept = (!inner & clmv_is_kept(field, CLMVI_Z, k, z, length[CLMVI_Z])) |
                            clmv_is_kept(field, CLMVI_Y, j, y, length[CLMVI_Y]) |
                            clmv_is_kept(field, CLMVI_X, i, x, length[CLMVI_X]);
          next->at[field][k][j][i] =
              clmv_either(kept, next->at[field][k][j][i], result.fields[field]);
        }
      }
  if (CLMV_CHECKS)
    clmv_report_brick(launch, bad, first, needed);
}

/* Sets the index of the brick's first cell, and returns the region that the group writes. Groups
 * are `planes` and CLMV_STRIDES apart, and each starts CLMV_OVERLAPS before its region.
 *
 * In a single step, groups take all planes of CLMV_STRIP groups along y before the next strip:
 * whole planes would leave the cache before their last read. */
CLMV_MAKES clmv_region clmv_locate(const clmvi_pass_info *pass, int planes, int *first) {
  const uint id = (uint)get_local_id(0);
  const int strides[] = CLMV_STRIDES;
  const int overlaps[] = CLMV_OVERLAPS;
  const int items[] = {id / (CLMV_IY * CLMV_IX) % CLMV_IZ, id / CLMV_IX % CLMV_IY, id % CLMV_IX};
  const int second = (int)get_group_id(1);
  const int third = (int)get_group_id(2);
#if CLMV_STRIP
  const int groups[] = {(uint)second / CLMV_STRIP, third * CLMV_STRIP + (uint)second % CLMV_STRIP,
                        (int)get_group_id(0)};
#else
  const int groups[] = {third, second, (int)get_group_id(0)};
#endif
  clmv_region region;
  CLMV_EACH (axis, 3) {
    const int cells = clmv_brick_length(axis);
    const int stride = axis == CLMVI_Z ? planes : strides[axis];
    const int first_tile = pass->low[axis] - (int)((uint)pass->low[axis] % cells);
    const int start = first_tile + groups[axis] * stride;
    first[axis] = start - overlaps[axis] + items[axis] * cells;
    region.low[axis] = clmv_max(start, pass->low[axis]);
    region.high[axis] = start + clmv_min(stride, pass->high[axis] - start);
  }
  return region;
}
