/* What a stencil computes, on small grids with known results. */
#include "tests/support/stencils.h"

static const char SUM[] = "u_next = u(-1) + u(1);";

static const clmv_stencil_options *pins_for(int i) {
  static clmv_stencil_options pins;
  pins = *PINS(.schedule = i < 2 ? CLMV_SCHEDULE_RESIDENT : CLMV_SCHEDULE_PLAIN, .depth = 2,
               .device_shape = i % 2 ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU);
  return &pins;
}

TEST(the_rule_holds_at_every_step_of_a_launch) {
  for (int i = 0; i < 6; i++) {
    const clmv_view u = grid_of(SHAPE(4), CELLS(1, 2, 3, 4));
    clmv_stencil stencil =
        stencil_of(SUM, u, i < 3 ? CLMV_RULE_EDGE : CLMV_RULE_CONSTANT, pins_for(i % 3));
    assert_int_equal(stencil_info(stencil).depth, i % 3 < 2 ? 2 : 1);
    advance(stencil, 2);
    check_grid(u, i < 3 ? CELLS(7, 9, 11, 13) : CELLS(4, 8, 7, 6));
    release_both(stencil, u);
  }
}

TEST(the_result_is_in_the_field_after_any_number_of_steps) {
  const clmv_view u = grid_of(SHAPE(13), CELLS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  clmv_stencil stencil = stencil_of("u_next = u(1) + 100;", u, CLMV_RULE_WRAP, PINS(.depth = 4));
  const int64_t runs[] = {10, 11, 3, 8, 0, 1};
  for (int64_t i = 0, total = 0; i < 6; i++) {
    advance(stencil, runs[i]);
    total += runs[i];
    int32_t expected[13];
    for (int x = 0; x < 13; x++)
      expected[x] = (int32_t)((x + total) % 13 + 100 * total);
    check_grid(u, expected);
    assert_int_equal(stencil_info(stencil).step, total);
  }
  release_both(stencil, u);
}

TEST(the_step_and_the_params_change_without_a_build) {
  const clmv_view u = grid_of(SHAPE(3), CELLS(0, 0, 0)), first = grid_of(SHAPE(3), CELLS(1, 2, 3)),
                  second = grid_of(SHAPE(4), CELLS(0, 40, 50, 60));
  clmv_stencil stencil =
      draft("u_next = k * CLMV_STEP + t[CLMV_INDEX(0)];", u, CLMV_RULE_EDGE, NULL);
  OK(clmv_stencil_add_param(stencil, "k", CLMV_TYPE_INT16, &(int16_t){-100}));
  OK(clmv_stencil_add_array_param(stencil, "t", &first));
  OK(clmv_stencil_build(stencil));
  const size_t programs = context_info(on.context).programs_built;
  advance(stencil, 3);
  check_grid(u, CELLS(-199, -198, -197));
  REFUSED(clmv_stencil_set_param(stencil, "k", CLMV_TYPE_DOUBLE, &(double){1}), CLMV_ERROR_TYPE,
          "has the type int16");
  OK(clmv_stencil_set_param(stencil, "k", CLMV_TYPE_INT16, &(int16_t){1000}));
  OK(clmv_stencil_set_step(stencil, 7));
  OK(rebind_one(stencil, "t", sliced(second, 0, 1, 3, 1)));
  advance(stencil, 1);
  check_grid(u, CELLS(7040, 7050, 7060));
  assert_int_equal(context_info(on.context).programs_built, programs);
  assert_int_equal(references(first.buffer), 1);
  release_both(stencil, u);
  OK(clReleaseMemObject(first.buffer));
  OK(clReleaseMemObject(second.buffer));
}

TEST(two_arrays_can_take_turns_and_need_one_copy) {
  clmv_view pair[] = {grid_of(SHAPE(4), CELLS(1, 2, 3, 4)), grid_of(SHAPE(4), NULL)};
  clmv_stencil stencil = stencil_of(SUM, pair[0], CLMV_RULE_EDGE, NULL);
  OK(advance_into(stencil, 1, pair[1]));
  check_grid(pair[0], CELLS(1, 2, 3, 4));
  OK(rebind_one(stencil, "u", pair[1]));
  OK(advance_into(stencil, 1, pair[0]));
  check_grid(pair[0], CELLS(7, 9, 11, 13));
  check_grid(pair[1], CELLS(3, 4, 6, 7));
  assert_int_equal(stencil_info(stencil).temporary_bytes, bytes_of(pair[0]));
  release_both(stencil, pair[0]);
  OK(clReleaseMemObject(pair[1].buffer));
}

TEST(a_strided_field_compiles_and_allocates_nothing_in_a_run) {
  const clmv_view all = grid_of(SHAPE(8), CELLS(1, -1, 2, -1, 3, -1, 4, -1));
  clmv_stencil stencil = stencil_of(SUM, sliced(all, 0, 0, 4, 2), CLMV_RULE_EDGE, PINS(.depth = 1));
  const size_t programs = context_info(on.context).programs_built,
               bytes = stencil_info(stencil).temporary_bytes;
  advance(stencil, 2);
  check_grid(all, CELLS(7, -1, 9, -1, 11, -1, 13, -1));
  assert_int_equal(context_info(on.context).programs_built, programs);
  assert_int_equal(stencil_info(stencil).temporary_bytes, bytes);
  release_both(stencil, all);
}

/* Real neighbours differ by one. Any others would index far outside the table, or loop for ever. */
TEST(the_body_never_sees_meaningless_cells) {
  enum { ROWS = 9, COLUMNS = 70 };
  int32_t cells[ROWS * COLUMNS];
  const clmv_view table = grid_of(SHAPE(1), CELLS(1));
  for (int i = 0; i < 6; i++) {
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
      cells[cell] = cell / COLUMNS + cell % COLUMNS;
    const clmv_view u = grid_of(SHAPE(ROWS, COLUMNS), cells);
    clmv_stencil stencil =
        draft("long rise = (long)u(1,1) - u(-1,-1);\n"
              "u_next = u(0,0) + 0 * step[0] + step[(rise - 4) << 28] - 1;",
              u, CLMV_RULE_KEEP,
              PINS(.schedule = i < 4    ? CLMV_SCHEDULE_STREAMED + i / 2
                               : i == 4 ? CLMV_SCHEDULE_PLAIN
                                        : CLMV_SCHEDULE_LOCAL,
                   .depth = 3,
                   .device_shape = i % 2 && i < 4 ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU));
    OK(clmv_stencil_add_array_param(stencil, "step", &table));
    OK(clmv_stencil_build(stencil));
    advance(stencil, 4);
    check_grid(u, cells);
    OK(clmv_context_check_indices(on.context, on.queue, NULL));
    release_both(stencil, u);
  }
  OK(clReleaseMemObject(table.buffer));
}

TEST(loops_and_macros_read_what_plain_offsets_would) {
  const char *bodies[] = {
      "int sum = 0;\nfor (int i = -1; i <= 1; i++) sum += u_at(i, i);\nu_next = sum;",
      "#define AT(f, i) f(i, i)\nu_next = AT(u, -1) + AT(u, 0) + AT(u, 1);",
      "u_next = u(-1,-1) + u\\\n(0,0) + u /* ( */ (1, 2 - 1); // u(0,1)"};
  for (int i = 0; i < 3; i++) {
    const clmv_view u = grid_of(SHAPE(2, 3), CELLS(1, 2, 3, 10, 20, 30));
    clmv_stencil stencil = stencil_of(bodies[i], u, CLMV_RULE_CONSTANT,
                                      PINS(.depth = 2, .device_shape = CLMV_DEVICE_SHAPE_GPU));
    advance(stencil, 1);
    check_grid(u, CELLS(21, 32, 3, 10, 21, 32));
    release_both(stencil, u);
  }
}

TEST(a_stray_read_touches_no_memory_and_is_raised_once) {
  const char *bodies[] = {"u_next = t[u(0) << 28];", "u_next = *(t - (u(0) << 28));",
                          "u_next = u_at(u(0) << 28);"};
  const clmv_view table = grid_of(SHAPE(1), CELLS(0));
  for (int i = 0; i < 3; i++) {
    const clmv_view u = grid_of(SHAPE(4), CELLS(0, 0, 1, 0));
    clmv_stencil stencil = draft(bodies[i], u, CLMV_RULE_EDGE, pins_for(i));
    OK(clmv_stencil_add_array_param(stencil, "t", &table));
    OK(clmv_stencil_build(stencil));
    advance(stencil, 1);
    release_both(stencil, u);
    REFUSED(clmv_context_check_indices(on.context, on.queue, NULL), CLMV_ERROR_INDEX,
            i < 2 ? "outside the table t" : "u_at with an offset beyond the radius");
    OK(clmv_context_check_indices(on.context, on.queue, NULL));
  }
  OK(clReleaseMemObject(table.buffer));
}

TEST(weights_correlate) {
  const clmv_view u = grid_of(SHAPE(2, 3), CELLS(1, 2, 3, 4, 5, 6));
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create_from_weights(on.context, &u, &wraps, (int64_t[]){1, 3},
                                      (double[]){100, 0, -1}, NULL, &stencil));
  OK(clmv_stencil_build(stencil));
  advance(stencil, 1);
  check_grid(u, CELLS(298, 97, 199, 595, 394, 496));
  release_both(stencil, u);
}

