/* What a halo refuses. */
#include "tests/support/halos.h"

static int32_t cells[4096];
static const clmv_field_options NO_GHOSTS = {.struct_size = sizeof NO_GHOSTS};

static clmv_view ints(int rank, const int64_t *shape) {
  return at(cells, typed(CLMV_TYPE_INT32, rank, shape));
}

static cl_int build(clmv_halo halo) {
  const cl_int status = clmv_halo_build(halo);
  clmv_halo_release(halo);
  return status;
}

static cl_int build_with(clmv_view view, clmv_field_options options) {
  return build(halo_on(&on, view, options));
}

TEST(bad_fields_are_refused_and_the_build_says_so_again) {
  const clmv_view row = ints(SHAPE(6));
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  REFUSED(build_with(row, FIELD(.width = {{1, -1}})), bad, "field 0: the high side of axis 0");
  REFUSED(build_with(row, FIELD(.width = BOTH(INT64_MAX))), bad, "not 0 to 2^60");
  REFUSED(build_with(row, FIELD(.width = BOTH(3))), bad, "width 3 and 3 leave no owned cell");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(build_with(row, FIELD(.rule = {{6}})), bad, "rule 6 of the low side");
  REFUSED(build_with(row, FIELD(.rule = {{CLMV_RULE_WRAP}})), bad, "both or neither");
  REFUSED(build_with(row, FIELD(.sign = {{2}})), bad, "a sign is 1 or -1");
  REFUSED(build_with(row, FIELD(.grid_axes = 2)), bad, "2 of its 1 axes");
  REFUSED(build_with(ints(SHAPE(2, 2, 2, 2, 2)), FIELD(.grid_axes = 0)), bad, "has 1 to 4");
  REFUSED(build_with(row, (clmv_field_options){0}), bad, "struct_size");
  REFUSED(build_with(ints(SHAPE(1)), FIELD(.rule = BOTH(CLMV_RULE_WRAP), .shared = {1})), bad,
          "only one point");
  REFUSED(build_with(at(cells, dense(4, SHAPE(6))),
                     FIELD(.rule = BOTH(CLMV_RULE_REFLECT), .sign = BOTH(-1))),
          CLMV_ERROR_TYPE, "opaque cannot be negated");
  clmv_view repeated = row;
  repeated.strides[0] = 0;
  REFUSED(build_with(repeated, FIELD(.grid_axes = 1)), CLMV_ERROR_SELF_OVERLAP, "field 0: ");
  clmv_halo halo = halo_on(&on, row, FIELD(.grid_axes = 1));
  const clmv_view later = at(cells + 5, row);
  clmv_halo_add_field(halo, &later, &NO_GHOSTS);
  REFUSED(build(halo), CLMV_ERROR_SELF_OVERLAP, "field 1: it overlaps field 0");
  OK(clmv_halo_create(on.context, NULL, &halo));
  REFUSED(build(halo), bad, "has no field");
  OK(clmv_halo_create(on.context, NULL, &halo));
  clmv_halo_add_field(halo, &row, NULL);
  REFUSED(build(halo), bad, "field 0: options is NULL, and a field needs widths");
  REFUSED(clmv_halo_create(NULL, NULL, &halo), bad, "context is NULL");
}

