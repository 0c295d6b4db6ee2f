/* One group reads a tile into local memory in src order, and writes it out in dst order.
 *
 * Global memory is read in aligned vectors of LOAD bytes and written in vectors of STORE bytes; a
 * dst vector is gathered from words of WORD bytes. Each src row lies in local memory with the
 * alignment that it has in global memory, so odd sides need no shifting.
 *
 * Unless FORM is 0, the tile holds the wider of its two kinds of number, one in each word. All
 * sizes and offsets count those, and IN_DST and IN_SRC give what they come to in global memory. */
#include "../shared/common.cl"
#include "../shared/words.cl"
#include "grid.cl"

#if FORM
#include "../shared/numbers_gpu.cl"
#define DST_SIZE CLMVI_DST_SIZE(FORM)
#define SRC_SIZE CLMVI_SRC_SIZE(FORM)
#define CONVERT_IF(wanted, bytes, words)                                                           \
  ((wanted) ? compute_lanes(FORM, (bytes) / WORD, words, 0) : (words))
#else
#define DST_SIZE WORD
#define SRC_SIZE WORD
#define CONVERT_IF(wanted, bytes, words) (words)
#endif

/* Exact, for multiples of WORD. */
#define SHRINK(offset, size)                                                                       \
  ((offset) >> ((WORD / (size) > 1) + (WORD / (size) > 2) + (WORD / (size) > 4)))
#define IN_DST(offset) SHRINK(offset, DST_SIZE)
#define IN_SRC(offset) SHRINK(offset, SRC_SIZE)
#define AS_HELD(bytes, words) CONVERT_IF(SRC_SIZE < WORD, bytes, words)
#define AS_DST(bytes, words) CONVERT_IF(SRC_SIZE == WORD, bytes, words)

#define GROUP ((uint)get_local_size(0))
/* Words in a dst vector. */
#define WORDS (STORE / WORD)

/* `magic` is 2^31 / divisor, rounded up. Exact, since n times the divisor is below 2^31. */
INLINE uint divide_small(uint n, uint magic) { return mul_hi(2 * n, magic); }

/* Spreads the words that neighbouring work-items gather over the banks of local memory. */
INLINE uint skew(const clmvi_tile_gpu *tile, uint offset) {
  return offset + mul_hi(offset, tile->skew_magic) * tile->skew_bytes;
}

INLINE void add_row(const clmvi_tile_rows *rows, uint row, long *in_global, uint *in_local) {
#pragma unroll
  for (uint i = 0; i < CLMVI_TILE_AXES; i++) {
    if (i > 0 && i >= rows->term_count)
      break;
    const uint quotient = i == 0 ? row : divide_small(row, rows->terms[i].magic);
    *in_global += quotient * rows->global_factors[i];
    *in_local += quotient * rows->terms[i].local_factor;
  }
}

/* Adds the offsets of the row that holds a vector. Returns the vector's number within the row. */
INLINE uint locate_row(const clmvi_tile_rows *rows, uint vector, long *in_global, uint *in_local) {
  const uint row = divide_small(vector, rows->magic);
  add_row(rows, row, in_global, in_local);
  return vector - row * rows->vectors_per_row;
}

/* `origin` is the misalignment of the tile's first byte. */
INLINE void load_tile(const clmvi_tile_gpu *tile, __local uchar *scratch, __global const uchar *src,
                      uint origin) {
  for (uint first = get_local_id(0); first < tile->load.vectors; first += GROUP * DEPTH) {
    uint4 values[DEPTH];
    uint targets[DEPTH];
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      targets[k] = UINT_MAX;
      if (first + k * GROUP >= tile->load.vectors)
        continue;
      long row = 0;
      uint target = origin;
      int start = LOAD * locate_row(&tile->load, first + k * GROUP, &row, &target);
      if (LOAD > WORD)
        start -= target % LOAD;
      if (start < (int)tile->load.bytes) {
        values[k] = load_global(IN_SRC(LOAD), src + IN_SRC(row) + IN_SRC(start));
        targets[k] = skew(tile, target + start);
      }
    }
#pragma unroll
    for (uint k = 0; k < DEPTH; k++)
      if (targets[k] != UINT_MAX)
        store_local(LOAD, scratch + targets[k], AS_HELD(LOAD, values[k]));
  }
}

/* For the few tiles whose vectors would reach beyond the ends of src. */
INLINE void load_tile_exactly(const clmvi_tile_gpu *tile, __local uchar *scratch,
                              __global const uchar *src, uint origin) {
  for (uint vector = get_local_id(0); vector < tile->load.vectors; vector += GROUP) {
    long row = 0;
    uint target = origin;
    const uint start = LOAD * locate_row(&tile->load, vector, &row, &target);
    uint4 values[LOAD / WORD];
#pragma unroll
    for (uint k = 0; k < LOAD / WORD; k++)
      if (start + k * WORD < tile->load.bytes)
        values[k] = load_global(SRC_SIZE, src + IN_SRC(row) + IN_SRC(start) + k * SRC_SIZE);
#pragma unroll
    for (uint k = 0; k < LOAD / WORD; k++)
      if (start + k * WORD < tile->load.bytes)
        store_local(WORD, scratch + skew(tile, target + start + k * WORD),
                    AS_HELD(WORD, values[k]));
  }
}

