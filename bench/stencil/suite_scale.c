/* Grids on the host, in slabs and on two devices, against a grid that lies on one device.
 *
 * The large grid is the small one several times over, mirrored in turn along axis 0. Both have the
 * rule `symmetric`, and the bodies add opposite neighbours first. So the large result is the small
 * one, mirrored likewise, bit for bit. */
#include "bench/harness/suites.h"
#include "src/system/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARRAYS = 3 };

typedef struct update {
  const char *body;
  int fields;
  int arrays;
  const char *names[MAX_ARRAYS];
} update;

static const update HEAT = {"u_next = 0.4f * u(0,0,0) + 0.1f * ((u(-1,0,0) + u(1,0,0)) +\n"
                            "         (u(0,-1,0) + u(0,1,0)) + (u(0,0,-1) + u(0,0,1)));",
                            1,
                            1,
                            {"u"}};

static const update WAVE = {
    "#define RING(r) ((u(-r,0,0) + u(r,0,0)) + (u(0,-r,0) + u(0,r,0)) + (u(0,0,-r) + u(0,0,r)))\n"
    "float sum = -8.5416667f * u(0,0,0) + 1.6f * RING(1) - 0.2f * RING(2) + 0.025396825f * "
    "RING(3)\n"
    "            - 0.0017857143f * RING(4);\n"
    "u_next = 2 * u(0,0,0) - p(0,0,0) + 0.1f * c(0,0,0) * sum;\n"
    "p_next = u(0,0,0);",
    2,
    3,
    {"u", "p", "c"}};

typedef struct scale_case {
  const char *name;
  const update *what;
  case_sizes side;
  int parts;        /* the large grid is so many small ones */
  int parts_a_side; /* and so many would make a cube */
  bool is_bounded;  /* device_bytes is the bytes of the small grid */
  int devices;
  case_sizes steps;
} scale_case;

static const scale_case CASES[] = {
    {"7-point in slabs", &HEAT, {64, 512, 2048}, 4, 4, true, 1, {20, 200, 1000}},
    {"order-8 wave in slabs", &WAVE, {128, 384, 1424}, 4, 4, true, 1, {10, 100, 1000}},
    {"7-point on two devices", &HEAT, {64, 384, 1024}, 2, 2, false, 2, {20, 400, 1000}}};

/* It takes more of the host than the device has, so it runs only when it is named. */
static const char *const BEYOND = "beyond the device's memory";

typedef struct grids {
  const scale_case *what;
  int64_t shape[3]; /* of the small one */
  size_t bytes;     /* of one of its arrays */
  int64_t steps;
  clmv_view small[MAX_ARRAYS];
  clmv_view large[MAX_ARRAYS];
} grids;

/* ---- The grids ---- */

static clmv_stencil describe(const device *on, const char *body, size_t device_bytes) {
  const clmv_stencil_options bound = {.struct_size = sizeof bound, .device_bytes = device_bytes};
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(on->context, body, 3, NULL, &bound, &stencil));
  return stencil;
}

static void add_arrays(clmv_stencil stencil, const update *what, const clmv_view *views) {
  const clmv_field_options mirrors = clmv_field_uniform(0, CLMV_RULE_SYMMETRIC);
  for (int i = 0; i < what->arrays; i++)
    if (i < what->fields)
      MUST(clmv_stencil_add_field(stencil, what->names[i], &views[i], &mirrors));
    else
      MUST(clmv_stencil_add_input(stencil, what->names[i], &views[i], &mirrors));
}

/* Noise from 0.5 to 1.5. Both time levels of a wave start alike. */
static void seed(const grids *self, const device *on) {
  clmv_stencil noise =
      describe(on,
               "uint bits = CLMV_INDEX(0) * 2654435761u + CLMV_INDEX(1) * 40503u;\n"
               "bits = (bits ^ bits >> 15 ^ CLMV_INDEX(2)) * 2246822519u;\n"
               "cells_next = 0.5f + (bits >> 8) * 0x1p-24f;",
               0);
  MUST(clmv_stencil_add_output(noise, "cells", &self->small[0], NULL));
  MUST(clmv_stencil_build(noise));
  MUST(clmv_enqueue_stencil(noise, on->queue, 1, 0, NULL, NULL));
  for (int i = 1; i < self->what->what->arrays; i++)
    MUST(
        clmv_enqueue_copy(on->context, on->queue, &self->small[i], &self->small[0], 0, NULL, NULL));
  MUST(clmv_stencil_release(noise));
}