TEST(a_setting_without_effect_is_refused) {
  const clmv_view row = ints(SHAPE(6));
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  const int32_t five = 5;
  const int32_t seven = 7;
  REFUSED(build_with(row, NO_GHOSTS), bad, "every width is 0");
  REFUSED(build_with(row, FIELD(.width = BOTH(1), .rule = BOTH(CLMV_RULE_WRAP), .sign = BOTH(-1))),
          bad, "field 0: sign -1 would have no effect on the low side of axis 0: its rule is wrap");
  clmv_field_options inflow =
      FIELD(.width = BOTH(1), .rule = {{CLMV_RULE_CONSTANT, CLMV_RULE_EDGE}}, .value = BOTH(&five));
  OK(build_with(row, inflow));
  inflow.value[0][1] = &seven;
  REFUSED(build_with(row, inflow), bad, "value would have no effect on the high side of axis 0");
  REFUSED(build_with(row, FIELD(.width = {{0, 1}}, .value = {{&five}})), bad, "its width is 0");
  REFUSED(build_with(row, FIELD(.width = BOTH(1), .value = {{0}, {&five}})), bad,
          "not a grid axis");
  REFUSED(build_with(row, FIELD(.width = BOTH(1), .shared = {0, 1})), bad, "shared would have no");
  OK(build_with(row, FIELD(.rule = BOTH(CLMV_RULE_WRAP), .shared = {1})));
  clmv_halo halo = NULL;
  OK(clmv_halo_create(on.context, &(clmv_halo_options){sizeof(clmv_halo_options), .faces_only = 1},
                      &halo));
  OK(clmv_halo_add_field(halo, &row, &FIELD(.width = BOTH(1))));
  REFUSED(build(halo), bad, "(faces_only) would have no effect");
}

TEST(fields_in_sub_buffers_overlap_through_their_parent) {
  enum { ORIGIN = 4096 };
  cl_mem parent = device_buffer(&on, 2 * ORIGIN, NULL);
  cl_int status = CL_SUCCESS;
  cl_mem half = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){ORIGIN, ORIGIN}, &status);
  OK(status);
  const clmv_view row = typed(CLMV_TYPE_INT32, SHAPE(6));
  for (int apart = 0; apart < 2; apart++) {
    clmv_halo halo = halo_on(&on, on_device(half, row), FIELD(.grid_axes = 1));
    const clmv_view later = shifted(on_device(parent, row), ORIGIN + 20 + 4 * apart);
    REFUSED(clmv_halo_add_field(halo, &later, &NO_GHOSTS),
            apart ? CL_SUCCESS : CLMV_ERROR_SELF_OVERLAP,
            apart ? "" : "field 1: it overlaps field 0");
    OK(clmv_halo_release(halo));
  }
  OK(clReleaseMemObject(half));
  OK(clReleaseMemObject(parent));
}

TEST(rebinding_cannot_make_host_fields_overlap) {
  const clmv_view row = ints(SHAPE(6)), second = at(cells + 10, row), over = at(cells + 5, row),
                  beside = at(cells + 6, row);
  clmv_halo halo = halo_on(&on, row, FIELD(.width = BOTH(1)));
  OK(clmv_halo_add_field(halo, &second, &NO_GHOSTS));
  OK(clmv_halo_build(halo));
  REFUSED(clmv_halo_rebind(halo, 2, (const clmv_view *[]){NULL, &over}), CLMV_ERROR_REBIND,
          "fields 0 and 1 would overlap");
  REFUSED(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&over, NULL}), CLMV_ERROR_REBIND,
          "fields 0 and 1 would overlap");
  OK(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&beside, &row}));
  OK(clmv_halo_release(halo));
}

TEST(a_field_must_fit_a_buffer_that_kernels_can_read_and_write) {
  const cl_mem_flags flags[] = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE};
  for (int i = 0; i < 3; i++) {
    cl_mem buffer = device_buffer_with_flags(&on, i < 2 ? 24 : 20, NULL, flags[i]);
    REFUSED(build_with(on_device(buffer, dense(4, SHAPE(6))), FIELD(.width = BOTH(1))),
            i < 2 ? CLMV_ERROR_ACCESS : CLMV_ERROR_OUT_OF_BOUNDS, i < 2 ? "-only" : "byte 24");
    assert_int_equal(references(buffer), 1);
    OK(clReleaseMemObject(buffer));
  }
}

