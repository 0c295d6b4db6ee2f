/* What a stencil refuses, and that nothing is written then. */
#include "tests/support/stencils.h"

#include <stdio.h>

static clmv_view u;

static int open_with_grid(void **state) {
  const int status = fixture_open(state);
  u = grid_of(SHAPE(2, 4), CELLS(1, 2, 3, 4, 5, 6, 7, 8));
  return status;
}

static int check_grid_and_close(void **state) {
  check_grid(u, CELLS(1, 2, 3, 4, 5, 6, 7, 8));
  OK(clReleaseMemObject(u.buffer));
  return fixture_close(state);
}

TEST(a_mistake_in_the_body_shows_its_line) {
  static const char *const mistakes[][2] = {
      {"int a = 1;\n\nu_next = a +* ;\n", "line 3 of the body"},
      {"int a = 1;\nu_next = a", "line 2 of the body: expected ';'"},
      {"int a = 1;\n  u_next = u(0,2);\n", "line 2 of the body: an offset of u is beyond the "
                                           "radius\n    u_next = u(0,2);"},
      {"#define FAR u(-2,0)\n\nu_next = FAR;", "line 3 of the body: an offset of u is beyond"},
      {"u_next = u(0, 4294967296L);", "line 1 of the body: an offset of u is beyond"},
      {"int i = u(0,0);\nu_next = u(0,i);", "line 2 of the body: an offset or an axis is not a "
                                            "constant; NAME_at"},
      {"u_next = u(0,0.5f);", "line 1 of the body: u reads an array, and its offsets are integers"},
      {"u_next = u[0][0];", "line 1 of the body: u is an array: read it as u(0,0)"},
      {"u_next = 1;}", "line 1 of the body: a brace"},
      {"u_next = u_at(0,k * 0.5f);", "line 1 of the body"},
      {"\nu_next = u(0);",
       "line 2 of the body: a read has one offset for each of the grid's 2 axes"},
      {"u_next = CLMV_INDEX(2);",
       "line 1 of the body: CLMV_INDEX names an axis that the grid lacks"},
      {"u_next = v(0,0);", "line 1 of the body"},
      {"#define SET u_next = 1\n", "u_next is never assigned"},
      {"int next = u(0,0); // u_next", "u_next is never assigned"},
      {"int a = u_next;", "u_next is not assigned"},
      {"u_next += 1;", "line 1 of the body: u_next is not assigned"},
      {"u_next = 1;\nint k = 2;", "line 2 of the body: redefinition of 'k'"},
      {"u_next = 1;\nk = 2;", "line 2 of the body"},
      {"u_next = 1;\nu(0,0) = 2;", "line 2 of the body"},
      {"u_next = 1;\nif (k) return;", "line 2 of the body: return is not allowed"},
      {"u_next = get_global_id(0);", "line 1 of the body: get_global_id has no meaning"},
      {"int a;\r\n\r\nu_next = a;\r\n", "line 3 of the body: variable 'a' is uninit"},
      {"int a = \\\n1 +\\\nb; u_next = a;", "line 3 of the body: use of undeclared identifier 'b'"},
      {"#if 1\n\n#else\n#else\n#endif\nu_next = 0;", "line 4 of the body: #else after #else"},
      {"u_next = u(0, CHAR_BIT);", "line 1 of the body: an offset of u is beyond"},
      {"if (k) {\nu_next = 1;\n", "line 2 of the body: a brace"},
  };
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    clmv_stencil stencil = draft(mistakes[i][0], u, CLMV_RULE_EDGE, NULL);
    OK(clmv_stencil_add_param(stencil, "k", CLMV_TYPE_INT32, &(int32_t){1}));
    REFUSED(clmv_stencil_build(stencil), CL_BUILD_PROGRAM_FAILURE, mistakes[i][1]);
    REFUSED(clmv_enqueue_stencil(stencil, on.queue, 1, 0, NULL, NULL), CL_BUILD_PROGRAM_FAILURE,
            mistakes[i][1]);
    OK(clmv_stencil_release(stencil));
  }
}

