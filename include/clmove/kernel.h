/* clmove for kernel authors: group copies, records, and tiles with borders, in OpenCL C 1.2.
 *
 * This file stands alone. Include it with -I, or put its text before a kernel's source.
 * This blurs an image, whatever the size of the image and the shape of the groups:
 *
 *     __local CLMV_TILE_2D(float, 128, 16, 1, 0) tile;
 *     const clmv_window window = clmv_window_2d(&tile, width, height);
 *     clmv_tile_load(&tile, src, window, CLMV_RULE_EDGE);
 *     CLMV_FOR_EACH_CELL(cell, &tile, window)
 *       dst[cell.y * width + cell.x] =
 *           (clmv_tile_at_2d(&tile, cell, -1, 0) + clmv_tile_at_2d(&tile, cell, 1, 0)) / 2;
 *
 * Throughout:
 * - A GROUP call must be reached by every work-item of the group, with the same arguments except
 *   for private records. The local memory that you give it is safe to use straight before and
 *   after: the call has the barriers for that. CLMV_NO_BARRIER leaves them to you.
 * - An ITEM call concerns one work-item, has no barrier, and may stand anywhere.
 * - Elements have any type but an array, and groups any shape. The destination comes first.
 * - Counts are elements. Strides and pitches are bytes.
 * - Names that begin with clmv_impl_ or CLMV_IMPL_ are private.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CLMV_KERNEL_H
#define CLMV_KERNEL_H

#if !defined(__OPENCL_VERSION__) && !defined(__OPENCL_C_VERSION__)
#error "clmove/kernel.h is OpenCL C, for kernels. Host code includes clmove/clmove.h."
#elif !defined(__ENDIAN_LITTLE__)
#error "clmove/kernel.h needs a little-endian device."
#endif

/* 0: the work-items share each job, so that neighbours touch neighbouring memory. 1: one work-item
 * does it in plain loops, which suits a CPU. Both are correct on every device. Define it yourself
 * for a CPU whose compiler does not name the processor, such as Intel's. */
#ifndef CLMV_CPU_SHAPE
#if !defined(__NV_CL_C_VERSION) &&                                                                 \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__powerpc__))
#define CLMV_CPU_SHAPE 1
#else
#define CLMV_CPU_SHAPE 0
#endif
#endif

/* Define CLMV_NO_INLINE in a build with -cl-opt-disable, which otherwise takes very long, and which
 * Oclgrind cannot run. It also shortens the builds of Mesa's rusticl. */

/* Makes a GROUP call without the barriers before and after it. You then need a barrier between the
 * call and any other use of the memory that it writes, and any write to the memory that it reads.
 * Every work-item must still reach the call.
 *
 *     CLMV_NO_BARRIER(clmv_group_copy(a, src_a, 100));
 *     CLMV_NO_BARRIER(clmv_group_copy(b, src_b, 100));
 *     barrier(CLK_LOCAL_MEM_FENCE); */
#define CLMV_NO_BARRIER(call)                                                                      \
  __extension__({                                                                                  \
    enum { clmv_impl_barriers = 0 };                                                               \
    call;                                                                                          \
  })

/* ---- Group copies ---------------------------------------------------------------------------- */

/* These go from __global or __constant memory to __local, or from __local to __global. Nothing
 * needs to be aligned, though it is fastest if both sides are at multiples of 16 bytes. No byte
 * outside the elements is touched. A count of 0 or less copies nothing. */

/* GROUP, with a barrier before and after. dst[i] = src[i] for i below count.
 *
 *     __local float2 table[128];
 *     clmv_group_copy(table, src, 128); */
#define clmv_group_copy(dst, src, count) clmv_group_copy_3d(dst, 0, 0, src, 0, 0, count, 1, 1)

/* GROUP, with a barrier before and after. The elements are a stride apart, which may be negative,
 * and 0 in src.
 *
 *     clmv_group_copy_strided(masses, sizeof(float), &particles->mass, sizeof(particle), 64); */
#define clmv_group_copy_strided(dst, dst_stride, src, src_stride, count)                           \
  clmv_group_copy_3d(dst, dst_stride, 0, src, src_stride, 0, 1, count, 1)

/* GROUP, with a barrier before and after. `rows` rows of `count` elements, each a pitch after the
 * one before. A pitch is like a stride: 0 repeats a row of src.
 *
 *     __local float block[16][33];
 *     clmv_group_copy_2d(block[0], sizeof block[0], corner, width * sizeof(float), 32, 16); */
#define clmv_group_copy_2d(dst, dst_pitch, src, src_pitch, count, rows)                            \
  clmv_group_copy_3d(dst, dst_pitch, 0, src, src_pitch, 0, count, rows, 1)

/* GROUP, with a barrier before and after. `slices` such blocks, each a slice pitch apart. */
#define clmv_group_copy_3d(dst, dst_row_pitch, dst_slice_pitch, src, src_row_pitch,                \
                           src_slice_pitch, count, rows, slices)                                   \
  (CLMV_IMPL_CHECK_MOVE(dst, src),                                                                 \
   CLMV_IMPL_CHECK(CLMV_IMPL_IN(dst, LOCAL)                                                        \
                       ? CLMV_IMPL_IS_FAR(src)                                                     \
                       : CLMV_IMPL_IN(dst, GLOBAL) && CLMV_IMPL_IN(src, LOCAL),                    \
                   "a group copy goes from __global or __constant to __local, or from __local "    \
                   "to __global; for other pairs use clmv_memcpy"),                                \
   CLMV_IMPL_CHECK_BOX(dst, count, rows, dst_row_pitch, slices, dst_slice_pitch),                  \
   CLMV_IMPL_CHECK_BOX(src, count, rows, src_row_pitch, slices, src_slice_pitch),                  \
   CLMV_IMPL_CHECK_PITCHES(sizeof *(dst), count, rows, dst_row_pitch, src_row_pitch),              \
   CLMV_IMPL_CHECK_PITCHES(sizeof *(dst), count, slices, dst_slice_pitch, src_slice_pitch),        \
   clmv_impl_group_copy(clmv_impl_side_of(clmv_impl_point(dst), dst_row_pitch, dst_slice_pitch),   \
                        clmv_impl_side_of(clmv_impl_point(src), src_row_pitch, src_slice_pitch),   \
                        sizeof *(dst), count, rows, slices, clmv_impl_barriers))

/* GROUP, with a barrier before and after. dst[i] = value for i below count, in __local or __global
 * memory. */
#define clmv_group_fill(dst, value, count)                                                         \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_WRITABLE(dst);                                                                 \
    CLMV_IMPL_CHECK_NO_ARRAY(dst);                                                                 \
    CLMV_IMPL_CHECK(!CLMV_IMPL_IN(dst, PRIVATE), "a fill is for __local or __global memory");      \
    CLMV_IMPL_CHECK_ROOM(dst, sizeof *(dst) * CLMV_IMPL_COUNT(count));                             \
    const CLMV_IMPL_VALUE(*(dst)) clmv_impl_value = (value);                                       \
    clmv_impl_group_fill(clmv_impl_point(dst), clmv_impl_point(&clmv_impl_value), sizeof *(dst),   \
                         count, clmv_impl_barriers);                                               \
  })

/* ITEM. memcpy between any two address spaces, at any alignment. The ranges must not overlap.
 *
 *     clmv_memcpy(&header, packets + offset, sizeof header); */
#define clmv_memcpy(dst, src, bytes)                                                               \
  (CLMV_IMPL_CHECK_WRITABLE(dst), CLMV_IMPL_CHECK_ROOM(dst, CLMV_IMPL_COUNT(bytes)),               \
   CLMV_IMPL_CHECK_ROOM(src, CLMV_IMPL_COUNT(bytes)),                                              \
   clmv_impl_memcpy(clmv_impl_point(dst), clmv_impl_point(src), bytes))

/* ---- Records --------------------------------------------------------------------------------- */

/* `record = src[i]` is correct, but on a GPU neighbouring work-items then read memory far apart.
 * These calls mean the same and are coalesced. They do not help a kernel that uses only a few
 * members of a struct.
 *
 *     __local CLMV_SCRATCH(particle, 128) scratch;
 *     particle mine;
 *     if (clmv_group_load(&mine, particles, clmv_group_first(), count, &scratch))
 *       mine.x += mine.vx;
 *     clmv_group_store(particles, &mine, clmv_group_first(), count, &scratch);
 *
 * Their barriers guard only the scratch, and they have none where they do without it: up to 16
 * bytes, over 1024, and in the CPU shape. So in global memory they order no more than assignment
 * does. Put your own barrier between two work-items that use one element, if either writes it. */

/* The type of the local memory for groups of up to `items` work-items. In a larger group, the
 * others assign their records. It holds nothing between calls. */
#define CLMV_SCRATCH(type, items)                                                                  \
  union {                                                                                          \
    _Static_assert((items) > 0, "clmove: a scratch is for at least one work-item");                \
    uint4 clmv_impl_words[1 + (CLMV_IMPL_IS_STAGED(sizeof(type))                                   \
                                   ? ((items) * CLMV_IMPL_SLOT_BYTES(sizeof(type)) + 15) / 16      \
                                   : 0)];                                                          \
    __global char (*clmv_impl_one_record)[sizeof(type)];                                           \
  }

/* ITEM. The work-item's number in its group, x fastest. */
#define clmv_group_item() clmv_impl_item()

/* ITEM. The number of work-items in the groups before this one, x fastest, plus the global offset
 * in x. In one dimension, clmv_group_first() + clmv_group_item() is get_global_id(0). */
#define clmv_group_first() clmv_impl_group_first()

/* GROUP, with barriers for the scratch only. With i = first + clmv_group_item(): if i is below
 * count, *record = src[i]. Returns whether it is. src is __global or __constant. */
#define clmv_group_load(record, src, first, count, scratch)                                        \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_MOVE(record, src);                                                             \
    CLMV_IMPL_CHECK(CLMV_IMPL_IS_FAR(src), "records are loaded from __global or __constant");      \
    CLMV_IMPL_BEGIN_RECORDS(record, src, first, count, scratch);                                   \
    if (!clmv_impl_load_record(CLMV_IMPL_RECORD(clmv_impl_own, src),                               \
                               clmv_impl_point(clmv_impl_array), clmv_impl_batch) &&               \
        clmv_impl_mine)                                                                            \
      *clmv_impl_own = clmv_impl_array[clmv_impl_item()];                                          \
    clmv_impl_mine;                                                                                \
  })

/* GROUP, with barriers for the scratch only. Likewise, if i is below count, dst[i] = *record.
 * dst is __global. */
#define clmv_group_store(dst, record, first, count, scratch)                                       \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_MOVE(dst, record);                                                             \
    CLMV_IMPL_CHECK(CLMV_IMPL_IN(dst, GLOBAL), "records are stored to __global memory");           \
    CLMV_IMPL_BEGIN_RECORDS(record, dst, first, count, scratch);                                   \
    if (!clmv_impl_store_record(clmv_impl_point(clmv_impl_array),                                  \
                                CLMV_IMPL_RECORD(clmv_impl_own, dst), clmv_impl_batch) &&          \
        clmv_impl_mine)                                                                            \
      clmv_impl_array[clmv_impl_item()] = *clmv_impl_own;                                          \
  })

/* ITEM. *record = *src, by the widest loads that its address allows. This is the way to give one
 * record to all work-items: hardware serves equal addresses together, so it needs no scratch. */
#define clmv_item_load(record, src)                                                                \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_MOVE(record, src);                                                             \
    CLMV_IMPL_CHECK_RECORD(record);                                                                \
    __typeof__(&*(record)) clmv_impl_own = (record);                                               \
    __typeof__(&*(src)) clmv_impl_array = (src);                                                   \
    if (!clmv_impl_load_directly(CLMV_IMPL_RECORD(clmv_impl_own, src),                             \
                                 clmv_impl_point(clmv_impl_array), 0))                             \
      *clmv_impl_own = *clmv_impl_array;                                                           \
  })

/* ---- Tiles ----------------------------------------------------------------------------------- */

/* The type of a tile in local memory: its size, then the radius of its border, for each axis. All
 * are compile-time constants, and have nothing to do with the shape of the group. x is the
 * contiguous axis, which is NumPy's last. A tile pays when each cell is read many times; for a few
 * neighbours, a GPU's cache does about as well. Give each work-item about 16 cells: with one, a
 * tile is no faster than none. */
