/* A reduction in a CPU's shape. A group is one work-item, which does the same part of a bundle of
 * neighbouring outputs. It gathers a block of terms for each in turn, so outputs that share cache
 * lines find them in the first cache. */

/* The terms of a block are padded to whole vectors of so many. */
#define LANES 16

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__powerpc64__))
#define IN_VECTORS                                                                                 \
  _Pragma("clang loop vectorize(enable) vectorize_width(16) interleave_count(1) unroll(disable)")
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address), 0, 3)
#else
#define IN_VECTORS
#define PREFETCH(address) ((void)(address))
#endif

/* For a function. Without it, the compiler uses only half of each register of AVX-512. */
#if defined(__clang__) && defined(__AVX512F__)
#define FULL_REGISTERS __attribute__((min_vector_width(512)))
#else
#define FULL_REGISTERS
#endif

#define EACH_TERM(i, count)                                                                        \
  IN_VECTORS                                                                                       \
  for (long i = 0; i < ((count) + LANES - 1) / LANES * LANES; i++)
#define EACH_TERM_ALONE(i, count) for (int i = 0; i < (count); i++)
#include "common.cl"

/* Memory has to work while a block is added. More crowds the first cache. */
enum { AHEAD_BYTES = 2048, LINE = 64 };

INLINE void gather_vector(term *terms, __global const uchar *a, __global const uchar *b) {
  for (int line = 0; line < LANES * SIZE; line += LINE) {
    PREFETCH(a + AHEAD_BYTES + line);
    if (IS_DOT)
      PREFETCH(b + AHEAD_BYTES + line);
  }
  IN_VECTORS
  for (long i = 0; i < LANES; i++)
    terms[i] = read_term(a + i * SIZE, b + i * SIZE);
}

/* The last vector moves back to end with the piece. */
INLINE void gather_piece(term *terms, const long *strides, __global const uchar *a,
                         __global const uchar *b, long count) {
  if (count < LANES || strides[0] != SIZE || strides[IS_DOT] != SIZE) {
    for (long i = 0; i < count; i++)
      terms[i] = read_term(a + i * strides[0], b + i * strides[1]);
    return;
  }
  const long last = count - LANES;
  for (long i = 0; i < last; i += LANES)
    gather_vector(terms + i, a + i * SIZE, b + i * SIZE);
  gather_vector(terms + last, a + last * SIZE, b + last * SIZE);
}

/* Adds the pieces from `first` to `end` - 1, which fit one block. */
INLINE void add_block(total *sum, const clmvi_reduce_parameters *given, __global const uchar *a,
                      __global const uchar *b, const place *start, long first, long end) {
  term terms[CLMVI_CPU_BLOCK + LANES] __attribute__((aligned(LINE)));
  int filled = 0;
  for (long piece = first; piece < end; piece++) {
    place here = *start;
    const int count = find_piece(&here, given, piece);
    gather_piece(terms + filled, given->row.strides, a + here.at[0], b + here.at[1], count);
    filled += count;
  }
  for (int i = 0; i < LANES; i++)
    terms[filled + i] = 0;
  add_terms(sum, terms, filled);
}

/* PoCL would otherwise compile this three times, once for each way to launch. */
static __attribute__((noinline)) FULL_REGISTERS void
do_job(const clmvi_reduce_parameters *restrict given, __global const uchar *a,
       __global const uchar *b, __global uchar *workspace, long job) {
  const long bundles = (given->outputs + given->bundle - 1) / given->bundle;
  const long part = job / bundles;
  const long first_output = job % bundles * given->bundle;
  const int outputs = (int)min((long)given->bundle, given->outputs - first_output);
  total sums[CLMVI_MOST_BUNDLE];
  place starts[CLMVI_MOST_BUNDLE];
  for (int i = 0; i < outputs; i++) {
    clear(&sums[i]);
    find_output(&starts[i], given, first_output + i);
    for (long other = 0; other < given->merged; other++)
      merge_part(&sums[i], given, a, first_output + i, other);
  }
  const long pieces = given->merged > 0 ? 0 : given->pieces;
  const long in_block = CLMVI_CPU_BLOCK / given->piece_length;
  const long end = pieces * (part + 1) / given->parts;
  for (long piece = pieces * part / given->parts; piece < end; piece += in_block)
    for (int i = 0; i < outputs; i++)
      add_block(&sums[i], given, a, b, &starts[i], piece, min(piece + in_block, end));
  for (int i = 0; i < outputs; i++)
    deliver(&sums[i], given, workspace, first_output + i, part);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
clmv_reduce(const clmvi_reduce_parameters given, __global const uchar *a, __global const uchar *b,
            __global uchar *workspace) {
  do_job(&given, a, b, workspace, (long)get_group_id(0));
}
