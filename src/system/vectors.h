/* The host's vectors of 16 bytes: SSE2 on x86, and NEON on 64-bit Arm. Where there are any,
 * CLMVI_HAS_VECTORS is defined, with these:
 *
 *   clmvi_vector_load, clmvi_vector_store  at any address
 *   clmvi_vectors_interleave               takes words of `size` bytes from a and b in turn */
#ifndef CLMVI_SYSTEM_VECTORS_H
#define CLMVI_SYSTEM_VECTORS_H

#include "system/compiler.h"

#include <stdint.h>

enum { CLMVI_VECTOR_BYTES = 16 };

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>

#define CLMVI_HAS_VECTORS
typedef __m128i clmvi_vector;

CLMVI_INLINE clmvi_vector clmvi_vector_load(const char *from) {
  return _mm_loadu_si128((const __m128i *)from);
}

CLMVI_INLINE void clmvi_vector_store(char *to, clmvi_vector value) {
  _mm_storeu_si128((__m128i *)to, value);
}

CLMVI_INLINE void clmvi_vectors_interleave(clmvi_vector pair[2], clmvi_vector a, clmvi_vector b,
                                           int64_t size) {
  switch (size) {
  case 1:
    pair[0] = _mm_unpacklo_epi8(a, b);
    pair[1] = _mm_unpackhi_epi8(a, b);
    break;
  case 2:
    pair[0] = _mm_unpacklo_epi16(a, b);
    pair[1] = _mm_unpackhi_epi16(a, b);
    break;
  case 4:
    pair[0] = _mm_unpacklo_epi32(a, b);
    pair[1] = _mm_unpackhi_epi32(a, b);
    break;
  default:
    pair[0] = _mm_unpacklo_epi64(a, b);
    pair[1] = _mm_unpackhi_epi64(a, b);
    break;
  }
}

/* Only x86 has stores that bypass the caches. They need an aligned address, and other threads see
 * them after clmvi_end_streaming. */
#define CLMVI_HAS_STREAMING

CLMVI_INLINE void clmvi_vector_stream(char *to, clmvi_vector value) {
  _mm_stream_si128((__m128i *)to, value);
}

CLMVI_INLINE void clmvi_end_streaming(void) { _mm_sfence(); }

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>

#define CLMVI_HAS_VECTORS
typedef uint8x16_t clmvi_vector;

CLMVI_INLINE clmvi_vector clmvi_vector_load(const char *from) {
  return vld1q_u8((const uint8_t *)from);
}

CLMVI_INLINE void clmvi_vector_store(char *to, clmvi_vector value) {
  vst1q_u8((uint8_t *)to, value);
}

/* One half of the result, for words of a type such as u16. */
#define CLMVI_ZIP(half, type, a, b)                                                                \
  vreinterpretq_u8_##type(                                                                         \
      vzip##half##q_##type(vreinterpretq_##type##_u8(a), vreinterpretq_##type##_u8(b)))

CLMVI_INLINE void clmvi_vectors_interleave(clmvi_vector pair[2], clmvi_vector a, clmvi_vector b,
                                           int64_t size) {
  switch (size) {
  case 1:
    pair[0] = vzip1q_u8(a, b);
    pair[1] = vzip2q_u8(a, b);
    break;
  case 2:
    pair[0] = CLMVI_ZIP(1, u16, a, b);
    pair[1] = CLMVI_ZIP(2, u16, a, b);
    break;
  case 4:
    pair[0] = CLMVI_ZIP(1, u32, a, b);
    pair[1] = CLMVI_ZIP(2, u32, a, b);
    break;
  default:
    pair[0] = CLMVI_ZIP(1, u64, a, b);
    pair[1] = CLMVI_ZIP(2, u64, a, b);
    break;
  }
}
#endif

#endif
