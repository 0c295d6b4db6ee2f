/* A tile of RANK axes, sizes X, Y, Z and radii RX, RY, RZ. Each group writes its tile with the
 * border to `tiles`, and its interior to two grids: by a store, and cell by cell. */
#include "common.cl"

#if RANK == 1
typedef CLMV_TILE_1D(element, X, RX) tile_type;
#define TILE_AT(cell, x, y, z) clmv_tile_at_1d(tile, cell, x)
#define WINDOW clmv_window_1d(tile, p.shape[0])
#elif RANK == 2
typedef CLMV_TILE_2D(element, X, Y, RX, RY) tile_type;
#define TILE_AT(cell, x, y, z) clmv_tile_at_2d(tile, cell, x, y)
#define WINDOW clmv_window_2d(tile, p.shape[0], p.shape[1])
#else
typedef CLMV_TILE_3D(element, X, Y, Z, RX, RY, RZ) tile_type;
#define TILE_AT(cell, x, y, z) clmv_tile_at_3d(tile, cell, x, y, z)
#define WINDOW clmv_window_3d(tile, p.shape[0], p.shape[1], p.shape[2])
#endif

enum { FULL_X = X + 2 * RX, FULL_Y = Y + 2 * RY, FULL = FULL_X * FULL_Y * (Z + 2 * RZ) };

static inline clmv_window window_of(__local tile_type *tile, tile_parameters p) {
  clmv_window window = WINDOW;
  window.origin.x += p.shift[0];
  window.origin.y += p.shift[1];
  window.origin.z += p.shift[2];
  window.row_pitch = p.grid.row;
  window.slice_pitch = p.grid.slice;
  return window;
}

static inline void dump(__global element *tiles, __local tile_type *tile, clmv_window window) {
  const clmv_cell corner = clmv_window_cell(window, 0, 0, 0);
  SHARE(i, FULL) {
    tiles[GROUP * FULL + i] =
        TILE_AT(corner, i % FULL_X - RX, i / FULL_X % FULL_Y - RY, i / FULL_X / FULL_Y - RZ);
  }
}

__kernel void one_rule(tile_parameters p, __constant uchar *src, __global element *tiles) {
  __local tile_type tile;
  const clmv_window window = window_of(&tile, p);
  CALL(clmv_tile_load(&tile, AT(__constant, src, p.grid.offset), window, p.rule));
  dump(tiles, &tile, window);
}

__kernel void each_side(tile_parameters p, __global const uchar *src, __global element *tiles,
                        __global const element *values, __global uchar *stored,
                        __global element *walked, __global uchar *visits) {
  __local tile_type memory;
  __local tile_type *tile = &memory;
  const clmv_window window = window_of(tile, p);
  CLMV_BOUNDARY(element) boundary = {0};
  for (int side = 0; side < 6; side++) {
    clmv_boundary_set_constant(&boundary, CLMV_X_LOW << side, values[side]);
    clmv_boundary_set_rule(&boundary, CLMV_X_LOW << side, p.rules[side]);
#if !PARTS
    clmv_boundary_set_sign(&boundary, CLMV_X_LOW << side, p.signs[side]);
#endif
  }
  CLMV_FOR_EACH_CELL (cell, tile, window)
    TILE_AT(cell, 0, 0, 0) = values[0];
  CALL(clmv_tile_load_with(tile, AT(__global const, src, p.grid.offset), window, &boundary));
  dump(tiles, tile, window);
  barrier(CLK_LOCAL_MEM_FENCE);
#define INDEX ((cell.z * p.shape[1] + cell.y) * p.shape[0] + cell.x)
  CLMV_FOR_EACH_CELL (cell, tile, window) {
    walked[INDEX] = TILE_AT(cell, 0, 0, 0);
    TILE_AT(cell, 0, 0, 0) = values[0];
  }
  CLMV_FOR_EACH_CELL (cell, tile, window)
    TILE_AT(cell, 0, 0, 0) = walked[INDEX];
  CALL(clmv_tile_store(AT(__global, stored, p.grid.offset), tile, window));
  CLMV_FOR_EACH_CELL (cell, tile, window) {
    TILE_AT(cell, 0, 0, 0) = values[0];
    visits[INDEX] += cell.in_grid;
  }
}
