/* Reductions over all ranks: the bits of one process on random splits, and errors on every rank. */
#include "check/reduce/trial.h"
#include "world.h"

static cl_int call_on_all(const device *where, const reference_reduction *views) {
  if (views->is_dot)
    return clmv_mpi_dot(where->context, where->queue, &views->dst, &views->sources[0],
                        &views->sources[1], MPI_COMM_WORLD);
  return clmv_mpi_reduce(where->context, where->queue, &views->dst, &views->sources[0],
                         views->reduction, MPI_COMM_WORLD);
}

static cl_int reduce(clmv_view dst, clmv_view src, clmv_reduction reduction) {
  return clmv_mpi_reduce(on.context, on.queue, &dst, &src, reduction, MPI_COMM_WORLD);
}

TEST(any_split_has_the_bits_of_the_whole) {
  static const reduction_form FORMS[] = {
      {.type = CLMV_TYPE_FLOAT},
      {.type = CLMV_TYPE_DOUBLE, .is_dot = true},
      {.type = CLMV_TYPE_UINT64, .reduction = CLMV_REDUCTION_MIN}};
  for (uint64_t seed = 0; seed < 45; seed++) {
    const reduction_trial how = {&on,  FORMS[seed % 3], seed % 5 ? 4000 : 1 << 20, ranks,
                                 rank, call_on_all};
    assert_true(reduction_trial_run(&how, seed));
  }
}

/* The totals of so many outputs take two merges. */
TEST(many_outputs_meet_their_likes_in_ranks_with_other_layouts) {
  enum { SIDE = 300 };
  static float terms[SIDE][SIDE];
  static float sums[SIDE][SIDE];
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      *(rank % 2 ? &terms[x][y] : &terms[y][x]) = (float)(y * SIDE + x);
  const clmv_view square = typed(CLMV_TYPE_FLOAT, SHAPE(SIDE, SIDE));
  OK(reduce(at(sums, square), at(terms, rank % 2 ? transposed(square) : square),
            CLMV_REDUCTION_SUM));
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      assert_true(sums[y][x] == (float)(ranks * (y * SIDE + x)));
}

TEST(a_refusal_or_a_difference_fails_all_ranks_and_writes_nothing) {
  const bool is_last = rank == ranks - 1;
  float found[2] = {7, 7};
  const clmv_view dst = at(found, typed(CLMV_TYPE_FLOAT, SHAPE(2)));
  const clmv_view src = at((float[]){1, 2, 3, 4}, typed(CLMV_TYPE_FLOAT, SHAPE(2, 2)));
  REFUSED(reduce(dst, src, is_last ? CLMV_REDUCTION_MIN : CLMV_REDUCTION_MAX), CLMV_ERROR_MISMATCH,
          "differ in the reduction");
  REFUSED(reduce(sliced(dst, 0, 0, 1 + is_last, 1), src, CLMV_REDUCTION_SUM), CLMV_ERROR_MISMATCH,
          "differ in the shape of dst");
  clmv_view changed = src;
  changed.type = is_last ? CLMV_TYPE_INT32 : CLMV_TYPE_FLOAT;
  REFUSED(reduce(dst, changed, CLMV_REDUCTION_SUM), CLMV_ERROR_MISMATCH, "the type of the source");
  changed = dst;
  changed.strides[0] *= !is_last;
  REFUSED(reduce(changed, src, CLMV_REDUCTION_SUM), CLMV_ERROR_SELF_OVERLAP, "rank 2");
  REFUSED(clmv_mpi_dot(is_last ? NULL : on.context, on.queue, &dst, &src, &src, MPI_COMM_WORLD),
          CLMV_ERROR_ARGUMENT, "rank 2: context is NULL");
  REFUSED(reduce(dst, sliced(src, 0, 0, 0, 1), CLMV_REDUCTION_MAX), CLMV_ERROR_ARGUMENT,
          "src is empty");
  assert_true(found[0] == 7 && found[1] == 7);
  OK(reduce(dst, sliced(src, 0, 0, is_last, 1), CLMV_REDUCTION_MAX));
  assert_true(found[0] == 1 && found[1] == 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_split_has_the_bits_of_the_whole),
      cmocka_unit_test(many_outputs_meet_their_likes_in_ranks_with_other_layouts),
      cmocka_unit_test(a_refusal_or_a_difference_fails_all_ranks_and_writes_nothing),
  };
  world_open();
  if (ranks != 3)
    die("this test needs 3 ranks");
  return world_close(RUN_TESTS(tests));
}
