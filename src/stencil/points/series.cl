/* The work on points that lies outside a pass, for arrays of reals of SIZE bytes. A work-item takes
 * one point of a set in one step, or one mark. JOB is one of
 *
 *     CLMVI_SPREAD    a source's value becomes an addend for each of its taps
 *     CLMVI_COLLECT   the samples of a receiver's taps become its value
 *     CLMVI_VISIT     an array in memory gets a step's addends, and gives its samples */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#include "parameters.h"

#define CLMV_INLINE static inline __attribute__((always_inline))
#if WORD == 8
typedef ulong clmv_word;
#else
typedef uint clmv_word;
#endif
#include "../kernels/numbers.cl"

#include "../kernels/cells.cl"
#include "../kernels/sources.cl"

#if SIZE == 8
typedef double real;
#define FROM_REAL clmv_from_double
#define CELL_TO_REAL clmv_to_double
#else
typedef float real;
#define FROM_REAL clmv_from_float
#define CELL_TO_REAL(cell) (SIZE == 2 ? clmv_to_half(cell) : clmv_to_float(cell))
#endif

#define LIST(type, offset) ((__global type *)(all + (offset)))

CLMV_INLINE void spread(const clmvi_point_job *job, __global uchar *all, long step, long point) {
  const real value = LIST(real, job->set.rows)[step * job->count + point];
  __global const int *starts = LIST(int, job->set.starts);
  __global clmv_word *addends =
      LIST(clmv_word, job->points.addends) + step * job->points.addend_count;
  for (int tap = starts[point]; tap < starts[point + 1]; tap++)
    addends[LIST(int, job->set.numbers)[tap]] =
        FROM_REAL(LIST(real, job->set.weights)[tap] * value);
}

CLMV_INLINE void collect(const clmvi_point_job *job, __global uchar *all, long step, long point) {
  __global const int *starts = LIST(int, job->set.starts);
  __global const clmv_word *samples =
      LIST(clmv_word, job->points.samples) + step * job->points.sample_count;
  real sum = -0.0f; /* which adds nothing to any number */
  for (int tap = starts[point]; tap < starts[point + 1]; tap++)
    sum +=
        LIST(real, job->set.weights)[tap] * CELL_TO_REAL(samples[LIST(int, job->set.numbers)[tap]]);
  LIST(real, job->set.rows)[step * job->count + point] = sum;
}

CLMV_INLINE void visit(const clmvi_point_job *job, __global uchar *all, __global uchar *array,
                       long mark) {
  __global const clmvi_visit *own =
      LIST(clmvi_visit, job->points.visits) + mark * job->probes + job->probe;
  const bool adds = own->first_addend < own->end_addend;
  if (!adds && own->sample < 0)
    return;
  __global const int *index = LIST(int, job->cells) + 3 * mark;
  const long at = job->array.offset + (long)index[CLMVI_Z] * job->array.plane +
                  (long)index[CLMVI_Y] * job->array.row + index[CLMVI_X];
  const clmv_word cell =
      clmv_add_sources(clmv_get(array, at, SIZE), SIZE, own, LIST(clmv_word, job->points.addends));
  if (adds)
    clmv_put(array, at, SIZE, cell);
  if (own->sample >= 0)
    LIST(clmv_word, job->points.samples)[own->sample] = cell;
}

__kernel void clmv_series(const clmvi_point_job job, __global uchar *all, __global uchar *array) {
  const long number = get_global_id(0);
  const long step = get_global_id(1);
  if (number >= job.count || step >= job.steps)
    return;
  if (JOB == CLMVI_SPREAD)
    spread(&job, all, step, number);
  else if (JOB == CLMVI_COLLECT)
    collect(&job, all, step, number);
  else
    visit(&job, all, array, number);
}
