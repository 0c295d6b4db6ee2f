/* Small halos with known results, and what a halo costs. */
#include "tests/support/halos.h"

typedef cl_int halo_call(clmv_halo, cl_command_queue, const clmv_halo_selection *, cl_uint,
                         const cl_event *, cl_event *);

static void check_alone(halo_call *call, clmv_field_options options, line before, line after) {
  const clmv_view view = view_of(&on, before);
  clmv_halo halo = built_halo(view, options);
  OK(call(halo, on.queue, NULL, 0, NULL, NULL));
  check_line(&on, view, after);
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(view.buffer));
}

static void check_pair(clmv_field_options options, const line before[2], const line after[2]) {
  const clmv_view views[] = {view_of(&on, before[0]), view_of(&on, before[1])};
  clmv_halo_group group = NULL;
  OK(group_of(2, (clmv_halo[]){halo_on(&on, views[0], options), halo_on(&on, views[1], options)},
              options.rule[0][0] == CLMV_RULE_WRAP, &group));
  OK(clmv_enqueue_halo_group_update(group, (cl_command_queue[]){on.queue, on.queue}, NULL, 0, NULL,
                                    NULL));
  for (int rank = 0; rank < 2; rank++) {
    check_line(&on, views[rank], after[rank]);
    OK(clReleaseMemObject(views[rank].buffer));
  }
  OK(clmv_halo_group_release(group));
}

#define WRAPS .rule = BOTH(CLMV_RULE_WRAP)

TEST(each_rule_pads_as_numpy_does) {
  const line before = LINE(0, 0, 1, 2, 3, 4, 0, 0);
  const line after[] = {LINE(7, 7, 1, 2, 3, 4, 7, 7), LINE(1, 1, 1, 2, 3, 4, 4, 4),
                        LINE(2, 1, 1, 2, 3, 4, 4, 3), LINE(3, 2, 1, 2, 3, 4, 3, 2),
                        LINE(3, 4, 1, 2, 3, 4, 1, 2), before};
  const int32_t seven = 7;
  for (clmv_rule rule = 0; clmv_rule_name(rule); rule++)
    check_alone(clmv_enqueue_halo_update,
                FIELD(.width = BOTH(2), .rule = BOTH(rule),
                      .value = BOTH(rule != CLMV_RULE_CONSTANT ? NULL : &seven)),
                before, after[rule]);
}

TEST(one_block_wraps_and_mirrors) {
  halo_call *update = clmv_enqueue_halo_update;
  check_alone(update, FIELD(.width = BOTH(1), WRAPS), LINE(0, 1, 2, 3, 0), LINE(3, 1, 2, 3, 1));
  check_alone(update,
              FIELD(.width = BOTH(2), .rule = {{CLMV_RULE_REFLECT, CLMV_RULE_SYMMETRIC}},
                    .sign = {{-1, 1}}),
              LINE(0, 0, 1, 2, 3, 4, 0, 0), LINE(-3, -2, 1, 2, 3, 4, 4, 3));
  check_alone(update, FIELD(.width = {{1, 4}}, WRAPS), LINE(0, 1, 2, 3, 0, 0, 0, 0),
              LINE(3, 1, 2, 3, 1, 2, 3, 1));
  check_alone(update, FIELD(.width = BOTH(1), WRAPS, .shared = {1}), LINE(0, 1, 2, 3, 1, 0),
              LINE(3, 1, 2, 3, 1, 2));
}

TEST(two_blocks_exchange) {
  check_pair(FIELD(.width = BOTH(1), WRAPS), (line[]){LINE(0, 1, 2, 3, 0), LINE(0, 4, 5, 6, 0)},
             (line[]){LINE(6, 1, 2, 3, 4), LINE(3, 4, 5, 6, 1)});
  /* The shared point differs between its holders, to show that neither writes it. */
  check_pair(FIELD(.width = BOTH(2), .rule = BOTH(CLMV_RULE_KEEP), .shared = {1}),
             (line[]){LINE(9, 9, 0, 1, 2, 3, 9, 9), LINE(9, 9, -3, 4, 5, 6, 9, 9)},
             (line[]){LINE(9, 9, 0, 1, 2, 3, 4, 5), LINE(1, 2, -3, 4, 5, 6, 9, 9)});
}

TEST(a_mirror_can_reach_the_neighbour) {
  check_pair(FIELD(.width = BOTH(2), .rule = BOTH(CLMV_RULE_REFLECT)),
             (line[]){LINE(0, 0, 1, 2, 0, 0), LINE(0, 0, 3, 4, 0, 0)},
             (line[]){LINE(3, 2, 1, 2, 3, 4), LINE(1, 2, 3, 4, 3, 2)});
}

