/* What the kernels of reductions share. The host defines the OPERATION, the SIZE and the KIND of a
 * number, and the most AXES. A kernel defines EACH_TERM(i, count), a loop over a block of terms.
 *
 * A number of the source, or the product of two, becomes a term. Blocks of terms are added to a
 * total, which is some words of 64 bits. Totals merge word by word, in any order. */
#include "parameters.h"

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))

#define IS_DOT (OPERATION == CLMVI_REDUCE_DOT)
#define IS_SUM (OPERATION == CLMVI_REDUCE_SUM || IS_DOT)

/* The bits of a number. */
#if SIZE == 1
typedef uchar number;
#elif SIZE == 2
typedef ushort number;
#elif SIZE == 4
typedef uint number;
#else
typedef ulong number;
#endif

#define CLMV_INLINE INLINE
typedef number clmv_word;
#include "keys.cl"

#define SIGN_BIT clmv_sign_bit(SIZE)

INLINE ulong nan_bits(int size) {
  return clmv_infinity_bits(size) | 1UL << (clmv_fraction_bits(size) - 1);
}

#if !IS_SUM
#define WORDS 1
#define EMPTY_WORD LONG_MIN
#elif KIND != CLMVI_REDUCE_REAL
#define WORDS 1
#define EMPTY_WORD 0
#else
#define WORDS (SIZE == 8 ? CLMVI_DOUBLE_WORDS : CLMVI_FLOAT_WORDS)
#define EMPTY_WORD 0
#endif

/* Most of a long total is never touched, so only the words from `low` to `high` - 1 are held. The
 * others are empty. */
typedef struct total {
  int low;
  int high;
  long words[WORDS];
} total;

INLINE void clear(total *self) {
  self->low = 0;
  self->high = WORDS == 1;
  self->words[0] = EMPTY_WORD;
}

/* Makes it hold the words from `low` to `high` - 1. */
INLINE void hold(total *self, int low, int high) {
  if (WORDS == 1)
    return;
  if (self->low == self->high)
    self->low = self->high = low;
  while (self->low > low)
    self->words[--self->low] = EMPTY_WORD;
  while (self->high < high)
    self->words[self->high++] = EMPTY_WORD;
}

INLINE long word_of(const total *self, int word) {
  return word >= self->low && word < self->high ? self->words[word] : EMPTY_WORD;
}

INLINE long merge_words(long a, long b) { return IS_SUM ? (long)((ulong)a + (ulong)b) : max(a, b); }

/* Each of these has a type `term`, of which 0 changes no total, and these functions:
 *
 *   term_of(a, b)                  b counts only in a dot product
 *   add_terms(total, terms, count) may change the terms
 *   settle(total)                  comes before a total is merged into another
 *   result_of(total, size)         the bits of the result */
#if !IS_SUM
#include "extreme.cl"
#elif KIND == CLMVI_REDUCE_REAL
#include "exact_sum.cl"
#else
#include "integer_sum.cl"
#endif

/* ---- Terms ---- */

/* By the strides of clmvi_reduce_axis. */
typedef struct place {
  long at[3];
} place;

/* Moves by an index that counts along the axes from `first` to `end` - 1. Their numbers are
 * constants, or some compilers would copy all parameters for each work-item. */
INLINE void advance(place *self, const clmvi_reduce_parameters *given, int first, int end,
                    ulong index) {
#pragma unroll
  for (int axis = 0; axis < AXES; axis++) {
    if (axis < first || axis >= end || index == 0)
      continue;
    const ulong length = given->axes[axis].length;
    ulong rest = 0;
    if (index >= length)
      rest = index <= UINT_MAX ? (uint)index / (uint)length : index / length;
    for (int i = 0; i < 3; i++)
      self->at[i] += (long)(index - rest * length) * given->axes[axis].strides[i];
    index = rest;
  }
}

/* The output counts from the launch's first. */
INLINE void find_output(place *self, const clmvi_reduce_parameters *given, long output) {
  self->at[0] = given->offsets[0];
  self->at[1] = given->offsets[1];
  self->at[CLMVI_ALONG_ROW] = 0;
  advance(self, given, given->piece_axes, given->all_axes, given->first_output + output);
}

/* Moves from an output to one of its pieces, and returns the terms of that. */
INLINE int find_piece(place *self, const clmvi_reduce_parameters *given, long piece) {
  advance(self, given, 0, given->piece_axes, piece);
  return (int)min((long)given->piece_length, given->row.length - self->at[CLMVI_ALONG_ROW]);
}

INLINE term read_term(__global const uchar *a, __global const uchar *b) {
  return term_of(*(__global const number *)a, IS_DOT ? *(__global const number *)b : 0);
}

/* ---- The workspace ---- */

/* The same word of all outputs and all their parts lies side by side. */
INLINE long word_index(const clmvi_reduce_parameters *given, long output, long part, long parts,
                       int word) {
  return (word * parts + part) * given->outputs + output;
}

/* Merges a total that need not be settled. The first loop has no branch, so that a GPU does not
 * wait for one word after another. */
INLINE void merge_part(total *self, const clmvi_reduce_parameters *given,
                       __global const uchar *source, long output, long part) {
  __global const long *words = (__global const long *)(source + given->from) +
                               word_index(given, output, part, given->merged, 0);
  const long stride = word_index(given, 0, 0, given->merged, 1);
  int low = WORDS;
  int high = 0;
#pragma unroll 14
  for (int word = 0; word < WORDS; word++) {
    const bool is_empty = WORDS > 1 && words[word * stride] == EMPTY_WORD;
    low = is_empty || low < word ? low : word;
    high = is_empty ? high : word + 1;
  }
  if (low >= high)
    return;
  hold(self, low, high);
  for (int word = low; word < high; word++)
    self->words[word] = merge_words(self->words[word], words[word * stride]);
  settle(self);
}

/* Writes what a job has found. */
INLINE void deliver(total *self, const clmvi_reduce_parameters *given, __global uchar *workspace,
                    long output, long part) {
  __global uchar *to = workspace + given->to;
  settle(self);
  if (given->result_size == 0) {
    for (int word = 0; word < WORDS; word++)
      ((__global long *)to)[word_index(given, output, part, given->parts, word)] =
          word_of(self, word);
    return;
  }
  const ulong bits = result_of(self, given->result_size);
  const long index = given->first_output + output;
  if (given->result_size == 8)
    ((__global ulong *)to)[index] = bits;
  else if (given->result_size == 4)
    ((__global uint *)to)[index] = (uint)bits;
  else if (given->result_size == 2)
    ((__global ushort *)to)[index] = (ushort)bits;
  else
    to[index] = (uchar)bits;
}
