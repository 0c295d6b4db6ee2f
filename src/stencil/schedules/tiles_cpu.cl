/* Up to CLMV_DEPTH steps in one pass, on overlapping tiles that stay in the cache.
 *
 * One work-item holds a tile of CLMV_TY x CLMV_TX cells of some planes, and streams along z: when
 * CLMV_BATCH planes arrive, every time level makes as many. Even and odd levels each share a ring
 * of planes, so a step overwrites the plane that the step before has just read for the last time.
 * Every plane gets its ghosts, and the loop along x has no branch. */
#include "../kernels/common.cl"

enum { CLMV_LINE = 64 }; /* the bytes of a cache line */

/* Copies a line at any alignment. Mesa's llvmpipe, whose compiler names no processor, would round
 * the address of a packed type in local memory down. */
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__powerpc__)
typedef struct __attribute__((packed, may_alias)) {
  uint16 bits;
} clmv_line;
#define CLMV_COPY_LINE(to_space, to, from_space, from)                                             \
  ((to_space clmv_line *)(to))->bits = ((from_space const clmv_line *)(from))->bits
#else
#define CLMV_COPY_LINE(to_space, to, from_space, from)                                             \
  for (int part = 0; part < CLMV_LINE / 16; part++)                                                \
  vstore16(vload16(part, from), part, to)
#endif

#if defined(__clang__) && defined(__x86_64__)
#define CLMV_PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define CLMV_PREFETCH(address) ((void)(address))
#endif
#define CLMV_PRAGMA_(text) _Pragma(#text)
#if CLMV_SIMULATED
#define CLMV_PRAGMA(text)
#else
#define CLMV_PRAGMA(text) CLMV_PRAGMA_(text)
#endif

/* Where the planes of an array begin, in bytes. */
CLMV_TABLE(int, clmv_ring_start, (int array), CLMV_RING_STARTS, array)

typedef struct clmv_tile {
  const clmv_launch *launch;
  __local uchar *memory;
  clmv_region region; /* to write */
  int first[3];       /* the index of its first cell, in the overlap */

} clmv_tile;

/* An input has one level, and stays until the last step has read it. */
CLMV_INLINE __local uchar *clmv_plane(const clmv_tile *self, int array, int level, int z) {
  const uint place = z - self->first[CLMVI_Z];
  int slot;
  if (array >= CLMV_FIELDS)
    slot = place % CLMV_INPUT_PLANES;
  else if (level % 2)
    slot = CLMV_EVEN_PLANES + place % CLMV_ODD_PLANES;
  else
    slot = place % CLMV_EVEN_PLANES;
  return self->memory + clmv_ring_start(array) + (long)slot * CLMV_PLANE_CELLS * clmv_size(array);
}

CLMV_INLINE __local uchar *clmv_at(const clmv_tile *self, __local uchar *plane, int array, int y,
                                   int x) {
  const int cell = (y - self->first[CLMVI_Y]) * CLMV_TX + (x - self->first[CLMVI_X]);
  return plane + (long)cell * clmv_size(array);
}

CLMV_INLINE clmv_word clmv_get(__local const uchar *cells, long i, int size) {
  if (size == 8)
    return (clmv_word)((__local const ulong *)cells)[i];
  if (size == 4)
    return ((__local const uint *)cells)[i];
  if (size == 2)
    return ((__local const ushort *)cells)[i];
  return cells[i];
}

CLMV_INLINE void clmv_put(__local uchar *cells, long i, int size, clmv_word cell) {
  if (size == 8)
    ((__local ulong *)cells)[i] = cell;
  else if (size == 4)
    ((__local uint *)cells)[i] = (uint)cell;
  else if (size == 2)
    ((__local ushort *)cells)[i] = (ushort)cell;
  else
    cells[i] = (uchar)cell;
}

/* Copies whole lines if there is one. The last moves back to end with the bytes. */
#define CLMV_DEFINE_COPY(name, to_space, from_space)                                               \
  CLMV_INLINE void name(to_space uchar *to, from_space const uchar *from, long bytes) {            \
    const long unit = bytes < CLMV_LINE ? 1 : CLMV_LINE;                                           \
    for (long next = 0; next < bytes; next += unit) {                                              \
      const long at = next < bytes - unit ? next : bytes - unit;                                   \
      if (unit == 1)                                                                               \
        to[at] = from[at];                                                                         \
      else                                                                                         \
        CLMV_COPY_LINE(to_space, to + at, from_space, from + at);                                  \
    }                                                                                              \
  }