TEST(ghosts_are_added_to_their_owners) {
  halo_call *add = clmv_enqueue_halo_accumulate;
  const line before = LINE(10, 1, 2, 3, 20);
  check_alone(add, FIELD(.width = BOTH(1), WRAPS), before, LINE(10, 21, 2, 13, 20));
  check_alone(add, FIELD(.width = BOTH(1), .rule = {{CLMV_RULE_SYMMETRIC}}, .sign = {{-1}}), before,
              LINE(10, -9, 2, 3, 20));
  check_alone(add, FIELD(.width = BOTH(1), WRAPS, .shared = {1}), LINE(10, 1, 2, 3, 4, 20),
              LINE(10, 5, 22, 13, 5, 20));
}

TEST(a_signalling_nan_keeps_its_bits) {
  const int32_t nan = 0x7fa00001;
  for (clmv_rule rule = 0; rule < CLMV_RULE_KEEP; rule++) {
    clmv_view view = view_of(&on, LINE(0, nan, nan, 0));
    view.type = CLMV_TYPE_FLOAT;
    clmv_halo halo =
        built_halo(view, FIELD(.width = BOTH(1), .rule = BOTH(rule),
                               .value = BOTH(rule != CLMV_RULE_CONSTANT ? NULL : &nan)));
    OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
    check_line(&on, view, LINE(nan, nan, nan, nan));
    OK(clmv_halo_release(halo));
    OK(clReleaseMemObject(view.buffer));
  }
}

enum { SIDE = 24, WIDTH = 3, FIELDS = 8 };

/* Separate cubes of different types. With `blocks`, it is the middle one of that grid. */
static clmv_halo cubes(clmv_rule rule, const int *blocks) {
  clmv_halo halo = NULL;
  OK(clmv_halo_create(on.context, NULL, &halo));
  for (int i = 0; i < FIELDS; i++) {
    clmv_view view = typed(i % 2 ? CLMV_TYPE_FLOAT : CLMV_TYPE_INT16, SHAPE(SIDE, SIDE, SIDE));
    clmv_field_options options = clmv_field_uniform(WIDTH, rule);
    options.sign[2][0] = rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT ? -1 : 1;
    view.buffer = device_buffer(&on, (size_t)4 * SIDE * SIDE * SIDE, NULL);
    OK(clmv_halo_add_field(halo, &view, &options));
    OK(clReleaseMemObject(view.buffer));
  }
  const cl_bool wraps = rule == CLMV_RULE_WRAP;
  if (blocks)
    OK(clmv_halo_set_grid(halo, 3, blocks, (cl_bool[]){wraps, wraps, wraps},
                          blocks[0] * blocks[1] * blocks[2] / 2));
  OK(clmv_halo_build(halo));
  return halo;
}

TEST(a_block_alone_takes_one_launch_and_no_memory) {
  for (clmv_rule rule = 0; rule < CLMV_RULE_KEEP; rule++) {
    clmv_halo halo = cubes(rule, (int[]){1, 1, 1});
    const clmv_halo_info info = halo_info(halo, CLMV_STAGE_UPDATE);
    assert_int_equal(info.pack_launches, 1);
    assert_int_equal(info.unpack_launches + info.messages + info.device_bytes, 0);
    OK(clmv_halo_release(halo));
  }
}

TEST(messages_are_one_for_each_rank_and_as_large_as_the_surface) {
  const int grids[][3] = {{3, 3, 3}, {11, 11, 11}, {2, 2, 2}};
  const int64_t inner = SIDE - 2 * WIDTH, surface = SIDE * SIDE * SIDE - inner * inner * inner;
  for (int i = 0; i < 3; i++) {
    clmv_halo halo = cubes(CLMV_RULE_WRAP, grids[i]);
    const clmv_halo_info info = halo_info(halo, CLMV_STAGE_UPDATE);
    assert_int_equal(info.messages, i < 2 ? 26 : 7);
    assert_int_equal(info.pack_launches, 1);
    assert_int_equal(info.unpack_launches, 1);
    assert_in_range(info.send_bytes, surface * 3 * FIELDS, surface * 3 * FIELDS + 26 * FIELDS * 15);
    assert_int_equal(info.device_bytes, 2 * info.send_bytes);
    const char *text = NULL;
    OK(clmv_halo_explain(halo, &text));
    assert_non_null(strstr(text, i < 2 ? "8 fields, 26 messages\npack: " : "rank 7: "));
    OK(clmv_halo_release(halo));
  }
}

