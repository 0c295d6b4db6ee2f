/* The rings of a CPU's tiles, on a device that is taken to have so little local memory that they
 * lie in scratch. */
#include "stencil/run/state.h"
#include "tests/support/stencils.h"

enum { ROWS = 150, COLUMNS = 77, COUNT = ROWS * COLUMNS, WORKERS = 3 };
/* More than a tile's width, so that some tiles begin and end among the kept cells. */
enum { KEPT_COLUMNS = 27 };
enum { U, P, FIELDS };

static const char WAVE[] = "u_next = (u(-1,0) + 3 * u(1,0) + u(0,-1) - p(0,0)) & 0xffff;\n"
                           "p_next = u(0,0);";

static int32_t cells[FIELDS][COUNT];
static clmv_view views[FIELDS];

static clmv_stencil draft_wave(int64_t tile_columns) {
  const clmv_field_options keeps = clmv_field_uniform(0, CLMV_RULE_KEEP);
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create(on.context, WAVE, 2, (int[]){1, KEPT_COLUMNS},
                         PINS(.schedule = CLMV_SCHEDULE_STREAMED, .depth = 3,
                              .tile = {40, tile_columns}, .device_shape = CLMV_DEVICE_SHAPE_CPU),
                         &stencil));
  for (int field = 0; field < FIELDS; field++) {
    for (int cell = 0; cell < COUNT; cell++)
      cells[field][cell] = (cell * (cell + 7 + field) + field) % 1009;
    views[field] = grid_of(SHAPE(ROWS, COLUMNS), cells[field]);
    OK(clmv_stencil_add_field(stencil, field == U ? "u" : "p", &views[field], &keeps));
  }
  stencil->facts.local_bytes = 512;
  stencil->facts.cache_bytes = 1 << 20;
  stencil->facts.vector_bytes = 32;
  stencil->facts.compute_units = WORKERS;
  return stencil;
}

static void release_wave(clmv_stencil stencil) {
  OK(clReleaseMemObject(views[P].buffer));
  release_both(stencil, views[U]);
}

static void step_on_host(void) {
  static int32_t old[FIELDS][COUNT];
  memcpy(old, cells, sizeof old);
  for (int y = 1; y < ROWS - 1; y++)
    for (int at = y * COLUMNS + KEPT_COLUMNS; at < (y + 1) * COLUMNS - KEPT_COLUMNS; at++) {
      cells[U][at] =
          (old[U][at - COLUMNS] + 3 * old[U][at + COLUMNS] + old[U][at - 1] - old[P][at]) & 0xffff;
      cells[P][at] = old[U][at];
    }
}

TEST(a_few_groups_take_all_tiles_in_every_pass_and_their_scratch_is_counted) {
  clmv_stencil stencil = draft_wave(24);
  OK(clmv_stencil_build(stencil));
  const clmvi_sweep *sweep = &stencil->kernels[CLMVI_MAIN].sweep;
  assert_int_equal(sweep->workers, WORKERS);
  assert_true(clmvi_group_count(sweep, &stencil->problem) > (double)WORKERS);
  assert_in_range(stencil_info(stencil).temporary_bytes, sizeof cells + 1, sizeof cells * 9 / 8);
  for (int steps = 1; steps <= 7; steps += 3) {
    OK(clmv_enqueue_stencil(stencil, on.queue, steps, 0, NULL, NULL));
    for (int i = 0; i < steps; i++)
      step_on_host();
    for (int field = 0; field < FIELDS; field++)
      check_grid(views[field], cells[field]);
  }
  release_wave(stencil);
}

TEST(a_tile_is_refused_if_its_scratch_would_be_much_beside_the_arrays) {
  clmv_stencil stencil = draft_wave(128);
  assert_int_equal(clmv_stencil_build(stencil), CLMV_ERROR_ARGUMENT);
  assert_non_null(strstr(clmv_last_error(), "does not fit local memory"));
  release_wave(stencil);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_few_groups_take_all_tiles_in_every_pass_and_their_scratch_is_counted),
      cmocka_unit_test(a_tile_is_refused_if_its_scratch_would_be_much_beside_the_arrays),
  };
  return RUN_TESTS(tests);
}