CLMV_DEFINE_COPY(clmv_copy_in, __local, __global)
CLMV_DEFINE_COPY(clmv_copy_out, __global, __local)
CLMV_DEFINE_COPY(clmv_copy_within, __local, __local)

/* The cells of a level that an array holds for the later steps, without ghosts. */
CLMV_MAKES clmv_region clmv_held(const clmv_tile *self, int array, int level) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int reach[] = {CLMV_RZ, CLMV_RY, CLMV_RX};
  clmv_region held;
  CLMV_EACH (axis, 3) {
    held.low[axis] = self->region.low[axis] - (pass->steps - level) * reach[axis];
    held.high[axis] = self->region.high[axis] + (pass->steps - level) * reach[axis];
    if (clmv_rule(array, axis, 0) != CLMV_WRAP)
      held.low[axis] = clmv_max(held.low[axis], 0);
    if (clmv_rule(array, axis, 1) != CLMV_WRAP)
      held.high[axis] = clmv_min(held.high[axis], pass->length[axis]);
  }
  return held;
}

/* ---- Boundaries ---- */

CLMV_INLINE void clmv_make_ghosts(__local uchar *to, __local const uchar *from, int count,
                                  int stride, int array, int axis, int side) {
  const int size = clmv_size(array);
  for (long i = 0; i < count; i++)
    clmv_put(to, i * stride, size, clmv_ghost(array, axis, side, clmv_get(from, i * stride, size)));
}

/* Puts the ghosts along y and x into a plane, if they lie in the tile. */
CLMV_INLINE void clmv_fill_plane_ghosts(const clmv_tile *self, __local uchar *plane, int array) {
  CLMV_RANGE (axis, CLMVI_Y, 3)
    CLMV_EACH (side, 2) {
      /* The ghosts of y are rows, and those of x columns. `pitch` has the bytes from one to the
       * next. */
      const bool are_rows = axis == CLMVI_Y;
      const int cells = are_rows ? CLMV_TY : CLMV_TX;
      const int line_cells = are_rows ? CLMV_TX : CLMV_TY;
      const int stride_in_line = are_rows ? 1 : CLMV_TX;
      const int outwards = clmv_outwards(side);
      const int end = (side ? self->launch->given.pass.length[axis] - 1 : 0) - self->first[axis];
      const long pitch = (are_rows ? CLMV_TX : 1) * clmv_size(array);
      for (int distance = 1; distance <= clmv_reach(array, axis); distance++) {
        const int ghost = end + outwards * distance;
        const int source = end - outwards * clmv_mirrored(array, axis, side, distance);
        if (clmv_has_ghosts(array, axis, side) && clmv_min(ghost, source) >= 0 &&
            clmv_max(ghost, source) < cells)
          clmv_make_ghosts(plane + ghost * pitch, plane + source * pitch, line_cells,
                           stride_in_line, array, axis, side);
      }
    }
}

/* Follows the arrival of plane z at a level: gives it its ghosts, and makes the ghost planes that
 * are due. The low ones are when all their sources are there. */
CLMV_INLINE void clmv_fill_ghosts(const clmv_tile *self, int array, int level, int z) {
  const int length = self->launch->given.pass.length[CLMVI_Z];
  const int reach = clmv_reach(array, CLMVI_Z);
  const bool completes_low =
      clmv_has_ghosts(array, CLMVI_Z, 0) && z == CLMV_RZ && self->first[CLMVI_Z] < 0;
  const bool is_high_ghost =
      clmv_has_ghosts(array, CLMVI_Z, 1) && z >= length && z < length + reach;
  const int low_ghosts = completes_low ? reach : 0;
  /* Distance 0 stands for plane z itself. */
  for (int distance = 0; distance <= low_ghosts; distance++) {
    __local uchar *plane = clmv_plane(self, array, level, distance ? -distance : z);
    if (distance > 0 && -distance < self->first[CLMVI_Z])
      break;
    if (distance > 0) {
      const int source = clmv_mirrored(array, CLMVI_Z, 0, distance);
      clmv_make_ghosts(plane, clmv_plane(self, array, level, source), CLMV_TY * CLMV_TX, 1, array,
                       CLMVI_Z, 0);
    } else if (is_high_ghost) {
      const int source = length - 1 - clmv_mirrored(array, CLMVI_Z, 1, z - length + 1);
      clmv_make_ghosts(plane, clmv_plane(self, array, level, source), CLMV_TY * CLMV_TX, 1, array,
                       CLMVI_Z, 1);
    }
    clmv_fill_plane_ghosts(self, plane, array);
  }
}