TEST(a_prepared_call_builds_nothing_and_old_selections_come_back) {
  clmv_halo halo = cubes(CLMV_RULE_WRAP, NULL);
  OK(clmv_halo_prepare(halo, NULL, CLMV_STAGE_ACCUMULATE));
  const size_t programs = context_info(on.context).programs_built;
  OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
  OK(clmv_enqueue_halo_accumulate(halo, on.queue, NULL, 0, NULL, NULL));
  assert_int_equal(context_info(on.context).programs_built, programs);
  OK(clmv_halo_release(halo));

  int32_t cells[202] = {[100] = 5, [101] = 6};
  const clmv_view view = at(cells, typed(CLMV_TYPE_INT32, SHAPE(202)));
  halo = built_halo(view, clmv_field_uniform(100, CLMV_RULE_EDGE));
  OK(clmv_enqueue_halo_begin(halo, on.queue, SELECT(.depth = 1), 0, NULL, NULL));
  for (int depth = 2; depth < 100; depth++)
    OK(clmv_halo_prepare(halo, SELECT(.depth = depth), CLMV_STAGE_UPDATE));
  OK(clmv_enqueue_halo_end(halo, on.queue, 0, NULL, NULL));
  OK(clmv_enqueue_halo_update(halo, on.queue, SELECT(.depth = 2), 0, NULL, NULL));
  assert_memory_equal(&cells[97], ((int32_t[]){0, 5, 5, 5, 6, 6, 6, 0}), 8 * sizeof *cells);
  OK(clmv_halo_release(halo));
}

TEST(two_fields_swap_their_buffers) {
  const clmv_view u = view_of(&on, LINE(0, 1, 2, 0)), v = view_of(&on, LINE(0, 3, 4, 0));
  clmv_halo halo = halo_on(&on, u, clmv_field_uniform(1, CLMV_RULE_WRAP));
  OK(clmv_halo_add_field(halo, &v, &FIELD(.width = BOTH(1), .rule = BOTH(CLMV_RULE_EDGE))));
  OK(clmv_halo_build(halo));
  const clmv_halo_selection *first = SELECT(.field_count = 1, .fields = (size_t[]){0});
  OK(clmv_enqueue_halo_update(halo, on.queue, first, 0, NULL, NULL));
  OK(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&v, &u}));
  OK(clmv_enqueue_halo_update(halo, on.queue, first, 0, NULL, NULL));
  check_line(&on, u, LINE(2, 1, 2, 1));
  check_line(&on, v, LINE(4, 3, 4, 3));
  OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
  check_line(&on, u, LINE(1, 1, 2, 2));
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(u.buffer));
  OK(clReleaseMemObject(v.buffer));
}

TEST(a_field_moves_to_another_offset_of_its_buffer) {
  const clmv_view u = view_of(&on, LINE(0, 1, 2, 0, 9, 0, 3, 4, 0));
  const clmv_view second = sliced(u, 0, 5, 4, 1);
  clmv_halo halo = built_halo(sliced(u, 0, 0, 4, 1), clmv_field_uniform(1, CLMV_RULE_WRAP));
  OK(clmv_halo_rebind(halo, 1, (const clmv_view *[]){&second}));
  const size_t programs = context_info(on.context).programs_built;
  OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
  assert_int_equal(context_info(on.context).programs_built, programs);
  check_line(&on, u, LINE(0, 1, 2, 0, 9, 4, 3, 4, 3));
  OK(clmv_enqueue_halo_accumulate(halo, on.queue, NULL, 0, NULL, NULL));
  check_line(&on, u, LINE(0, 1, 2, 0, 9, 4, 6, 8, 3));
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(u.buffer));
}

TEST(the_interior_and_the_rim_cover_the_owned_cells_once) {
  for (int64_t length = 4; length < 10; length++) {
    int counts[9][9] = {0};
    clmv_halo halo = built_halo(at(counts, dense(sizeof(int), SHAPE(length, 9))),
                                FIELD(.width = {{2, 1}, {0, 3}}, .rule = BOTH(CLMV_RULE_KEEP)));
    for (int box = -1; box < 4; box++) {
      int64_t start[2], count[2];
      OK(box < 0 ? clmv_halo_get_interior(halo, 0, start, count)
                 : clmv_halo_get_rim(halo, 0, box / 2, box % 2, start, count));
      for (int64_t i = 0; i < count[0] * count[1]; i++)
        counts[start[0] + i / count[1]][start[1] + i % count[1]] += box < 0 ? 10 : 1;
    }
    for (int y = 0; y < 9; y++)
      for (int x = 0; x < 9; x++)
        assert_int_equal(counts[y][x], y >= 4 && y < length - 2 && x < 3
                                           ? 10
                                           : y >= 2 && y < length - 1 && x < 6);
    OK(clmv_halo_release(halo));
  }
}

