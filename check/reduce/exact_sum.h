/* The sum of some doubles without any rounding. A zeroed one is empty. */
#ifndef CLMOVE_CHECK_REDUCE_EXACT_SUM_H
#define CLMOVE_CHECK_REDUCE_EXACT_SUM_H

#include <clmove/clmove.h>

enum { EXACT_SUM_PLACES = 2400 };

typedef struct exact_sum {
  int64_t counts[EXACT_SUM_PLACES]; /* by binary place */
  double special;                   /* the sum of the terms that are not finite */
} exact_sum;

void exact_sum_add(exact_sum *sum, double term);

/* The nearest double. For a narrower type it is instead one that rounds to that as the sum does. */
double exact_sum_round(const exact_sum *sum, clmv_type type);

#endif
