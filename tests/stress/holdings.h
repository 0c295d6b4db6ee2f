/* Counts what the library holds. A program that uses this links the library's objects, and wraps
 * the allocator's functions. */
#ifndef CLMOVE_TESTS_STRESS_HOLDINGS_H
#define CLMOVE_TESTS_STRESS_HOLDINGS_H

#include "tests/support/fixture.h"

typedef struct holdings {
  long blocks, bytes; /* of the library and the test; those of the drivers are not seen */
  cl_uint references; /* to the cl_context: on PoCL each buffer, queue, program and event has one */
} holdings;

holdings holdings_now(void);

/* For a warm program, after more of the same work. */
void assert_no_growth_since(holdings warm);

/* For a program that has released all that it made. */
void assert_nothing_left_since(holdings before);

#endif
