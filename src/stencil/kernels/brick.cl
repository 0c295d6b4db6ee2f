/* A work-item's cells in registers: a brick of CLMV_CZ x CLMV_CY x CLMV_CX, and the window that its
 * updates read. The compiler drops what the body does not use.
 *
 * k, j and i are places from the brick's first cell along z, y and x.
 *
 * Along each axis a brick starts at a multiple of its length, less a constant. So the grid's first
 * and last cell have constant places in their bricks, and ghosts need no indexed access.
 *
 * A kernel first defines CLMV_READS_MEMORY: whether its clmv_read is a load from global memory,
 * which may not be made for a cell that is not needed. */
#include "common.cl"
#include "vectors.cl"
#if CLMV_WIDE
#include "wide.cl"
#endif

/* A brick's terms are a block, which goes straight to a tally. */
#define CLMV_TOTAL __global
#define CLMV_EACH_SHARE CLMV_EACH
#include "tallies.cl"

enum {
  CLMV_ITEMS = CLMV_IZ * CLMV_IY * CLMV_IX, /* of a group */
  CLMV_FARTHEST = CLMV_RY > CLMV_RX ? CLMV_RY : CLMV_RX,
  CLMV_VECTORS = CLMV_CX / CLMV_VECTOR_CELLS /* in a row of the brick */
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

/* Whether a place along an axis is in the brick or in the border on which its updates depend. */
CLMV_INLINE bool clmv_spans(int array, int axis, int place) {
  return place >= -clmv_side_reach(array, axis, 0) &&
         place < clmv_brick_length(axis) + clmv_side_reach(array, axis, 1);
}

/* Whether the body reads an array at a place along an axis. It need not at the brick's own. */
CLMV_INLINE bool clmv_reads_at(int array, int axis, int place) {
  return clmv_is_read(array) && place >= clmv_last_offset(array, axis, 0) &&
         place < clmv_brick_length(axis) + clmv_last_offset(array, axis, 1);
}

/* Each place of the window along an axis that passes one of those tests. A loop must have the same
 * bounds for all arrays: a compiler decides whether to unroll it before it knows the array. */
#define CLMV_EACH_PLACE(place, test, array, axis)                                                  \
  CLMV_RANGE (place, -CLMV_BY_AXIS(axis, CLMV_R),                                                  \
              CLMV_BY_AXIS(axis, CLMV_C) + CLMV_BY_AXIS(axis, CLMV_R))                             \
    if (test(array, axis, place))

/* Whether the footprint of an array spans the cell that is updated. */
CLMV_INLINE bool clmv_spans_own_cell(int array) {
  bool spans = clmv_is_read(array);
  CLMV_ON_AXES(axis, spans &= clmv_last_offset(array, axis, 0) <= 0 &&
                              clmv_last_offset(array, axis, 1) >= 0);
  return spans;
}

/* Whether a star rules out a place that lies outside the brick along so many axes. */
CLMV_INLINE bool clmv_is_corner(int array, int outside_axes) {
  return clmv_is_star(array) && outside_axes > 1;
}

/* Of a plane that the body reads: whether it does so beyond the brick's rows. */
CLMV_INLINE bool clmv_reads_beyond_rows(int array, int k) {
  return clmv_reach(array, CLMVI_Y) > 0 &&
         !clmv_is_corner(array, 1 + (clmv_outside(k, CLMV_CZ) > 0));
}

/* Of a row that it reads: whether it does so beyond the brick's ends. */
CLMV_INLINE bool clmv_reads_beyond_ends(int array, int k, int j) {
  const int outside_axes = 1 + (clmv_outside(k, CLMV_CZ) > 0) + (clmv_outside(j, CLMV_CY) > 0);
  return clmv_reach(array, CLMVI_X) > 0 && !clmv_is_corner(array, outside_axes);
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
  CLMV_EACH (side, 2)
    /* The grid may end in this brick, or in one within its reach. */
    CLMV_EACH (bricks_away, CLMV_BRICKS_IN_REACH) {
      const int reach = clmv_side_reach(array, axis, side);
      const int outwards = clmv_outwards(side);
      const int end = clmv_end_place(axis, side) + outwards * bricks_away * cells;
      const bool is_end = first + end == clmv_outermost(side, length);
      CLMV_RANGE (distance, 1, CLMV_FARTHEST + 1) {
        const int ghost = end + outwards * distance;
        const int source = end - outwards * clmv_mirrored(array, axis, side, distance);
        if (clmv_spans(array, axis, source) && sides >> side & 1 &&
            clmv_has_ghosts(array, axis, side) && distance <= reach &&
            clmv_outside(ghost, cells) <= reach &&
            clmv_outside(source, cells) <= CLMV_BY_AXIS(axis, CLMV_R)) {
          const clmv_word value = clmv_ghost(array, axis, side, line[source * stride]);
          line[ghost * stride] = clmv_either(is_end, value, line[ghost * stride]);
        }
      }
    }
}

/* A set of the grid's sides has bits. Sides that the same fields keep share one, so that mostly
 * there is only one, and a side that no field keeps has none. */
CLMV_TABLE(uint, clmv_side_bit, (int axis, int side), CLMV_SIDE_BITS, 2 * axis + side)

CLMV_ARRAY_TABLE(clmv_kept_sides, CLMV_KEPT_SIDES)

/* The layers that any field keeps at a side. */
CLMV_INLINE int clmv_rim_layers(int axis, int side) {
  return clmv_side_bit(axis, side) ? clmv_radius(axis) : 0;
}

/* The sides of an axis in whose rim the cell at this place of a brick lies. Most places never can.
 */
CLMV_INLINE uint clmv_rims_along(int axis, int place, int first, int length) {
  const int cells = clmv_brick_length(axis);
  const int low = clmv_rim_layers(axis, 0);
  const int high = clmv_rim_layers(axis, 1);
  /* The places' distances from the grid's ends are constants. */
  const int from_low_end = (place - clmv_end_place(axis, 0) + cells) % cells;
  const bool is_low = (from_low_end < low) & (first + place < low);
  const int from_high_end = (clmv_end_place(axis, 1) - place + cells) % cells;
  const bool is_high = (from_high_end < high) & (first + place >= length - high);
  return is_low * clmv_side_bit(axis, 0) | is_high * clmv_side_bit(axis, 1);
}

/* The same for all axes. `inner` says that no plane of the brick is in a rim. */
CLMV_INLINE uint clmv_rims_of_cell(const int *length, const int *first, int k, int j, int i,
                                   bool inner) {
  const uint along_z = inner ? 0 : clmv_rims_along(CLMVI_Z, k, first[CLMVI_Z], length[CLMVI_Z]);
  return along_z | clmv_rims_along(CLMVI_Y, j, first[CLMVI_Y], length[CLMVI_Y]) |
         clmv_rims_along(CLMVI_X, i, first[CLMVI_X], length[CLMVI_X]);
}

/* The sides in whose rim some cell of the brick lies. */
CLMV_INLINE uint clmv_rims_of_brick(const int *length, const int *first) {
  uint sides = 0;
  CLMV_EACH (axis, 3) {
    const int end = first[axis] + clmv_brick_length(axis);
    sides |= (first[axis] < clmv_rim_layers(axis, 0)) * clmv_side_bit(axis, 0);
    sides |= (end > length[axis] - clmv_rim_layers(axis, 1)) * clmv_side_bit(axis, 1);
  }
  return sides;
}

/* Whether a field keeps the cells in the rim of these sides. */
CLMV_INLINE bool clmv_keeps(int field, uint rims) { return (clmv_kept_sides(field) & rims) != 0; }

/* ---- Stores ---- */

CLMV_INLINE bool clmv_is_between(int index, int low, int high) {
  return (low == 0 || index >= low) & (high == INT_MAX || index < high);
}

/* Whether the vector at an index of the grid goes to and from memory; see step/confines.h. */
CLMV_INLINE bool clmv_is_moved(int array, int z, int y, int x) {
  bool is_confined = false;
  bool is_inside = false;
#define CLMV_TRY_BOX(fields, low_z, high_z, low_y, high_y, low_x, high_x)                          \
  if (fields >> array & 1) {                                                                       \
    is_confined = true;                                                                            \
    is_inside |= clmv_is_between(z, low_z, high_z) & clmv_is_between(y, low_y, high_y) &           \
                 clmv_is_between(x, low_x, high_x);                                                \
  }
  CLMV_EACH_BOX(CLMV_TRY_BOX)
  return is_inside || !is_confined;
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

CLMV_INLINE void clmv_settle_field(const clmv_brick *brick, int field) {
  if (clmv_role(field) != CLMV_FIELD)
    return;
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        clmv_settle(brick->at[field][k][j][i]);
      }
}

/* Stores the vector that starts at a place. A follower has had its leader's values in the cells
 * that it keeps, and gets its own back from memory here. */
CLMV_INLINE void clmv_store_cells(const clmv_launch *launch, const clmv_brick *brick, int field,
                                  const int *first, int k, int j, int start) {
  const int z = first[CLMVI_Z] + k;
  const int y = first[CLMVI_Y] + j;
  const int x = first[CLMVI_X] + start;
  const bool follows = clmv_renamed_from(field) >= 0;
  if (!clmv_is_stored(&launch->given.pass, field) || clmv_is_tallied(field) ||
      !clmv_is_moved(field, z, y, x) ||
      (follows && CLMV_SKIPS_FOLLOWERS && !launch->given.pass.stores_followers))
    return;
  clmv_word cells[CLMV_VECTOR_CELLS];
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    cells[i] = brick->at[field][k][j][start + i];
  const int *length = launch->given.pass.length;
  if (follows && clmv_keeps(field, clmv_rims_of_brick(length, first))) {
    const bool in_result = CLMV_SKIPS_FOLLOWERS || CLMV_IN_PLACE;
    clmv_word own[CLMV_VECTOR_CELLS];
    clmv_load_vector(own, clmv_address(launch, field, in_result, z, y, x), clmv_size(field));
    CLMV_EACH (i, CLMV_VECTOR_CELLS) {
      const bool kept = clmv_keeps(field, clmv_rims_of_cell(length, first, k, j, start + i, false));
      cells[i] = clmv_either(kept, own[i], cells[i]);
    }
  }
  clmv_store_vector(clmv_address(launch, field, true, z, y, x), cells, clmv_size(field));
}

CLMV_INLINE bool clmv_holds_cell(const clmv_region *region, const int *first, int k, int j, int i) {
  return clmv_within(region, CLMVI_Z, first[CLMVI_Z] + k) &
         clmv_within(region, CLMVI_Y, first[CLMVI_Y] + j) &
         clmv_within(region, CLMVI_X, first[CLMVI_X] + i);
}

CLMV_INLINE int clmv_cell_number(int k, int j, int i) { return (k * CLMV_CY + j) * CLMV_CX + i; }

CLMV_INLINE void clmv_add_word(__global ulong *total, int field, int word, ulong value) {
  clmv_enter(total, field, word, value);
}

/* Neighbouring work-items take neighbouring tallies. */
CLMV_INLINE void clmv_tally_brick(const clmv_launch *launch, const clmv_brick *brick, int field,
                                  const int *first, const clmv_region *region) {
  const clmvi_pass_info *pass = &launch->given.pass;
  if (!clmv_is_tallied(field) || !clmv_is_stored(pass, field))
    return;
  clmv_word shares[CLMV_CZ * CLMV_CY * CLMV_CX];
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        const bool kept = clmv_keeps(field, clmv_rims_of_cell(pass->length, first, k, j, i, false));
        const bool counts = clmv_holds_cell(region, first, k, j, i) & !kept;
        shares[clmv_cell_number(k, j, i)] =
            clmv_either(counts, clmv_share_of(field, brick->at[field][k][j][i]), 0);
      }
  const uint row = (uint)(get_group_id(2) * get_num_groups(1) + get_group_id(1));
  const uint item = row * (uint)get_global_size(0) + (uint)get_global_id(0);
  clmv_add_shares(clmv_tally(launch, field, item), field, shares, CLMV_CZ * CLMV_CY * CLMV_CX);
}

