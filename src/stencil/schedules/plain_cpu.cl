/* One step, straight from memory, on any grid. A group is one work-item, which goes through its
 * tile row by row.
 *
 * Most of a row goes in vectors, whose reads do not leave the grid along x. The cells at its ends
 * go alone. */
#define CLMV_FETCHES_BELOW_REACH 0
#include "../kernels/common.cl"
#include "../kernels/folds.cl"
#include "../kernels/lanes.cl"
#include "../kernels/purses.cl"

/* ---- The rim ---- */

/* The folds along an axis are in a table with a place for each cell within the reach of an end, on
 * both sides of it, and one place for all cells between. A fold's index is relative to its cell. */
enum {
  CLMV_FOLDS_Z = 0,
  CLMV_FOLDS_Y = CLMV_FOLDS_Z + 4 * CLMV_RZ + 1,
  CLMV_FOLDS_X = CLMV_FOLDS_Y + 4 * CLMV_RY + 1,
  CLMV_FOLDS = CLMV_FOLDS_X + 4 * CLMV_RX + 1
};

typedef struct clmv_rim {
  clmv_fold folds[CLMV_ARRAYS][CLMV_FOLDS];
} clmv_rim;

/* Whether an update may read beyond the grid along an axis. */
CLMV_INLINE bool clmv_has_folds(int axis) {
  return CLMV_BY_AXIS(axis, CLMV_R) > 0 && (clmv_frozen(axis, 0) <= 0 || clmv_frozen(axis, 1) <= 0);
}

/* The place in that table for an index that is at most the reach beyond the grid. */
CLMV_INLINE int clmv_fold_place(const clmvi_pass_info *pass, int axis, int index) {
  const int reach = CLMV_BY_AXIS(axis, CLMV_R);
  const int between = clmv_max(pass->length[axis] - (2 * reach + 1), 0);
  const int place = index < reach ? index : clmv_max(index - between, reach);
  return CLMV_BY_AXIS(axis, CLMV_FOLDS_) + reach + place;
}

CLMV_INLINE void clmv_find_folds(clmv_rim *rim, const clmvi_pass_info *pass, int array, int axis) {
  const int length = pass->length[axis];
  const int reach = clmv_reach(array, axis);
  const int first = clmv_fold_place(pass, axis, 0);
  const int last = clmv_fold_place(pass, axis, length - 1);
  CLMV_AS_WRITTEN
  for (int place = first - reach; place <= last + reach; place++) {
    const int index = place <= last ? place - first : length - 1 + (place - last);
    clmv_fold fold = clmv_fold_index(array, axis, index, length);
    fold.index -= index;
    rim->folds[array][place] = fold;
  }
}

/* Whether a ghost beyond a side differs from its source. */
CLMV_INLINE bool clmv_alters(int array, int axis, int side) {
  return clmv_rule(array, axis, side) == CLMV_CONSTANT || clmv_negates(array, axis, side);
}

/* The layers of a side in which an array needs more of the rules than to read another row. */
CLMV_INLINE int clmv_rim_layers(int array, int axis, int side) {
  const int reach = clmv_side_reach(array, axis, side);
  if (axis == CLMVI_X)
    return clmv_max(reach, array < CLMV_FIELDS ? clmv_kept_layers(array, axis, side) : 0);
  const bool alters = clmv_alters(array, axis, side);
  /* On a short axis, a read beyond one side may fold at both. */
  if (alters && CLMV_SHORT)
    return clmv_reach(array, axis);
  return alters ? reach : 0;
}

/* Leaves those out of `clear`. */
CLMV_INLINE void clmv_leave_out_rim(clmv_region *clear, const clmvi_pass_info *pass, int array) {
  CLMV_EACH (axis, 3) {
    clear->low[axis] = clmv_max(clear->low[axis], clmv_rim_layers(array, axis, 0));
    clear->high[axis] =
        clmv_min(clear->high[axis], pass->length[axis] - clmv_rim_layers(array, axis, 1));
  }
}

/* ---- Reads ---- */

