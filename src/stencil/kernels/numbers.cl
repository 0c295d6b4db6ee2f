/* The numbers of a body. For each type of clmv_type, such as uint8, there are
 *
 *     clmv_uint8        the type that the body sees
 *     clmv_to_uint8     a cell's bits as that number
 *     clmv_from_uint8   the reverse
 *
 * and for the integers and half, clmv_store_uint8: any number, converted as a move does it. */

/* Before a loop that may add reals. Intel's CPU runtime would vectorise it, and so change the order
 * of the sum, though no option allows that. */
#ifdef __SPIR__
#define CLMV_IN_ORDER _Pragma("clang loop vectorize(disable)")
#else
#define CLMV_IN_ORDER
#endif

#define CLMV_NUMBER(name, type, to, from)                                                          \
  typedef type clmv_##name;                                                                        \
  CLMV_INLINE type clmv_to_##name(ulong bits) { return to; }                                       \
  CLMV_INLINE clmv_word clmv_from_##name(type number) { return from; }

/* PoCL's conversions are calls that keep a loop from being vectorised. The compiler's own are one
 * instruction, if the processor has it. */
#if defined(__clang__) && defined(__F16C__)
#define CLMV_LOAD_HALF(from) __builtin_load_halff(from)
#define CLMV_STORE_HALF(number, to) __builtin_store_halff(number, to)
#else
#define CLMV_LOAD_HALF(from) vload_half(0, from)
#define CLMV_STORE_HALF(number, to) vstore_half_rte(number, 0, to)
#endif

CLMV_INLINE float clmv_widen(ushort bits) { return CLMV_LOAD_HALF((const __private half *)&bits); }

CLMV_INLINE ushort clmv_narrow(float number) {
  ushort bits;
  CLMV_STORE_HALF(number, (__private half *)&bits);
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

/* ---- Stores ---- */

/* A real is rounded towards zero. Beyond the range it takes the nearer end, and for a NaN 0, where
 * C leaves the result to the compiler. These are constant expressions if their reals are, which is
 * why they are macros with ?: in them. A NaN fails both comparisons. */
#define CLMV_AT_LEAST(least, real) ((real) > (least) ? (real) : (real) <= (least) ? (least) : 0)

/* A float holds both ends of a narrow integer. Of a wide one it holds the `limit` after the last.
 */
#define CLMV_NARROW(type, least, most, real)                                                       \
  ((type)(int)((real) > (most) ? (most) : CLMV_AT_LEAST(least, real)))
#define CLMV_BROAD(type, least, most, limit, real)                                                 \
  ((real) >= (limit) ? (most) : (type)CLMV_AT_LEAST(least, real))

#define CLMV_STORE_int8(real) CLMV_NARROW(char, CHAR_MIN, CHAR_MAX, real)
#define CLMV_STORE_uint8(real) CLMV_NARROW(uchar, 0, UCHAR_MAX, real)
#define CLMV_STORE_int16(real) CLMV_NARROW(short, SHRT_MIN, SHRT_MAX, real)
#define CLMV_STORE_uint16(real) CLMV_NARROW(ushort, 0, USHRT_MAX, real)
#define CLMV_STORE_int32(real) CLMV_BROAD(int, INT_MIN, INT_MAX, 0x1p31f, real)
#define CLMV_STORE_uint32(real) CLMV_BROAD(uint, 0, UINT_MAX, 0x1p32f, real)
#define CLMV_STORE_int64(real) CLMV_BROAD(long, LONG_MIN, LONG_MAX, 0x1p63f, real)
#define CLMV_STORE_uint64(real) CLMV_BROAD(ulong, 0, ULONG_MAX, 0x1p64f, real)

#define CLMV_OVERLOAD CLMV_INLINE __attribute__((overloadable))

/* Narrower integers are promoted. */
#define CLMV_STORES_OF_INTEGERS(name)                                                              \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(int number) { return number; }                       \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(uint number) { return number; }                      \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(long number) { return number; }                      \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(ulong number) { return number; }

#if CLMV_PTX
/* One instruction saturates, where the comparisons would take three times as long as a small
 * update. It gives 0 for a NaN only from a float to 32 bits or fewer. */
#define CLMV_STORE_OF_REAL(name, to, to_register, holder, real, from, from_register)               \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(real number) {                                       \
    holder whole;                                                                                  \
    __asm__("cvt.rzi." to "." from " %0, %1;" : "=" to_register(whole) : from_register(number));   \
    return sizeof whole + sizeof number > 8 && number != number ? 0 : whole;                       \
  }
#else
#define CLMV_STORE_OF_REAL(name, to, to_register, holder, real, from, from_register)               \
  CLMV_OVERLOAD clmv_##name clmv_store_##name(real number) { return CLMV_STORE_##name(number); }
#endif

#ifdef cl_khr_fp64
#define CLMV_STORE_OF_DOUBLE(name, to, to_register, holder)                                        \
  CLMV_STORE_OF_REAL(name, to, to_register, holder, double, "f64", "d")
#else
#define CLMV_STORE_OF_DOUBLE(name, to, to_register, holder)
#endif

/* After the name come PTX's words for the type and its register, and a type that fills that. */
#define CLMV_STORES(name, to, to_register, holder)                                                 \
  CLMV_STORES_OF_INTEGERS(name)                                                                    \
  CLMV_STORE_OF_REAL(name, to, to_register, holder, float, "f32", "f")                             \
  CLMV_STORE_OF_DOUBLE(name, to, to_register, holder)

CLMV_STORES(int8, "s8", "r", int)
CLMV_STORES(uint8, "u8", "r", uint)
CLMV_STORES(int16, "s16", "r", int)
CLMV_STORES(uint16, "u16", "r", uint)
CLMV_STORES(int32, "s32", "r", int)
CLMV_STORES(uint32, "u32", "r", uint)
CLMV_STORES(int64, "s64", "l", long)
CLMV_STORES(uint64, "u64", "l", ulong)

/* A half stays a float until the end of the update. An integer that a float has to round is beyond
 * every half. */
CLMV_STORES_OF_INTEGERS(half)
CLMV_OVERLOAD float clmv_store_half(float number) { return number; }

#ifdef cl_khr_fp64
/* An inexact float gets an odd last bit, so that rounding it to a half rounds the double. */
CLMV_OVERLOAD float clmv_store_half(double number) {
  const float nearest = (float)number;
  const uint bits = as_uint(nearest);
  const bool stays = !((double)nearest < number || (double)nearest > number) || bits % 2;
  const bool grows = ((double)nearest < number) == (bits < 1U << 31);
  if (stays)
    return nearest;
  return as_float(grows ? bits + 1 : bits - 1);
}
#endif