/* Stores the cells within `region`, whose ends along x are multiples of CLMV_VECTOR_CELLS. */
CLMV_INLINE void clmv_store_brick(const clmv_launch *launch, const clmv_brick *brick,
                                  const int *first, const clmv_region *region) {
  CLMV_EACH_FIELD(clmv_settle_field(brick, array));
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (vector, CLMV_VECTORS) {
        const int i = vector * CLMV_VECTOR_CELLS;
        if (clmv_holds_cell(region, first, k, j, i))
          CLMV_EACH_FIELD(clmv_store_cells(launch, brick, array, first, k, j, i));
      }
  CLMV_EACH_FIELD(clmv_tally_brick(launch, brick, array, first, region));
}

/* ---- A step ---- */

/* Reports the stray reads of the cells that are `needed`. Most bricks have none at all, and pay for
 * one test. */
CLMV_INLINE void clmv_report_brick(const clmv_launch *launch, const uint *bad, const int *first,
                                   const clmv_region *needed) {
  uint all = CLMV_NO_CULPRIT;
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        all &= bad[clmv_cell_number(k, j, i)];
      }
  if (all == CLMV_NO_CULPRIT)
    return;
  uint worst = CLMV_NO_CULPRIT;
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        const bool counts = clmv_holds_cell(needed, first, k, j, i);
        worst = clmv_worse(worst, counts ? bad[clmv_cell_number(k, j, i)] : CLMV_NO_CULPRIT);
      }
  clmv_report(launch, worst);
}

