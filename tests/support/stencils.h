/* What the tests of stencils share: grids of int32 numbers, and stencils with one field. */
#ifndef CLMOVE_TESTS_SUPPORT_STENCILS_H
#define CLMOVE_TESTS_SUPPORT_STENCILS_H

#include "tests/support/fixture.h"

#define CELLS(...) ((const int32_t[]){__VA_ARGS__})
#define PINS(...)                                                                                  \
  (&(clmv_stencil_options){.struct_size = sizeof(clmv_stencil_options), __VA_ARGS__})

static inline size_t bytes_of(clmv_view grid) { return reference_count(&grid) * grid.element_size; }

static inline clmv_view grid_of(int rank, const int64_t *shape, const int32_t *cells) {
  const clmv_view grid = typed(CLMV_TYPE_INT32, rank, shape);
  return on_device(device_buffer(&on, bytes_of(grid), cells), grid);
}

static inline void check_grid(clmv_view grid, const void *expected) {
  char *found = allocate(bytes_of(grid));
  device_read(&on, grid.buffer, bytes_of(grid), found);
  assert_int_equal(first_difference(found, expected, (int64_t)bytes_of(grid)), -1);
  free(found);
}

/* A stencil of radius 1 with the field u, which is not built yet. */
static inline clmv_stencil draft(const char *body, clmv_view u, clmv_rule rule,
                                 const clmv_stencil_options *pins) {
  const clmv_field_options boundary = clmv_field_uniform(0, rule);
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create(on.context, body, u.rank, (int[]){1, 1, 1}, pins, &stencil));
  OK(clmv_stencil_add_field(stencil, "u", &u, &boundary));
  return stencil;
}

static inline clmv_stencil stencil_of(const char *body, clmv_view u, clmv_rule rule,
                                      const clmv_stencil_options *pins) {
  clmv_stencil stencil = draft(body, u, rule, pins);
  OK(clmv_stencil_build(stencil));
  return stencil;
}

static inline void advance(clmv_stencil stencil, int64_t steps) {
  OK(clmv_enqueue_stencil(stencil, on.queue, steps, 0, NULL, NULL));
}

static inline cl_int advance_into(clmv_stencil stencil, int64_t steps, clmv_view dst) {
  return clmv_enqueue_stencil_into(stencil, on.queue, steps, 1, (const clmv_view *[]){&dst}, NULL,
                                   0, NULL, NULL);
}

static inline cl_int rebind_one(clmv_stencil stencil, const char *name, clmv_view view) {
  return clmv_stencil_rebind(stencil, 1, &name, (const clmv_view *[]){&view});
}

static inline clmv_stencil_info stencil_info(clmv_stencil stencil) {
  clmv_stencil_info info = {.struct_size = sizeof info};
  OK(clmv_stencil_get_info(stencil, &info));
  return info;
}

static inline void release_both(clmv_stencil stencil, clmv_view grid) {
  OK(clmv_stencil_release(stencil));
  OK(clReleaseMemObject(grid.buffer));
}

#endif
