/* The schedule "local": one step a pass, through local memory. It is for bodies with very many
 * reads, and takes any grid. */
#include "kernels.h"
#include "stencil/kernels/macros.h"
#include "stencil/sweep/bricks.h"
#include "stencil/sweep/model_cpu.h"
#include "stencil/sweep/model_gpu.h"

#include <math.h>

/* It cannot overwrite a field, as a stage that is launched alone does where it can. */
static bool suits(const clmvi_problem *problem, const clmvi_facts *facts) {
  (void)facts;
  for (int field = 0; field < problem->field_count && problem->is_solo; field++)
    if (clmvi_is_loaded(problem, field) && clmvi_is_pointwise(problem, field))
      return false;
  return clmvi_is_one_update(problem);
}

/* ---- Sizes ---- */

/* The most lanes that a vector of OpenCL C has. */
enum { MOST_LANES = 16 };

/* A brick is a column along y, so that neighbouring work-items read neighbouring words. */
static clmvi_axis_sizes list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                   const clmvi_facts *facts, int axis) {
  static const clmvi_sizes BRICKS[] = {
      [CLMVI_Z] = {{1}}, [CLMVI_Y] = {{1, 2, 4, 8}}, [CLMVI_X] = {{1}}};
  (void)sweep;
  (void)problem;
  clmvi_axis_sizes sizes = clmvi_bricks_list(&BRICKS[axis], facts->group_size, facts);
  /* A work-item takes several planes in turn. */
  if (axis == CLMVI_Z)
    sizes.most_items = 0;
  return sizes;
}

static const char *complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  const char *obstacle = clmvi_bricks_cut(sweep, facts, CLMVI_CUT_PLANE);
  if (obstacle)
    return obstacle;
  /* This keeps the product below from overflowing. */
  if (sweep->tile[CLMVI_Z] > facts->local_bytes)
    return CLMVI_TILE_TOO_LARGE;
  sweep->local_bytes = problem->array_count * clmvi_word(problem);
  for (int axis = 0; axis < 3; axis++)
    sweep->local_bytes *= sweep->tile[axis] + 2 * sweep->reach[axis];

  /* What room the group has left goes to work-items that share the planes out. */
  sweep->items[CLMVI_Z] = clmvi_alignment(sweep->tile[CLMVI_Z], facts->group_size);
  while (sweep->items[CLMVI_Z] > 1 && clmvi_product(sweep->items) > facts->group_size)
    sweep->items[CLMVI_Z] /= 2;
  sweep->strip = clmvi_bricks_strip(sweep, problem);

  const int64_t column = sweep->brick[CLMVI_Y];
  const bool is_vector = sweep->brick[CLMVI_X] == 1 && column > 1 && MOST_LANES % column == 0;
  sweep->wide = problem->lanewise && is_vector;
  return NULL;
}

/* ---- Cost on a GPU; see model_gpu.h ---- */

/* Instructions for a cell that is brought to local memory: more favours larger tiles. And for each
 * brick: more favours longer columns. */
static const double LOAD_SLOTS = 82;
static const double BRICK_SLOTS = 48;
/* As local.cl unrolls its loop. */
static const double LOADS_IN_FLIGHT = 4;
/* The values that a work-item holds for each cell of its brick. */
static const double VALUES_PER_CELL = 2;
/* Unless it is wide, a brick that reads more words than these spills, and is so much slower. */
static const double SERIAL_WORDS = 350;
static const double SERIAL_SPILL = 12;

static clmvi_gpu_load count_load(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double word = (double)clmvi_word(problem);
  /* All three are one work-item's. */
  const double planes = (double)sweep->tile[CLMVI_Z] / (double)sweep->items[CLMVI_Z];
  const double loaded = (double)sweep->local_bytes / word / (double)clmvi_product(sweep->items);
  const double cells = (double)clmvi_product(sweep->brick);
  clmvi_gpu_load load = {
      .issue = planes * (clmvi_gpu_arithmetic(sweep, problem) + BRICK_SLOTS) + loaded * LOAD_SLOTS,
      .waits = loaded / LOADS_IN_FLIGHT,
      .registers = 2 * CLMVI_GPU_SPARE_REGISTERS + VALUES_PER_CELL * cells * word / 4};
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const double words = clmvi_gpu_cell_words(array);
    const double read = fmin(clmvi_gpu_cells_read(sweep, problem, i, sweep->brick, 1),
                             cells * (double)problem->reads);
    const bool spills = !sweep->wide && cells > 1 && read * words > SERIAL_WORDS;
    load.issue += planes * read * (spills ? SERIAL_SPILL : 1);
    load.pipe += (planes * read + 2 * loaded / problem->array_count) * words * CLMVI_GPU_PIPE_SLOTS;
    load.bytes += clmvi_gpu_single_step_traffic(sweep, problem, i);
  }
  return load;
}

static double pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts) {
  if (clmvi_is_cpu(facts))
    return clmvi_cpu_pass_seconds(clmvi_cpu_scalar_cycles(sweep, problem), sweep, problem, facts);
  const clmvi_gpu_load load = count_load(sweep, problem);
  return clmvi_gpu_pass_seconds(&load, sweep, problem, facts);
}

/* ---- The kernel ---- */

static cl_int define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem, const clmvi_facts *facts) {
  (void)facts;
  CLMVI_TRY(clmvi_define_bricks(text, sweep, problem));
  return clmvi_define_by_axis(text, "T", sweep->tile);
}

const clmvi_schedule_row clmvi_schedule_local = {
    .id = CLMV_SCHEDULE_LOCAL,
    .name = "local",
    .suits = suits,
    .axis_of = clmvi_axis_in_memory_order,
    .list_sizes = list_sizes,
    .complete = complete,
    .pass_seconds = pass_seconds,
    .describe = clmvi_sweep_describe,
    .source = clmvi_local_cl,
    .define_macros = define_macros,
};
