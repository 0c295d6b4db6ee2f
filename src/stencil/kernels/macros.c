/* The macros that tell a kernel its stencil and its sweep. The kernels explain them. */
#include "layout/types.h"
#include "stencil/kernels/source.h"

#include <inttypes.h>

typedef struct writer {
  clmvi_bytes *text;
  cl_int status; /* the first failure */
} writer;

#define PRINT(self, ...)                                                                           \
  ((self)->status = (self)->status ? (self)->status : clmvi_bytes_print((self)->text, __VA_ARGS__))

static void number(writer *self, const char *name, int64_t value) {
  PRINT(self, "#define CLMV_%s %" PRId64 "\n", name, value);
}

/* Defines an initialiser, with `value` for each i below `count`. */
#define LIST(self, name, count, value)                                                             \
  do {                                                                                             \
    PRINT(self, "#define CLMV_" name " {");                                                        \
    for (int i = 0; i < (count); i++)                                                              \
      PRINT(self, "%" PRIu64 "UL, ", (uint64_t)(value));                                           \
    PRINT(self, "}\n");                                                                            \
  } while (0)

/* Defines one macro for each axis. */
static void by_axis(writer *self, const char *stem, int64_t z, int64_t y, int64_t x) {
  PRINT(self, "#define CLMV_%sZ %" PRId64 "\n#define CLMV_%sY %" PRId64 "\n", stem, z, stem, y);
  PRINT(self, "#define CLMV_%sX %" PRId64 "\n", stem, x);
}

int clmvi_table_count(const clmvi_problem *problem) {
  int count = 0;
  for (int i = 0; i < problem->param_count; i++)
    count += problem->params[i].is_array;
  return count;
}

static void describe_tables(writer *self, const clmvi_problem *problem) {
  number(self, "PARAMS", problem->param_count);
  number(self, "TABLES", clmvi_table_count(problem));
  number(self, "CHECKS", problem->checks);
  PRINT(self, "#define CLMV_EACH_TABLE(EACH)");
  for (int i = 0, table = 0; i < problem->param_count; i++)
    if (problem->params[i].is_array)
      PRINT(self, " EACH(%d, %d, %zu)", i, table++, clmv_type_size(problem->params[i].type));
  PRINT(self, "\n");
}

static void describe_footprints(writer *self, const clmvi_problem *problem, const int *axis) {
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    PRINT(self, "#define CLMV_FOOTPRINT_%d ", i);
    for (int k = 0; k < 3; k++)
      PRINT(self, "%d, %d, ", array->low[axis[k]], array->high[axis[k]]);
    PRINT(self, "%d\n", array->star);
  }
}

static void describe_arrays(writer *self, const clmvi_problem *problem, const int *axis) {
  const clmvi_array *arrays = problem->arrays;
  const int count = problem->array_count;
  number(self, "ARRAYS", count);
  number(self, "FIELDS", problem->field_count);
  PRINT(self, "#define CLMV_WORD %s\n#define CLMV_EACH_BUFFER(EACH)",
        clmvi_word(problem) == 8 ? "ulong" : "uint");
  for (int i = 0; i < clmvi_buffer_count(problem); i++)
    PRINT(self, " EACH(%d)", i);
  PRINT(self, "\n");
  LIST(self, "SIZES", count, clmvi_array_size(&arrays[i]));
  LIST(self, "REALS", count, clmvi_type_is_real(arrays[i].type));
  LIST(self, "STARS", count, arrays[i].star);
  LIST(self, "REACHES", 3 * count, arrays[i / 3].reach[axis[i % 3]]);
  LIST(self, "RULES", 6 * count, arrays[i / 6].rule[axis[i / 2 % 3]][i % 2]);
  LIST(self, "NEGATES", 6 * count, arrays[i / 6].negates[axis[i / 2 % 3]][i % 2]);
  LIST(self, "CONSTANTS", 6 * count, arrays[i / 6].constant[axis[i / 2 % 3]][i % 2]);
}

static int kernel_axis(const clmvi_sweep *sweep, int axis) {
  return sweep->axis[CLMVI_Z] == axis ? CLMVI_Z : sweep->axis[CLMVI_Y] == axis ? CLMVI_Y : CLMVI_X;
}

static void describe_grid(writer *self, const clmvi_problem *problem, const clmvi_sweep *sweep) {
  const int *axis = sweep->axis, *radius = problem->radius;
  number(self, "AXES", problem->axes);
  LIST(self, "KERNEL_AXES", problem->axes, kernel_axis(sweep, i));
  by_axis(self, "R", sweep->reach[CLMVI_Z], sweep->reach[CLMVI_Y], sweep->reach[CLMVI_X]);
  by_axis(self, "RADIUS_", radius[axis[CLMVI_Z]], radius[axis[CLMVI_Y]], radius[axis[CLMVI_X]]);
  LIST(self, "FROZEN", 6, clmvi_frozen(problem, axis[i / 2], i % 2));
  /* A brick leaves out the marks of meaningless cells. A CPU's tile does not update them. */
  number(self, "GUARDED", problem->guarded || (problem->may_stray && sweep->on_cpu));
  number(self, "DEPTH", sweep->depth);
  /* How far a tile streams is an argument, so that it takes no other program. */
  by_axis(self, "T", clmvi_is_deep(sweep->schedule) ? 0 : sweep->tile[CLMVI_Z],
          sweep->tile[CLMVI_Y], sweep->tile[CLMVI_X]);
  LIST(self, "STRIDES", 3, i == CLMVI_Z ? 0 : sweep->stride[i]);
  LIST(self, "OVERLAPS", 3, sweep->overlap[i]);
}

