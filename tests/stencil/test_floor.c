/* A CPU's floor, on a device that is taken to have caches so small that results bypass them. */
#include "stencil/kernels/source.h"
#include "stencil/run/state.h"
#include "tests/support/stencils.h"

/* With an odd length, rows begin at every place in a cache line. */
enum { ROWS = 19, COLUMNS = 1101, COUNT = ROWS * COLUMNS };

static int32_t cells[COUNT];

static int32_t read_at(const int32_t *old, int y, int x) {
  const bool is_inside = y >= 0 && y < ROWS && x >= 0 && x < COLUMNS;
  return is_inside ? old[y * COLUMNS + x] : 0;
}

static void step_on_host(void) {
  static int32_t old[COUNT];
  memcpy(old, cells, sizeof old);
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      cells[y * COLUMNS + x] =
          (read_at(old, y - 1, x) + 3 * read_at(old, y + 1, x + 1) + read_at(old, y, x - 1) + 1) &
          0xffff;
}

static bool has_in_source(clmv_stencil stencil, const char *line) {
  clmvi_stencil_source source = {0};
  OK(clmvi_source_write(&source, &stencil->problem, &stencil->kernels[CLMVI_MAIN].sweep,
                        &stencil->facts, false, stencil->recipe));
  const bool found = strstr(source.text.items, line) != NULL;
  free(source.text.items);
  return found;
}

TEST(results_that_bypass_the_caches_are_whole_in_rows_of_any_alignment) {
  for (int cell = 0; cell < COUNT; cell++)
    cells[cell] = cell * 7 % 1009;
  const clmv_view u = grid_of(SHAPE(ROWS, COLUMNS), cells);
  clmv_stencil stencil =
      draft("u_next = (u(-1,0) + 3 * u(1,1) + u(0,-1) + 1) & 0xffff;", u, CLMV_RULE_CONSTANT,
            PINS(.schedule = CLMV_SCHEDULE_PLAIN, .tile = {4, 2048},
                 .device_shape = CLMV_DEVICE_SHAPE_CPU));
  stencil->facts.streaming_bytes = 1;
  OK(clmv_stencil_build(stencil));
  assert_true(has_in_source(stencil, "CLMV_BYPASSES 1"));
  for (int steps = 1; steps <= 3; steps++) {
    advance(stencil, steps);
    for (int i = 0; i < steps; i++)
      step_on_host();
    check_grid(u, cells);
  }
  release_both(stencil, u);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(results_that_bypass_the_caches_are_whole_in_rows_of_any_alignment),
  };
  return RUN_TESTS(tests);
}
