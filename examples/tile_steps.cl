/* One step of u(y, x) = u(y, x + 1) / 2 - u(y, x - 1) / 2, with the outer ring kept.
 * `shift` only moves the seams between the tiles, to show that they do not matter. */

#define SIDE 16

typedef CLMV_TILE_2D(float, SIDE, SIDE, 1, 1) tile_18x18;

static void update(__global float *next, __local tile_18x18 *tile, clmv_window window) {
  CLMV_FOR_EACH_CELL (cell, tile, window) {
    const bool on_ring =
        cell.x == 0 || cell.x == window.shape.x - 1 || cell.y == 0 || cell.y == window.shape.y - 1;
    next[cell.y * window.shape.x + cell.x] =
        on_ring
            ? clmv_tile_at_2d(tile, cell, 0, 0)
            : 0.5f * clmv_tile_at_2d(tile, cell, 1, 0) - 0.5f * clmv_tile_at_2d(tile, cell, -1, 0);
  }
}

/* A group for each tile. */
__kernel void step_tiles(__global float *next, __global const float *u, int width, int height,
                         int shift) {
  __local tile_18x18 tile;
  clmv_window window = clmv_window_2d(&tile, width, height);
  window.origin.x -= shift;
  window.origin.y -= shift;
  clmv_tile_load(&tile, u, window, CLMV_RULE_EDGE);
  update(next, &tile, window);
}

/* Double buffering: a group walks down a column of tiles, and loads one while it uses the other.
 * One barrier a tile then does for both: it ends the load of the first and the use of the second.
 */
__kernel void step_columns(__global float *next, __global const float *u, int width, int height,
                           int shift) {
  __local tile_18x18 tiles[2];
  clmv_window window = clmv_window_2d(&tiles[0], width, height);
  window.origin.x -= shift;
  window.origin.y -= shift;
  clmv_tile_load(&tiles[0], u, window, CLMV_RULE_EDGE);
  for (int turn = 0; window.origin.y < height; turn = 1 - turn) {
    clmv_window below = window;
    below.origin.y += SIDE;
    CLMV_NO_BARRIER(clmv_tile_load(&tiles[1 - turn], u, below, CLMV_RULE_EDGE));
    update(next, &tiles[turn], window);
    barrier(CLK_LOCAL_MEM_FENCE);
    window = below;
  }
}
