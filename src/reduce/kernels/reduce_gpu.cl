/* A reduction in a GPU's shape. A team of work-items does a job, which is one part of one output.
 * Some lanes of the team share each piece, and neighbours among them read neighbouring terms. If
 * the outputs are neighbours in memory instead, a team is one work-item. */

/* The host defines the terms of a BLOCK. That is always whole, so that it stays in registers. */
#define EACH_TERM(i, count) _Pragma("unroll") for (int i = 0; i < BLOCK; i++)
#define EACH_TERM_ALONE EACH_TERM
#include "common.cl"

/* Adds the terms from `first` on of a piece of `count`, as far as a block takes them. All its loads
 * are on their way before the first is needed. */
INLINE void add_block(total *sum, const clmvi_reduce_parameters *given, __global const uchar *a,
                      __global const uchar *b, int first, int count) {
  const long steps[] = {given->spacing * given->row.strides[0],
                        given->spacing * given->row.strides[1]};
  const bool is_whole = first + (BLOCK - 1) * given->spacing < count;
  term terms[BLOCK];
  if (is_whole) {
    EACH_TERM (i, count)
      terms[i] = read_term(a + i * steps[0], b + i * steps[1]);
  } else {
    EACH_TERM (i, count) {
      const int own = first + i * given->spacing < count ? i : 0;
      const term found = read_term(a + own * steps[0], b + own * steps[1]);
      terms[i] = own == i ? found : 0;
    }
  }
  add_terms(sum, terms, BLOCK);
}

INLINE void add_part(total *sum, const clmvi_reduce_parameters *given, __global const uchar *a,
                     __global const uchar *b, long output, long part, int member) {
  const int lane = member & (given->lanes - 1);
  const int first = lane & (given->spacing - 1);
  const int crews = given->team / given->lanes;
  const long *strides = given->across.strides;
  place start;
  find_output(&start, given, output);
  for (long piece = part * crews + member / given->lanes; piece < given->pieces;
       piece += given->parts * crews) {
    place here = start;
    const int count = find_piece(&here, given, piece);
#pragma unroll 1
    for (int x = lane; x < (int)given->across.length && first < count; x += given->lanes)
      add_block(sum, given, a + here.at[0] + x * strides[0], b + here.at[1] + x * strides[1], first,
                count);
  }
}

/* Gives the first member of each team the total of all. It takes one word after another, of those
 * that any work-item of the group holds. */
INLINE void merge_team(total *sum, int team, __local long *words, __local int *ends) {
  const int item = (int)get_local_id(0);
  if (item == 0) {
    ends[0] = WORDS == 1 ? 0 : WORDS;
    ends[1] = WORDS == 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (WORDS > 1 && team > 1 && sum->low < sum->high) {
    atomic_min(&ends[0], sum->low);
    atomic_max(&ends[1], sum->high);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int end = ends[1];
  for (int word = ends[0]; word < end; word++) {
    words[item] = word_of(sum, word);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = team / 2; distance > 0; distance /= 2) {
      if ((item & (team - 1)) < distance)
        words[item] = merge_words(words[item], words[item + distance]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    hold(sum, word, word + 1);
    sum->words[word] = words[item];
  }
}

__kernel void clmv_reduce(const clmvi_reduce_parameters given, __global const uchar *a,
                          __global const uchar *b, __global uchar *workspace) {
  __local long words[CLMVI_REDUCE_GROUP];
  __local int ends[2];
  const int member = (int)get_local_id(0) & (given.team - 1);
  const long job = (long)get_global_id(0) >> (31 - clz(given.team));
  const long part = job / given.outputs;
  const long output = job - part * given.outputs;
  const bool has_job = part < given.parts;
  total sum;
  clear(&sum);
  if (has_job && given.merged == 0)
    add_part(&sum, &given, a, b, output, part, member);
  for (long other = part * given.team + member; has_job && other < given.merged;
       other += given.parts * given.team)
    merge_part(&sum, &given, a, output, other);
  settle(&sum);
  merge_team(&sum, given.team, words, ends);
  if (has_job && member == 0)
    deliver(&sum, &given, workspace, output, part);
}
