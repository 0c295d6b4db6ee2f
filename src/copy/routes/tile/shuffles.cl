/* The inner loops of a CPU tile that reorder elements of WORD bytes (1, 2, 4 or 8) in registers. */

/* A plain `#pragma unroll` would leave loops whose bounds are known only after inlining, and with
 * them their vectors in memory. Hence `unroll(full)` throughout. */

#define LANES (VECTOR / WORD)

/* ZIP interleaves two half vectors. */
#if WORD == 1
typedef uchar16 lanes;
#define AS_LANES as_uchar16
#define ZIP(a, b) ((lanes)(a, b)).s08192a3b4c5d6e7f
#define BACKWARDS sfedcba9876543210
#elif WORD == 2
typedef ushort8 lanes;
#define AS_LANES as_ushort8
#define ZIP(a, b) ((lanes)(a, b)).s04152637
#define BACKWARDS s76543210
#elif WORD == 4
typedef uint4 lanes;
#define AS_LANES as_uint4
#define ZIP(a, b) ((lanes)(a, b)).s0213
#define BACKWARDS s3210
#else
typedef ulong2 lanes;
#define AS_LANES as_ulong2
#define ZIP(a, b) (lanes)(a, b)
#define BACKWARDS s10
#endif

#define LOAD(address) AS_LANES(READ(16, address))
#define STORE(address, vector) WRITE(16, address, as_uint4(vector))

/* Seen as one array of n = count * LANES elements, moves element i to 2i modulo n - 1. Doing so
 * log2(r) times transposes a matrix of r rows. */
INLINE void riffle(lanes *vectors, int count) {
  lanes mixed[2 * VECTOR];
#pragma clang loop unroll(full)
  for (int i = 0; i < count / 2; i++) {
    const lanes a = vectors[i], b = vectors[i + count / 2];
    mixed[2 * i] = ZIP(a.lo, b.lo);
    mixed[2 * i + 1] = ZIP(a.hi, b.hi);
  }
#pragma clang loop unroll(full)
  for (int i = 0; i < count; i++)
    vectors[i] = mixed[i];
}

/* The inverse of riffle. */
INLINE void unriffle(lanes *vectors, int count) {
  lanes sorted[2 * VECTOR];
#pragma clang loop unroll(full)
  for (int i = 0; i < count / 2; i++) {
    const lanes a = vectors[2 * i], b = vectors[2 * i + 1];
    sorted[i] = (lanes)(a.even, b.even);
    sorted[i + count / 2] = (lanes)(a.odd, b.odd);
  }
#pragma clang loop unroll(full)
  for (int i = 0; i < count; i++)
    vectors[i] = sorted[i];
}

/* In the loops below, the last block of a line moves back to stay whole. */

/* Element b of the src row at across[a] becomes element a of the scratch row at along[b]. */
INLINE void transpose(__local uchar *scratch, __local const long *along, long along_count,
                      __global const uchar *src, __local const long *across, long across_count) {
  for (long next_a = 0; next_a < across_count; next_a += LANES) {
    const long a = min(next_a, across_count - LANES);
    __global const uchar *rows[LANES];
#pragma clang loop unroll(full)
    for (int i = 0; i < LANES; i++)
      rows[i] = src + across[a + i];
    for (long next_b = 0; next_b < along_count; next_b += LANES) {
      const long b = min(next_b, along_count - LANES);
      lanes block[LANES];
#pragma clang loop unroll(full)
      for (int i = 0; i < LANES; i++)
        block[i] = LOAD(rows[i] + b * WORD);
#pragma clang loop unroll(full)
      for (int done = 1; done < LANES; done *= 2)
        riffle(block, LANES);
#pragma clang loop unroll(full)
      for (int i = 0; i < LANES; i++)
        STORE(scratch + along[b + i] + a * WORD, block[i]);
    }
  }
}

/* The weaves take two vectors from each of `ways` rows, so that the number of vectors is even. */
#define WEAVE_BLOCK (2 * LANES)

/* Element i of the src row at across[w] becomes element i * ways + w of scratch. */
INLINE void weave(int ways, __local uchar *scratch, __global const uchar *src,
                  __local const long *across, long length) {
  for (long next = 0; next < length; next += WEAVE_BLOCK) {
    const long at = min(next, length - WEAVE_BLOCK) * WORD;
    lanes block[8];
#pragma clang loop unroll(full)
    for (int i = 0; i < 2 * ways; i++)
      block[i] = LOAD(src + across[i / 2] + at + i % 2 * VECTOR);
#pragma clang loop unroll(full)
    for (int done = 1; done < (ways == 3 ? WEAVE_BLOCK : ways); done *= 2)
      if (ways == 3)
        unriffle(block, 2 * ways);
      else
        riffle(block, 2 * ways);
#pragma clang loop unroll(full)
    for (int i = 0; i < 2 * ways; i++)
      STORE(scratch + at * ways + i * VECTOR, block[i]);
  }
}

/* Element i * ways + w of src becomes element i of the scratch row at along[w]. */
INLINE void unweave(int ways, __local uchar *scratch, __local const long *along,
                    __global const uchar *src, long length) {
  for (long next = 0; next < length; next += WEAVE_BLOCK) {
    const long at = min(next, length - WEAVE_BLOCK) * WORD;
    lanes block[8];
#pragma clang loop unroll(full)
    for (int i = 0; i < 2 * ways; i++)
      block[i] = LOAD(src + at * ways + i * VECTOR);
#pragma clang loop unroll(full)
    for (int done = 1; done < (ways == 3 ? WEAVE_BLOCK : ways); done *= 2)
      if (ways == 3)
        riffle(block, 2 * ways);
      else
        unriffle(block, 2 * ways);
#pragma clang loop unroll(full)
    for (int i = 0; i < 2 * ways; i++)
      STORE(scratch + along[i / 2] + at + i % 2 * VECTOR, block[i]);
  }
}

/* Element i of scratch is element -i of src. */
INLINE void reverse(__local uchar *scratch, __global const uchar *src, long length) {
  for (long next = 0; next < length; next += LANES) {
    const long at = min(next, length - LANES) * WORD;
    STORE(scratch + at, LOAD(src - at - (VECTOR - WORD)).BACKWARDS);
  }
}
