/* One stage of a program, as a competent user writes it: a named pointer for each buffer, the sizes
 * and rules as constants, and no store for a field that is only renamed. by_hand.c defines:
 *
 *   NZ, NY, NX      the grid; RZ, RY and RX are its radii, and RULE_Z, RULE_Y and RULE_X its rules
 *   LOW_X, HIGH_X   and so on: the cells of the launch
 *   COLOUR          0, or 1 or 2 for the cells whose indices have an even or an odd sum
 *   CHANNELS        the numbers in a cell of x, if a short last axis is folded into the rows
 *   EACH_POINTER(E) E(type, pointer) for each buffer
 *   EACH_FIELD(E)   E(type, name) for each NAME_next
 *   EACH_STORE(E)   E(name, pointer) for those that go to memory
 *   BODY            the body, and a macro for each array that leads its reads to READ */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define OVERLOADED INLINE __attribute__((overloadable))

enum { CONSTANT, EDGE, SYMMETRIC, REFLECT, WRAP, KEEP };

/* In numbers: a row, and the part at each of its ends whose reads leave it. */
enum { ROW = NX * CHANNELS, ROW_END = RX * CHANNELS };

#define DEFINE_ACCESS(type)                                                                        \
  OVERLOADED type load(__global const type *cells, long at) { return cells[at]; }                  \
  OVERLOADED void store(__global type *cells, long at, type value) { cells[at] = value; }
DEFINE_ACCESS(uchar)
DEFINE_ACCESS(ushort)
DEFINE_ACCESS(int)
DEFINE_ACCESS(float)
#ifdef cl_khr_fp64
DEFINE_ACCESS(double)
#endif
OVERLOADED float load(__global const half *cells, long at) { return vload_half(at, cells); }
OVERLOADED void store(__global half *cells, long at, float value) { vstore_half(value, at, cells); }

/* The index inside an axis of `n` cells that a read at `i + by` takes, where `i` is inside. */
INLINE int fold(int i, int by, int n, int rule) {
  const int to = i + by;
  const bool is_below = by < 0 && to < 0;
  const bool is_above = by > 0 && to >= n;
  if (rule == KEEP || !(is_below || is_above))
    return to;
  if (rule == WRAP)
    return is_below ? to + n : to - n;
  if (rule == SYMMETRIC)
    return is_below ? -1 - to : 2 * n - 1 - to;
  if (rule == REFLECT)
    return is_below ? -to : 2 * n - 2 - to;
  return is_below ? 0 : n - 1;
}

INLINE bool gives_constant(int i, int by, int n, int rule) {
  return rule == CONSTANT && by != 0 && (uint)(i + by) >= (uint)n;
}

INLINE bool is_inner(int i, int n, int radius) {
  return radius == 0 || (uint)(i - radius) < (uint)(n - 2 * radius);
}

INLINE bool is_kept(int i, int n, int radius, int rule) {
  return rule == KEEP && !is_inner(i, n, radius);
}

INLINE bool is_kept_row(int z, int y) {
  return is_kept(z, NZ, RZ, RULE_Z) || is_kept(y, NY, RY, RULE_Y);
}

/* Only kernels say `restrict`: Oclgrind cannot run what an inlined function makes of it. */
#define AS_BUFFER(type, pointer) __global type *restrict pointer,
#define AS_PARAMETER(type, pointer) __global type *pointer,
#define AS_ARGUMENT(type, pointer) pointer,
#define BUFFERS EACH_POINTER(AS_BUFFER) int stores_terms,
#define POINTERS EACH_POINTER(AS_PARAMETER) int stores_terms,
#define PASS_POINTERS EACH_POINTER(AS_ARGUMENT) stores_terms,
#define DECLARE_NEXT(type, name) type name##_next;
#define STORE_NEXT(name, pointer) store(pointer, at_cell, name##_next);

#define DEFINE_UPDATE(function)                                                                    \
  INLINE void function(POINTERS int at_z, int at_y, long at_x, long zero) {                        \
    const long at_cell = (long)(at_z * NY + at_y) * ROW + at_x;                                    \
    EACH_FIELD(DECLARE_NEXT)                                                                       \
    BODY;                                                                                          \
    EACH_STORE(STORE_NEXT)                                                                         \
  }

/* How far a read's row is from the cell's own. */
#define ROW_OFFSET(dz, dy)                                                                         \
  (((fold(at_z, dz, NZ, RULE_Z) - at_z) * NY + fold(at_y, dy, NY, RULE_Y) - at_y) * ROW)
#define COLUMN ((int)at_x / CHANNELS)
#define ROW_IS_CONSTANT(dz, dy)                                                                    \
  (gives_constant(at_z, dz, NZ, RULE_Z) || gives_constant(at_y, dy, NY, RULE_Y))