/* The square of 1 + 2^-12 has a last bit that only a fused operation keeps. */
TEST(products_are_rounded_unless_the_body_says_fma) {
  const float cells[] = {1 + 0x1p-12F, 1 + 0x1p-12F};
  clmv_view u = grid_of(SHAPE(2), (const int32_t *)cells);
  u.type = CLMV_TYPE_FLOAT;
  clmv_stencil stencil =
      stencil_of("u_next = CLMV_INDEX(0) ? fma(u(0), u(-1), -1.0f) : u(0) * u(1) - 1;", u,
                 CLMV_RULE_EDGE, NULL);
  advance(stencil, 1);
  check_grid(u, (float[]){0x1p-11F, 0x1p-11F + 0x1p-24F});
  release_both(stencil, u);
}

TEST(measuring_leaves_the_fields_alone_and_its_choice_can_be_pinned) {
  const clmv_view u = grid_of(SHAPE(4), CELLS(1, 2, 3, 4));
  clmv_stencil stencil =
      stencil_of(SUM, u, CLMV_RULE_EDGE,
                 PINS(.measure = CL_TRUE, .depth = 1, .device_shape = CLMV_DEVICE_SHAPE_CPU));
  const char *text = NULL;
  OK(clmv_stencil_explain(stencil, &text));
  assert_non_null(strstr(text, "the choice of 3 that were timed"));
  const clmv_stencil_info chosen = stencil_info(stencil);
  assert_int_equal(chosen.step, 0);
  advance(stencil, 1);
  OK(clmv_stencil_release(stencil));
  stencil =
      stencil_of(SUM, u, CLMV_RULE_EDGE,
                 PINS(.schedule = chosen.schedule, .depth = chosen.depth, .tile = {chosen.tile[0]},
                      .item = {chosen.item[0]}, .device_shape = CLMV_DEVICE_SHAPE_CPU));
  assert_int_equal(stencil_info(stencil).tile[0], chosen.tile[0]);
  advance(stencil, 1);
  check_grid(u, CELLS(7, 9, 11, 13));
  release_both(stencil, u);
}