static int64_t end_place(const clmvi_problem *problem, const clmvi_sweep *sweep, int axis,
                         int side) {
  return (sweep->overlap[axis] + (side ? problem->length[sweep->axis[axis]] - 1 : 0)) %
         sweep->brick[axis];
}

static void describe_bricks(writer *self, const clmvi_problem *problem, const clmvi_sweep *sweep) {
  const int64_t *brick = sweep->brick, *items = sweep->items;
  by_axis(self, "C", brick[CLMVI_Z], brick[CLMVI_Y], brick[CLMVI_X]);
  by_axis(self, "I", items[CLMVI_Z], items[CLMVI_Y], items[CLMVI_X]);
  LIST(self, "END_PLACES", 6, end_place(problem, sweep, i / 2, i % 2));
  number(self, "STRIP", sweep->strip);
  number(self, "VECTOR_CELLS", sweep->vector_cells);
  number(self, "SHORT", clmvi_is_short(problem));
  number(self, "BRICKS_IN_REACH",
         1 + clmvi_max(clmvi_divide_up(sweep->reach[CLMVI_X], brick[CLMVI_X]),
                       clmvi_divide_up(sweep->reach[CLMVI_Y], brick[CLMVI_Y])));
  number(self, "READS", problem->reads);
  number(self, "LOCAL", sweep->schedule == CLMV_SCHEDULE_LOCAL);
  number(self, "WIDE", sweep->wide);
  PRINT(self, "#define CLMV_WIDE_TYPE %s\n", clmv_type_name(problem->arrays->type));
}

static void describe_trades(writer *self, const clmvi_problem *problem, const clmvi_sweep *sweep) {
  const int64_t word = clmvi_word(problem),
                pack = clmvi_alignment(sweep->brick[CLMVI_X], 16 / word);

  number(self, "SHUFFLES", sweep->shuffles);
  number(self, "BUFFERS", sweep->buffers);
  number(self, "BUFFER_WORDS", sweep->local_bytes / sweep->buffers / word);
  number(self, "PERIOD", sweep->period);
  number(self, "ROW_PLANES", sweep->row_planes);
  number(self, "PACK", pack);
  PRINT(self, "#define CLMV_PACK_TYPE %s\n",
        pack * word == 16  ? "uint4"
        : pack * word == 8 ? "uint2"
                           : "uint");
}

static void describe_rings(writer *self, const clmvi_problem *problem, const clmvi_sweep *sweep) {
  number(self, "STRIDE_X", sweep->stride[CLMVI_X]);
  number(self, "BATCH", sweep->batch);
  number(self, "LANES", sweep->lanes);
  number(self, "PLANE_CELLS", sweep->plane_cells);
  number(self, "EVEN_PLANES", sweep->even_planes);
  number(self, "ODD_PLANES", sweep->odd_planes);
  number(self, "INPUT_PLANES", sweep->input_planes);
  number(self, "LOCAL_BYTES", sweep->local_bytes);
  LIST(self, "RING_STARTS", problem->array_count, clmvi_ring_start(sweep, problem, i));
}

cl_int clmvi_macros_write(clmvi_bytes *text, const clmvi_problem *problem, const clmvi_sweep *sweep,
                          const clmvi_facts *facts, bool contract) {
  writer self = {.text = text};
  number(&self, "CONTRACT", contract);
  number(&self, "SIMULATED", facts->is_cpu_device && !facts->compiles_at_launch);
  number(&self, "IN_VECTORS", sweep->on_cpu);
  number(&self, "PTX", sweep->ptx && !sweep->on_cpu);
  number(&self, "ON_GPU", !facts->is_cpu_device);
  /* A CPU that stands in for a GPU would take minutes to unroll a brick. */
  number(&self, "UNROLLS",
         !facts->is_cpu_device || (clmvi_is_cpu(facts) && clmvi_product(sweep->brick) == 1));
  describe_arrays(&self, problem, sweep->axis);
  describe_footprints(&self, problem, sweep->axis);
  describe_tables(&self, problem);
  describe_grid(&self, problem, sweep);
  if (sweep->on_cpu)
    describe_rings(&self, problem, sweep);
  else
    describe_bricks(&self, problem, sweep);
  if (!sweep->on_cpu && clmvi_is_deep(sweep->schedule))
    describe_trades(&self, problem, sweep);
  return self.status;
}
