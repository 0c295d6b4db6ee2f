/* What a user's body is made of. For a float field u with two axes, source.c writes
 *
 *     #define u(clmv_0, clmv_1) CLMV_READ(0, clmv_to_float, "u", (clmv_0), 0, (clmv_1), 0)
 *     #define CLMV_FOOTPRINT_0 -1, 1, 0, 0, -1, 1, 0, 0, 1
 *
 * and body/rewrite.c puts the other macros into the body's text. They expand among the user's names
 * and macros, so they use only keywords and names with the prefix.
 *
 * A read that strays is not made. It sets the update's clmv_bad to its culprit; see parameters.h.
 *
 * A stage finds what the earlier ones of its phase have written in clmv_made. CLMV_MADE has a bit
 * for each such array. */
#include "channels.cl"
#include "numbers.cl"

#define CLMV_APPLY(macro, arguments) macro arguments

/* The test of __builtin_constant_p lets the compiler fold const variables too. Some compilers print
 * the whole condition before the text, so that begins with the text. */
#define CLMV_ASSERT(condition, text)                                                               \
  (void)sizeof(struct {                                                                            \
    _Static_assert(sizeof(text) * (__builtin_constant_p(condition) ? (condition) : (condition)),   \
                   text);                                                                          \
    clmv_int32 clmv_member;                                                                        \
  })

/* The | refuses what is not an integer. */
#define CLMV_INTEGER(number) ((clmv_int64)((number) | 0))

/* ---- Arrays ---- */

/* A footprint is the least and the greatest offset along each axis, and whether it is a star. Here
 * x counts pixels, and c their channels. */
#define CLMV_FITS(dz, dy, dx, dc, low_z, high_z, low_y, high_y, low_x, high_x, low_c, high_c,      \
                  star)                                                                            \
  ((dz >= low_z) & (dz <= high_z) & (dy >= low_y) & (dy <= high_y) & (dx >= low_x) &               \
   (dx <= high_x) & (dc >= low_c) & (dc <= high_c) &                                               \
   (!star | ((dz != 0) + (dy != 0) + (dx != 0) + (dc != 0) <= 1)))