#define CLMV_TILE_1D(type, size, radius) CLMV_IMPL_TILE(type, 1, size, 1, 1, radius, 0, 0)
#define CLMV_TILE_2D(type, size_x, size_y, radius_x, radius_y)                                     \
  CLMV_IMPL_TILE(type, 2, size_x, size_y, 1, radius_x, radius_y, 0)
#define CLMV_TILE_3D(type, size_x, size_y, size_z, radius_x, radius_y, radius_z)                   \
  CLMV_IMPL_TILE(type, 3, size_x, size_y, size_z, radius_x, radius_y, radius_z)

typedef struct clmv_xyz {
  long x, y, z;
} clmv_xyz;

/* Where a tile lies in a grid. Make one with a call below, then edit it freely. */
typedef struct clmv_window {
  clmv_xyz shape;  /* of the grid, in cells */
  clmv_xyz origin; /* the position in the grid of the tile's first interior cell; may be outside */
  long row_pitch, slice_pitch; /* of the grid, in bytes; 0 means dense */
} clmv_window;

/* ITEM. The window of this group in a dense grid: the origin is get_group_id() times the tile's
 * size. So launch one group for each tile, rounding up. A grid may have more axes than the tile. */
#define clmv_window_1d(tile, length) CLMV_IMPL_WINDOW(tile, 1, length, 1, 1)
#define clmv_window_2d(tile, width, height) CLMV_IMPL_WINDOW(tile, 2, width, height, 1)
#define clmv_window_3d(tile, width, height, depth) CLMV_IMPL_WINDOW(tile, 3, width, height, depth)

/* What lies outside the grid, named as in numpy.pad. An index is folded by the rule of the side
 * that it crosses until it is inside or meets a constant: x first, then y, then z. */
typedef enum clmv_rule {
  CLMV_RULE_CONSTANT = 0,  /* v v [1 2 3 4] v v */
  CLMV_RULE_EDGE = 1,      /* 1 1 [1 2 3 4] 4 4 */
  CLMV_RULE_SYMMETRIC = 2, /* 2 1 [1 2 3 4] 4 3 */
  CLMV_RULE_REFLECT = 3,   /* 3 2 [1 2 3 4] 3 2; on a length of 1 it is CLMV_RULE_EDGE */
  CLMV_RULE_WRAP = 4       /* 3 4 [1 2 3 4] 1 2 */
} clmv_rule;

/* GROUP, with a barrier before and after. Loads a tile and its border from the __global or
 * __constant grid that starts at src. Every cell outside the grid follows `rule`, whose constant is
 * zero. A border along x is read up to 15 bytes wider, within the grid. */
#define clmv_tile_load(tile, src, window, rule)                                                    \
  (CLMV_IMPL_CHECK_RULE(rule), CLMV_IMPL_TILE_LOAD(tile, src, window, clmv_impl_one_rule(rule), 0))

/* GROUP, with a barrier before and after. The same, with a rule for each side.
 *
 *     CLMV_BOUNDARY(float) walls = {0};
 *     clmv_boundary_set_constant(&walls, CLMV_X_LOW, 100.0f);
 *     clmv_boundary_set_rule(&walls, CLMV_X_HIGH, CLMV_RULE_EDGE);
 *     clmv_boundary_set_rule(&walls, CLMV_Y_SIDES, CLMV_RULE_WRAP);
 *     clmv_tile_load_with(&tile, src, window, &walls); */
#define clmv_tile_load_with(tile, src, window, boundary)                                           \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_SAME((tile)->clmv_impl_cells, (boundary)->clmv_impl_values);                   \
    __typeof__(&*(boundary)) clmv_impl_boundary = (boundary);                                      \
    CLMV_IMPL_TILE_LOAD(tile, src, window, clmv_impl_boundary->clmv_impl_rules,                    \
                        (const __private uchar *)clmv_impl_boundary->clmv_impl_values);            \
  })

/* The type of a private variable for that. Start it as {0}: a constant of zero on every side. */
#define CLMV_BOUNDARY(type)                                                                        \
  struct {                                                                                         \
    clmv_impl_rules clmv_impl_rules;                                                               \
    type clmv_impl_values[CLMV_IMPL_SIDES];                                                        \
  }

/* Sets of sides; join them with |. None has the value of a rule. */
enum {
  CLMV_X_LOW = 1 << 8,
  CLMV_X_HIGH = 1 << 9,
  CLMV_Y_LOW = 1 << 10,
  CLMV_Y_HIGH = 1 << 11,
  CLMV_Z_LOW = 1 << 12,
  CLMV_Z_HIGH = 1 << 13,
  CLMV_X_SIDES = CLMV_X_LOW | CLMV_X_HIGH,
  CLMV_Y_SIDES = CLMV_Y_LOW | CLMV_Y_HIGH,
  CLMV_Z_SIDES = CLMV_Z_LOW | CLMV_Z_HIGH,
  CLMV_ALL_SIDES = CLMV_X_SIDES | CLMV_Y_SIDES | CLMV_Z_SIDES
};

/* ITEM. CLMV_RULE_WRAP is for both sides of an axis at once. */
#define clmv_boundary_set_rule(boundary, sides, rule)                                              \
  (CLMV_IMPL_CHECK_SIDES(sides), CLMV_IMPL_CHECK_RULE(rule),                                       \
   CLMV_IMPL_CHECK(CLMV_IMPL_KNOWN(rule, 0) != CLMV_RULE_WRAP ||                                   \
                       CLMV_IMPL_ARE_PAIRS(CLMV_IMPL_KNOWN(sides, 0)),                             \
                   "CLMV_RULE_WRAP is for both sides of an axis, such as CLMV_X_SIDES"),           \
   clmv_impl_set_rule(&(boundary)->clmv_impl_rules, sides, rule))

/* ITEM. Sets CLMV_RULE_CONSTANT and its value. */
#define clmv_boundary_set_constant(boundary, sides, value)                                         \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_SIDES(sides);                                                                  \
    __typeof__(&*(boundary)) clmv_impl_boundary = (boundary);                                      \
    const uint clmv_impl_sides = (sides);                                                          \
    const CLMV_IMPL_VALUE(*clmv_impl_boundary->clmv_impl_values) clmv_impl_value = (value);        \
    clmv_impl_set_rule(&clmv_impl_boundary->clmv_impl_rules, clmv_impl_sides, CLMV_RULE_CONSTANT); \
    CLMV_IMPL_UNROLL for (int clmv_impl_i = 0; clmv_impl_i < CLMV_IMPL_SIDES; clmv_impl_i++) {     \
      if (clmv_impl_sides & CLMV_X_LOW << clmv_impl_i)                                             \
        clmv_impl_boundary->clmv_impl_values[clmv_impl_i] = clmv_impl_value;                       \
    }                                                                                              \
  })

/* ITEM. Each fold by CLMV_RULE_SYMMETRIC or CLMV_RULE_REFLECT multiplies by the side's sign, which
 * is 1 at first, or -1. For scalars and vectors only. */
#define clmv_boundary_set_sign(boundary, sides, sign)                                              \
  __extension__({                                                                                  \
    CLMV_IMPL_CHECK_SIDES(sides);                                                                  \
    CLMV_IMPL_CHECK(CLMV_IMPL_KNOWN((sign) == 1 || (sign) == -1, 1), "a sign is 1 or -1");         \
    typedef CLMV_IMPL_VALUE(*(boundary)->clmv_impl_values) clmv_impl_number;                       \
    const clmv_impl_number clmv_impl_half = (clmv_impl_number)0.5f;                                \
    clmv_impl_set_sign(&(boundary)->clmv_impl_rules, sides, (sign) < 0,                            \
                       sizeof clmv_impl_half / vec_step(clmv_impl_number),                         \
                       (const __private uchar *)&clmv_impl_half);                                  \
  })

/* A cell of a tile. It serves for every tile of the same size. */
typedef struct clmv_cell {
  long x, y, z;               /* in the grid */
  int tile_x, tile_y, tile_z; /* in the tile, whose interior starts at 0 */
  bool in_grid;
} clmv_cell;

/* A loop that the whole group runs, without a barrier. The statement after it runs once for each
 * interior cell that is in the grid, on some work-item, and must have no GROUP call or barrier.
 * Loops over tiles of one size with one window give a work-item the same cells. `break` ends
 * only that work-item's share. */
#define CLMV_FOR_EACH_CELL(cell, tile, window)                                                     \
  for (clmv_impl_walk clmv_impl_w = clmv_impl_begin_walk(CLMV_IMPL_GEOMETRY(tile), window);        \
       clmv_impl_next_strip(&clmv_impl_w);) CLMV_IMPL_UNROLL_STRIP                                 \
    for (int clmv_impl_i = 0; clmv_impl_in_strip(&clmv_impl_w, clmv_impl_i); clmv_impl_i++)        \
      for (const clmv_cell cell = clmv_impl_enter(&clmv_impl_w, clmv_impl_i);                      \
           clmv_impl_w.clmv_impl_entered; clmv_impl_w.clmv_impl_entered = false)

/* ITEM. The cell at a position in the tile, for a loop of your own. The border is below 0 and
 * from the tile's size on. */
#define clmv_window_cell(window, tile_x, tile_y, tile_z)                                           \
  clmv_impl_cell(window, tile_x, tile_y, tile_z)

/* ITEM. The element at an offset from a cell, to read or to assign. It must be in the tile or its
 * border: a constant offset beyond the radius does not compile, and others are not checked. */
#define clmv_tile_at_1d(tile, cell, dx) CLMV_IMPL_AT(tile, 1, cell, dx, 0, 0)
#define clmv_tile_at_2d(tile, cell, dx, dy) CLMV_IMPL_AT(tile, 2, cell, dx, dy, 0)
#define clmv_tile_at_3d(tile, cell, dx, dy, dz) CLMV_IMPL_AT(tile, 3, cell, dx, dy, dz)

/* GROUP, with a barrier before and after. Stores the interior cells that are in the __global grid
 * that starts at dst. */
#define clmv_tile_store(dst, tile, window)                                                         \
  (CLMV_IMPL_CHECK_MOVE(dst, (tile)->clmv_impl_cells),                                             \
   CLMV_IMPL_CHECK(CLMV_IMPL_IN(dst, GLOBAL), "a tile is stored to __global memory"),              \
   clmv_impl_tile_store(CLMV_IMPL_PLACE(tile, dst, window), clmv_impl_barriers))

/* ==== The rest is private ===================================================================== */

/* The macros above check types and pass sizes. The functions below work on bytes, and specialise
 * because they are inlined with constant arguments. They call no built-in arithmetic, which some
 * compilers cannot fold. */
#define CLMV_IMPL_ALWAYS static inline __attribute__((__always_inline__, __unused__))
#ifdef CLMV_NO_INLINE
#define CLMV_IMPL_INLINE static inline __attribute__((__unused__))
#else
#define CLMV_IMPL_INLINE CLMV_IMPL_ALWAYS
#endif
/* For a function with a barrier. Mesa's llvmpipe crashes on one that is not inlined. */
#define CLMV_IMPL_GROUP CLMV_IMPL_ALWAYS
#define CLMV_IMPL_OVERLOADED __attribute__((__overloadable__))
#define CLMV_IMPL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CLMV_IMPL_CLAMP(a, low, high) ((a) < (low) ? (low) : CLMV_IMPL_MIN(a, high))

/* Oclgrind splits the store of a vector that is built from its elements, and then forgets that it
 * may be misaligned. It does not look through abs(), which does nothing here. */
#define CLMV_IMPL_VECTOR(a, b, c, d) abs((uint4)(a, b, c, d))

/* Mesa's compiler is among those that name no processor. */
#if defined(__NV_CL_C_VERSION) || defined(__AMDGCN__) || defined(__x86_64__) ||                    \
    defined(__i386__) || defined(__aarch64__) || defined(__powerpc__)
#define CLMV_IMPL_NAMES_TARGET 1
#else
#define CLMV_IMPL_NAMES_TARGET 0
#endif

/* Mesa does not see that copying a struct reads it. In an unrolled loop it therefore drops all
 * writes to the struct but those of the last turn. A volatile store to an address that it cannot
 * know keeps the writes before it, so every call that passes structs makes one. Its compiler is the
 * one that does not optimise, and hides that it makes SPIR-V. */