/* The local offsets of `count` words of a dst row. */
INLINE void locate_words(const clmvi_tile_gpu *tile, uint row, uint first, uint count,
                         uint *offsets) {
#pragma unroll
  for (uint k = 0; k < count; k++)
    offsets[k] = row + (first + k) * tile->word_terms[0].local_factor;
#pragma unroll
  for (uint i = 1; i <= CLMVI_TILE_AXES; i++) {
    if (i >= tile->word_term_count)
      break;
#pragma unroll
    for (uint k = 0; k < count; k++)
      offsets[k] +=
          divide_small(first + k, tile->word_terms[i].magic) * tile->word_terms[i].local_factor;
  }
}

INLINE void store_linear(const clmvi_tile_gpu *tile, __global uchar *dst,
                         __local const uchar *scratch, uint origin) {
  for (uint vector = get_local_id(0); vector < tile->store.vectors; vector += GROUP) {
    long row = 0;
    uint source = origin, packed[4] = {0, 0, 0, 0};
    const uint number = locate_row(&tile->store, vector, &row, &source);
    locate_words(tile, source, number * WORDS, 1, &source);
    source = skew(tile, source);
#pragma unroll
    for (uint k = 0; k < WORDS; k++)
      put_word(WORD, packed, k * WORD,
               load_local(WORD, scratch + (source + k * tile->word_terms[0].local_factor)));
    store_global(IN_DST(STORE), dst + IN_DST(row) + number * IN_DST(STORE),
                 AS_DST(STORE, get_word(STORE, packed, 0)));
  }
}

/* The words of a dst row that make up whole grains. */
typedef struct body {
  uint first, end;
} body;

INLINE body body_of(const clmvi_tile_gpu *tile, __global const uchar *row) {
  const uint grain = 1 << tile->grain_log2;
  const uint head = -((uint)(size_t)row / DST_SIZE) & (grain - 1);
  return (body){head, head + ((tile->store.bytes / WORD - head) & -grain)};
}

INLINE void store_bodies(const clmvi_tile_gpu *tile, __global uchar *dst,
                         __local const uchar *scratch, uint origin) {
  for (uint vector = get_local_id(0); vector < tile->store.vectors; vector += GROUP) {
    long row = 0;
    uint source = origin;
    const uint number = locate_row(&tile->store, vector, &row, &source);
    const body whole = body_of(tile, dst + IN_DST(row));
    const uint first = whole.first + number * WORDS;
    if (first >= whole.end)
      continue;
    uint offsets[WORDS], packed[4] = {0, 0, 0, 0};
    locate_words(tile, source, first, WORDS, offsets);
#pragma unroll
    for (uint k = 0; k < WORDS; k++)
      put_word(WORD, packed, k * WORD, load_local(WORD, scratch + skew(tile, offsets[k])));
    /* abs() does nothing here but keep Oclgrind from splitting the store, after which it would
     * mistake the equal values that overlapping tiles write for a race. */
    store_global(IN_DST(STORE), dst + IN_DST(row) + first * DST_SIZE,
                 abs(AS_DST(STORE, get_word(STORE, packed, 0))));
  }
}

INLINE void store_word(const clmvi_tile_gpu *tile, __global uchar *row,
                       __local const uchar *scratch, uint source, uint word) {
  uint offset;
  locate_words(tile, source, word, 1, &offset);
  store_global(DST_SIZE, row + word * DST_SIZE,
               AS_DST(WORD, load_local(WORD, scratch + skew(tile, offset))));
}

/* Writes the words before the bodies if `heads` is set, and those after them if `tails` is. They go
 * to neighbouring work-items, so that each end is one access to memory. */
INLINE void store_ends(const clmvi_tile_gpu *tile, __global uchar *dst,
                       __local const uchar *scratch, uint origin, bool heads, bool tails) {
  for (uint slot = get_local_id(0); slot < tile->store.count << tile->grain_log2; slot += GROUP) {
    long row = 0;
    uint source = origin;
    add_row(&tile->store, slot >> tile->grain_log2, &row, &source);
    const body whole = body_of(tile, dst + IN_DST(row));
    const uint word = slot & ((1 << tile->grain_log2) - 1);
    if (heads && word < whole.first)
      store_word(tile, dst + IN_DST(row), scratch, source, word);
    if (tails && whole.end + word < tile->store.bytes / WORD)
      store_word(tile, dst + IN_DST(row), scratch, source, whole.end + word);
  }
}

__kernel void clmv_tile(const clmvi_tile_gpu tile, __global uchar *dst, __global const uchar *src,
                        __local uint4 *memory) {
  __local uchar *scratch = (__local uchar *)memory;
  /* With many axes this is a large part of the work, so only one work-item does it. */
  __local long place[3];
  if (get_local_id(0) == 0) {
    long to, from;
    place[2] = locate_tile(&tile.grid, get_group_id(0), tile.trimmed, &to, &from);
    place[0] = to;
    place[1] = from;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const long src_offset = place[1];
  const uint ends = (uint)place[2];
  dst += IN_DST(place[0]);
  src += IN_SRC(src_offset);
  const uint origin = LOAD > WORD ? misalignment(src, IN_SRC(LOAD)) * (WORD / SRC_SIZE) : 0;

  if (LOAD == WORD || (src_offset >= tile.first_roomy && src_offset <= tile.last_roomy))
    load_tile(&tile, scratch, src, origin);
  else
    load_tile_exactly(&tile, scratch, src, origin);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (tile.linear) {
    store_linear(&tile, dst, scratch, origin + tile.origin);
  } else {
    store_bodies(&tile, dst, scratch, origin + tile.origin);
    if (tile.has_ends && ends)
      store_ends(&tile, dst, scratch, origin + tile.origin, ends & IS_FIRST, ends & IS_LAST);
  }
}
