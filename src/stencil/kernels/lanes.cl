/* Updating CLMV_LANES neighbouring cells at once, as the lanes of a CPU's vector.
 *
 * The body is scalar code, so it stands in a loop that the compiler vectorises. That loop has just
 * one vector's turns, and writes only private memory. So it needs no test for aliases, no remainder
 * and no promise about the body's own arrays, and all its reads come before any store. */

enum { CLMV_LINE = 64 }; /* the bytes of a cache line */

/* Whether the compiler names a CPU, and so has vectors of any length and alignment. Elsewhere a
 * vector moves cell by cell. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__powerpc64__))
#define CLMV_NATIVE 1
#define CLMV_PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define CLMV_NATIVE 0
#define CLMV_PREFETCH(address) ((void)(address))
#endif

/* For a function. Without it, the compiler uses only half of each register of AVX-512. */
#if CLMV_NATIVE && defined(__AVX512F__)
#define CLMV_FULL_REGISTERS __attribute__((min_vector_width(512)))
#else
#define CLMV_FULL_REGISTERS
#endif

#define CLMV_PRAGMA_(text) _Pragma(#text)
#if CLMV_SIMULATED
#define CLMV_PRAGMA(text)
#else
#define CLMV_PRAGMA(text) CLMV_PRAGMA_(text)
#endif

/* For the function with all of a kernel's work. PoCL would otherwise compile it three times, once
 * for each way to launch. No store can seem to change its `launch`, and that is sure to be there.
 * So what a body needs of it is loaded before the lanes even from within a branch, where it would
 * make each read a gather. */
#define CLMV_ONCE __attribute__((noinline)) CLMV_FULL_REGISTERS
#define CLMV_OWN_LAUNCH const clmv_launch launch[restrict static 1]

/* Before a loop that would only take longer to compile if it were unrolled or vectorised. */
#define CLMV_AS_WRITTEN CLMV_PRAGMA(clang loop unroll(disable) vectorize(disable))

/* ---- Vectors ---- */

/* A vector of each field. */
typedef struct __attribute__((aligned(CLMV_LINE))) clmv_vectors {
  uchar of[CLMV_FIELDS][CLMV_LANES * sizeof(clmv_word)];
} clmv_vectors;

#if CLMV_NATIVE

#define CLMV_DEFINE_LANES(type)                                                                    \
  typedef type clmv_lanes_##type __attribute__((ext_vector_type(CLMV_LANES)));                     \
  typedef clmv_lanes_##type clmv_anywhere_##type __attribute__((aligned(1), may_alias));           \
  CLMV_INLINE void clmv_number_##type(clmv_lanes_##type *numbers) {                                \
    CLMV_EACH (lane, CLMV_LANES)                                                                   \
      (*numbers)[lane] = (type)lane;                                                               \
  }

CLMV_DEFINE_LANES(uchar)
CLMV_DEFINE_LANES(ushort)
CLMV_DEFINE_LANES(uint)
CLMV_DEFINE_LANES(ulong)

#define CLMV_BY_SIZE(size, statement, to_space, from_space)                                        \
  if (size == 8) {                                                                                 \
    statement(ulong, to_space, from_space);                                                        \
  } else if (size == 4) {                                                                          \
    statement(uint, to_space, from_space);                                                         \
  } else if (size == 2) {                                                                          \
    statement(ushort, to_space, from_space);                                                       \
  } else {                                                                                         \
    statement(uchar, to_space, from_space);                                                        \
  }