TEST(the_limits_are_stated) {
  /* Nothing is read before the refusal, so the memory need not exist. */
  REFUSED(build_with(ints(SHAPE(2001, 2001)), clmv_field_uniform(1000, CLMV_RULE_WRAP)),
          CLMV_ERROR_ARGUMENT, "more than 200000 boxes");
  REFUSED(build_with(ints(SHAPE(INT64_C(1) << 40)),
                     FIELD(.width = {{(INT64_C(1) << 40) - 1}}, .rule = BOTH(CLMV_RULE_WRAP))),
          CLMV_ERROR_ARGUMENT, "more than 200000 boxes");
  clmv_halo halo = halo_on(&on, ints(SHAPE(1)), FIELD(.grid_axes = 1));
  for (int i = 1; i <= CLMV_MAX_HALO_FIELDS; i++) {
    const clmv_view next = shifted(ints(SHAPE(1)), 4 * i);
    assert_int_equal(clmv_halo_add_field(halo, &next, &NO_GHOSTS) != CL_SUCCESS,
                     i == CLMV_MAX_HALO_FIELDS);
  }
  REFUSED(build(halo), CLMV_ERROR_ARGUMENT, "at most 1024 fields");
}

static cl_int build_on_grid(clmv_rule rule, int axes, const int *blocks, cl_bool periodic,
                            int rank) {
  clmv_halo halo = halo_on(&on, ints(SHAPE(6, 6)), clmv_field_uniform(1, rule));
  clmv_halo_set_grid(halo, axes, blocks, (cl_bool[]){periodic, periodic}, rank);
  return build(halo);
}

static cl_int build_beside(clmv_rule rule, int count, const int *directions) {
  clmv_halo halo = halo_on(&on, ints(SHAPE(6, 6)), clmv_field_uniform(1, rule));
  for (int i = 0; i < count; i++)
    clmv_halo_set_neighbour(halo, 2, &directions[2 * i], i);
  return build(halo);
}

TEST(a_bad_place_is_refused) {
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  const clmv_rule edge = CLMV_RULE_EDGE, wrap = CLMV_RULE_WRAP;
  const int square[] = {2, 2};
  REFUSED(build_on_grid(edge, 2, square, 1, 0), bad, "is periodic, and field 0 has the rule edge");
  REFUSED(build_on_grid(wrap, 2, square, 0, 0), bad, "axis 0 is not periodic");
  REFUSED(build_on_grid(edge, 2, square, 0, 4), bad, "rank 4 is not one of the grid's 4");
  REFUSED(build_on_grid(edge, 2, (int[]){2, 0}, 0, 0), bad, "axis 1 has 0 blocks");
  REFUSED(build_on_grid(edge, 2, (int[]){1 << 16, 1 << 16}, 0, 0), bad, "fewer than 2^31");
  REFUSED(build_on_grid(edge, 5, square, 0, 0), bad, "along 5 axes");
  REFUSED(build_on_grid(edge, 1, square, 0, 0), CLMV_ERROR_MISMATCH, "has 2 grid axes");
  REFUSED(build_beside(edge, 1, (int[]){0, 0}), bad, "the block itself");
  REFUSED(build_beside(edge, 1, (int[]){0, 2}), bad, "2 on axis 1");
  REFUSED(build_beside(wrap, 1, (int[]){0, 1}), bad, "only the high side has a neighbour");
  REFUSED(build_beside(edge, 2, (int[]){0, 1, -1, 0}), bad, "in the direction (-1, 1)");
}

static cl_int pair_with(clmv_view first, clmv_field_options ours, clmv_view second,
                        clmv_field_options theirs) {
  clmv_halo_group group = NULL;
  ours.grid_axes = theirs.grid_axes = 1;
  const cl_int status = group_of(
      2, (clmv_halo[]){halo_on(&on, first, ours), halo_on(&on, second, theirs)}, 0, &group);
  assert_null(group);
  return status;
}