static clmv_view part_of(const grids *self, int array, int part) {
  const int64_t planes = self->shape[0];
  const bool is_mirrored = part % 2 != 0;
  clmv_view view = self->large[array];
  MUST(clmv_view_slice(&view, 0, part * planes + (is_mirrored ? planes - 1 : 0), planes,
                       is_mirrored ? -1 : 1));
  return view;
}

static void open_grids(grids *self, const device *on) {
  const int64_t large[] = {self->shape[0] * self->what->parts, self->shape[1], self->shape[2]};
  for (int i = 0; i < self->what->what->arrays; i++) {
    MUST(clmv_view_buffer(&self->small[i], device_buffer(on, self->bytes, NULL), sizeof(float), 3,
                          self->shape, CLMV_ORDER_C));
    MUST(clmv_view_host(&self->large[i], allocate(self->bytes * self->what->parts), sizeof(float),
                        3, large, CLMV_ORDER_C));
    self->small[i].type = self->large[i].type = CLMV_TYPE_FLOAT;
  }
  seed(self, on);
  for (int i = 0; i < self->what->what->arrays; i++)
    for (int part = 0; part < self->what->parts; part++) {
      const clmv_view cells = part_of(self, i, part);
      MUST(clmv_enqueue_copy(on->context, on->queue, &cells, &self->small[i], 0, NULL, NULL));
    }
}

static bool matches(const grids *self, int array, const char *expected) {
  const size_t plane_bytes = self->bytes / (size_t)self->shape[0];
  for (int part = 0; part < self->what->parts; part++) {
    const clmv_view cells = part_of(self, array, part);
    for (int64_t z = 0; z < self->shape[0]; z++)
      if (memcmp((char *)cells.host + cells.offset + z * cells.strides[0],
                 expected + z * plane_bytes, plane_bytes) != 0)
        return false;
  }
  return true;
}

/* ---- A case ---- */

static double time_step(clmv_stencil stencil, const device *on, int64_t steps) {
  MUST(clFinish(on->queue));
  const double start = now();
  MUST(clmv_enqueue_stencil(stencil, on->queue, steps, 0, NULL, NULL));
  MUST(clFinish(on->queue));
  return (now() - start) / (double)steps;
}

static void explain(const rig *on, clmv_stencil stencil) {
  const char *text = NULL;
  MUST(clmv_stencil_explain(stencil, &text));
  if (on->given->explain)
    fprintf(stderr, "%s\n", text);
}

/* The limit is the small grid's time for as many cells, on each of the devices. */
static void time_small(const rig *on, const grids *self, const device *first, row *result) {
  clmv_stencil stencil = describe(first, self->what->what->body, 0);
  add_arrays(stencil, self->what->what, self->small);
  MUST(clmv_stencil_build(stencil));
  explain(on, stencil);
  result->limit_seconds =
      time_step(stencil, first, self->steps) * self->what->parts / self->what->devices;
  MUST(clmv_stencil_release(stencil));
}

static void time_large(const rig *on, const grids *self, const device *devices, row *result) {
  const scale_case *what = self->what;
  const size_t before = clmvi_resident_bytes();
  clmv_stencil stencil =
      describe(devices, what->what->body, what->is_bounded ? self->bytes * what->what->arrays : 0);
  add_arrays(stencil, what->what, self->large);
  const clmv_context contexts[] = {devices[0].context, devices[what->devices - 1].context};
  const double start = now();
  MUST(clmv_stencil_build_across(stencil, (size_t)what->devices, contexts, NULL));
  result->plan_seconds = now() - start;
  explain(on, stencil);
  result->seconds = time_step(stencil, devices, self->steps);
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(stencil, &info));
  result->schedule = clmv_schedule_name(info.schedule);
  result->depth = info.depth;
  result->crossing_steps = info.crossing_steps;
  result->predicted_seconds = info.step_seconds + info.transfer_seconds / (double)self->steps;
  result->temporary_bytes = info.temporary_bytes;
  result->resident_bytes = clmvi_resident_bytes() > before ? clmvi_resident_bytes() - before : 0;
  MUST(clmv_stencil_release(stencil));
}