#define CLMV_MOVE_AS(type, to_space, from_space)                                                   \
  *(to_space clmv_anywhere_##type *)to = *(from_space const clmv_anywhere_##type *)from
#define CLMV_BLEND_AS(type, to_space, from_space)                                                  \
  clmv_lanes_##type lane = 0;                                                                      \
  clmv_number_##type(&lane);                                                                       \
  const clmv_lanes_##type own = *(to_space clmv_anywhere_##type *)to;                              \
  const clmv_lanes_##type other = *(from_space const clmv_anywhere_##type *)from;                  \
  *(to_space clmv_anywhere_##type *)to = lane < (type)count ? other : own
#define CLMV_MOVE(to_space, from_space) CLMV_BY_SIZE(size, CLMV_MOVE_AS, to_space, from_space)
#define CLMV_BLEND(from_space) CLMV_BY_SIZE(size, CLMV_BLEND_AS, __private, from_space)

#else

#define CLMV_MOVE(to_space, from_space)                                                            \
  for (int lane = 0; lane < CLMV_LANES; lane++)                                                    \
    clmv_put(to, lane, size, clmv_get(from, lane, size));
#define CLMV_BLEND(from_space)                                                                     \
  for (int lane = 0; lane < count; lane++)                                                         \
    clmv_put(to, lane, size, clmv_get(from, lane, size));

#endif

/* Copies a vector whose cells have `size` bytes. */
#define CLMV_DEFINE_MOVE(to_space, from_space)                                                     \
  CLMV_OVERLOAD void clmv_move(to_space uchar *to, from_space const uchar *from, int size) {       \
    CLMV_MOVE(to_space, from_space)                                                                \
  }

CLMV_DEFINE_MOVE(__private, __private)
CLMV_DEFINE_MOVE(__private, __local)
CLMV_DEFINE_MOVE(__private, __global)
CLMV_DEFINE_MOVE(__local, __private)
CLMV_DEFINE_MOVE(__global, __private)

/* Copies only its first lanes. */
CLMV_INLINE void clmv_blend(__private uchar *to, __global const uchar *from, int size,
                            int count){CLMV_BLEND(__global)}

/* Stores a vector of whole lines without reading them first, which saves memory a third of the
 * traffic of a copy. Other cores may not see it before clmv_end_bypassing. */
CLMV_INLINE void clmv_bypass(__global uchar *to, __private const uchar *from, int size) {
#if CLMV_NATIVE && defined(__x86_64__)
  CLMV_EACH (part, CLMV_LANES * (int)sizeof(clmv_word) / (int)sizeof(uint8)) {
    if (part < CLMV_LANES * size / (int)sizeof(uint8))
      __builtin_nontemporal_store(((__private const uint8 *)from)[part],
                                  (__global uint8 *)to + part);
  }
#else
  clmv_move(to, from, size);
#endif
}

CLMV_INLINE void clmv_end_bypassing(void) {
#if CLMV_NATIVE && defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

/* A 0 to add to the address of a read. If the optimiser saw that neighbours in a row read the same
 * cells, it would carry them from lane to lane, which costs shuffles and can stop it from
 * vectorising. */
CLMV_INLINE long clmv_apart(const clmv_cell *cell, int dx) {
  return dx % 2 != 0 ? cell->launch->given.pass.zero : 0;
}

#define CLMV_EACH_LANE(lane)                                                                       \
  CLMV_PRAGMA(clang loop vectorize(enable) vectorize_width(CLMV_LANES) interleave_count(1)         \
                  unroll(disable))                                                                 \
  for (long lane = 0; lane < CLMV_LANES; lane++)

#define CLMV_IN_LANE(start, lane)                                                                  \
  {.launch = start->launch,                                                                        \
   .around = start->around,                                                                        \
   .step = start->step,                                                                            \
   .phase = start->phase,                                                                          \
   .index = {start->index[CLMVI_Z], start->index[CLMVI_Y], start->index[CLMVI_X] + (int)(lane)},   \
   .place = {start->place[CLMVI_Z], start->place[CLMVI_Y], start->place[CLMVI_X]},                 \
   .offset = start->offset + (lane)}

/* A bit for each confined field; see step/confines.h. */
#define CLMV_FIELDS_OF_BOX(fields, low_z, high_z, low_y, high_y, low_x, high_x) | fields
#define CLMV_CONFINED (0UL CLMV_EACH_BOX(CLMV_FIELDS_OF_BOX))

/* clmv_update_vector updates the vector that starts at a cell. All its lanes but `first` to
 * `end` - 1 are meaningless cells. It returns the worst culprit of the others. It makes no
 * results for the confined fields in clmv_idle_fields, since no stage uses them there. */
#ifdef CLMV_EACH_PIECE
#include "pieces.cl"
#else

CLMV_INLINE ulong clmv_idle_fields(const clmv_cell *start) { return 0; }

CLMV_INLINE uint clmv_update_vector(__private clmv_vectors *next, const clmv_cell *start, int first,
                                    int end) {
  /* Only `next` is free of variable subscripts, so that it can be in registers at once. */
  clmv_vectors made;
  uint bad = CLMV_NO_CULPRIT;
  CLMV_EACH_LANE(lane) {
    const bool counts = ((int)lane >= first) & ((int)lane < end);
    const clmv_cell cell = CLMV_IN_LANE(start, lane);
    if (CLMV_GUARDED && !counts)
      continue;
    const clmv_result result = clmv_update(&cell);
    CLMV_EACH_FIELD(clmv_put(made.of[array], lane, clmv_size(array), result.clmv_cells[array]));
    bad = clmv_worse(bad, counts ? result.clmv_culprit : CLMV_NO_CULPRIT);
  }
  CLMV_EACH_FIELD(clmv_move(next->of[array], made.of[array], clmv_size(array)));
  return bad;
}

#endif

/* ---- Kept cells ---- */

CLMV_INLINE bool clmv_keeps(const clmvi_pass_info *pass, int field, int axis, int index) {
  const int low = clmv_kept_layers(field, axis, 0);
  const int high = clmv_kept_layers(field, axis, 1);
  return (low > 0 && index < low) || (high > 0 && index >= pass->length[axis] - high);
}

CLMV_INLINE bool clmv_keeps_row(const clmvi_pass_info *pass, int field, int z, int y) {
  return clmv_keeps(pass, field, CLMVI_Z, z) || clmv_keeps(pass, field, CLMVI_Y, y);
}

/* Whether a field keeps rows in which another is updated. */
CLMV_INLINE bool clmv_keeps_rows_alone(int field) {
  bool keeps = false;
  CLMV_EACH (axis, CLMVI_X)
    CLMV_EACH (side, 2)
      keeps |= clmv_kept_layers(field, axis, side) > clmv_max(clmv_frozen(axis, side), 0);
  return keeps;
}

/* Whether a field's result is only stored on request, and never where it is kept. */
CLMV_INLINE bool clmv_is_skipped(int field) {
  return CLMV_SKIPS_FOLLOWERS && clmv_renamed_from(field) >= 0;
}