TEST(neighbours_must_agree) {
  const cl_int differs = CLMV_ERROR_MISMATCH;
  const clmv_view view = ints(SHAPE(6, 3));
  const clmv_field_options one = FIELD(.width = BOTH(1)), two = FIELD(.width = BOTH(2));
  REFUSED(pair_with(view, one, ints(SHAPE(6, 4)), one), differs,
          "rank 0: rank 1, the neighbour along axis 0 in the direction (1), disagrees: in field 0, "
          "the owned length of axis 1 is 3 here and 4 there");
  REFUSED(pair_with(view, one, at(cells, typed(CLMV_TYPE_FLOAT, SHAPE(6, 3))), one), differs,
          "the type is int32 here and float there");
  REFUSED(pair_with(at(cells, dense(3, SHAPE(6))), one, at(cells, dense(5, SHAPE(6))), one),
          differs, "the element size is 3 here and 5 there");
  REFUSED(pair_with(view, one, ints(SHAPE(6)), one), differs, "the number of axes is 2 here");
  REFUSED(pair_with(view, one, view, two), differs, "the low width of axis 0 is 1 here and 2");
  REFUSED(pair_with(view, one, view, FIELD(.width = BOTH(1), .shared = {1})), differs, "shared");
  REFUSED(
      pair_with(view, two, ints(SHAPE(5, 3)), two), differs,
      "rank 1: the halo of field 0 is wider than this block: rank 0 needs 2 cells along axis 0");
  const clmv_field_options mirror = FIELD(.width = {{3, 0}}, .rule = BOTH(CLMV_RULE_REFLECT));
  REFUSED(pair_with(view, mirror, view, mirror), differs, "a mirror on axis 0 reaches rank 1");
}

TEST(a_group_needs_distinct_halos_that_name_each_other) {
  const int named[][2] = {{-2, -2}, {1, -1}, {2, 0}};
  const char *const words[] = {"no Cartesian grid or named", "not have rank 0 in the opposite",
                               "rank 2 is a neighbour, and there are 2 ranks"};
  clmv_halo_group group = NULL;
  for (int i = 0; i < 4; i++) {
    clmv_halo halos[2];
    for (int rank = 0; rank < 2; rank++) {
      halos[rank] = halo_on(&on, ints(SHAPE(6)), FIELD(.width = BOTH(1)));
      if (i > 0)
        OK(clmv_halo_set_neighbour(halos[rank], 1, (int[]){1 - 2 * rank},
                                   i < 3 ? named[i][rank] : 1 - rank));
    }
    REFUSED(clmv_halo_group_create(2, (clmv_halo[]){halos[0], halos[i < 3]}, &group),
            i == 1 ? CLMV_ERROR_MISMATCH : CLMV_ERROR_ARGUMENT,
            i < 3 ? words[i] : "also that of rank 0");
    OK(clmv_halo_release(halos[0]));
    OK(clmv_halo_release(halos[1]));
  }
  REFUSED(clmv_halo_group_create(0, NULL, &group), CLMV_ERROR_ARGUMENT, "not 0");
}

static cl_int rebind_to_buffer(clmv_halo halo, clmv_view view, cl_mem buffer) {
  view.buffer = buffer;
  return clmv_halo_rebind(halo, 1, (const clmv_view *[]){&view});
}

TEST(a_call_on_a_group_sees_the_buffers_that_rebinding_has_given_it) {
  const line before = LINE(0, 1, 0, 0, 2, 0);
  const clmv_view a = view_of(&on, before);
  const clmv_view b = view_of(&on, before);
  const clmv_view blocks[] = {sliced(a, 0, 0, 3, 1), sliced(b, 0, 3, 3, 1)};
  const clmv_field_options keep = clmv_field_uniform(1, CLMV_RULE_KEEP);
  const clmv_halo halos[] = {halo_on(&on, blocks[0], keep), halo_on(&on, blocks[1], keep)};
  clmv_halo_group group = NULL;
  OK(group_of(2, halos, CL_FALSE, &group));
  const cl_command_queue queues[] = {on.queue, new_queue(0)};
  OK(clmv_enqueue_halo_group_update(group, queues, SELECT(.depth = CLMV_NO_GHOSTS), 0, NULL, NULL));

  OK(rebind_to_buffer(halos[1], blocks[1], a.buffer));
  REFUSED(clmv_enqueue_halo_group_update(group, queues, NULL, 0, NULL, NULL), CLMV_ERROR_ARGUMENT,
          "ranks 0 and 1 share a buffer");
  check_line(&on, a, before);

  OK(rebind_to_buffer(halos[0], blocks[0], b.buffer));
  OK(clmv_enqueue_halo_group_update(group, queues, NULL, 0, NULL, NULL));
  OK(clFinish(queues[1]));
  check_line(&on, b, LINE(0, 1, 2, 0, 2, 0));
  check_line(&on, a, LINE(0, 1, 0, 1, 2, 0));
  OK(clmv_halo_group_release(group));
  OK(clReleaseCommandQueue(queues[1]));
  OK(clReleaseMemObject(a.buffer));
  OK(clReleaseMemObject(b.buffer));
}

