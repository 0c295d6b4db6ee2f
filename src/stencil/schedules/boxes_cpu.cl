/* The boxes of the grid in which a CPU's tile moves its arrays; see step/confines.h. Outside them,
 * the ring of a confined field holds meaningless cells. */

typedef struct clmv_box {
  ulong arrays; /* a bit for each that moves there */
  clmv_region cells;
} clmv_box;

/* The last is the whole grid, for all other arrays. */
#define CLMV_LIST_BOX(fields, low_z, high_z, low_y, high_y, low_x, high_x)                         \
  {fields, {{low_z, low_y, low_x}, {high_z, high_y, high_x}}},
__constant clmv_box clmv_boxes[] = {
    CLMV_EACH_BOX(CLMV_LIST_BOX){~CLMV_CONFINED, {{0, 0, 0}, {INT_MAX, INT_MAX, INT_MAX}}}};

enum { CLMV_BOXES = sizeof clmv_boxes / sizeof *clmv_boxes };

/* Whether an array moves at an index of the grid along one axis, as far as a box says. */
CLMV_INLINE bool clmv_box_has(int box, int array, int axis, int index) {
  return !CLMV_CONFINED ||
         (clmv_boxes[box].arrays >> array & 1 && index >= clmv_boxes[box].cells.low[axis] &&
          index < clmv_boxes[box].cells.high[axis]);
}

/* The column of a box that is nearest to x. */
CLMV_INLINE int clmv_box_clamp(int box, int x) {
  if (!CLMV_CONFINED)
    return x;
  return clmv_min(clmv_max(x, clmv_boxes[box].cells.low[CLMVI_X]),
                  clmv_boxes[box].cells.high[CLMVI_X]);
}