TEST(a_split_is_as_even_as_can_be) {
  const int64_t expected[2][3][2] = {{{0, 4}, {4, 4}, {8, 3}}, {{0, 5}, {4, 4}, {7, 4}}};
  int64_t found[2];
  for (int i = 0; i < 6; i++) {
    OK(clmv_split(11, 3, i % 3, i / 3, &found[0], &found[1]));
    assert_memory_equal(found, expected[i / 3][i % 3], sizeof found);
  }
  REFUSED(clmv_split(-1, 3, 0, CL_TRUE, found, found), CLMV_ERROR_ARGUMENT, "-1 is negative");
  REFUSED(clmv_split(3, 0, 0, CL_FALSE, found, found), CLMV_ERROR_ARGUMENT, "not one of 0 parts");
}

TEST(a_split_of_too_few_points_ends_in_empty_blocks) {
  const struct {
    int64_t length;
    cl_bool shared;
    int64_t blocks[3][2];
  } cases[] = {{2, CL_FALSE, {{0, 1}, {1, 1}, {2, 0}}},
               {0, CL_FALSE, {{0, 0}, {0, 0}, {0, 0}}},
               {3, CL_TRUE, {{0, 2}, {1, 2}, {3, 0}}},
               {1, CL_TRUE, {{0, 1}, {1, 0}, {1, 0}}}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    for (int part = 0; part < 3; part++) {
      int64_t found[2];
      OK(clmv_split(cases[i].length, 3, part, cases[i].shared, &found[0], &found[1]));
      assert_memory_equal(found, cases[i].blocks[part], sizeof found);
    }
}

TEST(blocks_are_ranked_in_either_order) {
  const int blocks[] = {2, 3, 4};
  int place[3];
  OK(clmv_split_place(3, blocks, CLMV_ORDER_C, 9, place));
  assert_memory_equal(place, ((int[]){0, 2, 1}), sizeof place);
  OK(clmv_split_place(3, blocks, CLMV_ORDER_F, 9, place));
  assert_memory_equal(place, ((int[]){1, 1, 1}), sizeof place);
  REFUSED(clmv_split_place(3, blocks, CLMV_ORDER_F, 24, place), CLMV_ERROR_ARGUMENT,
          "not one of the grid's 24");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(clmv_split_place(3, blocks, 2, 0, place), CLMV_ERROR_ARGUMENT, "not a clmv_order");
  REFUSED(clmv_split_place(5, blocks, CLMV_ORDER_F, 0, place), CLMV_ERROR_ARGUMENT, "along 5 axes");
  REFUSED(clmv_split_place(2, (int[]){2, 0}, CLMV_ORDER_F, 0, place), CLMV_ERROR_ARGUMENT,
          "axis 1 has 0 blocks");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_rule_pads_as_numpy_does),
      cmocka_unit_test(one_block_wraps_and_mirrors),
      cmocka_unit_test(two_blocks_exchange),
      cmocka_unit_test(a_mirror_can_reach_the_neighbour),
      cmocka_unit_test(ghosts_are_added_to_their_owners),
      cmocka_unit_test(a_signalling_nan_keeps_its_bits),
      cmocka_unit_test(a_block_alone_takes_one_launch_and_no_memory),
      cmocka_unit_test(messages_are_one_for_each_rank_and_as_large_as_the_surface),
      cmocka_unit_test(a_prepared_call_builds_nothing_and_old_selections_come_back),
      cmocka_unit_test(two_fields_swap_their_buffers),
      cmocka_unit_test(a_field_moves_to_another_offset_of_its_buffer),
      cmocka_unit_test(the_interior_and_the_rim_cover_the_owned_cells_once),
      cmocka_unit_test(a_split_is_as_even_as_can_be),
      cmocka_unit_test(a_split_of_too_few_points_ends_in_empty_blocks),
      cmocka_unit_test(blocks_are_ranked_in_either_order),
  };
  return RUN_TESTS(tests);
}