static void measure_case(rig *on, const scale_case *what, const device *devices) {
  const int64_t side = rig_size(on, what->side);
  grids self = {what, .shape = {side / what->parts_a_side, side, side},
                .steps = rig_size(on, what->steps)};
  self.bytes = (size_t)(self.shape[0] * side * side) * sizeof(float);
  if (on->given->steps)
    self.steps = on->given->steps;
  row *result = rig_add_row(on, what->name);
  result->steps = self.steps;
  result->cells = self.shape[0] * what->parts * side * side;
  result->bytes = result->cells * (int64_t)sizeof(float);
  open_grids(&self, devices);
  time_small(on, &self, devices, result);
  /* The small grid waits on the host, so that the large one has the whole device. */
  char *expected[MAX_ARRAYS] = {NULL};
  for (int i = 0; i < what->what->arrays; i++) {
    if (i < what->what->fields)
      device_read(devices, self.small[i].buffer, self.bytes, expected[i] = allocate(self.bytes));
    MUST(clReleaseMemObject(self.small[i].buffer));
  }
  time_large(on, &self, devices, result);
  result->verified = true;
  for (int i = 0; i < what->what->arrays; i++) {
    result->verified &= !expected[i] || matches(&self, i, expected[i]);
    free(expected[i]);
    free(self.large[i].host);
  }
}

/* ---- Devices ---- */

/* Two halves of a CPU, or else the rig's device and another of its name. */
static bool find_pair(const rig *on, cl_device_id *pair) {
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_context_get_info(on->on.context, &info));
  const cl_device_partition_property half = (cl_device_partition_property)info.compute_units / 2;
  const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_BY_COUNTS, half, half,
                                                 CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  if (on->on.is_cpu)
    return half > 0 && clCreateSubDevices(on->on.id, halves, 2, pair, NULL) == CL_SUCCESS;
  cl_device_id ids[MAX_DEVICES];
  pair[0] = on->on.id;
  for (int i = device_list(ids) - 1; i >= 0; i--) {
    char name[MAX_NAME] = "";
    MUST(clGetDeviceInfo(pair[1] = ids[i], CL_DEVICE_NAME, sizeof name, name, NULL));
    if (pair[1] != pair[0] && strcmp(name, on->on.name) == 0)
      return true;
  }
  return false;
}

static void measure_pair(rig *on, const scale_case *what) {
  cl_device_id pair[2];
  if (!find_pair(on, pair)) {
    fprintf(stderr, "\"%s\" is left out: there is no second device like this one\n", what->name);
    return;
  }
  const clmv_context_options forced = rig_options(on->given);
  device devices[] = {device_open(pair[0], &forced), device_open(pair[1], &forced)};
  measure_case(on, what, devices);
  for (int i = 0; i < 2; i++) {
    device_close(&devices[i]);
    MUST(clReleaseDevice(pair[i]));
  }
}

static void measure_beyond(rig *on) {
  cl_ulong memory = 0;
  MUST(clGetDeviceInfo(on->on.id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL));
  scale_case what = CASES[0];
  const int64_t side = rig_size(on, what.side);
  what.name = BEYOND;
  what.is_bounded = false;
  what.parts =
      1 + (int)(memory / ((size_t)(side * side * side / what.parts_a_side) * sizeof(float)));
  measure_case(on, &what, &on->on);
}

void suite_scale(rig *on) {
  for (const scale_case *what = CASES; what < CASES + sizeof CASES / sizeof *CASES; what++) {
    if (!rig_wants(on, what->name))
      continue;
    if (what->devices > 1)
      measure_pair(on, what);
    else
      measure_case(on, what, &on->on);
  }
  if (on->given->match && strcmp(on->given->match, "beyond") == 0 && rig_wants(on, BEYOND))
    measure_beyond(on);
}