CLMV_INLINE bool clmv_is_kept(const clmv_tile *self, int field, int axis, int index) {
  const int low = clmv_kept_layers(field, axis, 0);
  const int high = clmv_kept_layers(field, axis, 1);
  return (low > 0 && index < low) ||
         (high > 0 && index >= self->launch->given.pass.length[axis] - high);
}

/* Brings the kept cells of a plane from one level to the next. */
CLMV_INLINE void clmv_keep(const clmv_tile *self, int field, int level, int z) {
  int layers = 0;
  CLMV_EACH (axis, 3)
    layers += clmv_kept_layers(field, axis, 0) + clmv_kept_layers(field, axis, 1);
  if (layers == 0)
    return;
  const clmv_region held = clmv_held(self, field, level + 1);
  const int size = clmv_size(field);
  const int start = held.low[CLMVI_X];
  const int end = held.high[CLMVI_X];
  const int length = self->launch->given.pass.length[CLMVI_X];
  __local uchar *next = clmv_plane(self, field, level + 1, z);
  __local uchar *old = clmv_plane(self, field, level, z);
  for (int y = held.low[CLMVI_Y]; y < held.high[CLMVI_Y] && clmv_within(&held, CLMVI_Z, z); y++) {
    __local uchar *to = clmv_at(self, next, field, y, start);
    __local uchar *from = clmv_at(self, old, field, y, start);
    if (clmv_is_kept(self, field, CLMVI_Z, z) || clmv_is_kept(self, field, CLMVI_Y, y))
      clmv_copy_within(to, from, (long)(end - start) * size);
    CLMV_EACH (side, 2)
      CLMV_EACH (layer, CLMV_RADIUS_X) {
        const int x = side ? length - 1 - layer : layer;
        if (clmv_rule(field, CLMVI_X, side) == CLMV_KEEP && clmv_within(&held, CLMVI_X, x))
          clmv_put(to, x - start, size, clmv_get(from, x - start, size));
      }
  }
}

/* ---- Memory ---- */

/* Brings a plane to level 0. A row that wraps comes in several pieces. */
CLMV_INLINE void clmv_load(const clmv_tile *self, int array, int z) {
  const int *length = self->launch->given.pass.length;
  const clmv_region held = clmv_held(self, array, 0);
  __local uchar *plane = clmv_plane(self, array, 0, z);
  for (int y = held.low[CLMVI_Y]; y < held.high[CLMVI_Y] && clmv_within(&held, CLMVI_Z, z); y++)
    for (int x = held.low[CLMVI_X], count; x < held.high[CLMVI_X]; x += count) {
      const int start = clmv_wrapped(x, length[CLMVI_X]);
      count = clmv_min(held.high[CLMVI_X] - x, length[CLMVI_X] - start);
      clmv_copy_in(clmv_at(self, plane, array, y, x),
                   clmv_address(self->launch, array, false, clmv_wrapped(z, length[CLMVI_Z]),
                                clmv_wrapped(y, length[CLMVI_Y]), start),
                   (long)count * clmv_size(array));
    }
}

CLMV_INLINE void clmv_store(const clmv_tile *self, int field, int z) {
  const clmv_region *region = &self->region;
  const int x = region->low[CLMVI_X];
  __local uchar *plane = clmv_plane(self, field, self->launch->given.pass.steps, z);
  for (int y = region->low[CLMVI_Y]; y < region->high[CLMVI_Y] && clmv_within(region, CLMVI_Z, z);
       y++)
    clmv_copy_out(clmv_address(self->launch, field, true, z, y, x),
                  clmv_at(self, plane, field, y, x),
                  (long)(region->high[CLMVI_X] - x) * clmv_size(field));
}

