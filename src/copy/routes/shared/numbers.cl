/* Conversion and arithmetic, as NumPy does them. A number travels as its bits, in the low bytes of
 * a ulong. Kinds of number and forms are in parameters.h; if they are constants, all branches fold.
 *
 * Devices differ in the NaNs that they make, so these are made here, as an x86 makes them. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define SIZE(number) CLMVI_FIELD(number, CLMVI_SIZE_BITS)
#define KIND(number) CLMVI_FIELD(number, CLMVI_BOOLEAN)

INLINE ulong low_bytes(uint number, ulong bits) { return bits & ~0UL >> (64 - 8 * SIZE(number)); }

INLINE ulong sign_bit(uint number) { return 1UL << (8 * SIZE(number) - 1); }

/* To or from the device's order of bytes. */
INLINE ulong reorder_bytes(uint number, ulong bits) {
  return number & CLMVI_SWAPPED ? as_ulong(as_uchar8(bits).s76543210) >> (64 - 8 * SIZE(number))
                                : bits;
}

INLINE uint fraction_bits(uint real) {
  if (SIZE(real) == 2)
    return 10;
  return SIZE(real) == 4 ? 23 : 52;
}

/* The exponent, and the first bit of the fraction. */
INLINE ulong quiet_nan(uint real) { return sign_bit(real) - (1UL << (fraction_bits(real) - 1)); }

INLINE bool is_nan(uint real, ulong bits) {
  const ulong size = bits & (sign_bit(real) - 1);
  const ulong infinity = sign_bit(real) - (1UL << fraction_bits(real));
  return SIZE(real) == 8 ? size > infinity : (uint)size > (uint)infinity;
}

/* Keeps the sign and the first bits of the fraction. */
INLINE ulong convert_nan(uint to, uint from, ulong bits) {
  const ulong fraction = bits << (64 - fraction_bits(from)) >> (64 - fraction_bits(to));
  return (bits & sign_bit(from) ? sign_bit(to) : 0) | quiet_nan(to) | fraction;
}

/* For a half or a float. */
INLINE float to_float(uint real, ulong bits) {
  const ushort half_bits = (ushort)bits;
  return SIZE(real) == 2 ? vload_half(0, (const half *)&half_bits) : as_float((uint)bits);
}

INLINE ulong from_float(uint real, float value) {
  if (SIZE(real) == 4)
    return as_uint(value);
  ushort half_bits;
  vstore_half_rte(value, 0, (half *)&half_bits);
  return half_bits;
}

/* Rounds towards zero. Beyond the integer's range it takes the nearer end, and for a NaN 0. */
#define DEFINE_TRUNCATE(real)                                                                      \
  INLINE ulong truncate_##real(uint to, real value) {                                              \
    const bool is_signed = KIND(to) == CLMVI_SIGNED;                                               \
    const ulong most = low_bytes(to, ~0UL) >> is_signed;                                           \
    const real limit = 2 * (real)(most / 2 + 1), least = is_signed ? -limit : 0;                   \
    const real inside = value > least && value < limit ? value : 0;                                \
    const ulong whole = most <= INT_MAX    ? (ulong)(int)inside                                    \
                        : most <= UINT_MAX ? (uint)inside                                          \
                        : is_signed        ? (ulong)(long)inside                                   \
                                           : (ulong)inside;                                               \
    return value >= limit ? most : is_signed && value <= least ? ~most : whole;                    \
  }

/* Each width by itself, since narrow conversions are the quicker. */
#define AS_REAL(real, from, value)                                                                 \
  (SIZE(from) < 4 || (from) == (4 | CLMVI_SIGNED) ? (real)(int)(value)                             \
   : SIZE(from) == 4                              ? (real)(uint)(value)                            \
   : KIND(from) == CLMVI_SIGNED                   ? (real)(value)                                  \
                                                  : (real)(ulong)(value))

DEFINE_TRUNCATE(float)

#ifdef cl_khr_fp64
DEFINE_TRUNCATE(double)

