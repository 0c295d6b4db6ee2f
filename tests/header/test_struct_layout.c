/* clmv_check_layout. tests/python has nested structs and arrays of them. */
#include "tests/support/fixture.h"

static const char SOURCE[] = "typedef struct { float3 position; uint id; } body;\n"
                             "struct pair { char a; REAL b; };\n"
                             "// ends in a comment \\";

static cl_int check_two(const char *type, size_t size, const char *first, size_t first_size,
                        const char *second, size_t offset, size_t second_size) {
  return clmv_check_layout(on.context, SOURCE, "-DREAL=float", type, size, 2,
                           (const char *[]){first, second}, (size_t[]){0, offset},
                           (size_t[]){first_size, second_size});
}

TEST(equal_layouts_pass) {
  OK(check_two("body", 32, "position", 16, "id", 16, 4));
  OK(check_two("body", 32, "position", 12, "id", 16, 4));
  OK(check_two("struct pair", 8, "a", 1, "b", 4, 4));
  OK(clmv_check_layout(on.context, "", NULL, "float3", 16, 0, NULL, NULL, NULL));
}

TEST(the_first_difference_is_named) {
  REFUSED(check_two("body", 16, "position", 12, "id", 12, 4), CLMV_ERROR_MISMATCH,
          "body has 16 bytes on the host and 32 on the device; its member id is at byte 12 on the "
          "host and 16 on the device, which pads the 3-vector position");
  REFUSED(check_two("struct pair", 8, "a", 2, "b", 2, 4), CLMV_ERROR_MISMATCH,
          "its member a has 2 bytes on the host and 1 on the device");
  REFUSED(check_two("struct pair", 8, "a", 1, "b", 4, 3), CLMV_ERROR_MISMATCH,
          "its member b has 3 bytes on the host and 4 on the device");
  REFUSED(check_two("body", 20, "position", 16, "id", 16, 4), CLMV_ERROR_MISMATCH,
          "20 bytes on the host and 32 on the device, though the given members agree");
}

TEST(what_the_source_lacks_is_in_the_log) {
  REFUSED(check_two("nonesuch", 32, "position", 16, "id", 16, 4), CL_BUILD_PROGRAM_FAILURE,
          "nonesuch");
  REFUSED(check_two("body", 32, "position", 16, "mass", 16, 4), CL_BUILD_PROGRAM_FAILURE,
          "no member named 'mass'");
}

TEST(names_are_checked_before_they_enter_source) {
  const char *types[] = {"", "struct ", "2d", "a b", "struct  a", "body;", "a\n#error", "a.b"};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    REFUSED(check_two(types[i], 32, "position", 16, "id", 16, 4), CLMV_ERROR_ARGUMENT,
            "is not the name of a type");
  const char *members[] = {"",     "a.", ".a",  "a[]", "a[1", "a[-1]",
                           "a[i]", "a)", "a b", "[0]", "a.1"};
  for (size_t i = 0; i < sizeof members / sizeof *members; i++)
    REFUSED(check_two("body", 32, "position", 16, members[i], 16, 4), CLMV_ERROR_ARGUMENT,
            "is not the name of a member");
}

TEST(missing_arguments_are_refused) {
  const char *names[] = {"id"};
  const size_t one[] = {4};
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  REFUSED(clmv_check_layout(NULL, "", NULL, "a", 4, 1, names, one, one), bad, "context is NULL");
  REFUSED(clmv_check_layout(on.context, NULL, NULL, "a", 4, 1, names, one, one), bad, "source is");
  REFUSED(clmv_check_layout(on.context, "", NULL, NULL, 4, 1, names, one, one), bad, "type is");
  REFUSED(clmv_check_layout(on.context, "", NULL, "a", 4, 1, NULL, one, one), bad, "names is");
  REFUSED(clmv_check_layout(on.context, "", NULL, "a", 4, 1, names, NULL, one), bad, "offsets is");
  REFUSED(clmv_check_layout(on.context, "", NULL, "a", 4, 1, names, one, NULL), bad, "sizes is");
  REFUSED(check_two("body", 32, "position", 16, NULL, 16, 4), bad, "names[1] is NULL");
  REFUSED(clmv_check_layout(on.context, "", NULL, "a", 4, CLMV_MAX_MEMBERS + 1, names, one, one),
          bad, "the limit is 4096");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(equal_layouts_pass),
                                     cmocka_unit_test(the_first_difference_is_named),
                                     cmocka_unit_test(what_the_source_lacks_is_in_the_log),
                                     cmocka_unit_test(names_are_checked_before_they_enter_source),
                                     cmocka_unit_test(missing_arguments_are_refused)};
  return RUN_TESTS(tests);
}