#if !CLMV_IMPL_NAMES_TARGET && defined(__NO_INLINE__) && !defined(__SPIR__)
CLMV_IMPL_ALWAYS void clmv_impl_keep_writes(void) {
  char spare;
  *(volatile __private char *)((size_t)&spare + get_work_dim() / 4) = 0;
}
#define CLMV_IMPL_KEEP_WRITES clmv_impl_keep_writes()
#else
#define CLMV_IMPL_KEEP_WRITES (void)0
#endif

/* Elsewhere, a plain `unroll` unrolls a loop in part before its bound is known. */
#ifdef __NV_CL_C_VERSION
#define CLMV_IMPL_UNROLL _Pragma("unroll")
#else
#define CLMV_IMPL_UNROLL _Pragma("clang loop unroll(full)")
#endif

/* The loads that a work-item has in flight. More hide latency, and cost 5 registers each. A flat
 * tile has one more, because its border takes it just past a power of two. */
#define CLMV_IMPL_DEPTH 4
#define CLMV_IMPL_FLAT_DEPTH 5

/* The group's size is unknown when a kernel is built. A small tile keeps only the loads in flight
 * that this many work-items need, and leaves the registers to other groups. */
#define CLMV_IMPL_USUAL_ITEMS 128

/* CLMV_NO_BARRIER hides this name with one of its own. */
enum { clmv_impl_barriers = 1 };

/* ---- Checks at compile time ------------------------------------------------------------------ */

#define CLMV_IMPL_CHECK(condition, message)                                                        \
  ((void)sizeof(struct {                                                                           \
    _Static_assert(condition, "clmove: " message);                                                 \
    int clmv_impl_unused;                                                                          \
  }))

#define CLMV_IMPL_KNOWN(number, otherwise) (__builtin_constant_p(number) ? (number) : (otherwise))

/* The type of an object, without its qualifiers and address space. */
#define CLMV_IMPL_VALUE(object) __typeof__(((void)0, (object)))

/* A typedef can lower the alignment of one side. */
#define CLMV_IMPL_ALIGNMENT(a, b) CLMV_IMPL_MIN(__alignof__(*(a)), __alignof__(*(b)))

#define CLMV_IMPL_IN(pointer, space) (sizeof *clmv_impl_space_of(pointer) == CLMV_IMPL_##space)
#define CLMV_IMPL_IS_FAR(pointer) (CLMV_IMPL_IN(pointer, GLOBAL) || CLMV_IMPL_IN(pointer, CONSTANT))

#define CLMV_IMPL_HAS(pointer, qualifier)                                                          \
  __builtin_types_compatible_p(__typeof__(*(pointer)) *, qualifier __typeof__(*(pointer)) *)

#define CLMV_IMPL_CHECK_WRITABLE(dst)                                                              \
  CLMV_IMPL_CHECK(!CLMV_IMPL_IN(dst, CONSTANT) && !CLMV_IMPL_HAS(dst, const),                      \
                  "the destination, which comes first, is const")

#define CLMV_IMPL_CHECK_SAME(a, b)                                                                 \
  CLMV_IMPL_CHECK(__builtin_types_compatible_p(__typeof__(*(a)), __typeof__(*(b))),                \
                  "the two sides have different element types")

#define CLMV_IMPL_CHECK_MOVE(dst, src)                                                             \
  (CLMV_IMPL_CHECK_WRITABLE(dst), CLMV_IMPL_CHECK_SAME(dst, src))

/* A count if it is known, and otherwise 0. */
#define CLMV_IMPL_COUNT(count)                                                                     \
  ((long)CLMV_IMPL_KNOWN(count, 0) > 0 ? (ulong)CLMV_IMPL_KNOWN(count, 0) : 0)

/* The built-in function would warn about a volatile pointer. */
#define CLMV_IMPL_ROOM(pointer)                                                                    \
  __builtin_object_size(                                                                           \
      __builtin_choose_expr(CLMV_IMPL_HAS(pointer, volatile), (char *)0, pointer), 0)

#define CLMV_IMPL_CHECK_ROOM(pointer, bytes)                                                       \
  CLMV_IMPL_CHECK(CLMV_IMPL_HAS(pointer, volatile) ||                                              \
                      CLMV_IMPL_KNOWN((bytes) <= CLMV_IMPL_ROOM(pointer), 1),                      \
                  "this goes past the end of a variable")

#define CLMV_IMPL_CHECK_BOX(pointer, count, rows, row_pitch, slices, slice_pitch)                  \
  CLMV_IMPL_CHECK_ROOM(                                                                            \
      pointer, CLMV_IMPL_COUNT(count) * CLMV_IMPL_COUNT(rows) * CLMV_IMPL_COUNT(slices) == 0       \
                   ? 0                                                                             \
                   : sizeof *(pointer) * CLMV_IMPL_COUNT(count) +                                  \
                         (CLMV_IMPL_COUNT(rows) - 1) * CLMV_IMPL_COUNT(row_pitch) +                \
                         (CLMV_IMPL_COUNT(slices) - 1) * CLMV_IMPL_COUNT(slice_pitch))

#define CLMV_IMPL_SPANS(pitch, bytes)                                                              \
  ((long)CLMV_IMPL_KNOWN(pitch, bytes) >= (long)(bytes) ||                                         \
   (long)CLMV_IMPL_KNOWN(pitch, 0) <= -(long)(bytes))

#define CLMV_IMPL_CHECK_PITCHES(element, count, steps, dst_pitch, src_pitch)                       \
  CLMV_IMPL_CHECK(                                                                                 \
      CLMV_IMPL_KNOWN(steps, 2) < 2 ||                                                             \
          (CLMV_IMPL_SPANS(dst_pitch, (element) * CLMV_IMPL_KNOWN(count, 1)) &&                    \
           (CLMV_IMPL_SPANS(src_pitch, element) || CLMV_IMPL_KNOWN(src_pitch, 0) == 0)),           \
      "a stride or pitch is too small; they are bytes, not elements")

#define CLMV_IMPL_CHECK_NO_ARRAY(pointer)                                                          \
  CLMV_IMPL_CHECK(                                                                                 \
      __builtin_types_compatible_p(__typeof__(*(pointer)), CLMV_IMPL_VALUE(*(pointer))),           \
      "this points to an array; pass its first element, or wrap it in a struct")

#define CLMV_IMPL_CHECK_RECORD(record)                                                             \
  (CLMV_IMPL_CHECK_NO_ARRAY(record),                                                               \
   CLMV_IMPL_CHECK(CLMV_IMPL_IN(record, PRIVATE), "the record must be in __private memory"))

#define CLMV_IMPL_CHECK_RULE(rule)                                                                 \
  CLMV_IMPL_CHECK(__builtin_classify_type(rule) == __builtin_classify_type(0) &&                   \
                      CLMV_IMPL_KNOWN((size_t)(rule) <= CLMV_RULE_WRAP, 1),                        \
                  "that is not a CLMV_RULE_*; a boundary goes to clmv_tile_load_with")

#define CLMV_IMPL_CHECK_SIDES(sides)                                                               \
  CLMV_IMPL_CHECK(CLMV_IMPL_KNOWN((sides) != 0 && ((sides) & ~CLMV_ALL_SIDES) == 0, 1),            \
                  "sides are CLMV_X_LOW and its kin, joined with |")

#define CLMV_IMPL_ARE_PAIRS(sides)                                                                 \
  ((((sides) ^ (sides) >> 1) & (CLMV_X_LOW | CLMV_Y_LOW | CLMV_Z_LOW)) == 0)

/* ---- Words in any address space -------------------------------------------------------------- */

enum { CLMV_IMPL_PRIVATE = 1, CLMV_IMPL_LOCAL, CLMV_IMPL_GLOBAL, CLMV_IMPL_CONSTANT };

/* Steps of a plain uchar would become indices into a struct's first array, if that holds bytes,
 * and Oclgrind would report them as out of bounds. */
typedef struct clmv_impl_byte {
  uchar bits;
} clmv_impl_byte;

/* OpenCL C 1.2 has no generic pointer. This one costs nothing, because `space` is a constant. */
typedef struct clmv_impl_pointer {
  int space;
  clmv_impl_byte *in_private; /* unqualified, so that it also takes the generic pointers of 2.0 */
  __local clmv_impl_byte *in_local;
  __global clmv_impl_byte *in_global;
  __constant clmv_impl_byte *in_constant;
} clmv_impl_pointer;

/* A word is 1, 2, 4, 8 or 16 bytes, and a uint4 carries it. Loose words may have any address. */
#define CLMV_IMPL_WORD(type, bytes)                                                                \
  typedef type __attribute__((__may_alias__)) clmv_impl_aligned##bytes;                            \
  typedef type __attribute__((__may_alias__, __aligned__(1))) clmv_impl_loose##bytes;
CLMV_IMPL_WORD(ushort, 2)
CLMV_IMPL_WORD(uint, 4)
CLMV_IMPL_WORD(uint2, 8)
CLMV_IMPL_WORD(uint4, 16)

