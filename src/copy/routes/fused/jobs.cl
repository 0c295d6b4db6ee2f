/* What both shapes of the kernel for jobs share. The includer defines JOB, the type of a job, and
 * has load_number and store_number. */
#include "../shared/buffers.cl"
#include "../shared/lookups.cl"
#include "parameters.h"

typedef struct operands {
  __global uchar *dst, *bad_indices;
  __global const uchar *src, *table;
  side sides[2];
} operands;

/* Their initialiser. FIND gives a buffer by its index. */
#define LISTED(lookup, FIND) SIDE_OF(lookup, FIND((lookup).buffer))
#define OPERANDS_OF(job, FIND)                                                                     \
  {                                                                                                \
    FIND((job)->walk.dst_buffer), FIND((job)->bad_indices_buffer), FIND((job)->walk.src_buffer),   \
        table, {                                                                                   \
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
 */
#define HAS_FORM(form)                                                                             \
  ((FORM0 == (form)) | (FORM1 == (form)) | (FORM2 == (form)) | (FORM3 == (form)) |                 \
   (FORM4 == (form)) | (FORM5 == (form)))

/* This is a constant unless the launch has both plain walks and other jobs. */
#if !HAS_FORM(CLMVI_WALK_FORM)
#define IS_WALK(job) false
#elif FORM1 == 0
#define IS_WALK(job) true
#else
#define IS_WALK(job) ((job)->form == CLMVI_WALK_FORM)
#endif

/* Calls CALL(form, lanes) for any other job, with constants as far as they are known. */
#define TRY_FORM(known, next, CALL)                                                                \
  if ((known) == CLMVI_ANY_FORM)                                                                   \
    CALL(job->form, ANY_LANES);                                                                    \
  else if ((known) > CLMVI_WALK_FORM && ((next) == 0 || job->form == (known)))                     \
    CALL((uint)(known), CLMVI_LANES_OF(known));                                                    \
  else
#define WITH_FORM(CALL)                                                                            \
  TRY_FORM(FORM0, FORM1, CALL)                                                                     \
  TRY_FORM(FORM1, FORM2, CALL)                                                                     \
  TRY_FORM(FORM2, FORM3, CALL)                                                                     \
  TRY_FORM(FORM3, FORM4, CALL)                                                                     \
  TRY_FORM(FORM4, FORM5, CALL)                                                                     \
  TRY_FORM(FORM5, 0, CALL)(void) 0