TEST(bad_and_clashing_names_are_refused) {
  static const char *const names[][2] = {
      {"", "not a letter"},         {"2u", "not a letter"},     {"_u", "not a letter"},
      {"a b", "not a letter"},      {"a;\n#x", "not a letter"}, {"float4", "word of OpenCL C"},
      {"local", "word of"},         {"CLMV_STEP", "library's"}, {"u", "clashes with u"},
      {"u_next", "clashes with u"}, {"u_at", "clashes with u"}, {NULL, "name is NULL"}};
  for (size_t i = 0; i < 2 * sizeof names / sizeof *names; i++) {
    clmv_stencil stencil = draft("u_next = 0;", u, CLMV_RULE_EDGE, NULL);
    REFUSED(i % 2 ? clmv_stencil_add_input(stencil, names[i / 2][0], &u, NULL)
                  : clmv_stencil_add_param(stencil, names[i / 2][0], CLMV_TYPE_BOOL, ""),
            CLMV_ERROR_ARGUMENT, names[i / 2][1]);
    REFUSED(clmv_stencil_build(stencil), CLMV_ERROR_ARGUMENT, names[i / 2][1]);
    OK(clmv_stencil_release(stencil));
  }
}

static void refuse_field(clmv_view view, const clmv_field_options *boundary, cl_int status,
                         const char *words) {
  clmv_stencil stencil = draft("u_next = v_next = 0;", u, CLMV_RULE_EDGE, NULL);
  clmv_stencil_add_field(stencil, "v", &view, boundary);
  REFUSED(clmv_stencil_build(stencil), status, words);
  OK(clmv_stencil_release(stencil));
}

TEST(unfit_arrays_are_refused) {
  clmv_view view = u;
  refuse_field(view, NULL, CLMV_ERROR_SELF_OVERLAP, "u and v share memory");
  refuse_field(shifted(u, 4), NULL, CLMV_ERROR_OUT_OF_BOUNDS,
               "field \"v\": the view reaches byte 36");
  refuse_field(sliced(u, 1, 0, 3, 1), NULL, CLMV_ERROR_MISMATCH, "length 3 here, and 4 in u");
  view.type = CLMV_TYPE_OPAQUE;
  refuse_field(view, NULL, CLMV_ERROR_TYPE, "no number type");
  view.type = CLMV_TYPE_INT16;
  view.rank += 3;
  view.shape[2] = view.shape[3] = view.shape[4] = 1;
  refuse_field(view, NULL, CLMV_ERROR_ARGUMENT, "its components have more than 3 axes");
  view = u;
  view.strides[0] = 0;
  refuse_field(view, NULL, CLMV_ERROR_SELF_OVERLAP, "overlaps itself");
  view = on_device(device_buffer_with_flags(&on, 32, NULL, CL_MEM_READ_ONLY), u);
  refuse_field(view, NULL, CLMV_ERROR_ACCESS, "read-only");
  OK(clReleaseMemObject(view.buffer));
  clmv_field_options boundary = clmv_field_uniform(1, CLMV_RULE_EDGE);
  refuse_field(u, &boundary, CLMV_ERROR_MISMATCH, "without ghosts, axis 0 has the length 0 here");
  boundary = clmv_field_uniform(2, CLMV_RULE_EDGE);
  refuse_field(u, &boundary, CLMV_ERROR_MISMATCH, "its ghosts alone take 4");
  boundary = clmv_field_uniform(0, CLMV_RULE_EDGE);
  boundary.rule[1][0] = CLMV_RULE_WRAP;
  refuse_field(u, &boundary, CLMV_ERROR_ARGUMENT, "wraps on one side");
}