/* Asks for one step's share of a row that the next batch will load, and of the one that this will
 * store, so that the misses are spread over the arithmetic. */
CLMV_INLINE void clmv_prefetch(const clmv_tile *self, int level, int arrival, int y) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int z = clmv_min(clmv_max(arrival + CLMV_BATCH, 0), pass->length[CLMVI_Z] - 1);
  const int done = clmv_min(clmv_max(arrival - pass->steps * CLMV_RZ, 0), z);
  const int x = self->region.low[CLMVI_X];
  CLMV_EACH (array, CLMV_ARRAYS) {
    const int row_lines = CLMV_STRIDE_X * clmv_size(array) / CLMV_LINE;
    const int lines = (row_lines + CLMV_DEPTH - 1) / CLMV_DEPTH;
    __global const uchar *from = clmv_address(self->launch, array, false, z, y, x);
    __global const uchar *to = clmv_address(self->launch, array, array < CLMV_FIELDS, done, y, x);
    for (int line = level * lines; line < (level + 1) * lines; line++) {
      CLMV_PREFETCH(from + line * CLMV_LINE);
      if (array < CLMV_FIELDS)
        CLMV_PREFETCH(to + line * CLMV_LINE);
    }
  }
}

/* ---- A step ---- */

/* Odd offsets along x go through a pointer of their own. Otherwise the optimiser carries loads from
 * one cell to the next, which costs shuffles, and can stop it from vectorising. */
struct clmv_around {
  __local const uchar *planes[CLMV_ARRAYS][2 * CLMV_RZ + 1][2];
};

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return clmv_get(cell->around->planes[array][CLMV_RZ + dz][dx & 1],
                  cell->offset + (dy * CLMV_TX + dx), clmv_size(array));
}

/* Updates `count` cells from `first`, which is cell `at` of its plane.
 * `restrict` tells the vectoriser that the results overwrite nothing that is read. Its pragma
 * assume_safety would say that of the body's private arrays too, and all lanes would share them. */
CLMV_MAKES void clmv_update_run(__local uchar *restrict memory, const long *results,
                                const clmv_cell *first, long at, long count) {
  uint bad = CLMV_NO_CULPRIT;
  CLMV_PRAGMA(clang loop vectorize(enable) vectorize_width(CLMV_LANES) interleave_count(1))
  for (long i = 0; i < count; i++) {
    const clmv_cell cell = {
        first->launch,
        first->around,
        first->level,
        {first->index[CLMVI_Z], first->index[CLMVI_Y], first->index[CLMVI_X] + (int)i},
        {0, 0, 0},
        at + i};
    const clmv_result result = clmv_update(&cell);
    CLMV_EACH (field, CLMV_FIELDS)
      clmv_put(memory + results[field], at + i, clmv_size(field), result.fields[field]);
    bad = clmv_worse(bad, result.bad);
  }
  clmv_report(first->launch, bad);
}

/* Whole vectors are fastest, so a row is one part, with some meaningless cells too. A body that is
 * CLMV_GUARDED from those has three: a vector at each end, and the aligned ones between, which they
 * overlap. */
enum { CLMV_HEAD, CLMV_MIDDLE, CLMV_TAIL, CLMV_ROW_PARTS = CLMV_GUARDED ? 3 : 1 };

/* The cells that one part takes of `low` to `high` - 1, which count from the tile's first. */
CLMV_INLINE void clmv_cut_row(uint low, uint high, int part, int *start, long *count) {
  const uint first = low / CLMV_LANES;
  const uint last = (high - 1) / CLMV_LANES;
  if (!CLMV_GUARDED) {
    *start = first * CLMV_LANES;
    *count = (long)(last - first + 1) * CLMV_LANES;
  } else if (high - low < CLMV_LANES) {
    *start = low;
    *count = part != CLMV_HEAD ? 0 : high - low;
  } else {
    if (part == CLMV_HEAD)
      *start = low;
    else
      *start = part == CLMV_MIDDLE ? (first + 1) * CLMV_LANES : high - CLMV_LANES;
    *count = part == CLMV_MIDDLE ? clmv_max(last - first - 1, 0) * CLMV_LANES : CLMV_LANES;
  }
}

