/* What both shapes of the route compute share. The includer defines JOB, the type of a job, and has
 * load_number and store_number. */
#include "buffers.cl"

enum { DST, SRC };

/* One side of a job. */
typedef struct side {
  clmvi_lookup lookup;
  __global const uchar *list;
  uint mark; /* the lowest bad position that this work-item has met */
} side;

typedef struct operands {
  __global uchar *dst, *marks;
  __global const uchar *src, *table;
  side sides[2];
} operands;

/* Their initialiser. FIND gives a buffer by its index. */
#define SIDE_OF(list, FIND) {list, FIND((list).buffer) + (list).offset, CLMVI_NO_MARK}
#define OPERANDS_OF(job, FIND)                                                                     \
  {                                                                                                \
    FIND((job)->walk.dst_buffer), FIND((job)->marks_buffer), FIND((job)->walk.src_buffer), table,  \
    {                                                                                              \
      SIDE_OF((job)->lists[DST], FIND), SIDE_OF((job)->lists[SRC], FIND)                           \
    }                                                                                              \
  }

INLINE uint position_of(JOB *job, uint chunk) {
  const uint step = divide(chunk, job->period);
  return job->first_position + step - divide(step, job->positions) * job->positions.value;
}

/* `number` is that of the side's lookup. */
INLINE long read_index(const side *one, uint number, uint position) {
  __global const uchar *entry = one->list + position * one->lookup.stride;
  if (number == 0)
    return position;
  if (SIZE(number) == 8)
    return *(__global const long *)entry;
  const int index = *(__global const int *)entry;
  return KIND(number) == CLMVI_SIGNED ? index : (long)(uint)index;
}

/* Adds the offset of an index's row, or marks the index as bad and returns false. */
INLINE bool find_row(side *one, long index, uint position, long *offset) {
  const long row = index < 0 ? index + one->lookup.wrap : index;
  if ((ulong)row >= (ulong)one->lookup.rows) {
    one->mark = min(one->mark, position);
    return false;
  }
  *offset += row * one->lookup.row_stride;
  return true;
}

INLINE bool look_up(side *one, uint position, long *offset) {
  return find_row(one, read_index(one, one->lookup.number, position), position, offset);
}

INLINE void report_marks(JOB *job, const operands *all) {
#pragma unroll
  for (int i = DST; i <= SRC; i++)
    if (all->sides[i].mark != CLMVI_NO_MARK)
      atomic_min((__global uint *)all->marks + job->first_mark + i, all->sides[i].mark);
}

/* Adds up one number of all the rows that go to one row of dst, in the order of the list. */
INLINE void sum_group(uint form, JOB *job, operands *all, uint group, __global uchar *dst,
                      __global const uchar *src) {
  __global const uint *starts = (__global const uint *)(all->table + job->groups.starts);
  __global const uint *order = (__global const uint *)(all->table + job->groups.order);
  ulong sum = load_number(form, CLMVI_DST_SIZE(form), dst);
  for (uint k = starts[group], end = starts[group + 1]; k < end; k++) {
    long offset = 0;
    if (look_up(&all->sides[SRC], order[k], &offset))
      sum = compute(form, load_number(form, CLMVI_SRC_SIZE(form), src + offset), sum);
  }
  store_number(form, CLMVI_DST_SIZE(form), dst, sum);
}

/* FORM0 to FORM5 are the forms that the launch has, and then zeros. The last may be CLMVI_ANY_FORM.
 * This calls CALL(form, lanes) for the job's, with constants as far as they are known. */
#define TRY_FORM(known, next, CALL)                                                                \
  if ((known) == CLMVI_ANY_FORM)                                                                   \
    CALL(job->form, ANY_LANES);                                                                    \
  else if ((known) != 0 && ((next) == 0 || job->form == (known)))                                  \
    CALL((uint)(known), CLMVI_LANES_OF(known));                                                    \
  else
#define WITH_FORM(CALL)                                                                            \
  TRY_FORM(FORM0, FORM1, CALL)                                                                     \
  TRY_FORM(FORM1, FORM2, CALL)                                                                     \
  TRY_FORM(FORM2, FORM3, CALL)                                                                     \
  TRY_FORM(FORM3, FORM4, CALL)                                                                     \
  TRY_FORM(FORM4, FORM5, CALL)                                                                     \
  TRY_FORM(FORM5, 0, CALL)(void) 0