TEST(a_group_refuses_to_run_on_blocks_that_rebinding_has_made_overlap) {
  const clmv_view a = view_of(&on, LINE(0, 1, 0));
  const clmv_view b = view_of(&on, LINE(0, 2, 0));
  const clmv_field_options keep = clmv_field_uniform(1, CLMV_RULE_KEEP);
  const clmv_halo halos[] = {halo_on(&on, a, keep), halo_on(&on, b, keep)};
  clmv_halo_group group = NULL;
  OK(group_of(2, halos, CL_FALSE, &group));
  const cl_command_queue queues[] = {on.queue, on.queue};

  /* This is also half of a swap, so the rebinding itself has to pass. */
  OK(rebind_to_buffer(halos[1], b, a.buffer));
  for (int tries = 0; tries < 2; tries++)
    REFUSED(clmv_enqueue_halo_group_update(group, queues, NULL, 0, NULL, NULL),
            CLMV_ERROR_SELF_OVERLAP, "rank 0: field 0 overlaps a field of rank 1");
  check_line(&on, a, LINE(0, 1, 0));

  OK(rebind_to_buffer(halos[0], a, b.buffer));
  OK(clmv_enqueue_halo_group_update(group, queues, NULL, 0, NULL, NULL));
  check_line(&on, b, LINE(0, 2, 1));
  check_line(&on, a, LINE(2, 1, 0));
  OK(clmv_halo_group_release(group));
  OK(clReleaseMemObject(a.buffer));
  OK(clReleaseMemObject(b.buffer));
}

