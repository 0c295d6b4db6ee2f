/* One step. Each work-item reads what its brick needs straight from memory, and the caches serve
 * its neighbours.
 *
 * With a brick of one cell this is the floor: the kernel that one would write by hand. It holds no
 * window, so it takes any body on any grid. */
#define CLMV_FETCHES_BELOW_REACH 0
#define CLMV_READS_MEMORY (CLMV_CZ * CLMV_CY * CLMV_CX == 1)
#include "../kernels/brick.cl"
#include "../kernels/fetch.cl"

#if CLMV_READS_MEMORY

struct clmv_around {
  bool folds; /* the group may read beyond the grid */
};

/* Whether no update at all reads beyond the grid. */
CLMV_INLINE bool clmv_is_framed(void) {
  bool framed = true;
  CLMV_EACH (axis, 3)
    framed &=
        CLMV_BY_AXIS(axis, CLMV_R) == 0 || (clmv_frozen(axis, 0) > 0 && clmv_frozen(axis, 1) > 0);
  return framed;
}

/* An address that is so many strides further. On NVIDIA's GPUs that is one instruction. */
CLMV_INLINE __global const uchar *clmv_strides_on(__global const uchar *address, int count,
                                                  int stride, int size) {
#if CLMV_PTX && CLMV_NARROW_MOVES
  ulong moved;
  __asm__("mad.wide.s32 %0, %1, %2, %3;"
          : "=l"(moved)
          : "r"(count * size), "r"(stride), "l"((ulong)address));
  return (__global const uchar *)moved;
#else
  return address + (long)count * stride * size;
#endif
}

/* Loads the cell that is `moves` away from one of the grid. All reads of an array share that one's
 * address. `offsets` are the body's: where one is 0, the move is too. */
CLMV_INLINE clmv_word clmv_load_near(const clmv_launch *launch, int array, const int *index,
                                     const int *offsets, const int *moves) {
  const clmvi_place *place = &launch->given.places[array];
  const int size = clmv_size(array);
  __global const uchar *address =
      clmv_address(launch, array, false, index[CLMVI_Z], index[CLMVI_Y], index[CLMVI_X]);
  if (offsets[CLMVI_Z] != 0)
    address = clmv_strides_on(address, moves[CLMVI_Z], place->plane, size);
  if (offsets[CLMVI_Y] != 0)
    address = clmv_strides_on(address, moves[CLMVI_Y], place->row, size);
  if (!clmv_is_flat(array))
    address += (long)moves[CLMVI_X] * size;
  return clmv_get(address, 0, size);
}

/* An offset can cross only the side that it points to. Nothing is loaded beyond a constant side, so
 * a move towards one is the offset itself, which the compiler knows. */
CLMV_INLINE clmv_word clmv_read_by_rules(const clmv_launch *launch, int array, const int *index,
                                         const int *offsets) {
  clmv_fold folds[3];
  int moves[3];
  bool is_fixed = false;
  bool is_negated = false;
  CLMV_ON_AXES(axis, {
    const int sides = (offsets[axis] < 0) | (offsets[axis] > 0) << 1;
    folds[axis] = clmv_fold_at(sides, array, axis, index[axis] + offsets[axis],
                               launch->given.pass.length[axis]);
    const bool faces_constant = clmv_rule(array, axis, offsets[axis] > 0) == CLMV_CONSTANT;
    moves[axis] = faces_constant ? offsets[axis] : folds[axis].index - index[axis];
    is_fixed |= folds[axis].fixed[0] | folds[axis].fixed[1];
    is_negated ^= folds[axis].negated;
  });
  if (is_fixed) {
    clmv_word ghost = 0;
    CLMV_ON_AXES(axis, ghost = clmv_apply(array, axis, &folds[axis], ghost));
    return ghost;
  }
  const clmv_word value = clmv_load_near(launch, array, index, offsets, moves);
  return is_negated ? clmv_negated(array, value) : value;
}

static __attribute__((noinline)) clmv_word clmv_call_to_fetch(const clmv_launch *launch, int array,
                                                              int z, int y, int x) {
  clmv_word value;
  clmv_fetch(&value, launch, array, z, y, x);
  return value;
}

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  const int *index = cell->index;
  const int offsets[] = {dz, dy, dx};
  if (clmv_is_framed() || (CLMV_TWO_WAYS && !cell->around->folds))
    return clmv_load_near(cell->launch, array, index, offsets, offsets);
  if (CLMV_CALLS_READS)
    return clmv_call_to_fetch(cell->launch, array, index[CLMVI_Z] + dz, index[CLMVI_Y] + dy,
                              index[CLMVI_X] + dx);
  return clmv_read_by_rules(cell->launch, array, index, offsets);
}

CLMV_INLINE void clmv_step(clmv_brick *next, const clmv_launch *launch, const int *first,
                           const clmv_region *region) {
  const clmv_region needed = clmv_needed(&launch->given.pass, region, 0);
  const clmv_around around = {!clmv_reads_inside(&launch->given.pass, &needed)};
  const clmv_around inside = {false};
  if (CLMV_UNROLLS && CLMV_TWO_WAYS && !clmv_is_framed() && !around.folds)
    clmv_update_brick(next, launch, &inside, first, 0, 0, &needed, false);
  else
    clmv_update_brick(next, launch, &around, first, 0, 0, &needed, false);
}

#else
#include "../kernels/window.cl"

#define CLMV_HOLDS_COLUMNS 0
#include "../kernels/gather.cl"

CLMV_INLINE void clmv_step(clmv_brick *next, const clmv_launch *launch, const int *first,
                           const clmv_region *region) {
  const clmv_region needed = clmv_needed(&launch->given.pass, region, 0);
  clmv_around window;
  clmv_gather_shifted(&window, launch, first);
  clmv_gather_spanning(&window, launch, first, region);
  clmv_update_brick(next, launch, &window, first, 0, 0, &needed, false);
}

#endif

CLMV_KERNEL(CLMV_ITEMS) {
  const clmv_launch launch = CLMV_LAUNCH;
  int first[3];
  const clmv_region region = clmv_locate(&launch.given.pass, CLMV_TZ, first);
  CLMV_EACH (axis, 3) {
    if (first[axis] >= region.high[axis])
      return;
  }
  clmv_brick next;
  clmv_step(&next, &launch, first, &region);
  clmv_store_brick(&launch, &next, first, &region);
}