struct clmv_around {
  const clmv_rim *rim;
  __global const uchar *rows[CLMV_ARRAYS]; /* the cell's own, from x = 0 */
  bool is_alone;
  bool alters_rows; /* some that it reads may be constant or negated */
};

/* How far the fold at an offset along an axis moves a read. */
CLMV_INLINE long clmv_moved(const clmv_cell *cell, int array, int axis, int offset) {
  if (!clmv_has_folds(axis) || offset == 0)
    return 0;
  return cell->around->rim->folds[array][cell->place[axis] + offset].index;
}

/* What that fold makes of the value. */
CLMV_INLINE clmv_word clmv_altered(const clmv_cell *cell, int array, int axis, int offset,
                                   clmv_word value) {
  if (!clmv_has_folds(axis) || offset == 0 ||
      !(clmv_alters(array, axis, 0) || clmv_alters(array, axis, 1)))
    return value;
  const clmv_fold *fold = &cell->around->rim->folds[array][cell->place[axis] + offset];
  const clmv_word altered = clmv_apply(array, axis, fold, value);
  const bool applies = axis == CLMVI_X ? cell->around->is_alone : cell->around->alters_rows;
  return applies ? altered : value;
}

/* The body is optimised before it is known whether its cell goes alone. With a branch on that in
 * each of hundreds of reads, that would take a minute. */
#if CLMV_ALL_ALONE
static __attribute__((noinline))
#else
CLMV_INLINE
#endif
clmv_word
clmv_read_cell(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  const clmv_around *around = cell->around;
  const clmvi_place *place = &cell->launch->given.places[array];
  const int size = clmv_size(array);
  const long alone = -(long)around->is_alone;
  const long row = (dz + clmv_moved(cell, array, CLMVI_Z, dz)) * place->plane +
                   (dy + clmv_moved(cell, array, CLMVI_Y, dy)) * place->row;
  const long x =
      clmv_is_flat(array) ? 0 : cell->offset + dx + (clmv_moved(cell, array, CLMVI_X, dx) & alone);
  clmv_word value =
      clmv_get(around->rows[array] + row * size + (clmv_apart(cell, dx) & ~alone), x, size);
  value = clmv_altered(cell, array, CLMVI_Z, dz, value);
  value = clmv_altered(cell, array, CLMVI_Y, dy, value);
  return clmv_altered(cell, array, CLMVI_X, dx, value);
}

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return clmv_read_cell(cell, array, dz, dy, dx);
}

/* ---- A row ---- */

typedef struct clmv_row {
  const clmv_launch *launch;
  clmv_around around;
  __global uchar *results[CLMV_FIELDS]; /* from x = 0 */
  __private clmv_purses *purses;
  int z;
  int y;
  bool is_frozen; /* all fields keep it */
} clmv_row;

CLMV_MAKES clmv_cell clmv_cell_at(const clmv_row *row, int x) {
  const clmvi_pass_info *pass = &row->launch->given.pass;
  return (clmv_cell){.launch = row->launch,
                     .around = &row->around,
                     .index = {row->z, row->y, x},
                     .place = {clmv_fold_place(pass, CLMVI_Z, row->z),
                               clmv_fold_place(pass, CLMVI_Y, row->y),
                               clmv_fold_place(pass, CLMVI_X, x)},
                     .offset = x};
}

CLMV_INLINE bool clmv_stores(const clmv_row *row, int field, bool is_frozen) {
  const clmvi_pass_info *pass = &row->launch->given.pass;
  return clmv_is_stored(pass, field) &&
         (!clmv_is_skipped(field) || (pass->stores_followers && !is_frozen));
}

CLMV_INLINE bool clmv_keeps_cell(const clmv_row *row, int field, int x) {
  const clmvi_pass_info *pass = &row->launch->given.pass;
  return clmv_keeps_row(pass, field, row->z, row->y) || clmv_keeps(pass, field, CLMVI_X, x);
}