#define CLMV_READ_CELL(array, to_number, name, dz, dy, dx, dc)                                     \
  (CLMV_ASSERT(CLMV_APPLY(CLMV_FITS, (CLMV_INTEGER(dz), CLMV_INTEGER(dy), CLMV_INTEGER(dx),        \
                                      CLMV_INTEGER(dc), CLMV_FOOTPRINT_##array)),                  \
               "an offset of " name " is beyond the radius"),                                      \
   to_number(CLMV_MADE >> array % CLMV_ARRAYS & 1                                                  \
                 ? clmv_made.clmv_cells[array % CLMV_ARRAYS % CLMV_FIELDS]                         \
                 : CLMV_READ_PIXEL(clmv_here, array, dz, dy, dx, dc)))

/* An unsigned 0 less 1 is -1. */
CLMV_OVERLOAD long clmv_signed(int offset) { return offset; }
CLMV_OVERLOAD long clmv_signed(uint offset) { return (int)offset; }
CLMV_OVERLOAD long clmv_signed(long offset) { return offset; }
CLMV_OVERLOAD long clmv_signed(ulong offset) { return (long)offset; }

/* Passes on whether a read fits, and notes its culprit if not. */
CLMV_INLINE bool clmv_passes(uint *bad, uint culprit, bool fits) {
  *bad = fits ? *bad : culprit;
  return fits;
}

CLMV_ARRAY_TABLE(clmv_culprit, CLMV_CULPRITS)

CLMV_INLINE clmv_word clmv_read_at(const clmv_cell *cell, uint *bad, const clmv_result *made,
                                   ulong are_made, int array, long dz, long dy, long dx, long dc,
                                   int low_z, int high_z, int low_y, int high_y, int low_x,
                                   int high_x, int low_c, int high_c, int star) {
  const bool fits = clmv_passes(
      bad, clmv_culprit(array),
      CLMV_FITS(dz, dy, dx, dc, low_z, high_z, low_y, high_y, low_x, high_x, low_c, high_c, star));
  if (are_made >> clmv_array_of(array) & 1)
    return made->clmv_cells[clmv_array_of(array)];
  /* One that strays reads the cell itself. */
  return CLMV_READ_PIXEL(cell, array, fits ? (int)dz : 0, fits ? (int)dy : 0, fits ? (int)dx : 0,
                         fits ? (int)dc : 0);
}

#define CLMV_READ_AT(array, to_number, dz, dy, dx, dc)                                             \
  to_number(clmv_read_at(clmv_here, &clmv_bad, &clmv_made, CLMV_MADE, array,                       \
                         clmv_signed((dz) | 0), clmv_signed((dy) | 0), clmv_signed((dx) | 0),      \
                         clmv_signed((dc) | 0), CLMV_FOOTPRINT_##array))

/* ---- Components. They are known only once loops have unrolled, so tables give their footprints.
 * ---- */

CLMV_INLINE int clmv_component(uint *bad, int first, long index, int length) {
  const bool fits = (ulong)index < (ulong)length;
  return clmv_passes(bad, CLMVI_CULPRIT_COMPONENT + clmv_culprit(first), fits) ? (int)index : 0;
}

#define CLMV_COMPONENT(first, index, length)                                                       \
  clmv_component(&clmv_bad, first, clmv_signed((index) | 0), length)

CLMV_INLINE clmv_word clmv_read_component(const clmv_cell *cell, uint *bad, const clmv_result *made,
                                          ulong are_made, int use, long dz, long dy, long dx) {
  /* Of what is made, a stage reads only its own cell. */
  const int counts = !(are_made >> clmv_array_of(use) & 1);
  return clmv_read_at(
      cell, bad, made, are_made, use, dz, dy, dx, 0, counts * clmv_last_offset(use, CLMVI_Z, 0),
      counts * clmv_last_offset(use, CLMVI_Z, 1), counts * clmv_last_offset(use, CLMVI_Y, 0),
      counts * clmv_last_offset(use, CLMVI_Y, 1), counts * clmv_last_offset(use, CLMVI_X, 0),
      counts * clmv_last_offset(use, CLMVI_X, 1), 0, 0, clmv_is_star(use));
}

#define CLMV_READ_COMPONENT(use, to_number, dz, dy, dx, dc)                                        \
  to_number(clmv_read_component(clmv_here, &clmv_bad, &clmv_made, CLMV_MADE, use,                  \
                                clmv_signed((dz) | 0), clmv_signed((dy) | 0),                      \
                                clmv_signed((dx) | 0)))

/* ---- Counters ---- */

CLMV_TABLE(int, clmv_kernel_axis, (int axis), CLMV_KERNEL_AXES, axis)

/* What clmv_wrapped gives, without a branch. A body is inlined for many cells, which then share the
 * one division, and a CPU can still take them as a vector. */
CLMV_INLINE int clmv_modulo(int index, uint length) {
  const uint reciprocal = UINT_MAX / length;
  const uint distance = index < 0 ? ~index : index;
  /* The quotient is exact, or too small by one. */
  const uint quotient = (uint)((ulong)distance * reciprocal >> 32);
  const uint excess = distance - quotient * length;
  const uint rest = excess < length ? excess : excess - length;
  return (int)(index < 0 ? length - 1 - rest : rest);
}

/* Beyond a side that does not wrap lie only meaningless cells. Any index that is not negative will
 * do for them. With a mask, the compiler still sees that neighbours differ in parity. */
CLMV_INLINE int clmv_index_in_cells(const clmv_cell *cell, int axis) {
  const clmvi_pass_info *pass = &cell->launch->given.pass;
  const int index = cell->index[axis] + pass->origin[axis];
  if (clmv_frozen(axis, 0) >= 0 && clmv_frozen(axis, 1) >= 0)
    return index & INT_MAX;
  return clmv_modulo(index, (uint)pass->whole[axis]);
}

CLMV_INLINE int clmv_index(const clmv_cell *cell, int axis) {
  if (axis < CLMVI_X)
    return clmv_index_in_cells(cell, axis);
  const uint x = (uint)clmv_index_in_cells(cell, CLMVI_X);
  return (int)(axis == CLMV_CHANNEL_AXIS ? x % CLMV_CHANNELS : x / CLMV_CHANNELS);
}

#define CLMV_INDEX(axis)                                                                           \
  (CLMV_ASSERT((axis) >= 0 && (axis) < CLMV_AXES, "CLMV_INDEX names an axis that the grid lacks"), \
   clmv_index(clmv_here, clmv_kernel_axis(axis)))

CLMV_INLINE long clmv_step_number(const clmv_cell *cell) {
  return cell->launch->given.pass.step + cell->step;
}

#define CLMV_STEP clmv_step_number(clmv_here)

/* The two tests of a region, by the user's axis. */
#define CLMV_FROM(axis, index) (CLMV_INDEX(axis) >= index)
#define CLMV_BEFORE_INDEX(axis, index) (CLMV_INDEX(axis) < index)

/* With a branch, the compiler would move the stage's reads into it. Most CPUs cannot mask a load of
 * narrow cells, and would then take the lanes one by one. */
#if CLMV_IN_VECTORS
CLMV_INLINE clmv_word clmv_blend_bits(int takes_second, clmv_word first, clmv_word second) {
  return first ^ ((first ^ second) & (clmv_word)(0 - (clmv_word)takes_second));
}
#define CLMV_OLD_OR_NEW clmv_blend_bits
#else
#define CLMV_OLD_OR_NEW(is_updated, old, updated) !is_updated ? old : updated
#endif

/* ---- Params. Tables are numbered among the params, and also among themselves. ---- */

CLMV_INLINE ulong clmv_param(const clmv_cell *cell, int param) {
  return cell->launch->given.params[param];
}

CLMV_INLINE __global const uchar *clmv_table(const clmv_cell *cell, int param, int table) {
  return cell->launch->buffers[CLMV_FIRST_TABLE + table] + clmv_param(cell, param);
}

#define CLMV_DECLARE_TABLE(name, type, param, table)                                               \
  __global const type *const name = (__global const type *)clmv_table(clmv_here, param, table)

#define CLMV_SCALAR_IN(type, param, table)                                                         \
  (*(__global const type *)clmv_table(clmv_here, param, table))

/* A table has at least `assumed` entries, or the host builds another kernel. */
#define CLMV_FIXED_ENTRY(param, assumed, index)                                                    \
  (CLMV_ASSERT((clmv_uint64)CLMV_INTEGER(index) < assumed, "an index is beyond its table"), index)

#if CLMV_CHECKS

CLMV_INLINE ulong clmv_entries(const clmv_cell *cell, int param) {
#define CLMV_RETURN_ENTRIES(number, table, size)                                                   \
  if (param == number)                                                                             \
    return clmv_param(cell, CLMV_PARAMS + table);
  CLMV_EACH_TABLE(CLMV_RETURN_ENTRIES)
  return 0;
}

/* For a read that strays. With a 0 that it can see, Intel's CPU runtime takes the indices of two
 * lanes for one. */
#ifdef __SPIR__
#define CLMV_FIRST_ENTRY(cell) (ulong)(cell)->launch->given.pass.zero
#else
#define CLMV_FIRST_ENTRY(cell) 0
#endif

/* The test folds away where the compiler sees that the index is less than `assumed`. */
CLMV_INLINE ulong clmv_entry(const clmv_cell *cell, uint *bad, int param, ulong assumed,
                             ulong index) {
  const bool fits = (index < assumed) | (index < clmv_entries(cell, param));
  return clmv_passes(bad, CLMVI_CULPRIT_PARAM + param, fits) ? index : CLMV_FIRST_ENTRY(cell);
}

#define CLMV_ENTRY(param, assumed, index)                                                          \
  clmv_entry(clmv_here, &clmv_bad, param, assumed, CLMV_INTEGER(index))

CLMV_INLINE long clmv_element(uint *bad, bool is_array, ulong length, long index) {
  const bool fits = !is_array | ((ulong)index < length);
  return clmv_passes(bad, CLMVI_CULPRIT_PRIVATE, fits) ? index : 0;
}

/* A subscript of `base`, if that is a private array or a vector. It may be `beyond` the last. */
#define CLMV_ELEMENT(is_vector, beyond, index, base)                                               \
  clmv_element(&clmv_bad,                                                                          \
               is_vector | __builtin_types_compatible_p(__typeof__(base), __typeof__(base[0])[]),  \
               sizeof base / sizeof base[0] + beyond, CLMV_INTEGER(index))

/* Whether some bytes lie within one of the `tables`, which has a bit for each param. */
CLMV_INLINE bool clmv_holds(const clmv_cell *cell, uint *bad, ulong tables, size_t address,
                            size_t bytes) {
  bool fits = false;
  uint culprit = 0;
#define CLMV_TRY_TABLE(param, table, size)                                                         \
  if (tables >> param & 1) {                                                                       \
    const ulong offset = address - (size_t)clmv_table(cell, param, table);                         \
    const ulong length = clmv_entries(cell, param) * size;                                         \
    fits |= (offset < length) & (bytes <= length - offset);                                        \
    culprit = CLMVI_CULPRIT_PARAM + param;                                                         \
  }
  CLMV_EACH_TABLE(CLMV_TRY_TABLE)
  return clmv_passes(bad, culprit, fits);
}

/* load(index, pointer), which reads `count` numbers from pointer + index * stride on. `sample`
 * has the pointer's type. */
#define CLMV_THROUGH(tables, load, count, stride, pointer, index, sample)                          \
  ({                                                                                               \
    const __typeof__(sample + 0) clmv_from = (pointer) + CLMV_INTEGER(index) * stride;             \
    __typeof__((void)0, load(0, clmv_from)) clmv_value;                                            \
    __builtin_memset(&clmv_value, 0, sizeof clmv_value);                                           \
    if (clmv_holds(clmv_here, &clmv_bad, tables, (clmv_address_bits)clmv_from,                     \
                   count * sizeof *clmv_from))                                                     \
      clmv_value = load(0, clmv_from);                                                             \
    clmv_value;                                                                                    \
  })
#define CLMV_POINTEE(index, pointer) (pointer)[index]
typedef size_t clmv_address_bits;

/* Each byte of a vector as 0 or 1. */
#define CLMV_BOOLS(bytes)                                                                          \
  ({                                                                                               \
    const __typeof__(bytes) clmv_bytes = bytes;                                                    \
    (clmv_bytes | -clmv_bytes) >> 7;                                                               \
  })

#endif

/* ---- Division ---- */

/* NVIDIA's compiler divides floats by a product, and would fuse that with a following sum in some
 * kernels and not in others, whatever the pragma. A product by a 1 that it cannot see keeps them
 * apart. As a char, that leaves any type as it is. */
#if CLMV_CONTRACT || CLMV_IN_VECTORS
#define CLMV_QUOTIENT(quotient) (quotient)
#else
CLMV_INLINE char clmv_one(const clmv_cell *cell) {
  return (char)(1 + cell->launch->given.pass.zero);
}
#define CLMV_QUOTIENT(quotient) ((quotient) * clmv_one(clmv_here))
#endif

/* ---- Stores with += and its kin. The second is for a target such as a[i++]. ---- */

#define CLMV_UPDATE(store, operation, target, value) (target = store(target operation value))
#define CLMV_UPDATE_ONCE(store, operation, target, value)                                          \
  ({                                                                                               \
    __typeof__(&target) clmv_target = &target;                                                     \
    CLMV_UPDATE(store, operation, *clmv_target, value);                                            \
  })

/* ---- Loops ---- */

/* Unrolls a loop only so that cells can go in vectors. */
#if CLMV_IN_VECTORS
#define CLMV_FLATTEN CLMV_UNROLL
#else
#define CLMV_FLATTEN
#endif

/* A stage gives up. A function ends its loop, and leaves that to the stage. */
#define CLMV_LEAVE_IF_BAD                                                                          \
  if (clmv_bad != CLMV_NO_CULPRIT)                                                                 \
  CLMV_LEAVE
#define CLMV_LEAVE_STAGE                                                                           \
  return (clmv_result) { {0}, clmv_bad }

/* ---- Functions ---- */

#define CLMV_CALLER const clmv_cell *clmv_here, uint *clmv_bad_of_caller
