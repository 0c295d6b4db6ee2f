/* What a processor does to an integer in an instruction or two, and C11 cannot say.
 *
 *   clmvi_*_overflows  stores the result modulo 2^64, and returns whether the true one differs
 *   clmvi_lowest_bit   the place of the lowest bit that is set, in a number that is not 0
 *   clmvi_swap_*       reverses the order of the bytes */
#ifndef CLMVI_SYSTEM_INTEGERS_H
#define CLMVI_SYSTEM_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#include <stdlib.h>

static inline bool clmvi_add_overflows(int64_t a, int64_t b, int64_t *sum) {
  *sum = (int64_t)((uint64_t)a + (uint64_t)b);
  return (a < 0) == (b < 0) && (*sum < 0) != (a < 0);
}

static inline bool clmvi_multiply_overflows(int64_t a, int64_t b, int64_t *product) {
  *product = (int64_t)((uint64_t)a * (uint64_t)b);
  return __mulh(a, b) != (*product < 0 ? -1 : 0);
}

static inline int clmvi_lowest_bit(uint64_t bits) {
  unsigned long place = 0;
  _BitScanForward64(&place, bits);
  return (int)place;
}

static inline uint16_t clmvi_swap_16(uint16_t bits) { return _byteswap_ushort(bits); }
static inline uint32_t clmvi_swap_32(uint32_t bits) { return _byteswap_ulong(bits); }
static inline uint64_t clmvi_swap_64(uint64_t bits) { return _byteswap_uint64(bits); }
#else
static inline bool clmvi_add_overflows(int64_t a, int64_t b, int64_t *sum) {
  return __builtin_add_overflow(a, b, sum);
}

static inline bool clmvi_multiply_overflows(int64_t a, int64_t b, int64_t *product) {
  return __builtin_mul_overflow(a, b, product);
}

static inline int clmvi_lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

static inline uint16_t clmvi_swap_16(uint16_t bits) { return __builtin_bswap16(bits); }
static inline uint32_t clmvi_swap_32(uint32_t bits) { return __builtin_bswap32(bits); }
static inline uint64_t clmvi_swap_64(uint64_t bits) { return __builtin_bswap64(bits); }
#endif

#endif
