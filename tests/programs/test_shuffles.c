/* Stencils whose work-items pass the ends of their rows by shuffles:
 *     test_shuffles used|rejected|withheld
 * The argument is what must become of those on this driver. `./run test-on` tries real ones, and
 * CTest a driver that only claims to have them. */
#include "tests/support/stencils.h"

enum { ROWS = 21, COLUMNS = 150, STEPS = 5 };
static const char BODY[] = "u_next = (u(0,-1) ^ 3 * u(1,1)) % 1009 + u(-1,0);";
/* The same, with each row cut into three by a middle axis. */
static const char CUT_BODY[] = "u_next = (u(0,0,-1) ^ 3 * u(1,0,1)) % 1009 + u(-1,0,0);";
static const char *fate;

static int open_gpu_shape(void **state) {
  (void)state;
  return fixture_open_with(&(clmv_context_options){.struct_size = sizeof(clmv_context_options),
                                                   .device_shape = CLMV_DEVICE_SHAPE_GPU});
}

/* Reads beside a cell. `width` is that of the parts of a row, each of which wraps. */
static int32_t cell(const int32_t *cells, int width, int y, int x, int dx) {
  return cells[(y + ROWS) % ROWS * COLUMNS + x - x % width + (x + dx + width) % width];
}

static void step_by_hand(int32_t *u, int width) {
  int32_t next[ROWS * COLUMNS];
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      next[y * COLUMNS + x] = (cell(u, width, y, x, -1) ^ 3 * cell(u, width, y + 1, x, 1)) % 1009 +
                              cell(u, width, y - 1, x, 0);
  memcpy(u, next, sizeof next);
}

static void check_sweep(const char *body, int axes, const int64_t *shape,
                        const clmv_stencil_options *pins) {
  int32_t cells[ROWS * COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    cells[i] = i * i % 997;
  const clmv_view u = grid_of(axes, shape, cells);
  clmv_stencil stencil = stencil_of(body, u, CLMV_RULE_WRAP, pins);
  const char *text = NULL;
  OK(clmv_stencil_explain(stencil, &text));
  const char *found = "withheld";
  if (strstr(text, ", and shuffles"))
    found = "used";
  else if (strstr(text, "its shuffles miss their neighbours"))
    found = "rejected";
  if (strcmp(found, fate) != 0)
    fail_msg("the shuffles are %s, not %s:\n%s", found, fate, text);
  advance(stencil, STEPS);
  for (int step = 0; step < STEPS; step++)
    step_by_hand(cells, (int)shape[axes - 1]);
  check_grid(u, cells);
  release_both(stencil, u);
}

/* Any wave holds whole rows of 4 or 8 work-items. */
TEST(a_resident_tile_is_right) {
  check_sweep(
      BODY, SHAPE(ROWS, COLUMNS),
      PINS(.schedule = CLMV_SCHEDULE_RESIDENT, .depth = 2, .tile = {16, 16}, .item = {2, 2}));
  check_sweep(
      BODY, SHAPE(ROWS, COLUMNS),
      PINS(.schedule = CLMV_SCHEDULE_RESIDENT, .depth = 3, .tile = {16, 16}, .item = {1, 4}));
}

TEST(a_stream_is_right) {
  check_sweep(
      CUT_BODY, SHAPE(ROWS, 3, COLUMNS / 3),
      PINS(.schedule = CLMV_SCHEDULE_STREAMED, .depth = 2, .tile = {10, 4, 16}, .item = {1, 1, 2}));
}

int main(int count, char **arguments) {
  if (count != 2)
    die("usage: test_shuffles used|rejected|withheld");
  fate = arguments[1];
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_resident_tile_is_right),
                                     cmocka_unit_test(a_stream_is_right)};
  return cmocka_run_group_tests(tests, open_gpu_shape, fixture_close);
}
