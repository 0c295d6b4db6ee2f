/* What a user's body is made of. For a float field u with two axes, source.c writes
 *
 *     #define u(clmv_0, clmv_1) CLMV_READ(0, clmv_to_float, "u", (clmv_0), 0, (clmv_1))
 *
 * and for its type there are clmv_float, clmv_to_float and clmv_from_float. */

#define CLMV_NUMBER(name, type, to, from)                                                          \
  typedef type clmv_##name;                                                                        \
  CLMV_INLINE type clmv_to_##name(ulong bits) { return to; }                                       \
  CLMV_INLINE clmv_word clmv_from_##name(type number) { return from; }

CLMV_INLINE float clmv_widen(ushort bits) { return vload_half(0, (const __private half *)&bits); }

CLMV_INLINE ushort clmv_narrow(float number) {
  ushort bits;
  vstore_half_rte(number, 0, (__private half *)&bits);
  return bits;
}

CLMV_NUMBER(bool, bool, (uchar)bits != 0, number)
CLMV_NUMBER(int8, char, (char)bits, (uchar)number)
CLMV_NUMBER(uint8, uchar, (uchar)bits, number)
CLMV_NUMBER(int16, short, (short)bits, (ushort)number)
CLMV_NUMBER(uint16, ushort, (ushort)bits, number)
CLMV_NUMBER(int32, int, (int)bits, (uint)number)
CLMV_NUMBER(uint32, uint, (uint)bits, number)
CLMV_NUMBER(int64, long, (long)bits, (clmv_word)number)
CLMV_NUMBER(uint64, ulong, bits, (clmv_word)number)
CLMV_NUMBER(half, float, clmv_widen((ushort)bits), clmv_narrow(number))
CLMV_NUMBER(float, float, as_float((uint)bits), as_uint(number))
#ifdef cl_khr_fp64
CLMV_NUMBER(double, double, as_double(bits), (clmv_word)as_ulong(number))
#endif

#define CLMV_ASSERT(condition, text)                                                               \
  (void)sizeof(struct {                                                                            \
    _Static_assert(condition, text);                                                               \
    int clmv_member;                                                                               \
  })

#define CLMV_FITS(offset, radius)                                                                  \
  ((long)((offset) | 0) >= -(radius) && (long)((offset) | 0) <= (radius))

#define CLMV_READ(array, to_number, name, dz, dy, dx)                                              \
  (CLMV_ASSERT(CLMV_FITS(dz, CLMV_RADIUS_Z) && CLMV_FITS(dy, CLMV_RADIUS_Y) &&                     \
                   CLMV_FITS(dx, CLMV_RADIUS_X),                                                   \
               "an offset of " name " is beyond the radius"),                                      \
   to_number(clmv_read(clmv_here, array, dz, dy, dx)))

CLMV_INLINE int clmv_clamped(long offset, int radius) {
  return offset < -radius ? -radius : offset > radius ? radius : (int)offset;
}

#define CLMV_READ_AT(array, to_number, dz, dy, dx)                                                 \
  to_number(clmv_read(clmv_here, array, clmv_clamped((dz) | 0, CLMV_RADIUS_Z),                     \
                      clmv_clamped((dy) | 0, CLMV_RADIUS_Y),                                       \
                      clmv_clamped((dx) | 0, CLMV_RADIUS_X)))

CLMV_TABLE(int, clmv_kernel_axis, (int axis), CLMV_KERNEL_AXES, axis)

CLMV_INLINE int clmv_index(const clmv_cell *cell, int axis) {
  const clmvi_pass *pass = &cell->job->given.pass;
  return clmv_wrapped(cell->index[axis] + pass->origin[axis], pass->whole[axis]);
}

#define CLMV_INDEX(axis)                                                                           \
  (CLMV_ASSERT((axis) >= 0 && (axis) < CLMV_AXES, "CLMV_INDEX names an axis that the grid lacks"), \
   clmv_index(clmv_here, clmv_kernel_axis(axis)))

#define CLMV_STEP (clmv_here->job->given.pass.step + clmv_here->level)

/* The body's variables are set from these. */
CLMV_INLINE ulong clmv_param(const clmv_cell *cell, int param) {
  return cell->job->given.params[param];
}

#define CLMV_DECLARE_TABLE(name, type, param, table)                                               \
  __global const type *const name =                                                                \
      (__global const type *)(clmv_here->job->buffers[CLMV_FIRST_TABLE + table] +                  \
                              clmv_param(clmv_here, param))
