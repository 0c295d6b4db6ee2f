/* What the kernels of a stencil share. source.c puts the macros that describe the stencil before
 * them, and the user's body after them, where every name here is visible: hence the prefixes.
 *
 * Macros end in the axis that they are for. R is the reach, T a tile's cells, C a brick's cells and
 * I a group's work-items: CLMV_RZ, CLMV_TY, CLMV_CX.
 *
 * The arrays are numbered, the fields before the inputs. A cell of any of them travels as the low
 * bits of a word, so one function serves all types. Each array gets its own call of that function,
 * with a constant for its number, and the tables below then fold.
 *
 * A step has CLMV_PHASES, and a level is what the arrays hold after so many phases of a pass. Where
 * it matters what one phase reads or writes, the number of its use stands for that of the array;
 * see program/problem.h. "Field" here is any array that some phase writes. */
#if !CLMV_CONTRACT
#pragma OPENCL FP_CONTRACT OFF
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#include "../sweep/parameters.h"

/* Intel's compiler of 2022 forgets to unroll the loops of a function that calls one which it has
 * not seen yet. It sees static functions after their callers, and others in the order of the text.
 */
#if CLMV_FOLDS_LATE
#define CLMV_INLINE __attribute__((always_inline))
#else
#define CLMV_INLINE static inline __attribute__((always_inline))
#endif

/* For a function that returns a struct or has a restricted pointer. Oclgrind cannot run what
 * inlining one leaves behind. */
#if CLMV_SIMULATED
#define CLMV_MAKES static __attribute__((noinline))
#else
#define CLMV_MAKES CLMV_INLINE
#endif

/* Comes before a struct is filled and then copied, if a loop may do that again. Mesa would drop the
 * writes of all turns but the last; see CLMV_IMPL_KEEP_WRITES in clmove/kernel.h. */
CLMV_INLINE void clmv_keep_writes(void) {
#if defined(__NO_INLINE__) && !defined(__SPIR__) && !defined(__NV_CL_C_VERSION) &&                 \
    !defined(__AMDGCN__) && !defined(__x86_64__) && !defined(__aarch64__)
  char spare;
  *(volatile __private char *)((size_t)&spare + get_work_dim() / 4) = 0;
#endif
}

#if CLMV_UNROLLS
#define CLMV_UNROLL _Pragma("unroll")
#else
#define CLMV_UNROLL
#endif
#define CLMV_RANGE(i, first, end) CLMV_UNROLL for (int i = (first); i < (end); i++)
#define CLMV_EACH(i, count) CLMV_RANGE (i, 0, count)

/* A statement for each side or each axis, in a function that a kernel has hundreds of copies of.
 * Intel's compiler takes minutes for so many loops, and NVIDIA's loses 2% of speed without them. */
#ifdef __NV_CL_C_VERSION
#define CLMV_ON_SIDES(side, statement)                                                             \
  CLMV_EACH (side, 2)                                                                              \
  statement
#define CLMV_ON_AXES(axis, statement)                                                              \
  CLMV_EACH (axis, 3)                                                                              \
  statement
#else
#define CLMV_AT(name, number, statement)                                                           \
  {                                                                                                \
    const int name = number;                                                                       \
    statement;                                                                                     \
  }
#define CLMV_ON_SIDES(side, statement) {CLMV_AT(side, 0, statement) CLMV_AT(side, 1, statement)}
#define CLMV_ON_AXES(axis, statement)                                                              \
  {CLMV_AT(axis, 0, statement) CLMV_AT(axis, 1, statement) CLMV_AT(axis, 2, statement)}
#endif

/* A statement for each array, or for each field, with its number as `array`. A compiler gives up on
 * unrolling a loop that is long, so the preprocessor repeats it. Keep the statement to a call. */
#if CLMV_UNROLLS
#define CLMV_WITH(number, statement, end)                                                          \
  if (number < end) {                                                                              \
    enum { array = number };                                                                       \
    statement;                                                                                     \
  }
#define CLMV_EACH_BELOW(end, statement)                                                            \
  do {                                                                                             \
    CLMV_REPEAT(statement, end)                                                                    \
  } while (0)
#else
#define CLMV_EACH_BELOW(end, statement)                                                            \
  for (int array = 0; array < end; array++)                                                        \
  statement
