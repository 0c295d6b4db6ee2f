/* Jobs: neighbouring work-items take neighbouring chunks. A chunk is a word of a copy, or the lanes
 * of a form. With ALONE the job is the parameters; otherwise each group looks up a piece of one. */
#if ALONE
#define JOB const clmvi_job_walk
#else
#define JOB __global const clmvi_job_walk
#define WALK_IN_TABLE
#endif
#include "walk_gpu.cl"

#include "numbers_gpu.cl"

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

INLINE void move_chunks(uint form, uint lanes, JOB *job, const chunks *mine,
                        const uint positions[DEPTH], side *from, __global const uchar *table,
                        __global uchar *dst, __global const uchar *src) {
  const uint to_size = CLMVI_DST_SIZE(form), from_size = CLMVI_SRC_SIZE(form);
  const bool grouped = lanes == 1 && CLMVI_READS_DST(form) && job->grouped;
  const uint numbers = lanes == 1 ? 0 : (uint)(job->walk.run / to_size);
  __global uchar *to[DEPTH];
  __global const uchar *source[DEPTH];
  uint4 values[DEPTH], olds[DEPTH];
  bool whole[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    to[k] = dst + mine->dst[k] + (long)mine->number[k] * (lanes * to_size);
    source[k] = src + mine->src[k] + (long)mine->number[k] * (lanes * from_size);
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
      sum_group(form, job, table, from, positions[k], to[k], source[k]);
    else
      for (uint i = 0; i < (lanes == 1 ? 1 : numbers % lanes); i++)
        move_number(form, to[k] + i * to_size, source[k] + i * from_size);
  }
}

#if ALONE
typedef clmvi_job_walk parameters;
#else
typedef clmvi_boxes parameters;
#endif

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clmv_compute(const parameters given, BUFFER_PARAMETERS) {
#if ALONE
  JOB *job = &given;
  const uint first = (uint)get_group_id(0) * (GROUP * DEPTH);
#else
  if (get_group_id(0) >= given.piece_count)
    return;
  const clmvi_piece piece = ((__global const clmvi_piece *)(table + given.pieces))[get_group_id(0)];
  JOB *job = (JOB *)(table + (long)piece.walk * 16);
  const uint first = piece.first_chunk;
#endif
  __global uchar *dst = BUFFER(job->walk.dst_buffer);
  __global const uchar *src = BUFFER(job->walk.src_buffer);
  side sides[2] = {SIDE_OF(job, DST), SIDE_OF(job, SRC)};
  chunks mine;
  uint positions[DEPTH];
  locate_chunks(&job->walk, first, &mine);
  if (job->listed) {
    bool exists[DEPTH];
#pragma unroll
    for (uint k = 0; k < DEPTH; k++) {
      positions[k] = position_of(job, first + k * GROUP + (uint)get_local_id(0));
      exists[k] = mine.exists[k];
    }
    find_rows(&sides[DST], positions, exists, mine.dst, mine.exists);
    if (!job->grouped)
      find_rows(&sides[SRC], positions, exists, mine.src, mine.exists);
  }
#define MOVE_CHUNKS(form, lanes)                                                                   \
  move_chunks(form, lanes, job, &mine, positions, &sides[SRC], table, dst, src)
  WITH_FORM(MOVE_CHUNKS);
  report_marks(job, sides, BUFFER(job->marks_buffer));
}