/* Whether a cell passes to the next level as it is: its phase does not write it, or it is kept.
 * Nothing reads the terms that are. */
CLMV_INLINE bool clmv_stays(int use, uint rims) {
  return !clmv_is_written(use) ||
         (clmv_renamed_from(use) < 0 && clmv_role(use) != CLMV_TERMS && clmv_keeps(use, rims));
}

#define CLMV_CELL_OF(brick, array, cell)                                                           \
  (brick)->at[array][(cell)->place[CLMVI_Z]][(cell)->place[CLMVI_Y]][(cell)->place[CLMVI_X]]

/* This comes before the update, so that a load of the cell is on its way with the body's. */
CLMV_INLINE void clmv_take_old(clmv_brick *next, const clmv_cell *cell, int array, uint rims) {
  const int use = clmv_use(cell->phase, array);
  clmv_word old = 0;
  if (!CLMV_READS_MEMORY || clmv_stays(use, rims))
    old = clmv_read(cell, use, 0, 0, 0);
  CLMV_CELL_OF(next, array, cell) = old;
}

CLMV_INLINE void clmv_take_new(clmv_brick *next, const clmv_cell *cell, int field, uint rims,
                               clmv_word updated) {
  const bool stays = clmv_stays(clmv_use(cell->phase, field), rims);
  CLMV_CELL_OF(next, field, cell) = clmv_either(stays, CLMV_CELL_OF(next, field, cell), updated);
}