TEST(an_empty_grid_counts_its_steps_and_has_an_event) {
  clmv_stencil stencil =
      stencil_of("u_next = u(0,1);", typed(CLMV_TYPE_INT32, SHAPE(0, 5)), CLMV_RULE_EDGE, NULL);
  cl_event done = NULL;
  OK(clmv_enqueue_stencil(stencil, on.queue, 5, 0, NULL, &done));
  OK(clWaitForEvents(1, &done));
  assert_int_equal(stencil_info(stencil).step, 5);
  OK(clReleaseEvent(done));
  OK(clmv_stencil_release(stencil));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_rule_holds_at_every_step_of_a_launch),
      cmocka_unit_test(the_result_is_in_the_field_after_any_number_of_steps),
      cmocka_unit_test(the_step_and_the_params_change_without_a_build),
      cmocka_unit_test(two_arrays_can_take_turns_and_need_one_copy),
      cmocka_unit_test(a_strided_field_compiles_and_allocates_nothing_in_a_run),
      cmocka_unit_test(the_body_never_sees_meaningless_cells),
      cmocka_unit_test(loops_and_macros_read_what_plain_offsets_would),
      cmocka_unit_test(a_stray_read_touches_no_memory_and_is_raised_once),
      cmocka_unit_test(weights_correlate),
      cmocka_unit_test(products_are_rounded_unless_the_body_says_fma),
      cmocka_unit_test(measuring_leaves_the_fields_alone_and_its_choice_can_be_pinned),
      cmocka_unit_test(an_empty_grid_counts_its_steps_and_has_an_event),
  };
  return RUN_TESTS(tests);
}