#endif
#define CLMV_EACH_ARRAY(statement) CLMV_EACH_BELOW(CLMV_ARRAYS, statement)
#define CLMV_EACH_FIELD(statement) CLMV_EACH_BELOW(CLMV_FIELDS, statement)

typedef CLMV_WORD clmv_word;

#define CLMV_LEVELS (CLMV_DEPTH * CLMV_PHASES)

CLMV_INLINE int clmv_use(int phase, int array) {
  return CLMV_PHASES > 1 ? (1 + phase) * CLMV_ARRAYS + array : array;
}

CLMV_INLINE int clmv_array_of(int use) { return CLMV_PHASES > 1 ? (uint)use % CLMV_ARRAYS : use; }

/* The values of clmv_rule. */
enum { CLMV_CONSTANT, CLMV_EDGE, CLMV_SYMMETRIC, CLMV_REFLECT, CLMV_WRAP, CLMV_KEEP };

/* ---- The stencil ---- */

/* The one of the macros stemZ, stemY and stemX that is for an axis. */
#define CLMV_BY_AXIS(axis, stem)                                                                   \
  ((axis) == CLMVI_Z ? stem##Z : (axis) == CLMVI_Y ? stem##Y : stem##X)

/* Each of these defines a function that looks its answer up in one of the host's lists. As a
 * private array, a list would be copied wherever the function is inlined, and compile ten times as
 * slowly. */

#define CLMV_TABLE(type, name, parameters, values, index)                                          \
  static __constant type name##_list[] = values;                                                   \
  CLMV_INLINE type name parameters { return name##_list[index]; }

/* A list by array or by use has the entries of only one if all agree. The answer is then known even
 * where the array is not. A table by array takes a use too. */
#define CLMV_ROW(list, entries, use)                                                               \
  (sizeof list > (entries) * CLMV_ARRAYS * sizeof *list ? (entries) * (use)                        \
   : sizeof list > (entries) * sizeof *list             ? (entries) * clmv_array_of(use)           \
                                                        : 0)
#define CLMV_ARRAY_TABLE(name, values)                                                             \
  static __constant int name##_list[] = values;                                                    \
  CLMV_INLINE int name(int array) { return name##_list[CLMV_ROW(name##_list, 1, array)]; }
#define CLMV_SIDE_TABLE(type, name, values)                                                        \
  static __constant type name##_list[] = values;                                                   \
  CLMV_INLINE type name(int array, int axis, int side) {                                           \
    return name##_list[CLMV_ROW(name##_list, 6, array) + 2 * axis + side];                         \
  }

/* The values of clmvi_array_role. */
enum { CLMV_FIELD, CLMV_OUTPUT, CLMV_TERMS, CLMV_TEMPORARY, CLMV_INPUT };
CLMV_ARRAY_TABLE(clmv_role, CLMV_ROLES)

CLMV_INLINE bool clmv_is_loaded(int array) {
  return clmv_role(array) == CLMV_FIELD || clmv_role(array) == CLMV_INPUT;
}

/* See clmvi_drops_terms. */
CLMV_INLINE bool clmv_is_dropped(int array) {
  return CLMV_DROPS_TERMS && clmv_role(array) == CLMV_TERMS;
}

CLMV_INLINE bool clmv_is_stored(const clmvi_pass_info *pass, int field) {
  return clmv_role(field) == CLMV_FIELD ||
         (clmv_role(field) != CLMV_TEMPORARY && !clmv_is_dropped(field) &&
          clmv_role(field) <= pass->last_stored);
}

/* Whether memory has one number for all of a row. */
CLMV_ARRAY_TABLE(clmv_is_flat, CLMV_ARE_FLAT)
CLMV_ARRAY_TABLE(clmv_is_written, CLMV_ARE_WRITTEN)
CLMV_ARRAY_TABLE(clmv_size, CLMV_SIZES)
CLMV_ARRAY_TABLE(clmv_is_real, CLMV_REALS)
CLMV_ARRAY_TABLE(clmv_is_read, CLMV_ARE_READ)
/* Whether every read of the array has at most one offset that is not 0. */
CLMV_ARRAY_TABLE(clmv_is_star, CLMV_STARS)
/* The least offset at which the body reads an array, or on the high side the greatest. */
CLMV_SIDE_TABLE(int, clmv_last_offset, CLMV_OFFSETS)
/* How far to a side an update depends on an array; see clmvi_side_reach. */
CLMV_SIDE_TABLE(int, clmv_side_reach, CLMV_REACHES)
/* The farther of both. CLMV_RZ, CLMV_RY and CLMV_RX are the farthest of all arrays. */
CLMV_INLINE int clmv_reach(int array, int axis) {
  const int low = clmv_side_reach(array, axis, 0);
  const int high = clmv_side_reach(array, axis, 1);
  return low > high ? low : high;
}
CLMV_INLINE bool clmv_is_pointwise(int array) {
  return clmv_reach(array, CLMVI_Z) + clmv_reach(array, CLMVI_Y) + clmv_reach(array, CLMVI_X) == 0;
}
/* The leader of a follower, and otherwise -1; see clmvi_renamed_from. */
CLMV_ARRAY_TABLE(clmv_renamed_from, CLMV_LEADERS)
/* Whether every update assigns a field, so that its old value counts only where it is read. */
CLMV_ARRAY_TABLE(clmv_is_certain, CLMV_CERTAIN)
/* By how much the last so many phases of a step widen the cells that a pass updates before them. */
CLMV_TABLE(int, clmv_spread, (int phases, int axis, int side), CLMV_SPREADS,
           6 * phases + 2 * axis + side)

/* The same for any number of levels. */
CLMV_INLINE int clmv_margin(int later, int axis, int side) {
  const int steps = later / CLMV_PHASES * clmv_spread(CLMV_PHASES, axis, side);
  return CLMV_PHASES > 1 && later > 0 ? steps + clmv_spread(later % CLMV_PHASES, axis, side)
                                      : steps;
}

/* The radius that the user gave, which is also how many layers CLMV_KEEP keeps. */
CLMV_INLINE int clmv_radius(int axis) { return CLMV_BY_AXIS(axis, CLMV_RADIUS_); }
/* The layers in which no cell is updated; or -1 if cells beyond the side stand for others. */
CLMV_TABLE(int, clmv_frozen, (int axis, int side), CLMV_FROZEN, 2 * axis + side)
CLMV_SIDE_TABLE(int, clmv_rule, CLMV_RULES)
CLMV_SIDE_TABLE(int, clmv_negates, CLMV_NEGATES)
CLMV_SIDE_TABLE(clmv_word, clmv_constant, CLMV_CONSTANTS)

/* Whether some update reads ghosts of the array beyond a side, other than by wrapping. */
CLMV_INLINE bool clmv_has_ghosts(int array, int axis, int side) {
  return clmv_rule(array, axis, side) != CLMV_WRAP && clmv_frozen(axis, side) <= 0;
}

CLMV_INLINE int clmv_kept_layers(int field, int axis, int side) {
  return clmv_rule(field, axis, side) == CLMV_KEEP ? clmv_radius(axis) : 0;
}

/* The index of a side's outermost cell, and the direction in which its ghosts lie. */
CLMV_INLINE int clmv_outermost(int side, int length) { return side ? length - 1 : 0; }
CLMV_INLINE int clmv_outwards(int side) { return 2 * side - 1; }

enum { CLMV_BOTH_SIDES = 3 }; /* a bit for each */

/* How far inside the outermost cell the ghost at `distance` from it has its source. */
CLMV_INLINE int clmv_mirrored_by(int rule, int distance) {
  if (rule == CLMV_SYMMETRIC)
    return distance - 1;
  return rule == CLMV_REFLECT ? distance : 0;
}

/* The same at an array's side. Along x it is pixels that mirror, and a cell keeps its channel. So a
 * source may be farther inside than the reach, but then no cell within reach of both reads its
 * ghost.
 */
CLMV_INLINE int clmv_mirrored(int array, int axis, int side, int distance) {
  const int rule = clmv_rule(array, axis, side);
  if (CLMV_CHANNELS == 1 || axis != CLMVI_X)
    return clmv_mirrored_by(rule, distance);
  const int pixels = (distance + CLMV_CHANNELS - 1) / CLMV_CHANNELS;
  return (clmv_mirrored_by(rule, pixels) + pixels) * CLMV_CHANNELS - distance;
}

CLMV_INLINE clmv_word clmv_negated(int array, clmv_word cell) {
  const clmv_word sign_bit = (clmv_word)1 << (8 * clmv_size(array) - 1);
  return clmv_is_real(array) ? cell ^ sign_bit : -cell;
}

/* The value of a ghost whose source has this one. */
CLMV_INLINE clmv_word clmv_ghost(int array, int axis, int side, clmv_word source) {
  if (clmv_rule(array, axis, side) == CLMV_CONSTANT)
    return clmv_constant(array, axis, side);
  if (clmv_negates(array, axis, side))
    return clmv_negated(array, source);
  return source;
}

/* PoCL's min and max are calls until late, and would keep the tables from folding. */
CLMV_INLINE int clmv_min(int a, int b) { return a < b ? a : b; }
CLMV_INLINE int clmv_max(int a, int b) { return a > b ? a : b; }

CLMV_INLINE int clmv_wrapped(int index, int length) {
  if ((uint)index < (uint)length)
    return index;
  const int rest = index % length;
  return rest < 0 ? rest + length : rest;
}

/* ---- One launch ---- */

enum {
  CLMV_FIRST_RESULT = CLMV_ARRAYS,
  CLMV_FIRST_TABLE = CLMV_ARRAYS + CLMV_FIELDS,
  CLMV_BAD_READS = CLMV_FIRST_TABLE + CLMV_TABLES,
  CLMV_POINTS = CLMV_BAD_READS + CLMV_CHECKS,
  CLMV_BUFFER_COUNT = CLMV_POINTS + (CLMV_PROBES > 0)
};

/* The buffers are the arrays, where the fields go, and the tables. A kernel that CLMV_CHECKS some
 * reads also has one in which to report them, and the entries of each table after the params. */
typedef struct clmv_arguments {
  clmvi_pass_info pass;
  clmvi_place places[CLMV_FIRST_TABLE];
  /* The bits of a scalar, or the byte offset of a table. */
  ulong params[CLMV_PARAMS + CLMV_CHECKS * CLMV_TABLES + 1];
#if CLMV_PROBES > 0
  clmvi_points_info points;
#endif
#if CLMV_SHARES_POINTERS
  uchar pointers[(CLMV_BUFFER_COUNT + 7) / 8 * 8]; /* the number of each buffer's */
#endif
} clmv_arguments;

/* All of a kernel's arguments, in a form that can be passed on. CLMV_LAUNCH initialises it. */
typedef struct clmv_launch {
  clmv_arguments given;
  __global uchar *buffers[CLMV_BUFFER_COUNT];
} clmv_launch;

/* A GPU keeps an array param in registers only if it is restricted. Oclgrind cannot run that. */
#if CLMV_ON_GPU && !CLMV_OVERWRITES && !CLMV_IN_PLACE && !CLMV_SHARES_POINTERS
#define CLMV_PARAMETER(number) , __global uchar *restrict clmv_buffer##number
#else
#define CLMV_PARAMETER(number) , __global uchar *clmv_buffer##number
#endif
#define CLMV_ARGUMENT(number) clmv_buffer##number,

/* See sweep/seating.h. */
#if CLMV_SHELVED
#define CLMV_RECORD __global const clmv_arguments *clmv_shelf
CLMV_MAKES clmv_launch clmv_unshelve(CLMV_RECORD, __global uchar *const *pointers) {
  clmv_launch launch;
  launch.given = *clmv_shelf;
  CLMV_EACH (buffer, CLMV_BUFFER_COUNT) {
#if CLMV_SHARES_POINTERS
    launch.buffers[buffer] = pointers[clmv_shelf->pointers[buffer]];
#else
    launch.buffers[buffer] = pointers[buffer];
#endif
  }
  return launch;
}
#define CLMV_LAUNCH                                                                                \
  ({                                                                                               \
    __global uchar *const clmv_pointers[] = {CLMV_EACH_POINTER(CLMV_ARGUMENT)};                    \
    clmv_unshelve(clmv_shelf, clmv_pointers);                                                      \
  })
#else
#define CLMV_RECORD const clmv_arguments given
#define CLMV_LAUNCH                                                                                \
  {                                                                                                \
    given, { CLMV_EACH_POINTER(CLMV_ARGUMENT) }                                                    \
  }
#endif

/* A kernel with scratch defines this first. */
#ifndef CLMV_LAST_PARAMETER
#define CLMV_LAST_PARAMETER
#endif
/* The head of every schedule's kernel, for groups of so many work-items. */
#define CLMV_KERNEL(items)                                                                         \
  __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void clmv_steps(                     \
      CLMV_RECORD CLMV_EACH_POINTER(CLMV_PARAMETER) CLMV_LAST_PARAMETER)

/* The address of a cell in the source of an array, or in the result of a field. If the arrays are
 * CLMV_COMPACT, 32 bits can count their cells, which takes a GPU half the instructions. */
CLMV_INLINE __global uchar *clmv_address(const clmv_launch *launch, int array, bool result, int z,
                                         int y, int x) {
  const int buffer = result ? CLMV_FIRST_RESULT + array : array;
  const clmvi_place *place = &launch->given.places[buffer];
  __global uchar *start = launch->buffers[buffer];
  if (clmv_is_flat(array))
    x = 0;
#if CLMV_COMPACT
  const int cell = z * place->plane + (y * place->row + x) + (int)place->offset;
#else
  const long cell = place->offset + (long)y * place->row + x + (long)z * place->plane;
#endif
#if CLMV_COMPACT && CLMV_PTX
  /* The compiler would otherwise hold a part of each address in registers, for all planes. */
  ulong address;
  __asm__("mad.wide.s32 %0, %1, %2, %3;"
          : "=l"(address)
          : "r"(cell), "r"(clmv_size(array)), "l"((ulong)start));
  return (__global uchar *)address;
#else
  return start + (long)cell * clmv_size(array);
#endif
}

/* Cells low to high - 1 of each axis. */
typedef struct clmv_region {
  int low[3];
  int high[3];
} clmv_region;

/* The cells to update so that `region` is right after `later` more levels. */
CLMV_MAKES clmv_region clmv_needed(const clmvi_pass_info *pass, const clmv_region *region,
                                   int later) {
  clmv_region needed;
  CLMV_EACH (axis, 3) {
    needed.low[axis] = region->low[axis] - clmv_margin(later, axis, 0);
    needed.high[axis] = region->high[axis] + clmv_margin(later, axis, 1);
    if (clmv_frozen(axis, 0) >= 0)
      needed.low[axis] = clmv_max(needed.low[axis], clmv_frozen(axis, 0));
    if (clmv_frozen(axis, 1) >= 0)
      needed.high[axis] = clmv_min(needed.high[axis], pass->length[axis] - clmv_frozen(axis, 1));
  }
  return needed;
}

/* Here and elsewhere, & and | join conditions without a branch. */
CLMV_INLINE bool clmv_within(const clmv_region *region, int axis, int index) {
  return (index >= region->low[axis]) & (index < region->high[axis]);
}

/* ---- One cell ---- */

/* Each kernel says what this is, and how to read from it. */
typedef struct clmv_around clmv_around;

typedef struct clmv_cell {
  const clmv_launch *launch;
  const clmv_around *around;
  int step;     /* the steps of this pass so far */
  int index[3]; /* in the arrays; it may be beyond a side that wraps */
  int place[3]; /* in its brick, */
  long offset;  /* or in its plane of a CPU's tile */
  int phase;
} clmv_cell;

/* Its members are named among the user's macros. */
typedef struct clmv_result {
  clmv_word clmv_cells[CLMV_FIELDS];
  uint clmv_culprit; /* see body.cl */
} clmv_result;

/* The value of CLMVI_NO_BAD_INDEX. */
#define CLMV_NO_CULPRIT 0xffffffffU

/* The lowest culprit is the one that is reported. */
CLMV_INLINE uint clmv_worse(uint bad, uint other) { return other < bad ? other : bad; }

CLMV_INLINE void clmv_report(const clmv_launch *launch, uint bad) {
#if CLMV_CHECKS
  if (bad != CLMV_NO_CULPRIT)
    atomic_min((__global uint *)launch->buffers[CLMV_BAD_READS], bad);
#endif
}

/* An array's value at some offsets from a cell. Each kernel defines it. */
CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int use, int dz, int dy, int dx);

/* The user's stages of the cell's phase. It sets the fields that they write. */
CLMV_MAKES clmv_result clmv_update(const clmv_cell *clmv_here);

#include "body.cl"
#include "cells.cl"
