/* Jobs: one work-item takes a range of grains in order. With ALONE the job is the parameters;
 * otherwise each work-item looks up some pieces. A form has one lane if each run is one number.
 * UNLISTED says that no job has a list: the code for lists takes most of the time to build. */
#if ALONE
#define JOB const clmvi_job_walk
#define WALK const clmvi_walk
#else
#define JOB __global const clmvi_job_walk
#define WALK __global const clmvi_walk
#endif
#include "../walk/walk_cpu.cl"

#include "../shared/numbers_cpu.cl"

#include "jobs.cl"

#define ANY_LANES 2
/* Enough to keep a core's misses in flight, and few enough to stay in its first cache. */
#define ROWS_AHEAD 32
/* Within a smaller array, asking ahead costs more than it saves. */
#define CACHED_BYTES (16 << 20)

/* A line along the positions, where only one side has a list. */
typedef struct stretch {
  __global uchar *dst;
  __global const uchar *src, *list;
  long strides[2], row_strides[2]; /* for a position, and for the row that its index names */
  long list_stride, rows, numbers;
  __global const uchar *listed; /* dst or src */
  bool far;                     /* its rows are unlikely to be in the cache */
} stretch;

INLINE stretch stretch_of(const side *sides, uint first, long numbers, __global uchar *dst,
                          __global const uchar *src) {
  const bool scatters = sides[DST].lookup.number != 0;
  const side listed = scatters ? sides[DST] : sides[SRC];
  const long to = sides[DST].lookup.row_stride, from = sides[SRC].lookup.row_stride;
  const long to_stride = scatters ? 0 : to, from_stride = scatters ? from : 0;
  return (stretch){dst + first * to_stride,
                   src + first * from_stride,
                   listed.list + first * listed.lookup.stride,
                   {to_stride, from_stride},
                   {to - to_stride, from - from_stride},
                   listed.lookup.stride,
                   min(listed.lookup.rows, SIZE(listed.lookup.number) == 4 ? 1L << 31 : LONG_MAX),
                   numbers,
                   scatters ? dst : src,
                   abs(listed.lookup.rows * listed.lookup.row_stride) > CACHED_BYTES};
}

INLINE long index_at(uint size, __global const uchar *entry) {
  return size == 4 ? *(__global const int *)entry : *(__global const long *)entry;
}

/* The quick way, from row i to the first index that is negative or bad. Returns where it ends. */
INLINE uint move_stretch(uint form, uint lanes, uint index_size, const stretch *run, uint i,
                         uint end) {
  __global uchar *dst = run->dst + i * run->strides[DST];
  __global const uchar *src = run->src + i * run->strides[SRC];
  __global const uchar *entry = run->list + i * run->list_stride;
  const long listed_stride = run->row_strides[DST] + run->row_strides[SRC];
  for (; i < end;
       i++, entry += run->list_stride, dst += run->strides[DST], src += run->strides[SRC]) {
    const long row = index_at(index_size, entry);
    if ((ulong)row >= (ulong)run->rows)
      break;
    if (run->far && i + ROWS_AHEAD < end)
      PREFETCH(run->listed +
               index_at(index_size, entry + ROWS_AHEAD * run->list_stride) * listed_stride);
    move_run(form, lanes, dst + row * run->row_strides[DST], src + row * run->row_strides[SRC],
             run->numbers);
  }
  return i;
}

INLINE void move_line(uint form, uint lanes, JOB *job, uint grain, const line *next,
                      operands *all) {
  side *sides = all->sides;
  const uint to_size = CLMVI_DST_SIZE(form), from_size = CLMVI_SRC_SIZE(form);
  const long numbers = next->bytes / to_size;
  __global uchar *dst = all->dst + next->dst + next->start;
  __global const uchar *src = all->src + next->src + next->start / to_size * from_size;
  if (UNLISTED || !job->listed) {
    for (uint i = 0; i < next->count; i++)
      move_run(form, lanes, dst + i * next->dst_stride, src + i * next->src_stride, numbers);
    return;
  }
  const bool grouped = CLMVI_READS_DST(form) && job->groups.exist;
  const uint first = position_of(job, grain),
             advances = job->period.value == 1 && job->positions.value > 1;
  const uint to_list = SIZE(sides[DST].lookup.number), from_list = SIZE(sides[SRC].lookup.number);
  const uint index_size = advances && !grouped && !(to_list && from_list) ? to_list + from_list : 0;
  const stretch run = stretch_of(sides, first, numbers, dst, src);
  for (uint i = 0; i < next->count; i++) {
    if (index_size == 4)
      i = move_stretch(form, lanes, 4, &run, i, next->count);
    else if (index_size == 8)
      i = move_stretch(form, lanes, 8, &run, i, next->count);
    if (i == next->count)
      return;
    const uint position = first + i * advances;
    long to = i * next->dst_stride, from = i * next->src_stride;
    const bool good = look_up(&sides[DST], position, &to);
    if (grouped)
      for (long k = 0; k < numbers; k++)
        sum_group(form, job, all, position, dst + to + k * to_size, src + from + k * from_size);
    else if (look_up(&sides[SRC], position, &from) && good)
      move_run(form, lanes, dst + to, src + from, numbers);
  }
}

INLINE void move_piece(JOB *job, uint grain, BUFFER_PARAMETERS) {
  if (IS_WALK(job)) {
    copy_grains(&job->walk, grain, BUFFER(job->walk.dst_buffer), BUFFER(job->walk.src_buffer));
    return;
  }
  operands all = OPERANDS_OF(job, BUFFER);
  const uint end = min(job->walk.grains, grain + job->walk.grains_per_group);
  line next = {0};
  for (; grain < end; next.layers--, go_to_next_layer(&next, &job->walk)) {
    if (next.layers == 0)
      next = locate_line(&job->walk, grain, end, UNLISTED || !job->listed);
#define MOVE_LINE(form, lanes) move_line(form, lanes, job, grain, &next, &all)
    WITH_FORM(MOVE_LINE);
    grain += next.count;
  }
  report_bad_indices(all.sides, all.bad_indices, job->first_report);
}

#if ALONE
__kernel void clmv_compute(const clmvi_job_walk job, BUFFER_PARAMETERS) {
  move_piece(&job, get_group_id(0) * job.walk.grains_per_group, BUFFER_ARGUMENTS);
}
#else
__kernel void clmv_compute(const clmvi_fused fused, BUFFER_PARAMETERS) {
  const uint first = get_group_id(0) * fused.pieces_per_group;
  const uint end = min(fused.piece_count, first + fused.pieces_per_group);
  for (uint i = first; i < end; i++) {
    const clmvi_piece piece = ((__global const clmvi_piece *)(table + fused.pieces))[i];
    move_piece((JOB *)(table + (long)piece.walk * 16), piece.first_grain, BUFFER_ARGUMENTS);
  }
}
#endif
