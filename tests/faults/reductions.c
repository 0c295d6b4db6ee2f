/* Reductions. */
#include "scenarios.h"

enum { SUM, DOT, IN_PARTS };

static void play_reduction(const scenario *what) {
  const memory *terms = new_line(what->src, LINE(1, 2, 3, 4));
  memory *result = new_line(what->dst, LINE(0));
  if (what->variant == DOT) {
    RETRY(clmv_enqueue_dot(on.context, queue, &result->view, &terms->view, &terms->view, LINK));
    expect_line(result, LINE(30));
    return;
  }
  /* So many terms take a second launch, which merges their parts. */
  const int32_t repeats = what->variant == IN_PARTS ? 1 << 15 : 1;
  clmv_view src = terms->view;
  OK(clmv_view_broadcast(&src, SHAPE(repeats, 4)));
  RETRY(clmv_enqueue_reduce(on.context, queue, &result->view, &src, CLMV_REDUCTION_SUM, LINK));
  expect_line(result, LINE(10 * repeats));
}

const scenario REDUCTION_SCENARIOS[] = {
    {.name = "reduction in parts", play_reduction, BUFFER, BUFFER, .variant = IN_PARTS},
    {.name = "reduction of pinned memory", play_reduction, PINNED, PINNED, .variant = SUM},
    {.name = "dot product of host arrays", play_reduction, BUFFER, PAGEABLE, .variant = DOT},
    {0}};
