/* The schedule "resident": several steps a pass, on overlapping tiles of one or two axes that stay
 * whole on the chip. To the kernels, that is a stream of a single plane. Each shape of device has a
 * kernel of its own, and so a row. */
#include "kernels.h"
#include "stencil/schedules/tiles_cpu.h"
#include "stencil/schedules/tiles_gpu.h"
#include "stencil/schedules/tiles_gpu_cost.h"

/* The kernels fold an index only once. */
static bool suits_grid(const clmvi_problem *problem) {
  return problem->axes <= 2 && !clmvi_is_short(problem);
}

/* ---- In a GPU's shape ---- */

static bool suits_gpu(const clmvi_problem *problem, const clmvi_facts *facts) {
  return !clmvi_is_cpu(facts) && suits_grid(problem);
}

static clmvi_axis_sizes list_gpu_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                       const clmvi_facts *facts, int axis) {
  (void)sweep;
  (void)problem;
  return clmvi_tiles_gpu_list_sizes(facts, axis, facts->group_size);
}

static double gpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                               const clmvi_facts *facts) {
  const clmvi_gpu_load load = clmvi_tiles_gpu_count_load(sweep, problem, facts);
  return clmvi_gpu_pass_seconds(&load, sweep, problem, facts);
}

const clmvi_schedule_row clmvi_schedule_resident_gpu = {
    .id = CLMV_SCHEDULE_RESIDENT,
    .name = "resident",
    .is_deep = true,
    .runs_in_place = true,
    .suits = suits_gpu,
    .axis_of = clmvi_axis_in_memory_order,
    .list_sizes = list_gpu_sizes,
    .complete = clmvi_tiles_gpu_complete,
    .pass_seconds = gpu_pass_seconds,
    .describe = clmvi_tiles_gpu_describe,
    .source = clmvi_tiles_gpu_cl,
    .define_macros = clmvi_tiles_gpu_define_macros,
};

/* ---- In a CPU's shape ---- */

static bool suits_cpu(const clmvi_problem *problem, const clmvi_facts *facts) {
  return clmvi_is_cpu(facts) && suits_grid(problem);
}

const clmvi_schedule_row clmvi_schedule_resident_cpu = {
    .id = CLMV_SCHEDULE_RESIDENT,
    .name = "resident",
    .is_deep = true,
    .runs_in_place = true,
    .suits = suits_cpu,
    .axis_of = clmvi_axis_in_memory_order,
    .list_sizes = clmvi_tiles_cpu_list_sizes,
    .complete = clmvi_tiles_cpu_complete,
    .pass_seconds = clmvi_tiles_cpu_pass_seconds,
    .describe = clmvi_sweep_describe,
    .source = clmvi_tiles_cpu_cl,
    .define_macros = clmvi_tiles_cpu_define_macros,
    .vectorises = true,
};
