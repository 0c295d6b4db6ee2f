/* What both shapes of the route compute share. The includer defines JOB, the type of a job, and has
 * load_number and store_number. */
#include "../shared/buffers.cl"
#include "../shared/lookups.cl"

typedef struct operands {
  __global uchar *dst, *marks;
  __global const uchar *src, *table;
  side sides[2];
} operands;

/* Their initialiser. FIND gives a buffer by its index. */
#define LISTED(lookup, FIND) SIDE_OF(lookup, FIND((lookup).buffer))
#define OPERANDS_OF(job, FIND)                                                                     \
  {                                                                                                \
    FIND((job)->walk.dst_buffer), FIND((job)->marks_buffer), FIND((job)->walk.src_buffer), table,  \
    {                                                                                              \
      LISTED((job)->lists[DST], FIND), LISTED((job)->lists[SRC], FIND)                             \
    }                                                                                              \
  }

INLINE uint position_of(JOB *job, uint grain) {
  const uint index = divide(grain, job->period);
  return job->first_position + index - divide(index, job->positions) * job->positions.value;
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
