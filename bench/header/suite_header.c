/* Kernels that use the kernel header, against what their authors would write without it. */
#include "bench/harness/race.h"
#include "bench/harness/suites.h"
#include "bench_kernels.h"

#include <stdio.h>

enum { MAX_ENTRANTS = 16, MAX_FLAGS = 160, MAX_ARGUMENTS = 5 };

/* A case: its program has the kernels `with_header` and `reference`, and takes dst and src first.
 */
typedef struct header_case {
  char name[MAX_CASE_NAME], flags[MAX_FLAGS];
  const char *source;
  size_t bytes;
  cl_mem src;                              /* if not the rig's */
  kernel_argument more[MAX_ARGUMENTS - 2]; /* after dst and src */
  launch_shape shape, reference_shape;     /* of those two kernels */
  struct rival {
    const char *name, *kernel;
    launch_shape shape;
  } rivals[MAX_ENTRANTS - 4];
} header_case;

static size_t bytes_of_case(const rig *on) {
  return (size_t)rig_size(on, (case_sizes){.quick = 16, .cpu = 256, .gpu = 1024}) << 20;
}

static cl_kernel kernel_of(const rig *on, const header_case *what, cl_program program,
                           const char *name, cl_mem dst) {
  cl_kernel kernel = device_kernel(program, name);
  cl_mem src = what->src ? what->src : on->src;
  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(src), what->more[0], what->more[1], what->more[2]);
  return kernel;
}

static void measure_kernels(rig *on, const header_case *what) {
  if (!rig_wants(on, what->name))
    return;
  const contest state = {.on = on, .bytes = (int64_t)what->bytes, .span = what->bytes};
  cl_program program = device_build(&on->on, what->source, true, what->flags);
  rig_reserve(on, what->bytes);
  rig_scramble(on, on->expected, what->bytes, POISON);
  cl_kernel reference = kernel_of(on, what, program, "reference", on->expected);
  device_launch(&on->on, reference, what->reference_shape);
  MUST(clReleaseKernel(reference));

  entrant entrants[MAX_ENTRANTS] = {
      {true, PLAN, "", NULL, kernel_of(on, what, program, "with_header", on->dst), what->shape},
      {true, LIMIT, "", .run = run_copy_buffer},
      {true, LIMIT, "", .run = run_copy_kernel},
      {on->on.is_cpu, LIMIT, "", .run = run_memcpy}};
  size_t count = 4;
  for (const struct rival *next = what->rivals; next->name && !on->given->no_baselines; next++)
    entrants[count++] = (entrant){
        true,       BASELINE, next->name, NULL, kernel_of(on, what, program, next->kernel, on->dst),
        next->shape};
  row *result = rig_add_row(on, what->name);
  result->launches = 1;
  race(&state, entrants, count, check_dst, result);
  for (size_t i = 0; i < count; i++)
    if (entrants[i].kernel)
      MUST(clReleaseKernel(entrants[i].kernel));
  MUST(clReleaseProgram(program));
}

static size_t items_for_copy(size_t kib) {
  if (kib < 4)
    return 64;
  return kib < 16 ? 128 : 256;
}

/* `shift` moves the data off its alignment, by one element of `element_size`. */
static void measure_copy(rig *on, size_t kib, size_t element_size, bool shift) {
  header_case what = {.source = bench_header_copies_cl, .bytes = bytes_of_case(on)};
  const size_t groups = what.bytes / (kib << 10);
  const size_t items = items_for_copy(kib);
  const char *off = element_size == 1 ? ", a byte off" : ", a float off";
  snprintf(what.name, sizeof what.name, "group copy of %zu KiB%s", kib, shift ? off : "");
  snprintf(what.flags, sizeof what.flags, "-DTYPE=%s -DCOUNT=%zu -DSHIFT=%d",
           element_size == 1 ? "uchar" : "float", (kib << 10) / element_size, shift);
  const launch_shape same = {{groups}, {items}};
  const launch_shape other = {{groups}, {items == 256 ? 128 : 256}};
  what.shape = what.reference_shape = same;
  what.rivals[0] = (struct rival){"one work-item", "one_item", same};
  what.rivals[1] = (struct rival){"shared loop", "shared_loop", same};
  what.rivals[2] = (struct rival){"shared loop", "shared_loop", other};
  what.rivals[3] = (struct rival){"async copy", "async", same};
  what.rivals[4] = (struct rival){"async copy", "async", other};
  if (!shift) {
    what.rivals[5] = (struct rival){"async copy of vectors", "async_vectors", same};
    what.rivals[6] = (struct rival){"async copy of vectors", "async_vectors", other};
  }
  measure_kernels(on, &what);
}

static launch_shape in_line(size_t count, size_t items) {
  return (launch_shape){{divide_up(count, items)}, {items}};
}

static void measure_records(rig *on, size_t size) {
  const cl_long count = (cl_long)(bytes_of_case(on) / size);
  const size_t items = size > 128 ? 64 : 128;
  header_case what = {.source = bench_header_records_cl,
                      .bytes = count * size,
                      .more = {ARGUMENT(count)},
                      .shape = in_line(count, items),
                      .reference_shape = in_line(count, items),
                      .rivals = {{"assignment", "reference", in_line(count, 128)},
                                 {"assignment", "reference", in_line(count, 256)}}};
  snprintf(what.name, sizeof what.name, "structs of %zu bytes", size);
  snprintf(what.flags, sizeof what.flags, "-DBYTES=%zu -DITEMS=%zu", size, items);
  measure_kernels(on, &what);
}