CLMV_INLINE void clmv_keep_cell(clmv_result *result, const clmv_row *row, int field, int x) {
  if (!clmv_is_tallied(field) && clmv_keeps_cell(row, field, x))
    result->clmv_cells[field] = clmv_get(row->around.rows[field], x, clmv_size(field));
}

CLMV_INLINE void clmv_store_cell(const clmv_row *row, int field, int x, bool is_frozen,
                                 const clmv_result *result) {
  if (!clmv_stores(row, field, is_frozen))
    return;
  if (!clmv_is_tallied(field)) {
    clmv_put(row->results[field], x, clmv_size(field), result->clmv_cells[field]);
  } else if (!clmv_keeps_cell(row, field, x)) {
    *clmv_room_in_purse(row->purses, field) = clmv_share_of(field, result->clmv_cells[field]);
    clmv_keep_shares(row->purses, field, 1);
  }
}

/* Returns the update's culprit. */
CLMV_INLINE uint clmv_step_cell(clmv_row *row, int x, bool is_frozen) {
  row->around.is_alone = true;
  row->around.alters_rows = true;
  const clmv_cell cell = clmv_cell_at(row, x);
  clmv_result result = {{0}, CLMV_NO_CULPRIT};
  if (!is_frozen)
    result = clmv_update(&cell);
  CLMV_EACH_FIELD(clmv_keep_cell(&result, row, array, x));
  CLMV_EACH_FIELD(clmv_store_cell(row, array, x, is_frozen, &result));
  return result.clmv_culprit;
}

CLMV_INLINE void clmv_load_lanes(__private clmv_vectors *next, const clmv_row *row, int field,
                                 long x) {
  if (!clmv_is_tallied(field))
    clmv_move(next->of[field], row->around.rows[field] + x * clmv_size(field), clmv_size(field));
}

CLMV_INLINE void clmv_keep_lanes(__private clmv_vectors *next, const clmv_row *row, int field,
                                 long x) {
  if (clmv_keeps_rows_alone(field) &&
      clmv_keeps_row(&row->launch->given.pass, field, row->z, row->y))
    clmv_load_lanes(next, row, field, x);
}

CLMV_INLINE void clmv_tally_lanes(const clmv_row *row, int field, int first,
                                  __private const clmv_vectors *next) {
  if (clmv_keeps_row(&row->launch->given.pass, field, row->z, row->y))
    return;
  clmv_word *shares = clmv_room_in_purse(row->purses, field);
  CLMV_EACH_SHARE (lane, CLMV_LANES) {
    const clmv_word share = clmv_share_of(field, clmv_get(next->of[field], lane, clmv_size(field)));
    shares[lane] = lane >= first ? share : 0;
  }
  clmv_keep_shares(row->purses, field, CLMV_LANES);
}

CLMV_INLINE void clmv_store_lanes(const clmv_row *row, int field, long x, int first, bool is_inner,
                                  __private clmv_vectors *next) {
  __global uchar *to = row->results[field] + x * clmv_size(field);
  if (!clmv_stores(row, field, row->is_frozen))
    return;
  if (clmv_is_tallied(field)) {
    clmv_tally_lanes(row, field, first, next);
    return;
  }
  if (first > 0)
    clmv_blend(next->of[field], to, clmv_size(field), first);
  if (CLMV_BYPASSES && is_inner && (size_t)to % CLMV_LINE == 0)
    clmv_bypass(to, next->of[field], clmv_size(field));
  else
    clmv_move(to, next->of[field], clmv_size(field));
}

/* The vectors at the end of a row and the start of the next overlap, so they do not bypass the
 * caches. No prefetcher would foresee them. */
CLMV_INLINE void clmv_prefetch_ends(const clmv_row *row, int field, long high) {
  const int bytes = CLMV_LANES * clmv_size(field);
  __global const uchar *end = row->results[field] + high * clmv_size(field);
  for (int at = -2 * bytes; at <= 2 * bytes; at += CLMV_LINE)
    CLMV_PREFETCH(end + at);
}

