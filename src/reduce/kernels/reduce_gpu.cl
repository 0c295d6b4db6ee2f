/* A reduction in a GPU's shape. A team of work-items does a job, which is one part of one output.
 * Some lanes of the team share each piece, and neighbours among them read neighbouring terms. If
 * the outputs are neighbours in memory instead, a team is one work-item. */

/* A block is always whole, so that it stays in registers. */
#define EACH_TERM(i, count) _Pragma("unroll") for (int i = 0; i < CLMVI_GPU_BLOCK; i++)
#define EACH_TERM_ALONE EACH_TERM
#include "common.cl"

INLINE void add_part(total *sum, const clmvi_reduce_parameters *given, __global const uchar *a,
                     __global const uchar *b, long output, long part, int member) {
  const int lane = member & (given->lanes - 1);
  const int crews = given->team / given->lanes;
  const long *strides = given->row.strides;
  place start;
  find_output(&start, given, output);
  for (long piece = part * crews + member / given->lanes; piece < given->pieces;
       piece += given->parts * crews) {
    place here = start;
    const int count = find_piece(&here, given, piece);
    long in_a = here.at[0] + lane * strides[0];
    long in_b = here.at[1] + lane * strides[1];
    term terms[CLMVI_GPU_BLOCK];
    EACH_TERM (i, count) {
      terms[i] = lane + i * given->lanes < count ? read_term(a + in_a, b + in_b) : 0;
      in_a += given->lanes * strides[0];
      in_b += given->lanes * strides[1];
    }
    add_terms(sum, terms, CLMVI_GPU_BLOCK);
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
  for (long other = member; has_job && other < given.merged; other += given.team)
    merge_part(&sum, &given, workspace, output, other);
  settle(&sum);
  merge_team(&sum, given.team, words, ends);
  if (has_job && member == 0)
    deliver(&sum, &given, workspace, output, part);
}