TEST(bad_calls_write_nothing) {
  const line before = LINE(0, 1, 2, 0);
  const clmv_view view = view_of(&on, before), opaque = at(cells, dense(4, SHAPE(4)));
  const clmv_field_options wrap = clmv_field_uniform(1, CLMV_RULE_WRAP);
  const cl_int bad = CLMV_ERROR_ARGUMENT, early = CLMV_ERROR_STATE;
  clmv_halo halo = halo_on(&on, view, wrap);
  cl_command_queue queue = on.queue;
  int64_t box[1];
  REFUSED(clmv_enqueue_halo_update(halo, queue, NULL, 0, NULL, NULL), early, "not built");
  OK(clmv_halo_add_field(halo, &opaque, &wrap));
  OK(clmv_halo_build(halo));
  REFUSED(clmv_halo_build(halo), early, "built already");
  REFUSED(clmv_halo_add_field(halo, &view, &NO_GHOSTS), early, "built already");
  REFUSED(clmv_enqueue_halo_update(halo, NULL, NULL, 0, NULL, NULL), bad, "queue is NULL");
  REFUSED(clmv_enqueue_halo_update(halo, queue, NULL, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST,
          "wait_count");
  REFUSED(clmv_enqueue_halo_update(halo, queue, SELECT(.depth = 2), 0, NULL, NULL), bad,
          "largest width is 1");
  REFUSED(clmv_enqueue_halo_update(halo, queue, SELECT(1, (size_t[]){2}), 0, NULL, NULL), bad,
          "field 2 is selected");
  REFUSED(clmv_enqueue_halo_update(halo, queue, SELECT(1), 0, NULL, NULL), bad, "is NULL");
  REFUSED(clmv_enqueue_halo_accumulate(halo, queue, NULL, 0, NULL, NULL), CLMV_ERROR_TYPE,
          "field 1 has no number type");
  REFUSED(clmv_enqueue_halo_end(halo, queue, 0, NULL, NULL), early, "no update has begun");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(clmv_enqueue_halo_pack(halo, queue, NULL, 6, 0, NULL, NULL), bad, "not one of 0 to 5");
  REFUSED(clmv_halo_get_message(halo, NULL, 0, 0, &(clmv_halo_message){0}), bad, "0 messages");
  REFUSED(clmv_halo_get_interior(halo, 2, box, box), bad, "the halo has 2");
  REFUSED(clmv_halo_get_rim(halo, 0, 1, 0, box, box), bad, "no side 0 of axis 1");

  const clmv_view longer = sliced(view, 0, 0, 3, 1), hosted = at(cells + 8, dense(4, SHAPE(4)));
  REFUSED(clmv_halo_rebind(halo, 1, (const clmv_view *[]){&view}), bad, "2 fields, not 1");
  REFUSED(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&longer, NULL}), CLMV_ERROR_REBIND,
          "differ in shape");
  REFUSED(clmv_halo_rebind(halo, 2, (const clmv_view *[]){&hosted, NULL}), CLMV_ERROR_REBIND,
          "to[0]");

  OK(clmv_enqueue_halo_begin(halo, queue, SELECT(.depth = CLMV_NO_GHOSTS), 0, NULL, NULL));
  REFUSED(clmv_enqueue_halo_update(halo, queue, NULL, 0, NULL, NULL), early, "has not ended");
  REFUSED(clmv_halo_rebind(halo, 2, (const clmv_view *[]){NULL, NULL}), early, "cannot rebind");
  OK(clmv_enqueue_halo_end(halo, queue, 0, NULL, NULL));
  check_line(&on, view, before);
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(view.buffer));
}

TEST(a_halo_with_neighbours_needs_a_way_to_them) {
  clmv_halo halo = halo_on(&on, ints(SHAPE(6)), FIELD(.width = BOTH(1)));
  OK(clmv_halo_set_neighbour(halo, 1, (int[]){1}, 7));
  OK(clmv_halo_build(halo));
  REFUSED(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL), CLMV_ERROR_STATE,
          "no transport");
  OK(clmv_halo_release(halo));

  clmv_halo_group group = NULL;
  halo = halo_on(&on, ints(SHAPE(6)), FIELD(.width = BOTH(1)));
  OK(group_of(1, &halo, CL_FALSE, &group));
  REFUSED(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL), CLMV_ERROR_STATE,
          "in a group");
  REFUSED(clmv_enqueue_halo_group_update(group, NULL, NULL, 0, NULL, NULL), CLMV_ERROR_ARGUMENT,
          "queues is NULL");
  OK(clmv_halo_group_release(group));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_fields_are_refused_and_the_build_says_so_again),
      cmocka_unit_test(a_setting_without_effect_is_refused),
      cmocka_unit_test(fields_in_sub_buffers_overlap_through_their_parent),
      cmocka_unit_test(rebinding_cannot_make_host_fields_overlap),
      cmocka_unit_test(a_field_must_fit_a_buffer_that_kernels_can_read_and_write),
      cmocka_unit_test(the_limits_are_stated),
      cmocka_unit_test(a_bad_place_is_refused),
      cmocka_unit_test(neighbours_must_agree),
      cmocka_unit_test(a_group_needs_distinct_halos_that_name_each_other),
      cmocka_unit_test(a_call_on_a_group_sees_the_buffers_that_rebinding_has_given_it),
      cmocka_unit_test(a_group_refuses_to_run_on_blocks_that_rebinding_has_made_overlap),
      cmocka_unit_test(bad_calls_write_nothing),
      cmocka_unit_test(a_halo_with_neighbours_needs_a_way_to_them),
  };
  return RUN_TESTS(tests);
}