/* Asks for the cells of the row that this one is the first to read in an array, some way ahead of a
 * vector. A core's own prefetcher stops at the end of each page. */
CLMV_INLINE void clmv_prefetch_source(const clmv_row *row, int array, long x) {
  const clmvi_place *place = &row->launch->given.places[array];
  const int dz = clmv_side_reach(array, CLMVI_Z, 1);
  const int dy = dz > 0 && clmv_is_star(array) ? 0 : clmv_side_reach(array, CLMVI_Y, 1);
  const int size = clmv_size(array);
  __global const uchar *ahead =
      row->around.rows[array] +
      (dz * place->plane + (dy + CLMV_AHEAD_ROWS) * place->row + x) * size + CLMV_AHEAD;
  CLMV_EACH (line, (CLMV_LANES * (int)sizeof(clmv_word) + CLMV_LINE - 1) / CLMV_LINE) {
    if (clmv_is_read(array) && !clmv_is_flat(array) && line * CLMV_LINE < CLMV_LANES * size)
      CLMV_PREFETCH(ahead + line * CLMV_LINE);
  }
}

/* A row of so many vectors gains more from aligned ones than one more of them costs. */
enum { CLMV_LONG_ROW = 8 };

/* The cells by which a vector at x lies beyond a cache line, or its own size if that is less. */
CLMV_INLINE int clmv_skew(const clmv_row *row, long x) {
  const size_t cell = (size_t)row->results[0] / clmv_size(0) + x;
  return (int)(cell % clmv_min(CLMV_LINE / clmv_size(0), CLMV_LANES));
}

/* The cells `low` to `high` - 1, which are at least a vector. The second vector moves back to be
 * aligned, and the last to end with the cells. The lanes that they repeat are meaningless, since
 * their sources may be overwritten. */
CLMV_INLINE uint clmv_step_vectors(clmv_row *row, long low, long high, bool alters_rows) {
  row->around.is_alone = false;
  row->around.alters_rows = alters_rows;
  uint bad = CLMV_NO_CULPRIT;
  long x = low;
  int first = 0;
  int skew = high - low >= CLMV_LONG_ROW * CLMV_LANES ? clmv_skew(row, low) : 0;
  /* Up to here, the next vector simply follows. */
  long last = skew > 0 ? low : high - CLMV_LANES;
  if (CLMV_BYPASSES)
    CLMV_EACH_FIELD(clmv_prefetch_ends(row, array, high));
  CLMV_AS_WRITTEN
  while (true) {
    CLMV_EACH_ARRAY(clmv_prefetch_source(row, array, x));
    clmv_vectors next;
    if (row->is_frozen) {
      CLMV_EACH_FIELD(clmv_load_lanes(&next, row, array, x));
    } else {
      clmv_cell start = clmv_cell_at(row, (int)x);
      start.offset = x;
      bad = clmv_worse(bad, clmv_update_vector(&next, &start, first, CLMV_LANES));
      CLMV_EACH_FIELD(clmv_keep_lanes(&next, row, array, x));
    }
    if (__builtin_expect(first > 0, false))
      CLMV_EACH_FIELD(clmv_store_lanes(row, array, x, first, false, &next));
    else
      CLMV_EACH_FIELD(
          clmv_store_lanes(row, array, x, 0, x > low && x + 2 * CLMV_LANES <= high, &next));
    first = 0;
    x += CLMV_LANES;
    if (__builtin_expect(x > last, false)) {
      if (x == high)
        return bad;
      last = high - CLMV_LANES;
      first = skew > 0 ? skew : (int)(x - last);
      skew = 0;
      x -= first;
    }
  }
}

/* The parts of a tile. */
typedef struct clmv_parts {
  clmv_region all;
  clmv_region updated; /* without the frozen layers */
  clmv_region clear;   /* without the layers of the rim */
} clmv_parts;

