/* Halos of short lines of integers. */
#ifndef CLMOVE_TESTS_SUPPORT_HALOS_H
#define CLMOVE_TESTS_SUPPORT_HALOS_H

#include "tests/support/fixture.h"

typedef struct line {
  int64_t length;
  int32_t cells[16];
} line;

#define LINE(...) ((line){sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t), {__VA_ARGS__}})

/* Options of a field, and a pointer to a selection. */
#define FIELD(...) ((clmv_field_options){.struct_size = sizeof(clmv_field_options), __VA_ARGS__})
#define SELECT(...)                                                                                \
  (&(clmv_halo_selection){.struct_size = sizeof(clmv_halo_selection), __VA_ARGS__})

#define BOTH(value)                                                                                \
  {                                                                                                \
    {                                                                                              \
      value, value                                                                                 \
    }                                                                                              \
  }

/* In a new buffer. */
static inline clmv_view view_of(const device *where, line contents) {
  return on_device(device_buffer(where, contents.length * sizeof(int32_t), contents.cells),
                   typed(CLMV_TYPE_INT32, 1, &contents.length));
}

static inline void check_line(const device *where, clmv_view view, line expected) {
  line found = {view.shape[0], {0}};
  device_read(where, view.buffer, found.length * sizeof(int32_t), found.cells);
  assert_memory_equal(&found, &expected, sizeof found);
}

/* Not built yet. A failure of the field is left for the build to report. */
static inline clmv_halo halo_on(const device *where, clmv_view view, clmv_field_options options) {
  clmv_halo halo = NULL;
  OK(clmv_halo_create(where->context, NULL, &halo));
  clmv_halo_add_field(halo, &view, &options);
  return halo;
}

static inline clmv_halo built_halo(clmv_view view, clmv_field_options options) {
  clmv_halo halo = halo_on(&on, view, options);
  OK(clmv_halo_build(halo));
  return halo;
}

/* Blocks in a row, which wraps if their fields do. The halos then belong to the group. */
static inline cl_int group_of(int count, const clmv_halo *halos, cl_bool periodic,
                              clmv_halo_group *group) {
  for (int rank = 0; rank < count; rank++)
    clmv_halo_set_grid(halos[rank], 1, &count, &periodic, rank);
  const cl_int status = clmv_halo_group_create((size_t)count, halos, group);
  for (int rank = 0; rank < count; rank++)
    clmv_halo_release(halos[rank]);
  return status;
}

static inline clmv_halo_info halo_info(clmv_halo halo, clmv_stage stage) {
  clmv_halo_info info = {.struct_size = sizeof info};
  OK(clmv_halo_get_info(halo, NULL, stage, &info));
  return info;
}

#endif