/* Each kind of access has a macro that gets a word, and one that puts it. */
#define CLMV_IMPL_GET_ALIGNED(qualifier, type, bytes, from)                                        \
  (*(const qualifier clmv_impl_aligned##bytes *)(from))
#define CLMV_IMPL_PUT_ALIGNED(qualifier, type, bytes, to, bits)                                    \
  (*(qualifier clmv_impl_aligned##bytes *)(to) = (bits))
#define CLMV_IMPL_GET_LOOSE(qualifier, type, bytes, from)                                          \
  (*(const qualifier clmv_impl_loose##bytes *)(from))
#define CLMV_IMPL_PUT_LOOSE(qualifier, type, bytes, to, bits)                                      \
  (*(qualifier clmv_impl_loose##bytes *)(to) = (bits))

/* A loose word in local or private memory. Mesa's llvmpipe would round its address down, so
 * compilers that name no target get vectors of bytes. */
#if CLMV_IMPL_NAMES_TARGET
#define CLMV_IMPL_GET_NEAR CLMV_IMPL_GET_LOOSE
#define CLMV_IMPL_PUT_NEAR CLMV_IMPL_PUT_LOOSE
#else
#define CLMV_IMPL_GET_NEAR(qualifier, type, bytes, from)                                           \
  as_##type(vload##bytes(0, (const qualifier uchar *)(from)))
#define CLMV_IMPL_PUT_NEAR(qualifier, type, bytes, to, bits)                                       \
  vstore##bytes(as_uchar##bytes(bits), 0, (qualifier uchar *)(to))
#endif

#define CLMV_IMPL_READABLE(qualifier, name, member, kind)                                          \
  CLMV_IMPL_OVERLOADED char(*clmv_impl_space_of(const volatile qualifier void *))[name];           \
  CLMV_IMPL_INLINE CLMV_IMPL_OVERLOADED clmv_impl_pointer clmv_impl_point(                         \
      const volatile qualifier void *address) {                                                    \
    return (clmv_impl_pointer){.space = name, .member = (qualifier void *)address};                \
  }                                                                                                \
  CLMV_IMPL_INLINE uint4 clmv_impl_read_##member(const qualifier void *from, uint word) {          \
    if (word == 16)                                                                                \
      return CLMV_IMPL_GET_##kind(qualifier, uint4, 16, from);                                     \
    if (word == 8)                                                                                 \
      return (uint4)(CLMV_IMPL_GET_##kind(qualifier, uint2, 8, from), 0, 0);                       \
    return word == 4   ? CLMV_IMPL_GET_##kind(qualifier, uint, 4, from)                            \
           : word == 2 ? CLMV_IMPL_GET_##kind(qualifier, ushort, 2, from)                          \
                       : *(const qualifier uchar *)from;                                           \
  }

#define CLMV_IMPL_WRITES(qualifier, member, kind)                                                  \
  CLMV_IMPL_INLINE void clmv_impl_write_##member(qualifier void *to, uint word, uint4 bits) {      \
    if (word == 16)                                                                                \
      CLMV_IMPL_PUT_##kind(qualifier, uint4, 16, to, bits);                                        \
    else if (word == 8)                                                                            \
      CLMV_IMPL_PUT_##kind(qualifier, uint2, 8, to, bits.xy);                                      \
    else if (word == 4)                                                                            \
      CLMV_IMPL_PUT_##kind(qualifier, uint, 4, to, bits.x);                                        \
    else if (word == 2)                                                                            \
      CLMV_IMPL_PUT_##kind(qualifier, ushort, 2, to, (ushort)bits.x);                              \
    else                                                                                           \
      *(qualifier uchar *)to = (uchar)bits.x;                                                      \
  }

/* A CPU does not mind alignment. Nor do registers, which have no address to look at. */
CLMV_IMPL_READABLE(/* none */, CLMV_IMPL_PRIVATE, in_private, NEAR)
CLMV_IMPL_WRITES(/* none */, in_private, NEAR)
#if CLMV_CPU_SHAPE
CLMV_IMPL_READABLE(__local, CLMV_IMPL_LOCAL, in_local, NEAR)
CLMV_IMPL_WRITES(__local, in_local, NEAR)
CLMV_IMPL_READABLE(__global, CLMV_IMPL_GLOBAL, in_global, LOOSE)
CLMV_IMPL_WRITES(__global, in_global, LOOSE)
CLMV_IMPL_READABLE(__constant, CLMV_IMPL_CONSTANT, in_constant, LOOSE)
#else
CLMV_IMPL_READABLE(__local, CLMV_IMPL_LOCAL, in_local, ALIGNED)
CLMV_IMPL_WRITES(__local, in_local, ALIGNED)
CLMV_IMPL_READABLE(__global, CLMV_IMPL_GLOBAL, in_global, ALIGNED)
CLMV_IMPL_WRITES(__global, in_global, ALIGNED)
CLMV_IMPL_READABLE(__constant, CLMV_IMPL_CONSTANT, in_constant, ALIGNED)
#endif

/* The low bits of the address, where they limit the word. */
CLMV_IMPL_INLINE uint clmv_impl_address(clmv_impl_pointer base) {
  if (CLMV_CPU_SHAPE || base.space == CLMV_IMPL_PRIVATE)
    return 0;
  if (base.space == CLMV_IMPL_LOCAL)
    return (uint)(size_t)base.in_local;
  if (base.space == CLMV_IMPL_GLOBAL)
    return (uint)(size_t)base.in_global;
  return (uint)(size_t)base.in_constant;
}

/* The widest word that divides every number that was joined with | into `joined`. */
CLMV_IMPL_INLINE uint clmv_impl_widest(uint joined) {
  return joined & 1 ? 1 : joined & 2 ? 2 : joined & 4 ? 4 : joined & 8 ? 8 : 16;
}

CLMV_IMPL_INLINE clmv_impl_pointer clmv_impl_add(clmv_impl_pointer base, long at) {
  if (base.space == CLMV_IMPL_PRIVATE)
    return clmv_impl_point(base.in_private + at);
  if (base.space == CLMV_IMPL_LOCAL)
    return clmv_impl_point(base.in_local + at);
  if (base.space == CLMV_IMPL_GLOBAL)
    return clmv_impl_point(base.in_global + at);
  return clmv_impl_point(base.in_constant + at);
}

CLMV_IMPL_INLINE uint4 clmv_impl_read(clmv_impl_pointer base, long at, uint word) {
  if (base.space == CLMV_IMPL_PRIVATE)
    return clmv_impl_read_in_private(base.in_private + at, word);
  if (base.space == CLMV_IMPL_LOCAL)
    return clmv_impl_read_in_local(base.in_local + at, word);
  if (base.space == CLMV_IMPL_GLOBAL)
    return clmv_impl_read_in_global(base.in_global + at, word);
  return clmv_impl_read_in_constant(base.in_constant + at, word);
}

CLMV_IMPL_INLINE void clmv_impl_write(clmv_impl_pointer base, long at, uint word, uint4 bits) {
  if (base.space == CLMV_IMPL_PRIVATE)
    clmv_impl_write_in_private(base.in_private + at, word, bits);
  else if (base.space == CLMV_IMPL_LOCAL)
    clmv_impl_write_in_local(base.in_local + at, word, bits);
  else
    clmv_impl_write_in_global(base.in_global + at, word, bits);
}

/* A vector is a word that the other side takes whole, as two of 8 bytes, or as four. */
CLMV_IMPL_INLINE uint4 clmv_impl_read_vector(clmv_impl_pointer base, long at, uint vector,
                                             uint word) {
  const uint4 a = clmv_impl_read(base, at, word);
  if (vector == word)
    return a;
  const uint4 b = clmv_impl_read(base, at + word, word);
  if (word == 8)
    return (uint4)(a.xy, b.xy);
  const uint c = clmv_impl_read(base, at + 2 * word, word).x;
  const uint d = clmv_impl_read(base, at + 3 * word, word).x;
  if (word == 4)
    return (uint4)(a.x, b.x, c, d);
  if (word == 2)
    return (uint4)(a.x | b.x << 16, c | d << 16, 0, 0);
  return (uint4)as_uint((uchar4)(a.x, b.x, c, d));
}

CLMV_IMPL_INLINE void clmv_impl_write_vector(clmv_impl_pointer base, long at, uint vector,
                                             uint word, uint4 bits) {
  uint4 pieces = bits;
  if (word == 2)
    pieces = (uint4)(bits.x, bits.x >> 16, bits.y, bits.y >> 16);
  else if (word == 1)
    pieces = (uint4)(bits.x, bits.x >> 8, bits.x >> 16, bits.x >> 24);
  clmv_impl_write(base, at, word, bits);
  if (vector > word)
    clmv_impl_write(base, at + word, word, word == 8 ? bits.zwzw : pieces.yyyy);
  if (vector > 2 * word) {
    clmv_impl_write(base, at + 2 * word, word, pieces.zzzz);
    clmv_impl_write(base, at + 3 * word, word, pieces.wwww);
  }
}

/* Copies the whole words from `at` up to `end`, and returns where they end. */
CLMV_IMPL_INLINE size_t clmv_impl_copy_words(clmv_impl_pointer dst, clmv_impl_pointer src,
                                             size_t at, size_t end, uint word) {
  const size_t words = (end - at) / word;
  for (size_t i = 0; i < words; i++)
    clmv_impl_write(dst, at + i * word, word, clmv_impl_read(src, at + i * word, word));
  return at + words * word;
}

CLMV_IMPL_INLINE void clmv_impl_copy_rest(clmv_impl_pointer dst, clmv_impl_pointer src, size_t at,
                                          size_t end) {
  clmv_impl_copy_words(dst, src, clmv_impl_copy_words(dst, src, at, end, 4), end, 1);
}

/* A CPU gets one loop, which its compiler widens: PoCL 7.1 can take twice as long to build for
 * each further loop in a kernel. Vectors would keep a private struct out of registers. */
CLMV_IMPL_INLINE void clmv_impl_memcpy(clmv_impl_pointer dst, clmv_impl_pointer src, size_t bytes) {
  CLMV_IMPL_KEEP_WRITES;
  const uint word = clmv_impl_widest(clmv_impl_address(dst) | clmv_impl_address(src));
  const bool wide = word == 16 && dst.space != CLMV_IMPL_PRIVATE && src.space != CLMV_IMPL_PRIVATE;
  if (CLMV_CPU_SHAPE || word < 4)
    clmv_impl_copy_words(dst, src, 0, bytes, 1);
  else
    clmv_impl_copy_rest(dst, src, wide ? clmv_impl_copy_words(dst, src, 0, bytes, 16) : 0, bytes);
}

/* ---- The group ------------------------------------------------------------------------------- */

CLMV_IMPL_INLINE uint clmv_impl_item(void) {
  return ((uint)get_local_id(2) * (uint)get_local_size(1) + (uint)get_local_id(1)) *
             (uint)get_local_size(0) +
         (uint)get_local_id(0);
}

CLMV_IMPL_INLINE uint clmv_impl_items(void) {
  return (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2);
}

CLMV_IMPL_INLINE size_t clmv_impl_items_before(uint axis) {
  return get_global_id(axis) - get_local_id(axis) - get_global_offset(axis);
}

/* This also holds for the smaller last groups of OpenCL 2.0. */
CLMV_IMPL_INLINE size_t clmv_impl_group_first(void) {
  return get_global_offset(0) +
         (clmv_impl_items_before(2) * get_global_size(1) +
          clmv_impl_items_before(1) * get_local_size(2)) *
             get_global_size(0) +
         clmv_impl_items_before(0) * get_local_size(1) * get_local_size(2);
}

/* The work-items that share a job are numbered from 0. In the CPU shape there is only one. */
CLMV_IMPL_INLINE uint clmv_impl_workers(void) { return CLMV_CPU_SHAPE ? 1 : clmv_impl_items(); }
CLMV_IMPL_INLINE uint clmv_impl_worker(void) { return CLMV_CPU_SHAPE ? 0 : clmv_impl_item(); }
CLMV_IMPL_INLINE bool clmv_impl_works(void) {
  return !CLMV_CPU_SHAPE || (get_local_id(0) == 0 && get_local_id(1) == 0 && get_local_id(2) == 0);
}

CLMV_IMPL_INLINE bool clmv_impl_is_last(void) {
  return get_local_id(0) == get_local_size(0) - 1 && get_local_id(1) == get_local_size(1) - 1 &&
         get_local_id(2) == get_local_size(2) - 1;
}

CLMV_IMPL_GROUP void clmv_impl_barrier(bool wanted) {
  if (wanted)
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* ---- Boxes: what every copy between local memory and the far side comes down to -------------- */

typedef struct clmv_impl_side {
  clmv_impl_pointer base;
  long row_pitch, slice_pitch;
} clmv_impl_side;

/* One side is in local memory, so 32 bits can count the bytes. */
typedef struct clmv_impl_box {
  clmv_impl_side dst, src;
  uint bytes, rows, slices;
  uint in_flight; /* at most CLMV_IMPL_FLAT_DEPTH */
} clmv_impl_box;

CLMV_IMPL_INLINE clmv_impl_side clmv_impl_side_of(clmv_impl_pointer base, long row_pitch,
                                                  long slice_pitch) {
  return (clmv_impl_side){base, row_pitch, slice_pitch};
}

CLMV_IMPL_INLINE long clmv_impl_row_start(clmv_impl_side side, long row, long slice) {
  return row * side.row_pitch + slice * side.slice_pitch;
}

CLMV_IMPL_INLINE uint clmv_impl_side_bits(clmv_impl_side side) {
  return clmv_impl_address(side.base) | (uint)side.row_pitch | (uint)side.slice_pitch;
}

/* The body of a row is the vectors that are aligned on the far side, and its ends are the rest. */
enum { CLMV_IMPL_WHOLE, CLMV_IMPL_BODY, CLMV_IMPL_ENDS };

/* A pass over one part of each row, in `slots` parts of `step` bytes. */
typedef struct clmv_impl_pass {
  int part;
  uint vector, step, slots;
} clmv_impl_pass;

typedef struct clmv_impl_spot {
  long dst, src;
  bool exists;
} clmv_impl_spot;

CLMV_IMPL_INLINE clmv_impl_spot clmv_impl_locate(clmv_impl_box box, clmv_impl_pass pass, uint k) {
  const uint line = box.rows == 1 && box.slices == 1 ? 0 : k / pass.slots;
  const uint slice = box.slices == 1 ? 0 : line / box.rows;
  const long dst = clmv_impl_row_start(box.dst, line - slice * box.rows, slice);
  const long src = clmv_impl_row_start(box.src, line - slice * box.rows, slice);
  const uint address = box.dst.base.space == CLMV_IMPL_LOCAL
                           ? clmv_impl_address(box.src.base) + (uint)src
                           : clmv_impl_address(box.dst.base) + (uint)dst;
  const uint head = CLMV_IMPL_MIN(-address & (pass.vector - 1), box.bytes);
  const uint body = (box.bytes - head) & -pass.vector;
  const uint along = (k - line * pass.slots) * pass.step;
  if (pass.part == CLMV_IMPL_WHOLE)
    return (clmv_impl_spot){dst + along, src + along, true};
  if (pass.part == CLMV_IMPL_BODY)
    return (clmv_impl_spot){dst + head + along, src + head + along, along < body};
  const uint at = along < head ? along : along + body;
  return (clmv_impl_spot){dst + at, src + at, at < box.bytes};
}

/* Moves vectors, which local memory takes as words. */
CLMV_IMPL_INLINE void clmv_impl_move(clmv_impl_box box, int part, uint vector, uint word) {
  const clmv_impl_pass pass = {part, vector, vector, box.bytes / vector};
  const uint total = pass.slots * box.rows * box.slices, items = clmv_impl_items();
  if (box.dst.base.space != CLMV_IMPL_LOCAL) {
    for (uint k = clmv_impl_item(); k < total; k += items) {
      const clmv_impl_spot spot = clmv_impl_locate(box, pass, k);
      if (spot.exists)
        clmv_impl_write(box.dst.base, spot.dst, vector,
                        clmv_impl_read_vector(box.src.base, spot.src, vector, word));
    }
    return;
  }
  for (uint k = clmv_impl_item(); k < total; k += box.in_flight * items) {
    clmv_impl_spot spots[CLMV_IMPL_FLAT_DEPTH];
    uint4 loaded[CLMV_IMPL_FLAT_DEPTH];
    CLMV_IMPL_UNROLL for (uint i = 0; i < CLMV_IMPL_FLAT_DEPTH; i++) {
      spots[i] = clmv_impl_locate(box, pass, k + i * items);
      spots[i].exists &= i < box.in_flight && k + i * items < total;
      if (spots[i].exists)
        loaded[i] = clmv_impl_read(box.src.base, spots[i].src, vector);
    }
    CLMV_IMPL_UNROLL for (uint i = 0; i < CLMV_IMPL_FLAT_DEPTH; i++) {
      if (spots[i].exists)
        clmv_impl_write_vector(box.dst.base, (int)spots[i].dst, vector, word, loaded[i]);
    }
  }
}

CLMV_IMPL_INLINE void clmv_impl_move_ends(clmv_impl_box box, uint vector, uint word) {
  const clmv_impl_pass pass = {CLMV_IMPL_ENDS, vector, word,
                               CLMV_IMPL_MIN(2 * (vector - word), box.bytes) / word};
  for (uint k = clmv_impl_item(); k < pass.slots * box.rows * box.slices; k += clmv_impl_items()) {
    const clmv_impl_spot spot = clmv_impl_locate(box, pass, k);
    if (spot.exists)
      clmv_impl_write(box.dst.base, spot.dst, word, clmv_impl_read(box.src.base, spot.src, word));
  }
}

/* Stores go to another work-item than loads. PoCL would keep the answer to a repeated question in
 * memory, for every work-item. */
CLMV_IMPL_INLINE void clmv_impl_move_alone(clmv_impl_box box) {
  if (box.dst.base.space == CLMV_IMPL_LOCAL ? clmv_impl_works() : clmv_impl_is_last())
    for (uint slice = 0; slice < box.slices; slice++)
      for (uint row = 0; row < box.rows; row++)
        clmv_impl_copy_rest(clmv_impl_add(box.dst.base, clmv_impl_row_start(box.dst, row, slice)),
                            clmv_impl_add(box.src.base, clmv_impl_row_start(box.src, row, slice)),
                            0, box.bytes);
}

/* `alignment` is known to divide every address, which spares the code for narrower words. */
CLMV_IMPL_INLINE void clmv_impl_copy_box(clmv_impl_box box, uint alignment) {
  if (CLMV_CPU_SHAPE) {
    clmv_impl_move_alone(box);
    return;
  }
  const uint narrowest = clmv_impl_widest(
      (clmv_impl_side_bits(box.dst) | clmv_impl_side_bits(box.src) | box.bytes) & -alignment);
  if (narrowest == 16) {
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 16, 16);
    return;
  }
  const uint apart = (clmv_impl_address(box.dst.base) - clmv_impl_address(box.src.base)) |
                     (uint)(box.dst.row_pitch - box.src.row_pitch) |
                     (uint)(box.dst.slice_pitch - box.src.slice_pitch);
  const uint word = clmv_impl_widest(apart & -alignment);
  if (word == 16)
    clmv_impl_move(box, CLMV_IMPL_BODY, 16, 16);
  else if (word == 8)
    clmv_impl_move(box, CLMV_IMPL_BODY, 16, 8);
  else if (word == 4)
    clmv_impl_move(box, CLMV_IMPL_BODY, 16, 4);
  else if (word == 2)
    clmv_impl_move(box, CLMV_IMPL_BODY, 8, 2);
  else
    clmv_impl_move(box, CLMV_IMPL_BODY, 4, 1);
  clmv_impl_move_ends(box, CLMV_IMPL_MIN(4 * word, 16), narrowest);
}

/* For rows that are too short to have a body. */
CLMV_IMPL_INLINE void clmv_impl_copy_short_rows(clmv_impl_box box) {
  const uint word =
      clmv_impl_widest(clmv_impl_side_bits(box.dst) | clmv_impl_side_bits(box.src) | box.bytes);
  if (word == 16)
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 16, 16);
  else if (word == 8)
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 8, 8);
  else if (word == 4)
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 4, 4);
  else if (word == 2)
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 2, 2);
  else
    clmv_impl_move(box, CLMV_IMPL_WHOLE, 1, 1);
}

CLMV_IMPL_INLINE uint clmv_impl_natural(long number) { return number < 0 ? 0 : (uint)number; }

CLMV_IMPL_GROUP void clmv_impl_group_copy(clmv_impl_side dst, clmv_impl_side src, uint element,
                                          long elements, long rows, long slices, bool barriers) {
  CLMV_IMPL_KEEP_WRITES;
  const clmv_impl_box box = {dst,
                             src,
                             element * clmv_impl_natural(elements),
                             clmv_impl_natural(rows),
                             clmv_impl_natural(slices),
                             CLMV_IMPL_DEPTH};
  clmv_impl_barrier(barriers);
  if (!CLMV_CPU_SHAPE && box.bytes < 32 && (rows > 1 || slices > 1))
    clmv_impl_copy_short_rows(box);
  else
    clmv_impl_copy_box(box, 1);
  clmv_impl_barrier(barriers);
}

/* ---- Fills ----------------------------------------------------------------------------------- */

/* 16 bytes of the endless repetition of an element, from its byte `at` on. */
CLMV_IMPL_INLINE uint4 clmv_impl_pattern(clmv_impl_pointer item, uint element, uint at, uint word) {
  uint lanes[4] = {0, 0, 0, 0};
  CLMV_IMPL_UNROLL for (uint i = 0; i < 16; i++) {
    if (i % word == 0) {
      lanes[i / 4] |= clmv_impl_read(item, at, word).x << i % 4 * 8;
      at = at + word < element ? at + word : 0;
    }
  }
  return CLMV_IMPL_VECTOR(lanes[0], lanes[1], lanes[2], lanes[3]);
}

/* The pattern repeats every `period` vectors. A lane keeps to one of them, and so makes it once. */
CLMV_IMPL_INLINE void clmv_impl_fill(clmv_impl_pointer dst, clmv_impl_pointer item, uint element,
                                     size_t bytes) {
  const uint head = CLMV_IMPL_MIN(-clmv_impl_address(dst) & 15, bytes);
  const uint period = element / clmv_impl_widest(element), workers = clmv_impl_workers();
  const uint lanes = workers < period ? period : workers / period * period;
  const size_t vectors = (bytes - head) / 16;
  for (uint lane = clmv_impl_worker(); lane < lanes && lane < vectors; lane += workers) {
    /* The usual case has a call of its own, which folds to nothing. */
    const uint at = (head + 16 * lane) % element;
    const uint4 bits = at == 0 ? clmv_impl_pattern(item, element, 0, clmv_impl_widest(element | 4))
                               : clmv_impl_pattern(item, element, at, 1);
    for (size_t k = lane; k < vectors; k += lanes)
      clmv_impl_write(dst, head + 16 * k, 16, bits);
  }
  for (uint k = clmv_impl_worker(); k < bytes - 16 * vectors; k += workers) {
    const size_t at = k < head ? k : k + 16 * vectors;
    clmv_impl_write(dst, at, 1, clmv_impl_read(item, at % element, 1));
  }
}

CLMV_IMPL_GROUP void clmv_impl_group_fill(clmv_impl_pointer dst, clmv_impl_pointer item,
                                          uint element, long elements, bool barriers) {
  CLMV_IMPL_KEEP_WRITES;
  clmv_impl_barrier(barriers);
  if (clmv_impl_works() && elements > 0)
    clmv_impl_fill(dst, item, element, elements * element);
  clmv_impl_barrier(barriers);
}

/* ---- Records --------------------------------------------------------------------------------- */

/* Smaller records are coalesced as they are, and larger ones fit neither registers nor scratch. */
#define CLMV_IMPL_SMALL_RECORD 16
#define CLMV_IMPL_LARGE_RECORD 1024
#define CLMV_IMPL_IS_STAGED(bytes)                                                                 \
  (!CLMV_CPU_SHAPE && (bytes) > CLMV_IMPL_SMALL_RECORD && (bytes) <= CLMV_IMPL_LARGE_RECORD)

/* A slot is an odd number of its widest words, so that neighbours use different banks. */
#define CLMV_IMPL_SLOT_BYTES(bytes) ((bytes) % 32 == 0 ? (bytes) + 16 : (bytes))

#define CLMV_IMPL_BEGIN_RECORDS(record, array, first, count, scratch)                              \
  CLMV_IMPL_CHECK_RECORD(record);                                                                  \
  CLMV_IMPL_CHECK(CLMV_IMPL_IN(scratch, LOCAL), "a scratch must be in __local memory");            \
  CLMV_IMPL_CHECK(sizeof *(scratch)->clmv_impl_one_record == sizeof *(record),                     \
                  "the scratch is for records of another size");                                   \
  __typeof__(&*(record)) clmv_impl_own = (record);                                                 \
  const long clmv_impl_first = (first), clmv_impl_left = (long)(count) - clmv_impl_first;          \
  __typeof__(&*(array)) clmv_impl_array = (array) + clmv_impl_first;                               \
  const bool clmv_impl_mine = clmv_impl_item() < clmv_impl_left;                                   \
  const clmv_impl_group_records clmv_impl_batch = {(__local uchar *)(scratch)->clmv_impl_words,    \
                                                   sizeof *(scratch), clmv_impl_left,              \
                                                   clmv_impl_barriers}

#define CLMV_IMPL_RECORD(own, array)                                                               \
  ((clmv_impl_record){clmv_impl_point(own), sizeof *(own), CLMV_IMPL_ALIGNMENT(own, array)})

typedef struct clmv_impl_group_records {
  __local uchar *scratch; /* its last 16 bytes are spare */
  uint scratch_bytes;
  long left; /* records, from the group's first one */
  bool barriers;
} clmv_impl_group_records;

typedef struct clmv_impl_record {
  clmv_impl_pointer base;
  uint bytes, alignment;
} clmv_impl_record;

/* On its way a record is an array of 4-byte lanes. Their indices are constants, so they are
 * registers. `word` is 1, or a word of 4 bytes or more that divides the size and the address. */
#define CLMV_IMPL_LANES (CLMV_IMPL_LARGE_RECORD / 4)

CLMV_IMPL_INLINE void clmv_impl_read_lanes(__private uint *lanes, clmv_impl_pointer src, uint bytes,
                                           uint word) {
  uint4 bits = 0;
  CLMV_IMPL_UNROLL for (uint i = 0; i < bytes / 4; i++) {
    bits = 4 * i % word == 0 ? clmv_impl_read_vector(src, 4 * i, word < 4 ? 4 : word, word)
                             : bits.yzwx;
    lanes[i] = bits.x;
  }
  CLMV_IMPL_UNROLL for (uint i = 0; i < bytes % 4; i++) {
    const uint bits_of_byte = clmv_impl_read(src, (bytes & -4) + i, 1).x << 8 * i;
    lanes[bytes / 4] = i == 0 ? bits_of_byte : lanes[bytes / 4] | bits_of_byte;
  }
}

CLMV_IMPL_INLINE void clmv_impl_write_lanes(clmv_impl_pointer dst, const __private uint *lanes,
                                            uint bytes, uint word) {
  const uint vector = word < 4 ? 4 : word;
  CLMV_IMPL_UNROLL for (uint at = 0; at < bytes / vector * vector; at += vector) {
    const __private uint *from = lanes + at / 4;
    const uint4 bits = vector == 16 ? (uint4)(from[0], from[1], from[2], from[3])
                                    : (uint4)(from[0], from[vector == 8], 0, 0);
    clmv_impl_write_vector(dst, at, vector, word, bits);
  }
  CLMV_IMPL_UNROLL for (uint i = 0; i < bytes % 4; i++) {
    clmv_impl_write(dst, (bytes & -4) + i, 1, lanes[bytes / 4] >> 8 * i);
  }
}

/* The word that suits any record of a type. One that straddled two members, as it might in a
 * packed struct, would keep a private record out of registers. */
CLMV_IMPL_INLINE uint clmv_impl_safe_word(clmv_impl_record record) {
  return record.alignment < 4 ? 1 : 4;
}

CLMV_IMPL_INLINE void clmv_impl_pack(__private uint *lanes, clmv_impl_record record) {
  clmv_impl_read_lanes(lanes, record.base, record.bytes, clmv_impl_safe_word(record));
}

CLMV_IMPL_INLINE void clmv_impl_unpack(clmv_impl_record record, const __private uint *lanes) {
  clmv_impl_write_lanes(record.base, lanes, record.bytes, clmv_impl_safe_word(record));
}

/* The four bytes that start `skip` bytes into a pair of words. */
CLMV_IMPL_INLINE uint clmv_impl_funnel(uint low, uint high, uint skip) {
  return (uint)(((ulong)high << 32 | low) >> 8 * skip);
}

/* A size that is no multiple of 4 is read in aligned words too, up to 7 bytes past the record. */
CLMV_IMPL_INLINE void clmv_impl_read_slot(__private uint *lanes, const __local uchar *scratch,
                                          uint bytes) {
  const uint slot = clmv_impl_item() * CLMV_IMPL_SLOT_BYTES(bytes);
  if (bytes % 4 == 0) {
    clmv_impl_read_lanes(lanes, clmv_impl_point(scratch + slot), bytes, clmv_impl_widest(bytes));
    return;
  }
  const __local clmv_impl_aligned4 *words = (const __local clmv_impl_aligned4 *)scratch + slot / 4;
  CLMV_IMPL_UNROLL for (uint i = 0; i <= bytes / 4; i++) {
    lanes[i] = clmv_impl_funnel(words[i], words[i + 1], slot % 4);
  }
}

/* Neighbours of such a size share the words at their ends, so three bytes at each end go singly. */
CLMV_IMPL_INLINE void clmv_impl_write_slot(__local uchar *scratch, const __private uint *lanes,
                                           uint bytes) {
  const uint slot = clmv_impl_item() * CLMV_IMPL_SLOT_BYTES(bytes), head = -slot % 4;
  if (bytes % 4 == 0) {
    clmv_impl_write_lanes(clmv_impl_point(scratch + slot), lanes, bytes, clmv_impl_widest(bytes));
    return;
  }
  __local clmv_impl_aligned4 *words = (__local clmv_impl_aligned4 *)(scratch + slot + head);
  CLMV_IMPL_UNROLL for (uint i = 0; i < bytes / 4; i++) {
    if (i + 1 < bytes / 4 || head <= bytes % 4)
      words[i] = clmv_impl_funnel(lanes[i], lanes[i + 1], head);
  }
  CLMV_IMPL_UNROLL for (uint i = 0; i < 6; i++) {
    const uint at = i < 3 ? i : bytes + i - 6;
    scratch[slot + at] = (uchar)(lanes[at / 4] >> at % 4 * 8);
  }
}

/* Whether words can beat an assignment, which knows only the alignment of the type. */
CLMV_IMPL_INLINE bool clmv_impl_has_wide_words(clmv_impl_pointer array, clmv_impl_record record) {
  const uint word = clmv_impl_widest(record.bytes);
  return !CLMV_CPU_SHAPE && word >= 4 && word > record.alignment &&
         record.bytes <= CLMV_IMPL_LARGE_RECORD && clmv_impl_address(array) % word == 0;
}

/* This and the two functions for groups return false if the work-item must assign its record. */
CLMV_IMPL_INLINE bool clmv_impl_load_directly(clmv_impl_record record, clmv_impl_pointer array,
                                              uint item) {
  CLMV_IMPL_KEEP_WRITES;
  if (!clmv_impl_has_wide_words(array, record))
    return false;
  uint lanes[CLMV_IMPL_LANES];
  clmv_impl_read_lanes(lanes, clmv_impl_add(array, (long)item * record.bytes), record.bytes,
                       clmv_impl_widest(record.bytes));
  clmv_impl_unpack(record, lanes);
  return true;
}

/* How many records go through the scratch. */
CLMV_IMPL_INLINE uint clmv_impl_staged(clmv_impl_record record, clmv_impl_group_records batch) {
  const uint slots = (batch.scratch_bytes - 16) / CLMV_IMPL_SLOT_BYTES(record.bytes);
  const uint most = CLMV_IMPL_MIN(slots, clmv_impl_items());
  return (uint)CLMV_IMPL_CLAMP(batch.left, 0, most);
}

CLMV_IMPL_INLINE void clmv_impl_copy_records(clmv_impl_pointer array, clmv_impl_record record,
                                             clmv_impl_group_records batch, bool loads) {
  const uint slot = CLMV_IMPL_SLOT_BYTES(record.bytes), staged = clmv_impl_staged(record, batch);
  const bool padded = slot != record.bytes;
  const clmv_impl_side inner = {clmv_impl_point(batch.scratch), padded ? slot : 0, 0};
  const clmv_impl_side outer = {array, padded ? record.bytes : 0, 0};
  clmv_impl_copy_box((clmv_impl_box){loads ? inner : outer, loads ? outer : inner,
                                     padded ? record.bytes : staged * record.bytes,
                                     padded ? staged : 1, 1, CLMV_IMPL_DEPTH},
                     record.alignment);
}

/* Unpacking comes last here, and packing first below, so that both merge with the user's code. */
CLMV_IMPL_GROUP bool clmv_impl_load_record(clmv_impl_record record, clmv_impl_pointer array,
                                           clmv_impl_group_records batch) {
  const uint item = clmv_impl_item();
  if (!CLMV_IMPL_IS_STAGED(record.bytes))
    return item < batch.left && clmv_impl_load_directly(record, array, item);
  uint lanes[CLMV_IMPL_LANES];
  clmv_impl_barrier(batch.barriers);
  clmv_impl_copy_records(array, record, batch, true);
  clmv_impl_barrier(true);
  if (item < clmv_impl_staged(record, batch))
    clmv_impl_read_slot(lanes, batch.scratch, record.bytes);
  else if (item < batch.left)
    clmv_impl_read_lanes(lanes, clmv_impl_add(array, item * record.bytes), record.bytes,
                         clmv_impl_safe_word(record));
  clmv_impl_barrier(batch.barriers);
  if (item < batch.left)
    clmv_impl_unpack(record, lanes);
  return true;
}

CLMV_IMPL_GROUP bool clmv_impl_store_record(clmv_impl_pointer array, clmv_impl_record record,
                                            clmv_impl_group_records batch) {
  const uint item = clmv_impl_item();
  const clmv_impl_pointer own = clmv_impl_add(array, (long)item * record.bytes);
  uint lanes[CLMV_IMPL_LANES];
  if (!CLMV_IMPL_IS_STAGED(record.bytes)) {
    if (item >= batch.left || !clmv_impl_has_wide_words(array, record))
      return false;
    clmv_impl_pack(lanes, record);
    clmv_impl_write_lanes(own, lanes, record.bytes, clmv_impl_widest(record.bytes));
    return true;
  }
  if (item < batch.left)
    clmv_impl_pack(lanes, record);
  clmv_impl_barrier(batch.barriers);
  if (item < clmv_impl_staged(record, batch))
    clmv_impl_write_slot(batch.scratch, lanes, record.bytes);
  else if (item < batch.left)
    clmv_impl_write_lanes(own, lanes, record.bytes, clmv_impl_safe_word(record));
  clmv_impl_barrier(true);
  clmv_impl_copy_records(array, record, batch, false);
  clmv_impl_barrier(batch.barriers);
  return true;
}

/* ---- Tiles: their layout --------------------------------------------------------------------- */

/* Rounds a number of cells up to whole vectors, so that the rows of an interior are aligned even
 * with a border. */
#define CLMV_IMPL_PAD(element, cells)                                                              \
  (16 % (element) == 0 ? ((cells) * (element) + 15) / 16 * 16 / (element) : (cells))
#define CLMV_IMPL_ROW(element, size_x, radius_x)                                                   \
  ((radius_x) == 0                                                                                 \
       ? (size_x)                                                                                  \
       : CLMV_IMPL_PAD(element, radius_x) + CLMV_IMPL_PAD(element, (size_x) + (radius_x)))

/* The sizes of the other members carry the geometry in the type. */
#define CLMV_IMPL_TILE(type, rank, size_x, size_y, size_z, radius_x, radius_y, radius_z)           \
  union {                                                                                          \
    _Static_assert((size_x) > 0 && (size_y) > 0 && (size_z) > 0,                                   \
                   "clmove: a tile has at least one cell along each axis");                        \
    _Static_assert((radius_x) >= 0 && (radius_y) >= 0 && (radius_z) >= 0,                          \
                   "clmove: a radius cannot be negative");                                         \
    type clmv_impl_cells[CLMV_IMPL_ROW(sizeof(type), size_x, radius_x) *                           \
                         ((size_y) + 2 * (radius_y)) * ((size_z) + 2 * (radius_z))];               \
    uint4 clmv_impl_alignment;                                                                     \
    char clmv_impl_rank[rank], clmv_impl_x[size_x], clmv_impl_y[size_y], clmv_impl_z[size_z];      \
    char clmv_impl_rx[(radius_x) + 1], clmv_impl_ry[(radius_y) + 1], clmv_impl_rz[(radius_z) + 1]; \
  }

#define CLMV_IMPL_RADIUS(tile, member) ((int)sizeof(tile)->member - 1)

#define CLMV_IMPL_GEOMETRY(tile)                                                                   \
  (CLMV_IMPL_CHECK(CLMV_IMPL_IN(tile, LOCAL), "a tile must be in __local memory"),                 \
   clmv_impl_geometry_of(                                                                          \
       sizeof *(tile)->clmv_impl_cells, sizeof(tile)->clmv_impl_x, sizeof(tile)->clmv_impl_y,      \
       sizeof(tile)->clmv_impl_z, CLMV_IMPL_RADIUS(tile, clmv_impl_rx),                            \
       CLMV_IMPL_RADIUS(tile, clmv_impl_ry), CLMV_IMPL_RADIUS(tile, clmv_impl_rz)))

#define CLMV_IMPL_WINDOW(tile, rank, width, height, depth)                                         \
  (CLMV_IMPL_CHECK(sizeof(tile)->clmv_impl_rank <= rank,                                           \
                   "the tile has more axes than the window"),                                      \
   clmv_impl_window(CLMV_IMPL_GEOMETRY(tile), rank, width, height, depth))

#define CLMV_IMPL_REACHES(tile, member, offset)                                                    \
  ((long)CLMV_IMPL_KNOWN(offset, 0) >= -CLMV_IMPL_RADIUS(tile, member) &&                          \
   (long)CLMV_IMPL_KNOWN(offset, 0) <= CLMV_IMPL_RADIUS(tile, member))

#define CLMV_IMPL_AT(tile, rank, cell, dx, dy, dz)                                                 \
  ((tile)->clmv_impl_cells[(                                                                       \
      CLMV_IMPL_CHECK(sizeof(tile)->clmv_impl_rank == rank, "give one offset for each axis"),      \
      CLMV_IMPL_CHECK(CLMV_IMPL_REACHES(tile, clmv_impl_rx, dx) &&                                 \
                          CLMV_IMPL_REACHES(tile, clmv_impl_ry, dy) &&                             \
                          CLMV_IMPL_REACHES(tile, clmv_impl_rz, dz),                               \
                      "the offset is beyond the radius of the tile"),                              \
      clmv_impl_index(CLMV_IMPL_GEOMETRY(tile), cell, dx, dy, dz))])

/* Cells `start` to `start + length` along one axis, counted from the interior's first. */
typedef struct clmv_impl_range {
  int start, length;
} clmv_impl_range;

typedef struct clmv_impl_block {
  clmv_impl_range x, y, z;
} clmv_impl_block;

typedef struct clmv_impl_geometry {
  uint element;
  clmv_impl_block interior, whole;
} clmv_impl_geometry;

CLMV_IMPL_INLINE clmv_impl_geometry clmv_impl_geometry_of(int element, int x, int y, int z,
                                                          int border_x, int border_y,
                                                          int border_z) {
  CLMV_IMPL_KEEP_WRITES;
  return (clmv_impl_geometry){
      element,
      {{0, x}, {0, y}, {0, z}},
      {{-CLMV_IMPL_PAD(element, border_x), CLMV_IMPL_ROW(element, x, border_x)},
       {-border_y, y + 2 * border_y},
       {-border_z, z + 2 * border_z}}};
}

CLMV_IMPL_INLINE int clmv_impl_slot(clmv_impl_block whole, int x, int y, int z) {
  return ((z - whole.z.start) * whole.y.length + y - whole.y.start) * whole.x.length + x -
         whole.x.start;
}

/* The offset is added last, so that a constant one becomes part of the instruction. */
CLMV_IMPL_INLINE long clmv_impl_index(clmv_impl_geometry geometry, clmv_cell cell, int x, int y,
                                      int z) {
  return (long)clmv_impl_slot(geometry.whole, cell.tile_x, cell.tile_y, cell.tile_z) +
         ((z * geometry.whole.y.length + y) * geometry.whole.x.length + x);
}

CLMV_IMPL_INLINE clmv_window clmv_impl_window(clmv_impl_geometry geometry, int axes, long x, long y,
                                              long z) {
  return (clmv_window){{x, y, z},
                       {(long)get_group_id(0) * geometry.interior.x.length,
                        axes > 1 ? (long)get_group_id(1) * geometry.interior.y.length : 0,
                        axes > 2 ? (long)get_group_id(2) * geometry.interior.z.length : 0},
                       0,
                       0};
}

CLMV_IMPL_INLINE clmv_cell clmv_impl_cell(clmv_window window, int x, int y, int z) {
  CLMV_IMPL_KEEP_WRITES;
  const clmv_xyz at = {window.origin.x + x, window.origin.y + y, window.origin.z + z};
  const bool in_grid = at.x >= 0 && at.x < window.shape.x && at.y >= 0 && at.y < window.shape.y &&
                       at.z >= 0 && at.z < window.shape.z;
  return (clmv_cell){at.x, at.y, at.z, x, y, z, in_grid};
}

CLMV_IMPL_INLINE bool clmv_impl_range_fits(clmv_impl_range range, long origin, long length) {
  return origin + range.start >= 0 && origin + range.start + range.length <= length;
}

CLMV_IMPL_INLINE bool clmv_impl_fits(clmv_impl_block block, clmv_window window) {
  return clmv_impl_range_fits(block.x, window.origin.x, window.shape.x) &&
         clmv_impl_range_fits(block.y, window.origin.y, window.shape.y) &&
         clmv_impl_range_fits(block.z, window.origin.z, window.shape.z);
}

CLMV_IMPL_INLINE clmv_impl_range clmv_impl_clip_range(clmv_impl_range range, long origin,
                                                      long length) {
  const int end = range.start + range.length;
  const int start = (int)CLMV_IMPL_CLAMP(-origin, range.start, end);
  return (clmv_impl_range){start, (int)CLMV_IMPL_CLAMP(length - origin, start, end) - start};
}

/* The part of a block that is in the grid. */
CLMV_IMPL_INLINE clmv_impl_block clmv_impl_clip(clmv_impl_block block, clmv_window window) {
  return (clmv_impl_block){clmv_impl_clip_range(block.x, window.origin.x, window.shape.x),
                           clmv_impl_clip_range(block.y, window.origin.y, window.shape.y),
                           clmv_impl_clip_range(block.z, window.origin.z, window.shape.z)};
}

/* ---- Tiles: the walk over their cells -------------------------------------------------------- */

/* On a GPU a strip is up to this many cells of a column. Unrolled, they share their loads from
 * local memory, at the price of registers and code. On a CPU it is a row, to be vectorised. */
#define CLMV_IMPL_STRIP_LOG2 3

#define CLMV_IMPL_SMALL_TILE 256 /* cells, which is also the usual group */

/* On a GPU, a small tile has about one cell for each work-item. Its time then goes into finding
 * that cell, so it takes the shortest way. The border must not count: loops over tiles of one size
 * give a work-item the same cells. */
CLMV_IMPL_INLINE bool clmv_impl_is_small(clmv_impl_block all) {
  return !CLMV_CPU_SHAPE && all.x.length * all.y.length * all.z.length <= CLMV_IMPL_SMALL_TILE;
}

/* Compilers other than NVIDIA's would warn when they cannot follow the hint. */
#if defined(__NV_CL_C_VERSION) && !CLMV_CPU_SHAPE
#define CLMV_IMPL_UNROLL_STRIP _Pragma("unroll 8")
#else
#define CLMV_IMPL_UNROLL_STRIP
#endif

typedef struct clmv_impl_walk {
  clmv_window window;
  clmv_impl_block interior, in_grid;
  uint next, strips, shift; /* a full strip has 1 << shift cells */
  int longest;              /* the strip for any size of group */
  int x, y, z, length;      /* of the present strip */
  bool clmv_impl_entered;   /* stays set after a `break` */
} clmv_impl_walk;

CLMV_IMPL_INLINE clmv_impl_walk clmv_impl_begin_walk(clmv_impl_geometry geometry,
                                                     clmv_window window) {
  const clmv_impl_block all = geometry.interior;
  if (clmv_impl_is_small(all))
    return (clmv_impl_walk){.window = window,
                            .interior = all,
                            .next = clmv_impl_item(),
                            .strips = all.x.length * all.y.length * all.z.length,
                            .longest = 1};
  const clmv_impl_block in_grid =
      !CLMV_CPU_SHAPE && clmv_impl_fits(all, window) ? all : clmv_impl_clip(all, window);
  clmv_impl_walk walk = {.window = window,
                         .interior = all,
                         .in_grid = in_grid,
                         .longest = CLMV_IMPL_MIN(all.y.length, 1 << CLMV_IMPL_STRIP_LOG2)};
  if (CLMV_CPU_SHAPE) {
    walk.strips = clmv_impl_works() ? in_grid.y.length * in_grid.z.length : 0;
    return walk;
  }
  /* The longest strips that still give every work-item one. */
  const uint columns = all.x.length * all.z.length;
  CLMV_IMPL_UNROLL for (int shift = 1; shift <= CLMV_IMPL_STRIP_LOG2; shift++) {
    walk.shift += columns * (all.y.length >> shift) >= clmv_impl_items();
  }
  walk.next = clmv_impl_item();
  walk.strips = columns * ((in_grid.y.length + (1 << walk.shift) - 1) >> walk.shift);
  return walk;
}

CLMV_IMPL_INLINE bool clmv_impl_next_strip(__private clmv_impl_walk *walk) {
  const clmv_impl_block all = walk->interior, in_grid = walk->in_grid;
  const uint k = walk->next;
  if (walk->clmv_impl_entered || k >= walk->strips)
    return false;
  walk->next += clmv_impl_workers();
  if (clmv_impl_is_small(all)) {
    walk->x = k % all.x.length;
    walk->y = all.z.length == 1 ? k / all.x.length : k / all.x.length % all.y.length;
    walk->z = all.z.length == 1 ? 0 : k / all.x.length / all.y.length;
    walk->length = clmv_impl_cell(walk->window, walk->x, walk->y, walk->z).in_grid;
    return true;
  }
  if (CLMV_CPU_SHAPE) {
    walk->x = in_grid.x.start;
    walk->y = in_grid.y.start + (all.z.length == 1 ? k : k % in_grid.y.length);
    walk->z = all.z.length == 1 ? 0 : in_grid.z.start + k / in_grid.y.length;
    walk->length = in_grid.x.length;
    return true;
  }
  const int above = k / all.x.length / all.z.length << walk->shift;
  walk->x = k % all.x.length;
  walk->y = in_grid.y.start + above;
  walk->z = k / all.x.length % all.z.length;
  const bool exists = (uint)(walk->x - in_grid.x.start) < (uint)in_grid.x.length &&
                      (uint)(walk->z - in_grid.z.start) < (uint)in_grid.z.length;
  walk->length = exists ? CLMV_IMPL_MIN(in_grid.y.length - above, 1 << walk->shift) : 0;
  return true;
}

CLMV_IMPL_INLINE bool clmv_impl_in_strip(const __private clmv_impl_walk *walk, int i) {
  return (CLMV_CPU_SHAPE || i < walk->longest) && i < walk->length && !walk->clmv_impl_entered;
}

CLMV_IMPL_INLINE clmv_cell clmv_impl_enter(__private clmv_impl_walk *walk, int i) {
  walk->clmv_impl_entered = true;
  return clmv_impl_cell(walk->window, walk->x + (CLMV_CPU_SHAPE ? i : 0),
                        walk->y + (CLMV_CPU_SHAPE ? 0 : i), walk->z);
}

/* ---- Tiles: the boundary --------------------------------------------------------------------- */

enum { CLMV_IMPL_SIDES = 6 };

typedef struct clmv_impl_rules {
  uint edge, symmetric, reflect, wrap, negated; /* sets of sides; the others are constant */
  uint lane;                                    /* the bytes of one number in an element */
  bool floating;
} clmv_impl_rules;

CLMV_IMPL_INLINE uint clmv_impl_with(uint set, uint sides, bool present) {
  return present ? set | sides : set & ~sides;
}

CLMV_IMPL_INLINE void clmv_impl_set_rule(clmv_impl_rules *rules, uint sides, uint rule) {
  rules->edge = clmv_impl_with(rules->edge, sides, rule == CLMV_RULE_EDGE);
  rules->symmetric = clmv_impl_with(rules->symmetric, sides, rule == CLMV_RULE_SYMMETRIC);
  rules->reflect = clmv_impl_with(rules->reflect, sides, rule == CLMV_RULE_REFLECT);
  rules->wrap = clmv_impl_with(rules->wrap, sides, rule == CLMV_RULE_WRAP);
}

CLMV_IMPL_INLINE clmv_impl_rules clmv_impl_one_rule(uint rule) {
  clmv_impl_rules rules = {0, 0, 0, 0, 0, 0, false};
  clmv_impl_set_rule(&rules, CLMV_ALL_SIDES, rule);
  return rules;
}

/* `one_half` is 0.5 in the element's type, and so zero for integers. */
CLMV_IMPL_INLINE void clmv_impl_set_sign(clmv_impl_rules *rules, uint sides, bool negates,
                                         uint lane, const __private uchar *one_half) {
  rules->negated = clmv_impl_with(rules->negated, sides, negates);
  rules->lane = lane;
  rules->floating = one_half[lane - 1] != 0;
}

/* What folding has found out about a cell. */
typedef struct clmv_impl_folds {
  uint constant_side; /* 0 until it meets a constant */
  bool negated;
} clmv_impl_folds;

CLMV_IMPL_INLINE long clmv_impl_fold(long at, long length, uint axis, clmv_impl_rules rules,
                                     __private clmv_impl_folds *folds) {
  while (!folds->constant_side && (at < 0 || at >= length)) {
    const bool high = at >= 0;
    const uint side = (high ? CLMV_X_HIGH : CLMV_X_LOW) << 2 * axis;
    if (length <= 0 || !(side & (rules.edge | rules.symmetric | rules.reflect | rules.wrap))) {
      folds->constant_side = side;
    } else if (side & rules.edge || (side & rules.reflect && length == 1)) {
      at = high ? length - 1 : 0;
    } else if (side & rules.wrap) {
      at += high ? -length : length;
    } else {
      const int repeats_edge = (side & rules.symmetric) != 0;
      at = high ? 2 * (length - 1) + repeats_edge - at : -repeats_edge - at;
      folds->negated ^= (side & rules.negated) != 0;
    }
  }
  return at;
}

/* Selects among loaded values, since an index would take the constants out of registers. */
CLMV_IMPL_INLINE void clmv_impl_put_constant(__local uchar *cell, const __private uchar *constants,
                                             uint side, uint element) {
  const uint word = clmv_impl_widest(element | 4);
  for (uint at = 0; at < element; at += word) {
    uint bits = 0;
    CLMV_IMPL_UNROLL for (uint i = 0; i < CLMV_IMPL_SIDES; i++) {
      if (constants)
        bits |= clmv_impl_read_in_private(constants + i * element + at, word).x &
                -(side >> i == CLMV_X_LOW);
    }
    clmv_impl_write_in_local(cell + at, word, bits);
  }
}

CLMV_IMPL_INLINE void clmv_impl_negate(__local uchar *cell, uint element, clmv_impl_rules rules) {
  for (uint at = 0; at < element; at += rules.lane) {
    const uint4 bits = clmv_impl_read_in_local(cell + at, rules.lane);
    const ulong number = (ulong)bits.y << 32 | bits.x;
    const ulong negated = rules.floating ? number ^ 1ul << (8 * rules.lane - 1) : -number;
    clmv_impl_write_in_local(cell + at, rules.lane, (uint4)((uint)negated, negated >> 32, 0, 0));
  }
}

/* ---- Tiles: loads and stores ----------------------------------------------------------------- */

#define CLMV_IMPL_TILE_LOAD(tile, src, window, rules, constants)                                   \
  (CLMV_IMPL_CHECK_MOVE((tile)->clmv_impl_cells, src),                                             \
   CLMV_IMPL_CHECK(CLMV_IMPL_IS_FAR(src), "a tile is loaded from __global or __constant memory"),  \
   clmv_impl_tile_load(CLMV_IMPL_PLACE(tile, src, window), rules, constants, clmv_impl_barriers))

#define CLMV_IMPL_PLACE(tile, grid, window)                                                        \
  clmv_impl_place((__local uchar *)(tile), CLMV_IMPL_GEOMETRY(tile), clmv_impl_point(grid),        \
                  window, CLMV_IMPL_ALIGNMENT((tile)->clmv_impl_cells, grid))

/* A tile in its grid. */
typedef struct clmv_impl_placed {
  __local uchar *cells;
  clmv_impl_geometry geometry;
  clmv_impl_side grid;
  clmv_window window;
  uint alignment;
} clmv_impl_placed;

CLMV_IMPL_INLINE clmv_impl_placed clmv_impl_place(__local uchar *cells, clmv_impl_geometry geometry,
                                                  clmv_impl_pointer grid, clmv_window window,
                                                  uint alignment) {
  const long row_pitch = window.row_pitch ? window.row_pitch : window.shape.x * geometry.element;
  const long slice_pitch = window.slice_pitch ? window.slice_pitch : window.shape.y * row_pitch;
  return (clmv_impl_placed){cells, geometry, {grid, row_pitch, slice_pitch}, window, alignment};
}

CLMV_IMPL_INLINE __local uchar *clmv_impl_in_tile(clmv_impl_placed placed, int x, int y, int z) {
  return placed.cells + clmv_impl_slot(placed.geometry.whole, x, y, z) * placed.geometry.element;
}

CLMV_IMPL_INLINE clmv_impl_pointer clmv_impl_in_grid(clmv_impl_placed placed, long x, long y,
                                                     long z) {
  return clmv_impl_add(placed.grid.base,
                       x * placed.geometry.element + clmv_impl_row_start(placed.grid, y, z));
}

/* The block is all in the grid. A pitch that the tile never steps by must not narrow the words. */
CLMV_IMPL_INLINE void clmv_impl_copy_block(clmv_impl_placed placed, clmv_impl_block block,
                                           bool loads) {
  const clmv_impl_block whole = placed.geometry.whole;
  const clmv_xyz origin = placed.window.origin;
  const uint element = placed.geometry.element, row_bytes = whole.x.length * element;
  const bool has_rows = whole.y.length > 1, has_slices = whole.z.length > 1;
  const clmv_impl_side inner = {
      clmv_impl_point(clmv_impl_in_tile(placed, block.x.start, block.y.start, block.z.start)),
      has_rows ? row_bytes : 0, has_slices ? row_bytes * whole.y.length : 0};
  const clmv_impl_side outer = {
      clmv_impl_in_grid(placed, origin.x + block.x.start, origin.y + block.y.start,
                        origin.z + block.z.start),
      has_rows ? placed.grid.row_pitch : 0, has_slices ? placed.grid.slice_pitch : 0};
  const uint rounds =
      (row_bytes * whole.y.length * whole.z.length - 1) / (16 * CLMV_IMPL_USUAL_ITEMS) + 1;
  const uint most = has_slices ? CLMV_IMPL_DEPTH : CLMV_IMPL_FLAT_DEPTH;
  if (block.y.length > 0 && block.z.length > 0)
    clmv_impl_copy_box((clmv_impl_box){loads ? inner : outer, loads ? outer : inner,
                                       block.x.length * element, has_rows ? block.y.length : 1,
                                       has_slices ? block.z.length : 1,
                                       CLMV_IMPL_MIN(rounds, most)},
                       placed.alignment);
}

CLMV_IMPL_INLINE void clmv_impl_load_outside_cell(clmv_impl_placed placed, int x, int y, int z,
                                                  clmv_impl_rules rules,
                                                  const __private uchar *constants) {
  const clmv_xyz origin = placed.window.origin, shape = placed.window.shape;
  const uint element = placed.geometry.element;
  clmv_impl_folds folds = {0, false};
  const long from_x = clmv_impl_fold(origin.x + x, shape.x, 0, rules, &folds);
  const long from_y = clmv_impl_fold(origin.y + y, shape.y, 1, rules, &folds);
  const long from_z = clmv_impl_fold(origin.z + z, shape.z, 2, rules, &folds);
  __local uchar *cell = clmv_impl_in_tile(placed, x, y, z);
  if (folds.constant_side)
    clmv_impl_put_constant(cell, constants, folds.constant_side, element);
  else
    clmv_impl_copy_words(clmv_impl_point(cell), clmv_impl_in_grid(placed, from_x, from_y, from_z),
                         0, element, clmv_impl_widest(placed.alignment));
  if (rules.negated && folds.negated)
    clmv_impl_negate(cell, element, rules);
}

/* The i-th cell of a range that is not in `hole`. */
CLMV_IMPL_INLINE int clmv_impl_around(clmv_impl_range range, clmv_impl_range hole, int i) {
  return range.start + i + (range.start + i < hole.start ? 0 : hole.length);
}

/* Numbers the cells around a block: those beside it, the rows above and below, the other slices. */
CLMV_IMPL_INLINE void clmv_impl_load_outside(clmv_impl_placed placed, clmv_impl_block hole,
                                             clmv_impl_rules rules,
                                             const __private uchar *constants) {
  const clmv_impl_block whole = placed.geometry.whole;
  const uint columns = whole.x.length - hole.x.length, rows = whole.y.length - hole.y.length;
  const uint beside = columns * hole.y.length * hole.z.length, lines = rows * hole.z.length;
  const uint total = whole.x.length * whole.y.length * whole.z.length -
                     hole.x.length * hole.y.length * hole.z.length;
  for (uint k = clmv_impl_worker(); k < total; k += clmv_impl_workers()) {
    const uint line = k < beside ? k / columns : (k - beside) / whole.x.length;
    int x = whole.x.start + (k - beside) % whole.x.length, y, z;
    if (k < beside) {
      x = clmv_impl_around(whole.x, hole.x, k % columns);
      y = hole.y.start + line % hole.y.length;
      z = hole.z.start + line / hole.y.length;
    } else if (line < lines) {
      y = clmv_impl_around(whole.y, hole.y, line % rows);
      z = hole.z.start + line / rows;
    } else {
      y = whole.y.start + (line - lines) % whole.y.length;
      z = clmv_impl_around(whole.z, hole.z, (line - lines) / whole.y.length);
    }
    clmv_impl_load_outside_cell(placed, x, y, whole.z.length > 1 ? z : 0, rules, constants);
  }
}

/* Whether a tile is small and flat, and its rows with their border are whole vectors: at most one
 * for each work-item of the usual group. */
CLMV_IMPL_INLINE bool clmv_impl_goes_by_vectors(clmv_impl_geometry geometry) {
  const clmv_impl_block whole = geometry.whole;
  const uint row_bytes = whole.x.length * geometry.element;
  return clmv_impl_is_small(geometry.interior) && whole.z.length == 1 &&
         16 % geometry.element == 0 && row_bytes % 16 == 0 &&
         row_bytes * whole.y.length / 16 <= CLMV_IMPL_SMALL_TILE;
}

/* Each vector is tested by the work-item that loads it, so the others have nothing to compute. */
CLMV_IMPL_INLINE void clmv_impl_load_by_vectors(clmv_impl_placed placed, clmv_impl_rules rules,
                                                const __private uchar *constants) {
  const clmv_impl_block whole = placed.geometry.whole;
  const clmv_xyz origin = placed.window.origin;
  const int cells = 16 / placed.geometry.element;
  const uint per_row = whole.x.length / cells;
  for (uint k = clmv_impl_item(); k < per_row * whole.y.length; k += clmv_impl_items()) {
    const uint row = whole.y.length == 1 ? 0 : k / per_row;
    const int x = whole.x.start + (k - row * per_row) * cells;
    const int y = whole.y.start + row;
    if (!clmv_impl_fits((clmv_impl_block){{x, cells}, {y, 1}, {0, 1}}, placed.window)) {
      _Pragma("unroll 1") for (int i = 0; i < cells; i++)
          clmv_impl_load_outside_cell(placed, x + i, y, 0, rules, constants);
      continue;
    }
    const clmv_impl_pointer to = clmv_impl_point(placed.cells + 16 * k);
    const clmv_impl_pointer from = clmv_impl_in_grid(placed, origin.x + x, origin.y + y, origin.z);
    if (clmv_impl_address(from) % 16 == 0)
      clmv_impl_write(to, 0, 16, clmv_impl_read(from, 0, 16));
    else
      clmv_impl_copy_words(to, from, 0, 16, clmv_impl_widest(placed.alignment));
  }
}

/* Groups of small tiles have too few loads in flight to keep memory busy. So the last work-items,
 * which load nothing, ask the cache for a tile that a later group will want. NVIDIA's compiler
 * ignores OpenCL's prefetch(). */
CLMV_IMPL_INLINE void clmv_impl_look_ahead(clmv_impl_placed placed) {
#ifdef __NV_CL_C_VERSION
  enum { CLMV_IMPL_FETCH = 64, CLMV_IMPL_AHEAD = 2 << 20 }; /* bytes */
  const clmv_impl_block all = placed.geometry.interior;
  const uint per_row =
      (all.x.length * placed.geometry.element + CLMV_IMPL_FETCH - 1) / CLMV_IMPL_FETCH;
  const uint k = clmv_impl_items() - 1 - clmv_impl_item();
  if (placed.grid.base.space != CLMV_IMPL_GLOBAL || all.y.length == 1 ||
      k >= per_row * all.y.length)
    return;
  const int rows_ahead =
      all.y.length + ((long)CLMV_IMPL_AHEAD >> (63 - clz(placed.grid.row_pitch)));
  const clmv_cell cell =
      clmv_impl_cell(placed.window, k % per_row * (CLMV_IMPL_FETCH / placed.geometry.element),
                     k / per_row + rows_ahead, 0);
  if (cell.in_grid)
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(
        clmv_impl_in_grid(placed, cell.x, cell.y, cell.z).in_global));
#endif
}

/* A tile that is all in the grid has a branch of its own, where every size is a constant. */
CLMV_IMPL_GROUP void clmv_impl_tile_load(clmv_impl_placed placed, clmv_impl_rules rules,
                                         const __private uchar *constants, bool barriers) {
  const clmv_impl_block whole = placed.geometry.whole;
  clmv_impl_barrier(barriers);
  if (clmv_impl_goes_by_vectors(placed.geometry)) {
    clmv_impl_load_by_vectors(placed, rules, constants);
    clmv_impl_look_ahead(placed);
  } else if (clmv_impl_fits(whole, placed.window)) {
    clmv_impl_copy_block(placed, whole, true);
  } else if (clmv_impl_works()) {
    const clmv_impl_block in_grid = clmv_impl_clip(whole, placed.window);
    clmv_impl_copy_block(placed, in_grid, true);
    clmv_impl_load_outside(placed, in_grid, rules, constants);
  }
  clmv_impl_barrier(barriers);
}

CLMV_IMPL_GROUP void clmv_impl_tile_store(clmv_impl_placed placed, bool barriers) {
  const clmv_impl_block interior = placed.geometry.interior;
  clmv_impl_barrier(barriers);
  if (clmv_impl_fits(interior, placed.window))
    clmv_impl_copy_block(placed, interior, false);
  else
    clmv_impl_copy_block(placed, clmv_impl_clip(interior, placed.window), false);
  clmv_impl_barrier(barriers);
}

#endif

/* A source that follows this text keeps its own line numbers. */
#line 1
