/* One step, for a body with very many reads. A group brings a tile and its border to local memory,
 * by the boundary rules, and each read is then one instruction. */
#define CLMV_FETCHES_BELOW_REACH 1
#define CLMV_READS_MEMORY 0
#include "../kernels/brick.cl"
#include "../kernels/fetch.cl"

/* The tile with its border. */
enum {
  CLMV_LZ = CLMV_TZ + 2 * CLMV_RZ,
  CLMV_LY = CLMV_TY + 2 * CLMV_RY,
  CLMV_LX = CLMV_TX + 2 * CLMV_RX,
  CLMV_CELLS = CLMV_LZ * CLMV_LY * CLMV_LX
};

struct clmv_around {
  __local const clmv_word *first; /* of the brick, in the first array */
};

CLMV_INLINE int clmv_offset(int k, int j, int i) { return (k * CLMV_LY + j) * CLMV_LX + i; }

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  __local const clmv_word *first = cell->around->first;
  const int j = cell->place[CLMVI_Y] + dy;
  const int i = cell->place[CLMVI_X] + dx;
  return first[array * CLMV_CELLS + clmv_offset(dz, j, i)];
}

CLMV_INLINE void clmv_load_cell(__local clmv_word *to, const clmv_launch *launch, int array, int z,
                                int y, int x, bool folds) {
  clmv_word cell;
  if (!clmv_is_loaded(array))
    return;
  if (folds)
    clmv_fetch(&cell, launch, array, z, y, x);
  else
    clmv_load_vector(&cell, clmv_address(launch, array, false, z, y, x), clmv_size(array));
  to[array * CLMV_CELLS] = cell;
}

/* `corner` is the index of the border's first cell. Unrolling further would hide more latency, and
 * take more registers. */
CLMV_INLINE void clmv_load_tile(__local clmv_word *tile, const clmv_launch *launch,
                                const int *corner, bool folds) {
#if CLMV_ON_GPU
#pragma unroll 4
#endif

  for (uint at = get_local_id(0); at < CLMV_CELLS; at += CLMV_ITEMS) {
    const int z = corner[CLMVI_Z] + at / (CLMV_LY * CLMV_LX);
    const int y = corner[CLMVI_Y] + at / CLMV_LX % CLMV_LY;
    const int x = corner[CLMVI_X] + at % CLMV_LX;
    CLMV_EACH_ARRAY(clmv_load_cell(tile + at, launch, array, z, y, x, folds));
  }
}

CLMV_KERNEL(CLMV_ITEMS) {
  __local clmv_word tile[CLMV_ARRAYS * CLMV_CELLS];
  const clmv_launch launch = CLMV_LAUNCH;
  const int sides[] = {CLMV_LZ, CLMV_LY, CLMV_LX};
  const int reach[] = {CLMV_RZ, CLMV_RY, CLMV_RX};
  int first[3];
  int corner[3];
  const clmv_region region = clmv_locate(&launch.given.pass, CLMV_TZ, first);
  const clmv_region needed = clmv_needed(&launch.given.pass, &region, 0);
  /* A tile whose border lies inside the grid needs no rules. */
  bool inside = true;
  CLMV_EACH (axis, 3) {
    const int misalignment = (int)((uint)region.low[axis] % clmv_brick_length(axis));
    corner[axis] = region.low[axis] - misalignment - reach[axis];
    inside &= (corner[axis] >= 0) & (corner[axis] + sides[axis] <= launch.given.pass.length[axis]);
  }
  if (inside)
    clmv_load_tile(tile, &launch, corner, false);
  else if (launch.given.pass.steps > 0)
    clmv_load_tile(tile, &launch, corner, true);
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 1
  for (; first[CLMVI_Z] < region.high[CLMVI_Z]; first[CLMVI_Z] += CLMV_IZ) {
    const clmv_around around = {tile + clmv_offset(first[CLMVI_Z] - corner[CLMVI_Z],
                                                   first[CLMVI_Y] - corner[CLMVI_Y],
                                                   first[CLMVI_X] - corner[CLMVI_X])};
    clmv_brick next;
    clmv_update_brick(&next, &launch, &around, first, 0, 0, &needed, false);
    clmv_store_brick(&launch, &next, first, &region);
  }
}
