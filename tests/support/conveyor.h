/* A grid on the host whose cells tell which step it holds. Each step moves the rows up by one,
 * round a ring, and adds 1. */
#ifndef CLMOVE_TESTS_SUPPORT_CONVEYOR_H
#define CLMOVE_TESTS_SUPPORT_CONVEYOR_H

#include "tests/support/stencils.h"

enum {
  CONVEYOR_ROWS = 48,
  CONVEYOR_COLUMNS = 32,
  CONVEYOR_CELLS = CONVEYOR_ROWS * CONVEYOR_COLUMNS
};

static const char *const CONVEYOR_BODY = "u_next = u(1, 0) + 1 + 0 * u(-1, 0);";

/* Less than the two copies that a device keeps of it. */
static const size_t CONVEYOR_TIGHT_BYTES = sizeof(int32_t[CONVEYOR_CELLS]) * 3 / 2;

static inline clmv_view conveyor_view(int32_t *cells) {
  clmv_view view = typed(CLMV_TYPE_INT32, SHAPE(CONVEYOR_ROWS, CONVEYOR_COLUMNS));
  view.host = cells;
  return view;
}

static inline void conveyor_fill(int32_t *cells, int64_t step) {
  for (int64_t i = 0; i < CONVEYOR_CELLS; i++)
    cells[i] = (int32_t)(1000 * ((i + step * CONVEYOR_COLUMNS) % CONVEYOR_CELLS) + step);
}

static inline void conveyor_check(const void *cells, int64_t step) {
  int32_t expected[CONVEYOR_CELLS];
  conveyor_fill(expected, step);
  assert_int_equal(first_difference(cells, expected, sizeof expected), -1);
}

#endif