typedef struct filter {
  const char *name;
  int rank, radius;
  bool star;
  int shorter; /* cells less along x, which takes the rows off their alignment */
  size_t tile[3], items;
} filter;

static const filter FILTERS[] = {
    {"5-point", 2, 1, true, 0, {128, 16, 1}, 128},
    {"5-point, odd width", 2, 1, true, 1, {128, 16, 1}, 128},
    {"5-point, a cell an item", 2, 1, true, 0, {16, 16, 1}, 256},
    {"5x5", 2, 2, false, 0, {128, 32, 1}, 256},
    {"9x9", 2, 4, false, 0, {128, 32, 1}, 256},
    {"3-D 7-point", 3, 1, true, 0, {64, 16, 4}, 256},
};

/* Groups of `items` that each take a block of the grid. */
static launch_shape in_blocks(const cl_int *sides, const size_t *block, const size_t *items) {
  launch_shape shape;
  for (int axis = 0; axis < 3; axis++) {
    shape.groups[axis] = divide_up(sides[axis], block[axis]);
    shape.items[axis] = items[axis];
  }
  return shape;
}

/* Groups of x by y by z work-items, each of which takes `rows` cells of a column. */
static launch_shape in_columns(const cl_int *sides, size_t x, size_t y, size_t z, size_t rows) {
  return in_blocks(sides, (size_t[]){x, y * rows, z}, (size_t[]){x, y, z});
}

static cl_mem tame_floats(rig *on, size_t bytes) {
  rig_reserve(on, bytes);
  cl_mem floats = device_buffer(&on->on, bytes + MARGIN, NULL);
  cl_kernel tame = device_kernel(on->tools, "tame");
  SET_ARGUMENTS(tame, ARGUMENT(floats), ARGUMENT(on->src));
  rig_launch(on, tame, bytes / sizeof(float), on->group);
  MUST(clReleaseKernel(tame));
  return floats;
}

static void measure_filter(rig *on, const filter *how) {
  const bool deep = how->rank == 3;
  const case_sizes square = {.quick = 2048, .cpu = 4096, .gpu = 16384};
  const case_sizes cube = {.quick = 128, .cpu = 256, .gpu = 640};
  const cl_int side = (cl_int)rig_size(on, deep ? cube : square);
  const cl_int sides[] = {side - how->shorter, side, deep ? side : 1};
  header_case what = {
      .source = bench_header_tiles_cl,
      .bytes = sizeof(float) * sides[0] * sides[1] * sides[2],
      .more = {ARGUMENT(sides[0]), ARGUMENT(sides[1]), ARGUMENT(sides[2])},
      .shape = in_blocks(sides, how->tile, (size_t[]){how->items, 1, 1}),
      .reference_shape = in_columns(sides, 64, 4, 1, 1),
      .rivals = {
          {"textbook tile", "textbook", in_columns(sides, 16, deep ? 4 : 16, deep ? 4 : 1, 1)},
          {"no tile", "no_tile", in_columns(sides, 256, 1, 1, 1)},
          {"no tile", "no_tile", in_columns(sides, 64, 4, 1, 1)},
          {"no tile", "no_tile", in_columns(sides, 32, deep ? 4 : 8, deep ? 2 : 1, 1)},
          {"no tile, 8 cells an item", "columns", in_columns(sides, 128, 1, 1, 8)},
          {"no tile, 8 cells an item", "columns",
           in_columns(sides, 64, deep ? 1 : 4, deep ? 4 : 1, 8)}}};
  snprintf(what.name, sizeof what.name, "tile, %s", how->name);
  snprintf(what.flags, sizeof what.flags,
           "-DRANK=%d -DRADIUS=%d -DSTAR=%d -DTILE_X=%zu -DTILE_Y=%zu -DTILE_Z=%zu", how->rank,
           how->radius, how->star, how->tile[0], how->tile[1], how->tile[2]);
  if (!rig_wants(on, what.name))
    return;
  what.src = tame_floats(on, what.bytes);
  measure_kernels(on, &what);
  MUST(clReleaseMemObject(what.src));
}

void suite_header(rig *on) {
  static const size_t RECORDS[] = {12, 16, 28, 64, 124, 125, 256};
  if (on->given->quick) {
    measure_copy(on, 16, sizeof(float), false);
    measure_records(on, 124);
    measure_filter(on, FILTERS);
    return;
  }
  for (size_t kib = 1; kib <= 32; kib *= 2)
    measure_copy(on, kib, sizeof(float), false);
  measure_copy(on, 16, sizeof(float), true);
  measure_copy(on, 16, 1, true);
  for (size_t i = 0; i < sizeof RECORDS / sizeof *RECORDS; i++)
    measure_records(on, RECORDS[i]);
  for (size_t i = 0; i < sizeof FILTERS / sizeof *FILTERS; i++)
    measure_filter(on, &FILTERS[i]);
}
