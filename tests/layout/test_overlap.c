/* The overlap test, against marking every byte. */
#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "layout/overlap.h"
#include "tests/support/check.h"

enum { SPACE = 4096 };

/* Whether the view meets a marked byte. It marks its own bytes as it goes if `leave_marks`. */
static bool mark(unsigned char marks[SPACE], const clmv_view *view, bool leave_marks) {
  bool repeated = false;
  for (int64_t i = 0; i < reference_count(view); i++)
    for (size_t byte = 0; byte < view->element_size; byte++) {
      unsigned char *place = &marks[reference_offset(view, i) + byte];
      repeated |= *place != 0;
      *place |= leave_marks;
    }
  return repeated;
}

static clmv_view wild_view(uint64_t *random) {
  clmv_view view = {.offset = SPACE / 2 + random_below(random, 40)};
  view.element_size = 1 + random_below(random, 4);
  view.rank = (int)random_below(random, 5);
  for (int axis = 0; axis < view.rank; axis++) {
    view.shape[axis] = 1 + random_below(random, 5);
    view.strides[axis] = random_below(random, 161) - 80;
  }
  return view;
}

TEST(arbitrary_small_views_get_the_exact_answer) {
  int overlapping = 0;
  for (uint64_t seed = 0; seed < 50000; seed++) {
    uint64_t random = seed;
    const clmv_view a = wild_view(&random), b = wild_view(&random);
    unsigned char marks[SPACE] = {0};
    const bool itself = mark(marks, &a, true), other = mark(marks, &b, false);
    overlapping += other;
    if ((clmvi_view_check_distinct(&a) != CL_SUCCESS) != itself ||
        clmvi_views_overlap(&a, &b, 0) != (other ? CLMVI_OVERLAPS : CLMVI_DISJOINT))
      fail_msg("seed %d", (int)seed);
  }
  assert_in_range(overlapping, 5000, 45000);
}

typedef struct range {
  int64_t start, count, step;
} range;

static range random_range(uint64_t *random, int64_t length) {
  const int64_t step = 1 + random_below(random, 6),
                start = random_below(random, length < 8 ? length : 8);
  const int64_t most = (length - 1 - start) / step + 1;
  return (range){start, random_one_in(random, 4) ? 1 + random_below(random, most) : most, step};
}

/* Steps are at most 6 and starts below 8, so a common index shows early if there is one. */
static bool ranges_meet(range a, range b) {
  for (int64_t i = 0; i < a.count && i < 64; i++) {
    const int64_t distance = a.start + i * a.step - b.start;
    if (distance >= 0 && distance % b.step == 0 && distance / b.step < b.count)
      return true;
  }
  return false;
}

TEST(slices_of_one_huge_array_are_always_decided) {
  int overlapping = 0;
  for (uint64_t seed = 0; seed < 20000; seed++) {
    uint64_t random = seed;
    const int rank = 1 + (int)random_below(&random, random_one_in(&random, 4) ? 16 : 3);
    int64_t shape[CLMV_MAX_AXES];
    for (int axis = 0; axis < rank; axis++)
      shape[axis] = 1 + random_below(&random, INT64_C(1) << (54 / rank));
    clmv_view a = dense(1 + random_below(&random, 12), rank, shape), b = a;
    bool meet = true;
    for (int axis = 0; axis < rank; axis++) {
      const range x = random_range(&random, shape[axis]), y = random_range(&random, shape[axis]);
      meet = meet && ranges_meet(x, y);
      a = sliced(a, axis, x.start, x.count, x.step);
      b = sliced(b, axis, y.start + (y.count - 1) * y.step, y.count, -y.step);
    }
    int axes[CLMV_MAX_AXES];
    random_permutation(&random, rank, axes);
    OK(clmv_view_permute(&b, axes));
    OK(clmvi_view_check_distinct(&b));
    overlapping += meet;
    if (clmvi_views_overlap(&a, &b, 0) != (meet ? CLMVI_OVERLAPS : CLMVI_DISJOINT))
      fail_msg("seed %d", (int)seed);
  }
  assert_in_range(overlapping, 2000, 18000);
}

TEST(a_hard_destination_is_refused_and_not_searched) {
  uint64_t random = 1;
  clmv_view view = {.element_size = 1, .rank = CLMV_MAX_AXES};
  for (int axis = 0; axis < view.rank; axis++) {
    view.shape[axis] = 3;
    view.strides[axis] = (INT64_C(1) << 50) + random_below(&random, INT64_C(1) << 50);
  }
  REFUSED(clmvi_view_check_distinct(&view), CLMV_ERROR_SELF_OVERLAP, "too irregular");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arbitrary_small_views_get_the_exact_answer),
      cmocka_unit_test(slices_of_one_huge_array_are_always_decided),
      cmocka_unit_test(a_hard_destination_is_refused_and_not_searched),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
