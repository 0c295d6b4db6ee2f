/* The schedule "streamed": several steps a pass, on overlapping tiles that move along the slowest
 * of two or three axes. Each shape of device has a kernel of its own, and so a row. The schedule
 * "gathered" is a GPU's with another first step. */
#include "kernels.h"
#include "stencil/schedules/tiles_cpu.h"
#include "stencil/schedules/tiles_gpu.h"
#include "stencil/schedules/tiles_gpu_cost.h"

/* The kernels fold an index only once. */
static bool suits_grid(const clmvi_problem *problem) {
  return problem->axes >= 2 && !clmvi_is_short(problem);
}

/* The kernels stream along z, so on a grid of two axes it is y that is missing. */
static int axis_of(const clmvi_problem *problem, int kernel_axis) {
  if (kernel_axis == CLMVI_Z)
    return problem->order[0];
  if (kernel_axis == CLMVI_Y && problem->axes == 2)
    return CLMVI_NO_AXIS;
  return clmvi_axis_in_memory_order(problem, kernel_axis);
}

static cl_int describe_direction(clmvi_bytes *text, const clmvi_sweep *sweep) {
  return clmvi_bytes_print(text, " along axis %d", sweep->user_axis[CLMVI_Z]);
}

/* ---- In a GPU's shape ---- */

/* Beyond each of these, timings are worse than the model says. */
static const int64_t MOST_BRICK_COLUMNS = 4; /* twice as many if no cell has 4 bytes */
static const int MOST_DEPTH = 12;
static const int64_t MOST_PLANES[] = {[2] = 256, [3] = 128}; /* by the grid's axes */
static const int64_t MOST_SHALLOW_PLANES = 64;
static const int64_t MOST_GATHERED_PLANES = 48;
static const double MOST_GATHERING_REGISTERS = 155; /* only other waves hide its waits */
static const double MOST_REGISTER_FRACTION = 0.85;

/* Only such arrays can be gathered a plane ahead. For others, the later steps wait for the cache.
 */
static bool is_mostly_shifted(const clmvi_problem *problem) {
  int shifted = 0;
  for (int array = 0; array < problem->array_count; array++)
    shifted += !clmvi_spans_own_cell(problem, array);
  return 2 * shifted > problem->array_count;
}

static int count_penalties(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts, double registers) {
  int64_t most_columns = MOST_BRICK_COLUMNS;
  if (clmvi_widest(problem) < 4)
    most_columns *= 2;
  int count = sweep->brick[CLMVI_X] > most_columns;
  count += sweep->brick[CLMVI_Y] % 3 == 0;
  count += sweep->depth > MOST_DEPTH;
  /* Each level is code of its own, which a short run pays for too. */
  if (sweep->streams)
    count += 2 * (sweep->levels / (2 * MOST_DEPTH));
  count += sweep->stride[CLMVI_Z] > MOST_PLANES[problem->axes];
  count += sweep->levels == 1 && sweep->stride[CLMVI_Z] > MOST_SHALLOW_PLANES;
  count += sweep->gathers && registers > MOST_GATHERING_REGISTERS;
  if (sweep->gathers && sweep->depth > 1) {
    /* Neighbouring groups drift apart, and the cache no longer has what both read. */
    count += sweep->stride[CLMVI_Z] > MOST_GATHERED_PLANES;
    count += 2 * (sweep->depth - 2) + 2 * !is_mostly_shifted(problem);
  }
  count += registers > MOST_REGISTER_FRACTION * (double)facts->gpu.item_registers;
  return count;
}

static bool suits_gpu(const clmvi_problem *problem, const clmvi_facts *facts) {
  return !clmvi_is_cpu(facts) && suits_grid(problem);
}

/* The largest groups have the least overlap. */
static clmvi_axis_sizes list_gpu_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                       const clmvi_facts *facts, int axis) {
  (void)sweep;
  (void)problem;
  return clmvi_tiles_gpu_list_sizes(facts, axis, facts->largest_group);
}