/* An inexact float gets an odd last bit, so that rounding it to a half rounds the double. */
INLINE float round_to_odd(double value) {
  const float nearest = (float)value;
  const uint bits = as_uint(nearest);
  if ((double)nearest == value || bits % 2)
    return nearest;
  return as_float(((double)nearest < value) == (bits < 1U << 31) ? bits + 1 : bits - 1);
}
#endif

INLINE ulong convert_integer(uint to, uint from, ulong bits) {
  const uint unused = 64 - 8 * SIZE(from);
  long value = (long)bits;
  if (KIND(from) == CLMVI_BOOLEAN)
    value = bits != 0;
  else if (KIND(from) == CLMVI_SIGNED)
    value = (long)(bits << unused) >> unused;
  if (KIND(to) != CLMVI_REAL)
    return (ulong)value;
#ifdef cl_khr_fp64
  if (SIZE(to) == 8)
    return as_ulong(AS_REAL(double, from, value));
#endif
  /* An integer that a float has to round is beyond every half. */
  return from_float(to, AS_REAL(float, from, value));
}

INLINE ulong convert_real(uint to, uint from, ulong bits) {
#ifdef cl_khr_fp64
  if (SIZE(from) == 8) {
    const double value = as_double(bits);
    if (KIND(to) != CLMVI_REAL)
      return truncate_double(to, value);
    return from_float(to, SIZE(to) == 2 ? round_to_odd(value) : (float)value);
  }
  if (to == (8 | CLMVI_REAL))
    return as_ulong((double)to_float(from, bits));
#endif
  const float value = to_float(from, bits);
  return KIND(to) == CLMVI_REAL ? from_float(to, value) : truncate_float(to, value);
}

INLINE ulong convert(uint to, uint from, ulong bits) {
  if (to == from)
    return bits;
  if (KIND(to) == CLMVI_BOOLEAN)
    return (KIND(from) == CLMVI_REAL ? bits & (sign_bit(from) - 1) : bits) != 0;
  if (KIND(from) != CLMVI_REAL)
    return low_bytes(to, convert_integer(to, from, bits));
  const ulong converted = low_bytes(to, convert_real(to, from, bits));
  return KIND(to) == CLMVI_REAL && is_nan(from, bits) ? convert_nan(to, from, bits) : converted;
}

INLINE ulong negate(uint number, ulong bits) {
  return KIND(number) == CLMVI_REAL ? bits ^ sign_bit(number) : low_bytes(number, -bits);
}

INLINE ulong add_reals(uint real, ulong a, ulong b) {
#ifdef cl_khr_fp64
  if (SIZE(real) == 8)
    return as_ulong(as_double(a) + as_double(b));
#endif
  return from_float(real, to_float(real, a) + to_float(real, b));
}

INLINE ulong add(uint number, bool subtracts, ulong a, ulong b) {
  const ulong term = subtracts ? negate(number, b) : b;
  if (KIND(number) != CLMVI_REAL)
    return KIND(number) == CLMVI_BOOLEAN ? (a | b) != 0 : low_bytes(number, a + term);
  const ulong sum = add_reals(number, a, term);
  const ulong nan = is_nan(number, a) ? a : is_nan(number, b) ? b : sign_bit(number);
  return is_nan(number, sum) ? nan | quiet_nan(number) : sum;
}

/* What a form makes of a number of src, and of the old one in dst. */
INLINE ulong compute(uint form, ulong bits, ulong old) {
  const uint dst = CLMVI_FIELD(CLMVI_DST_OF(form), ~CLMVI_SWAPPED);
  const uint src = CLMVI_FIELD(CLMVI_SRC_OF(form), ~CLMVI_SWAPPED);
  const uint work = CLMVI_WORK_OF(form);
  const uint operation = CLMVI_OPERATION_OF(form);
  bits = reorder_bytes(CLMVI_SRC_OF(form), bits);
  if (operation == CLMVI_NEGATE)
    bits = negate(work, bits);
  else if (CLMVI_READS_DST(form))
    bits =
        add(work, operation == CLMVI_SUBTRACT,
            convert(work, dst, reorder_bytes(CLMVI_DST_OF(form), old)), convert(work, src, bits));
  return reorder_bytes(CLMVI_DST_OF(form), convert(dst, work, bits));
}
