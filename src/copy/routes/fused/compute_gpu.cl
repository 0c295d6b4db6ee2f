/* Jobs: neighbouring work-items take neighbouring grains. A grain is a word of a copy, or the lanes
 * of a form. With ALONE the job is the parameters; otherwise each group looks up a piece of one.
 * With GATED nothing is moved if a flag says that the list has repeats: see repeats_gpu.c.
 * WORD is the size of every grain of the plain walks if that is one word, and otherwise 0. */
#if ALONE
#define JOB const clmvi_job_walk
#else
#define JOB __local const clmvi_job_walk
#define WALK_SPACE __local
#endif
#include "../walk/walk_gpu.cl"

#include "../shared/numbers_gpu.cl"

#include "jobs.cl"

#define ANY_LANES 1

/* All the indices are on their way before the first is needed. */
INLINE void find_rows(side *one, const uint positions[DEPTH], const bool exists[DEPTH],
                      long offsets[DEPTH], bool good[DEPTH]) {
  const uint number = one->lookup.number;
  long indices[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    indices[k] = read_index(one, number, positions[k]);
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    good[k] &= exists[k] && find_row(one, indices[k], positions[k], &offsets[k]);
}

INLINE void move_number(uint form, __global uchar *dst, __global const uchar *src) {
  const ulong old = CLMVI_READS_DST(form) ? load_number(form, CLMVI_DST_SIZE(form), dst) : 0;
  store_number(form, CLMVI_DST_SIZE(form), dst,
               compute(form, load_number(form, CLMVI_SRC_SIZE(form), src), old));
}

INLINE void move_grains(uint form, uint lanes, JOB *job, const grains *mine,
                        const uint positions[DEPTH], operands *all) {
  const uint to_size = CLMVI_DST_SIZE(form), from_size = CLMVI_SRC_SIZE(form);
  const bool grouped = lanes == 1 && CLMVI_READS_DST(form) && job->groups.exist;
  const uint numbers = lanes == 1 ? 0 : (uint)(job->walk.run / to_size);
  __global uchar *to[DEPTH];
  __global const uchar *source[DEPTH];
  uint4 values[DEPTH], olds[DEPTH];
  bool whole[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    to[k] = all->dst + mine->dst[k] + (long)mine->number[k] * (lanes * to_size);
    source[k] = all->src + mine->src[k] + (long)mine->number[k] * (lanes * from_size);
    whole[k] = mine->exists[k] && (lanes == 1 ? !grouped && !(form & CLMVI_MISALIGNED)
                                              : mine->number[k] < numbers / lanes);
    if (whole[k]) {
      values[k] = load_global(lanes * from_size, source[k]);
      olds[k] = CLMVI_READS_DST(form) ? load_global(lanes * to_size, to[k]) : (uint4)0;
    }
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    if (whole[k])
      store_global(lanes * to_size, to[k], compute_lanes(form, lanes, values[k], olds[k]));
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    if (whole[k] || !mine->exists[k])
      continue;
    if (grouped)
      sum_group(form, job, all, positions[k], to[k], source[k]);
    else
      for (uint i = 0; i < (lanes == 1 ? 1 : numbers % lanes); i++)
        move_number(form, to[k] + i * to_size, source[k] + i * from_size);
  }
}

INLINE void copy_walk(WALK *walk, const grains *mine, __global uchar *dst,
                      __global const uchar *src) {
  const uint word = WORD ? WORD : walk->word;
  const bool shifted = !WORD && walk->grain_bytes != word;
  if (shifted && word == 4)
    copy_shifted(4, walk->run, mine, dst, src);
  else if (shifted)
    copy_shifted(1, walk->run, mine, dst, src);
  else if (word == 16)
    copy_words(16, mine, dst, src);
  else if (word == 8)
    copy_words(8, mine, dst, src);
  else if (word == 4)
    copy_words(4, mine, dst, src);
  else if (word == 2)
    copy_words(2, mine, dst, src);
  else
    copy_words(1, mine, dst, src);
}

INLINE void move_piece(JOB *job, uint first, operands all, bool barred) {
  grains mine;
  uint positions[DEPTH];
  locate_grains(&job->walk, first, &mine);
  if (IS_WALK(job)) {
    copy_walk(&job->walk, &mine, all.dst, all.src);
    return;
  }
  if (job->listed) {
    bool exists[DEPTH];
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      positions[k] = position_of(job, first + k * GROUP + (uint)get_local_id(0));
      exists[k] = mine.exists[k];
    }
    find_rows(&all.sides[DST], positions, exists, mine.dst, mine.exists);
    if (!job->groups.exist)
      find_rows(&all.sides[SRC], positions, exists, mine.src, mine.exists);
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    mine.exists[k] &= !barred;
#define MOVE_GRAINS(form, lanes) move_grains(form, lanes, job, &mine, positions, &all)
  WITH_FORM(MOVE_GRAINS);
  report_bad_indices(all.sides, all.bad_indices, job->first_report);
}

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#define IS_BARRED(job, FIND)                                                                       \
  (GATED && (job).listed && *(__global const uint *)(FIND((job).gate_buffer) + CLMVI_REPEAT_FLAG))

#if ALONE
KERNEL void clmv_compute(const clmvi_job_walk job, BUFFER_PARAMETERS) {
  move_piece(&job, (uint)get_group_id(0) * (GROUP * DEPTH), (operands)OPERANDS_OF(&job, BUFFER),
             IS_BARRED(job, BUFFER));
}
#else
KERNEL void clmv_compute(const clmvi_fused fused, BUFFER_PARAMETERS) {
  /* Fetched field by field, the job would take several trips to memory, one after another. */
  __local clmvi_job_walk job;

  /* Likewise, choosing among the arguments would take many jumps. */
  __global uchar *__local buffers[1 + BUFFERS];
#define STORE_BUFFER(n) buffers[n] = buffer##n;
#define STORED_BUFFER(index) buffers[index]
  if (get_local_id(0) == GROUP - 1) {
    buffers[0] = table;
    EACH_BUFFER(STORE_BUFFER)
  }
  const bool idle = fused.piece_count == 0;
  clmvi_piece piece = {0, 0};
  if (!idle) {
    piece = ((__global const clmvi_piece *)(table + fused.pieces))[get_group_id(0)];
    for (uint i = get_local_id(0); i < sizeof job / 8; i += GROUP)
      ((__local word8 *)&job)[i] = ((__global const word8 *)(table + (long)piece.walk * 16))[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!idle)
    move_piece(&job, piece.first_grain, (operands)OPERANDS_OF(&job, STORED_BUFFER),
               IS_BARRED(job, STORED_BUFFER));
}
#endif