static double gpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                               const clmvi_facts *facts) {
  clmvi_gpu_load load = clmvi_tiles_gpu_count_load(sweep, problem, facts);
  load.penalties = count_penalties(sweep, problem, facts, load.registers);
  return clmvi_gpu_pass_seconds(&load, sweep, problem, facts);
}

static cl_int describe_gpu(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem) {
  CLMVI_TRY(describe_direction(text, sweep));
  return clmvi_tiles_gpu_describe(text, sweep, problem);
}

const clmvi_schedule_row clmvi_schedule_streamed_gpu = {
    .id = CLMV_SCHEDULE_STREAMED,
    .name = "streamed",
    .is_deep = true,
    .runs_in_place = true,
    .suits = suits_gpu,
    .axis_of = axis_of,
    .list_sizes = list_gpu_sizes,
    .complete = clmvi_tiles_gpu_complete,
    .pass_seconds = gpu_pass_seconds,
    .describe = describe_gpu,
    .source = clmvi_tiles_gpu_cl,
    .define_macros = clmvi_tiles_gpu_define_macros,
};

/* ---- The same with a first step that gathers ---- */

static bool suits_gathering(const clmvi_problem *problem, const clmvi_facts *facts) {
  return suits_gpu(problem, facts) && problem->later_phases == 0 &&
         problem->reach[problem->order[0]] > 0;
}

/* A tile that writes 32 or 64 columns fills whole sectors of memory. With its overlap it has a few
 * more, and then 7 or 14 rows of it fit the usual groups. */
static clmvi_axis_sizes list_gathering_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                             const clmvi_facts *facts, int axis) {
  clmvi_axis_sizes sizes = list_gpu_sizes(sweep, problem, facts, axis);
  const int64_t overlap = sweep->held[CLMVI_X][0] + sweep->held[CLMVI_X][1];
  if (axis == CLMVI_X && overlap > 0 && overlap < 32)
    sizes.counts = (clmvi_sizes){{1, 8, 16, 32, 32 + overlap, 64, 64 + overlap, 128, 256}};
  if (axis == CLMVI_Y && overlap > 0)
    sizes.counts = (clmvi_sizes){{1, 2, 4, 7, 8, 14, 16, 32, 64}};
  return sizes;
}

static const char *complete_gathering(clmvi_sweep *sweep, const clmvi_problem *problem,
                                      const clmvi_facts *facts) {
  sweep->gathers = true;
  return clmvi_tiles_gpu_complete(sweep, problem, facts);
}

const clmvi_schedule_row clmvi_schedule_gathered = {
    .id = CLMV_SCHEDULE_GATHERED,
    .name = "gathered",
    .is_deep = true,
    .suits = suits_gathering,
    .axis_of = axis_of,
    .list_sizes = list_gathering_sizes,
    .complete = complete_gathering,
    .pass_seconds = gpu_pass_seconds,
    .describe = describe_gpu,
    .source = clmvi_tiles_gpu_cl,
    .define_macros = clmvi_tiles_gpu_define_macros,
};

/* ---- In a CPU's shape ---- */

static bool suits_cpu(const clmvi_problem *problem, const clmvi_facts *facts) {
  return clmvi_is_cpu(facts) && suits_grid(problem);
}

static cl_int describe_cpu(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem) {
  CLMVI_TRY(describe_direction(text, sweep));
  return clmvi_sweep_describe(text, sweep, problem);
}

const clmvi_schedule_row clmvi_schedule_streamed_cpu = {
    .id = CLMV_SCHEDULE_STREAMED,
    .name = "streamed",
    .is_deep = true,
    .runs_in_place = true,
    .suits = suits_cpu,
    .axis_of = axis_of,
    .list_sizes = clmvi_tiles_cpu_list_sizes,
    .complete = clmvi_tiles_cpu_complete,
    .pass_seconds = clmvi_tiles_cpu_pass_seconds,
    .describe = describe_cpu,
    .source = clmvi_tiles_cpu_cl,
    .define_macros = clmvi_tiles_cpu_define_macros,
    .vectorises = true,
};
