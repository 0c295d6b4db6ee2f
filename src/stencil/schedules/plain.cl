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

#if CLMV_CALLS_READS
static __attribute__((noinline))
#else
CLMV_INLINE
#endif
clmv_word
clmv_fetch_cell(const clmv_launch *launch, int array, int z, int y, int x) {
  clmv_word value;
  clmv_fetch(&value, launch, array, z, y, x);
  return value;
}

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  const int *index = cell->index;
  const int z = index[CLMVI_Z] + dz;
  const int y = index[CLMVI_Y] + dy;
  if (!clmv_is_framed() && (!CLMV_TWO_WAYS || cell->around->folds))
    return clmv_fetch_cell(cell->launch, array, z, y, index[CLMVI_X] + dx);
  clmv_word value;
  clmv_fetch_inside(&value, cell->launch, array, z, y, index[CLMVI_X], dx);
  return value;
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