CLMV_INLINE uint clmv_step_row(const clmv_launch *launch, const clmv_rim *rim,
                               const clmv_parts *parts, int z, int y,
                               __private clmv_purses *purses) {
  clmv_row row;
  row.purses = purses;
  row.launch = launch;
  row.around.rim = rim;
  row.z = z;
  row.y = y;
  row.is_frozen =
      !clmv_within(&parts->updated, CLMVI_Z, z) || !clmv_within(&parts->updated, CLMVI_Y, y);
  CLMV_EACH_ARRAY(row.around.rows[array] = clmv_address(launch, array, false, z, y, 0));
  CLMV_EACH_FIELD(row.results[array] = clmv_address(launch, array, true, z, y, 0));
  const int low = parts->clear.low[CLMVI_X];
  const int high = parts->clear.high[CLMVI_X];
  const bool is_clear =
      clmv_within(&parts->clear, CLMVI_Z, z) && clmv_within(&parts->clear, CLMVI_Y, y);
  const bool has_vectors = !CLMV_ALL_ALONE && high - low >= CLMV_LANES;
  uint bad = CLMV_NO_CULPRIT;
  CLMV_AS_WRITTEN
  for (int x = parts->all.low[CLMVI_X]; x < parts->all.high[CLMVI_X];) {
    if (has_vectors && x == low) {
      /* Two copies of the loop, so that the clear rows pay nothing for the others. */
      if (CLMV_ALTERS_ROWS && !is_clear)
        bad = clmv_worse(bad, clmv_step_vectors(&row, low, high, true));
      else
        bad = clmv_worse(bad, clmv_step_vectors(&row, low, high, false));
      x = high;
    } else {
      const bool is_frozen = row.is_frozen || !clmv_within(&parts->updated, CLMVI_X, x);
      bad = clmv_worse(bad, clmv_step_cell(&row, x, is_frozen));
      x++;
    }
  }
  return bad;
}

CLMV_ONCE void clmv_step_tile(CLMV_OWN_LAUNCH, const int *numbers) {
  const clmvi_pass_info *pass = &launch->given.pass;
  const int strides[] = CLMV_STRIDES;
  const int bricks[] = {CLMV_CZ, CLMV_CY, CLMV_CX};
  clmv_parts parts;
  CLMV_EACH (axis, 3) {
    const int stride = axis == CLMVI_Z ? pass->planes : strides[axis];
    const int first = pass->low[axis] - pass->low[axis] % bricks[axis] + numbers[axis] * stride;
    parts.all.low[axis] = clmv_max(first, pass->low[axis]);
    parts.all.high[axis] = first + clmv_min(stride, pass->high[axis] - first);
    if (parts.all.low[axis] >= parts.all.high[axis])
      return;
  }
  parts.updated = clmv_needed(pass, &parts.all, 0);
  parts.clear = parts.all;
  clmv_rim rim;
  CLMV_AS_WRITTEN
  for (int array = 0; array < CLMV_ARRAYS; array++) {
    clmv_leave_out_rim(&parts.clear, pass, array);
    CLMV_EACH (axis, 3) {
      if (clmv_has_folds(axis))
        clmv_find_folds(&rim, pass, array, axis);
    }
  }
  uint bad = CLMV_NO_CULPRIT;
  clmv_purses purses;
  CLMV_EACH_FIELD(clmv_open_purse(&purses, array));
  CLMV_AS_WRITTEN
  for (int z = parts.all.low[CLMVI_Z]; z < parts.all.high[CLMVI_Z]; z++) {
    CLMV_AS_WRITTEN
    for (int y = parts.all.low[CLMVI_Y]; y < parts.all.high[CLMVI_Y]; y++)
      bad = clmv_worse(bad, clmv_step_row(launch, &rim, &parts, z, y, &purses));
  }
  CLMV_EACH_FIELD(clmv_close_purse(&purses, launch, array, numbers));
  clmv_end_bypassing();
  clmv_report(launch, bad);
}

CLMV_KERNEL(1) {
  const clmv_launch launch = CLMV_LAUNCH;
  const int numbers[] = {(int)get_group_id(2), (int)get_group_id(1), (int)get_group_id(0)};
  clmv_step_tile(&launch, numbers);
}