#define OR_CONSTANT(is_constant, value) ((is_constant) ? BOUNDARY_VALUE : (value))

/* For a cell whose reads all stay inside. */
#define READ(cells, dz, dy, dx) load(cells, at_cell + (((dz) * NY + (dy)) * ROW + (dx) * CHANNELS))
DEFINE_UPDATE(update_inner)
#undef READ

/* For any cell. */
#define READ(cells, dz, dy, dx)                                                                    \
  OR_CONSTANT(ROW_IS_CONSTANT(dz, dy) || gives_constant(COLUMN, dx, NX, RULE_X),                   \
              load(cells, at_cell + ROW_OFFSET(dz, dy) +                                           \
                              (fold(COLUMN, dx, NX, RULE_X) - COLUMN) * CHANNELS))
DEFINE_UPDATE(update_folded)
#undef READ

/* For the inside of any row. Given a `zero` that it does not know, a CPU's optimiser carries no
 * value from one cell to the next, which would keep it from vectorising the loop. */
#define READ(cells, dz, dy, dx)                                                                    \
  OR_CONSTANT(ROW_IS_CONSTANT(dz, dy),                                                             \
              load(cells + ROW_OFFSET(dz, dy) + ((dx) & 1) * zero, at_cell + (dx) * CHANNELS))
DEFINE_UPDATE(update_along_row)

/* Buffers that are swapped have their kept cells already, and an `out` has not. */
#define COPY_CELL(name, pointer) store(pointer, at_cell, load(name##_cells, at_cell));
INLINE void keep_cell(POINTERS int z, int y, int x) {
#if INTO_OUT
  const long at_cell = (long)(z * NY + y) * ROW + x;
  EACH_STORE(COPY_CELL)
#endif
}

INLINE void update_outer(POINTERS int z, int y, int x) {
  if (is_kept_row(z, y) || is_kept(x, ROW, ROW_END, RULE_X))
    keep_cell(PASS_POINTERS z, y, x);
  else
    update_folded(PASS_POINTERS z, y, x, 0);
}

/* The first cell of a row from x on that has the colour. */
INLINE int with_colour(int z, int y, int x) {
  return COLOUR ? x + ((x + y + z + COLOUR - 1) & 1) : x;
}

enum { X_STEP = COLOUR ? 2 : 1 };

#define FIND_CELL                                                                                  \
  const int y = LOW_Y + get_global_id(1);                                                          \
  const int z = LOW_Z + get_global_id(2);                                                          \
  const int x = with_colour(z, y, LOW_X + X_STEP * get_global_id(0));                              \
  if (x >= HIGH_X || y >= HIGH_Y || z >= HIGH_Z)                                                   \
  return

/* A work-item for each cell, which applies the rules only near a side. */
__kernel void fold_at_sides(BUFFERS int zero) {
  FIND_CELL;
  if (is_inner(z, NZ, RZ) && is_inner(y, NY, RY) && (uint)(x - ROW_END) < ROW - 2 * ROW_END)
    update_inner(PASS_POINTERS z, y, x, 0);
  else if (ALL_KEEP)
    keep_cell(PASS_POINTERS z, y, x);
  else
    update_outer(PASS_POINTERS z, y, x);
}

#if !ON_CPU && !ALL_KEEP

/* The same without that branch: it applies them to every read. */
__kernel void fold_always(BUFFERS int zero) {
  FIND_CELL;
  update_outer(PASS_POINTERS z, y, x);
}

#elif ON_CPU

/* A work-item for each row, or for each SEGMENT of a long one, in vectors of LANES cells. */
__kernel void along_rows(BUFFERS int zero) {
  const int start = LOW_X + get_global_id(0) * SEGMENT;
  const int end = min(start + SEGMENT, HIGH_X);
  const int y = LOW_Y + get_global_id(1);
  const int z = LOW_Z + get_global_id(2);
  if (y >= HIGH_Y || z >= HIGH_Z)
    return;
  if (is_kept_row(z, y)) {
    for (int x = start; x < end; x++)
      keep_cell(PASS_POINTERS z, y, x);
    return;
  }
  const long first = with_colour(z, y, max(start, (int)ROW_END));
  const long last = min(end, ROW - ROW_END);
#pragma clang loop vectorize(assume_safety) vectorize_width(LANES) interleave_count(1)
  for (long x = first; x < last; x += X_STEP)
    update_along_row(PASS_POINTERS z, y, x, zero);
#pragma nounroll
  for (int i = 0; i < 2 * ROW_END; i++) {
    const int x = i < ROW_END ? i : ROW - 2 * ROW_END + i;
    if (x < start || x >= end || x != with_colour(z, y, x))
      continue;
    if (RULE_X == KEEP)
      keep_cell(PASS_POINTERS z, y, x);
    else
      update_folded(PASS_POINTERS z, y, x, 0);
  }
}

#endif