/* `needed` are the cells whose neighbours hold real values. A body that might fault or hang on
 * others is CLMV_GUARDED from them, and so is one that CLMV_READS_MEMORY. `inner` says that no
 * plane of the brick is kept. */
CLMV_INLINE void clmv_update_brick(clmv_brick *next, const clmv_launch *launch,
                                   const clmv_around *around, const int *first, int step, int phase,
                                   const clmv_region *needed, bool inner) {
  uint bad[CLMV_CZ * CLMV_CY * CLMV_CX];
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
        const clmv_cell cell = {launch, around, step, {z, y, x}, {k, j, i}, 0, phase};
        const uint rims = clmv_rims_of_cell(launch->given.pass.length, first, k, j, i, inner);
        bad[clmv_cell_number(k, j, i)] = CLMV_NO_CULPRIT;
        CLMV_EACH_ARRAY(clmv_take_old(next, &cell, array, rims));
#if CLMV_WIDE
        CLMV_EACH_FIELD(clmv_take_new(next, &cell, array, rims, columns[array].cells[j]));
#else
        if (!(CLMV_GUARDED || CLMV_READS_MEMORY) || clmv_holds_cell(needed, first, k, j, i)) {
          const clmv_result result = clmv_update(&cell);
          CLMV_EACH_FIELD(clmv_take_new(next, &cell, array, rims, result.clmv_cells[array]));
          bad[clmv_cell_number(k, j, i)] = result.clmv_culprit;
        }
#endif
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
