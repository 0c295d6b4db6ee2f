/* The work on points that lies outside a pass, for arrays of reals of SIZE bytes. A work-item takes
 * one point of a set in one step, one mark, or one word of the directory. JOB is one of
 *
 *     CLMVI_SPREAD       a source's value becomes an addend for each of its taps
 *     CLMVI_COLLECT      the samples of a receiver's taps become its value
 *     CLMVI_VISIT        an array in memory gets a step's addends, and gives its samples
 *     CLMVI_LIST_MARKS   makes the directory
 *     CLMVI_MAP_MARKS    sets the bits of a zeroed map */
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
  CLMV_IN_ORDER
  for (int tap = starts[point]; tap < starts[point + 1]; tap++)
    sum +=
        LIST(real, job->set.weights)[tap] * CELL_TO_REAL(samples[LIST(int, job->set.numbers)[tap]]);
  LIST(real, job->set.rows)[step * job->count + point] = sum;
}

/* A mark's cell among those of the arrays, in the order of memory. */
CLMV_INLINE long cell_of(const clmvi_point_job *job, __global uchar *all, long mark) {
  return LIST(long, job->places)[mark] - job->first_cell;
}

CLMV_INLINE bool is_meant(const clmvi_point_job *job, long cell) {
  return cell >= job->low && cell < job->high;
}

CLMV_INLINE void list_marks(const clmvi_point_job *job, __global uchar *all, long word) {
  const int row_words = (job->columns + CLMVI_MARKS - 1) / CLMVI_MARKS;
  const int x = (int)(word % row_words) * CLMVI_MARKS;
  const long first = word / row_words * job->columns + x;
  const long end = first + min((int)CLMVI_MARKS, job->columns - x);
  long before = 0;
  for (long after = job->marks; before < after;) {
    const long middle = (before + after) / 2;
    if (cell_of(job, all, middle) < first)
      before = middle + 1;
    else
      after = middle;
  }
  uint bits = 0;
  for (long mark = before; mark < job->marks && cell_of(job, all, mark) < end; mark++)
    bits |= 1u << (int)(cell_of(job, all, mark) - first);
  LIST(uint2, job->points.directory)[word] = (uint2)(bits, (uint)before);
}

CLMV_INLINE void map_mark(const clmvi_point_job *job, __global uchar *all, long mark) {
  const long cell = cell_of(job, all, mark);
  if (!is_meant(job, cell))
    return;
  const long z = cell / job->plane_cells;
  const long word = z / CLMVI_MARKS * job->plane_cells + cell % job->plane_cells;
  atomic_or(LIST(uint, job->points.map) + word, 1u << (int)(z % CLMVI_MARKS));
}

CLMV_INLINE void visit(const clmvi_point_job *job, __global uchar *all, __global uchar *array,
                       long mark) {
  __global const clmvi_visit *own =
      LIST(clmvi_visit, job->points.visits) + mark * job->probes + job->probe;
  const bool adds = own->first_addend < own->end_addend;
  const long place = cell_of(job, all, mark);
  if ((!adds && own->sample < 0) || !is_meant(job, place))
    return;
  const long row = place / job->columns;
  const long at = job->array.offset + row / job->rows * job->array.plane +
                  row % job->rows * job->array.row + place % job->columns;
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
  else if (JOB == CLMVI_VISIT)
    visit(&job, all, array, number);
  else if (JOB == CLMVI_LIST_MARKS)
    list_marks(&job, all, number);
  else
    map_mark(&job, all, number);
}
