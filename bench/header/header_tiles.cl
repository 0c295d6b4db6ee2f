/* One step of a filter with the rule edge: a box or a STAR of RADIUS in RANK dimensions. Every
 * kernel adds the same terms in the same order, and so gives the same bits. */

#define RADIUS_Z (RANK == 3 ? RADIUS : 0)
#define ARGUMENTS                                                                                  \
  __global float *restrict dst, __global const float *restrict src, int nx, int ny, int nz
#define INDEX(x, y, z) (((long)(RANK == 3 ? (z) : 0) * ny + (y)) * nx + (x))
#define CLAMPED(x, y, z) src[INDEX(clamp(x, 0, nx - 1), clamp(y, 0, ny - 1), clamp(z, 0, nz - 1))]

#define OFFSETS(d, radius) _Pragma("unroll") for (int d = -(radius); d <= (radius); d++)

/* `term` is an expression in dx, dy and dz. */
#define FILTER(term)                                                                               \
  ({                                                                                               \
    float sum = 0;                                                                                 \
    OFFSETS(dz, RADIUS_Z) OFFSETS(dy, RADIUS) OFFSETS(dx, RADIUS) {                                \
      if (!STAR || (dx != 0) + (dy != 0) + (dz != 0) < 2)                                          \
        sum = fma(term, 0.1f + 0.001f * dx + 0.01f * dy + 0.03f * dz, sum);                        \
    }                                                                                              \
    sum;                                                                                           \
  })

__kernel void with_header(ARGUMENTS) {
#if RANK == 2
  __local CLMV_TILE_2D(float, TILE_X, TILE_Y, RADIUS, RADIUS) tile;
  const clmv_window window = clmv_window_2d(&tile, nx, ny);
#define TERM clmv_tile_at_2d(&tile, cell, dx, dy)
#else
  __local CLMV_TILE_3D(float, TILE_X, TILE_Y, TILE_Z, RADIUS, RADIUS, RADIUS) tile;
  const clmv_window window = clmv_window_3d(&tile, nx, ny, nz);
#define TERM clmv_tile_at_3d(&tile, cell, dx, dy, dz)
#endif
  clmv_tile_load(&tile, src, window, CLMV_RULE_EDGE);
  CLMV_FOR_EACH_CELL (cell, &tile, window)
    dst[INDEX(cell.x, cell.y, cell.z)] = FILTER(TERM);
}

/* A cell for each work-item. Those near the rim of the group also load the border. */
#define SIDE_X 16
#define SIDE_Y (RANK == 3 ? 4 : 16)
#define SIDE_Z (RANK == 3 ? 4 : 1)

__kernel void textbook(ARGUMENTS) {
  __local float tile[SIDE_Z + 2 * RADIUS_Z][SIDE_Y + 2 * RADIUS][SIDE_X + 2 * RADIUS];
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const int i = get_local_id(0), j = get_local_id(1), k = RANK == 3 ? get_local_id(2) : 0;
#define LOAD(dx, dy, dz)                                                                           \
  tile[k + RADIUS_Z + (dz)][j + RADIUS + (dy)][i + RADIUS + (dx)] =                                \
      CLAMPED(x + (dx), y + (dy), z + (dz))
#define OUTWARDS(at, side) ((at) < RADIUS ? -RADIUS : (at) >= (side) - RADIUS ? RADIUS : 0)
  const int out_x = OUTWARDS(i, SIDE_X), out_y = OUTWARDS(j, SIDE_Y),
            out_z = RANK == 3 ? OUTWARDS(k, SIDE_Z) : 0;
  LOAD(0, 0, 0);
  if (out_x)
    LOAD(out_x, 0, 0);
  if (out_y)
    LOAD(0, out_y, 0);
  if (out_z)
    LOAD(0, 0, out_z);
  if (!STAR && out_x && out_y)
    LOAD(out_x, out_y, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x < nx && y < ny && z < nz)
    dst[INDEX(x, y, z)] = FILTER(tile[k + RADIUS_Z + dz][j + RADIUS + dy][i + RADIUS + dx]);
}

/* No tile. A work-item takes `rows` cells of a column, and clamps only near the grid's rim. */
static inline __attribute__((always_inline)) void untiled(ARGUMENTS, int rows) {
  const int x = get_global_id(0), top = get_global_id(1) * rows, z = get_global_id(2);
  if (x >= RADIUS && x < nx - RADIUS && top >= RADIUS && top + rows <= ny - RADIUS &&
      z >= RADIUS_Z && z < nz - RADIUS_Z) {
    __global const float *centre = src + INDEX(x, top, z);
    float sums[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
      if (i < rows)
        sums[i] = FILTER(centre[INDEX(dx, i + dy, dz)]);
#pragma unroll
    for (int i = 0; i < 8; i++)
      if (i < rows)
        dst[INDEX(x, top + i, z)] = sums[i];
  } else if (x < nx && z < nz) {
    for (int y = top; y < min(top + rows, ny); y++)
      dst[INDEX(x, y, z)] = FILTER(CLAMPED(x + dx, y + dy, z + dz));
  }
}

__kernel void no_tile(ARGUMENTS) { untiled(dst, src, nx, ny, nz, 1); }
__kernel void columns(ARGUMENTS) { untiled(dst, src, nx, ny, nz, 8); }

__kernel void reference(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x < nx && y < ny && z < nz)
    dst[INDEX(x, y, z)] = FILTER(CLAMPED(x + dx, y + dy, z + dz));
}