CLMV_INLINE void clmv_update_plane(const clmv_tile *self, int level, int z) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const clmv_region needed = clmv_needed(pass, &self->region, pass->steps - 1 - level);
  if (!clmv_within(&needed, CLMVI_Z, z) || needed.low[CLMVI_X] >= needed.high[CLMVI_X])
    return;
  const int x = self->first[CLMVI_X];
  long results[CLMV_FIELDS];
  clmv_around around;
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_EACH (k, 2 * CLMV_RZ + 1)
      CLMV_EACH (odd, 2)
        around.planes[array][k][odd] =
            clmv_plane(self, array, level, z - CLMV_RZ + k) + odd * pass->zero;
  CLMV_EACH (field, CLMV_FIELDS)
    results[field] = clmv_plane(self, field, level + 1, z) - self->memory;
  for (int y = needed.low[CLMVI_Y]; y < needed.high[CLMVI_Y]; y++) {
    clmv_prefetch(self, level, z + (level + 1) * CLMV_RZ, y);
    CLMV_PRAGMA(nounroll)
    for (int part = 0; part < CLMV_ROW_PARTS; part++) {
      int start;
      long count;
      clmv_cut_row(needed.low[CLMVI_X] - x, needed.high[CLMVI_X] - x, part, &start, &count);
      const clmv_cell first = {self->launch, &around, level, {z, y, x + start}, {0, 0, 0}, 0};
      clmv_update_run(self->memory, results, &first,
                      (long)(y - self->first[CLMVI_Y]) * CLMV_TX + start, count);
    }
  }
}

CLMV_KERNEL(1) {
  __local uchar memory[CLMV_LOCAL_BYTES] __attribute__((aligned(CLMV_LINE)));
  const clmv_launch launch = CLMV_LAUNCH;
  const clmvi_pass_info *pass = &launch.given.pass;
  const int strides[] = CLMV_STRIDES;
  const int overlaps[] = CLMV_OVERLAPS;
  const int groups[] = {(int)get_group_id(2), (int)get_group_id(1), (int)get_group_id(0)};
  clmv_tile self = {
      .launch = &launch,
      .memory = memory,
  };
  CLMV_EACH (axis, 3) {
    const int stride = axis == CLMVI_Z ? pass->planes : strides[axis];
    self.region.low[axis] = pass->low[axis] + groups[axis] * stride;
    self.region.high[axis] =
        self.region.low[axis] + clmv_min(stride, pass->high[axis] - self.region.low[axis]);
    const int overlap = axis == CLMVI_Z ? pass->steps * CLMV_RZ : overlaps[axis];
    self.first[axis] = self.region.low[axis] - overlap;
  }
  const int last = self.region.high[CLMVI_Z] + pass->steps * CLMV_RZ;
  for (int first = self.first[CLMVI_Z]; first < last; first += CLMV_BATCH) {
    const int end = clmv_min(first + CLMV_BATCH, last);
    for (int z = first; z < end; z++) {
      CLMV_EACH (array, CLMV_ARRAYS)
        clmv_load(&self, array, z);
      CLMV_RANGE (input, CLMV_FIELDS, CLMV_ARRAYS)
        clmv_fill_ghosts(&self, input, 0, z);
    }
    for (int level = 0; level < pass->steps; level++) {
      /* A level starts once the one before has all the planes for its first. */
      const int lag = level * CLMV_RZ;
      for (int z = clmv_max(first - lag, self.first[CLMVI_Z] + lag); z < end - lag; z++) {
        CLMV_EACH (field, CLMV_FIELDS)
          clmv_fill_ghosts(&self, field, level, z);
        clmv_update_plane(&self, level, z - CLMV_RZ);
        CLMV_EACH (field, CLMV_FIELDS)
          clmv_keep(&self, field, level, z - CLMV_RZ);
      }
    }
    for (int z = first; z < end; z++)
      CLMV_EACH (field, CLMV_FIELDS)
        clmv_store(&self, field, z - pass->steps * CLMV_RZ);
  }
}