TEST(limits_are_named) {
  clmv_stencil stencil = NULL;
  REFUSED(clmv_stencil_create(on.context, "", 4, (int[]){1, 1, 1, 1}, NULL, &stencil),
          CLMV_ERROR_ARGUMENT, "1 to 3");
  REFUSED(clmv_stencil_create(on.context, "", 2, (int[]){1, 33}, NULL, &stencil),
          CLMV_ERROR_ARGUMENT, "axis 1 has the radius 33");
  REFUSED(clmv_stencil_create(on.context, "", 1, (int[]){1}, PINS(.depth = 65), &stencil),
          CLMV_ERROR_ARGUMENT, "1 to 64 steps");
  REFUSED(clmv_stencil_create_from_weights(on.context, &u, NULL, (int64_t[]){1, 66},
                                           (double[66]){1}, NULL, &stencil),
          CLMV_ERROR_ARGUMENT, "a length is 1 to 65");
  REFUSED(clmv_stencil_create_from_weights(on.context, &u, NULL, (int64_t[]){1, 1}, (double[]){0.5},
                                           NULL, &stencil),
          CLMV_ERROR_TYPE, "the field has integers");
  REFUSED(clmv_stencil_create(on.context, "", 2, NULL, PINS(.tile = {0, 0, 8}), &stencil),
          CLMV_ERROR_ARGUMENT, "the tile has 8 cells along axis 2, which the grid lacks");
  assert_null(stencil);
  stencil = draft("u_next = u(0,1);", u, CLMV_RULE_EDGE, PINS(.tile = {3, 8}, .item = {2, 2}));
  REFUSED(clmv_stencil_build(stencil), CLMV_ERROR_ARGUMENT, "not a multiple of the item");
  OK(clmv_stencil_release(stencil));
  stencil = draft("u_next = 0;", u, CLMV_RULE_EDGE, NULL);
  cl_int status = CL_SUCCESS;
  for (int i = 0; i < CLMV_MAX_STENCIL_ARRAYS; i++) {
    char name[16];
    snprintf(name, sizeof name, "p%d", i);
    status = clmv_stencil_add_input(stencil, name, &u, NULL);
  }
  REFUSED(status, CLMV_ERROR_ARGUMENT, "at most 64 arrays");
  OK(clmv_stencil_release(stencil));
}

TEST(a_refused_run_or_change_leaves_all_as_it_was) {
  const clmv_view other = grid_of(SHAPE(2, 8), NULL), input = sliced(other, 1, 0, 4, 1);
  clmv_stencil stencil = draft("u_next = p(0,0);", u, CLMV_RULE_EDGE, NULL);
  OK(clmv_stencil_add_input(stencil, "p", &input, NULL));
  REFUSED(clmv_enqueue_stencil(stencil, on.queue, 1, 0, NULL, NULL), CLMV_ERROR_STATE, "not built");
  OK(clmv_stencil_build(stencil));
  REFUSED(clmv_stencil_add_input(stencil, "q", &input, NULL), CLMV_ERROR_STATE, "built already");
  REFUSED(clmv_enqueue_stencil(stencil, on.queue, -1, 0, NULL, NULL), CLMV_ERROR_ARGUMENT,
          "negative");
  REFUSED(clmv_enqueue_stencil(stencil, NULL, 1, 0, NULL, NULL), CLMV_ERROR_ARGUMENT, "queue");
  REFUSED(advance_into(stencil, 1, other), CLMV_ERROR_MISMATCH, "destination of u: axis 1");
  REFUSED(advance_into(stencil, 1, sliced(other, 1, 3, 4, 1)), CLMV_ERROR_SELF_OVERLAP,
          "overlap p");
  REFUSED(advance_into(stencil, 1, sliced(u, 0, 1, 2, -1)), CLMV_ERROR_SELF_OVERLAP, "overlap u");
  REFUSED(clmv_stencil_set_param(stencil, "p", CLMV_TYPE_INT32, &u), CLMV_ERROR_ARGUMENT,
          "no scalar param \"p\"");
  REFUSED(rebind_one(stencil, "q", u), CLMV_ERROR_ARGUMENT, "has that name");
  REFUSED(rebind_one(stencil, "u", input), CLMV_ERROR_SELF_OVERLAP, "u and p share memory");
  REFUSED(rebind_one(stencil, "p", sliced(other, 1, 0, 4, 2)), CLMV_ERROR_REBIND,
          "contiguous along axis 1");
  assert_int_equal(stencil_info(stencil).step, 0);
  release_both(stencil, other);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mistake_in_the_body_shows_its_line),
      cmocka_unit_test(bad_and_clashing_names_are_refused),
      cmocka_unit_test(unfit_arrays_are_refused),
      cmocka_unit_test(limits_are_named),
      cmocka_unit_test(a_refused_run_or_change_leaves_all_as_it_was),
  };
  return cmocka_run_group_tests(tests, open_with_grid, check_grid_and_close);
}
