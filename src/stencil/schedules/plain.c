/* The schedule "plain": one step a pass, straight from memory. It takes any grid. */
#include "kernels.h"
#include "stencil/kernels/macros.h"
#include "stencil/sweep/bricks.h"
#include "stencil/sweep/model_gpu.h"

#include <math.h>

static bool suits(const clmvi_problem *problem, const clmvi_facts *facts) {
  return !clmvi_is_cpu(facts) && clmvi_is_one_update(problem);
}

/* ---- Sizes ---- */

static clmvi_axis_sizes list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                   const clmvi_facts *facts, int axis) {
  static const clmvi_sizes BRICKS = {{1, 2, 4}};
  (void)sweep;
  (void)problem;
  (void)axis;
  return clmvi_bricks_list(&BRICKS, facts->group_size, facts);
}

static const char *complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  const char *obstacle = clmvi_bricks_cut(sweep, facts, CLMVI_CUT_VOLUME);
  if (obstacle)
    return obstacle;
  sweep->vector_cells = clmvi_bricks_vector_cells(sweep, problem);
  sweep->overwrites = true;
  sweep->strip = clmvi_bricks_strip(sweep, problem);
  /* A brick of one cell holds no window, so every stencil has a sweep. */
  if (clmvi_product(sweep->brick) == 1)
    return NULL;
  return clmvi_bricks_check_window(sweep, problem, sweep->vector_cells);
}

/* ---- Cost on a GPU; see model_gpu.h ---- */

/* Instructions to start, and for each access to memory. More of either favours larger bricks. */
static const double START_SLOTS = 200;
static const double ACCESS_SLOTS = 7.2;
/* In the pipe, for a word from the first cache. */
static const double CACHE_SLOTS = 4;

/* A work-item needs so many registers for each word of its window, up to a bound. */
static const double WINDOW_REGISTERS = 1.2;
static const double MOST_HELD_WORDS = 400;
/* The further registers for each word of the brick itself: its address, and its result. */
static const double OWN_REGISTERS = 0.41;
/* The floor holds no window, and only so many words that are on their way. */
static const double FLOOR_WORDS = 32;

/* A brick with more words of its own or in its window, or with more reads in all its updates,
 * spills and takes the better part of a minute to compile. It counts as so many penalties. */
static const double MOST_OWN_WORDS = 48;
static const double MOST_WINDOW_WORDS = 330;
static const double MOST_BRICK_READS = 2100;
static const int OVERSIZE_PENALTIES = 20;

/* Beyond each of these, timings are worse than the model says. */
static const int64_t MOST_BRICK_PLANES = 2;
static const int64_t MOST_BRICK_BYTES[] = {[1] = 128, [2] = 128, [3] = 64}; /* by the grid's axes */
static const int64_t LEAST_GROUP_ITEMS = 128;
/* Each read of the floor is a load, which takes longer for each row that a wave spans. */
static const int64_t LEAST_FLOOR_ROW_ITEMS = 16;

static int count_penalties(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t brick_bytes = clmvi_product(sweep->brick) * clmvi_widest(problem);
  int count = sweep->brick[CLMVI_Z] > MOST_BRICK_PLANES;
  count += brick_bytes > MOST_BRICK_BYTES[problem->axes];
  count += clmvi_product(sweep->items) < LEAST_GROUP_ITEMS;
  count += clmvi_product(sweep->brick) == 1 && sweep->items[CLMVI_X] < LEAST_FLOOR_ROW_ITEMS;
  return count;
}

static clmvi_gpu_load count_load(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double cells = (double)clmvi_product(sweep->brick);
  const double vector_cells = (double)sweep->vector_cells;
  const double row_vectors = (double)sweep->brick[CLMVI_X] / vector_cells;
  /* The compiler drops the loads of the window that the body does not use. */
  const double most_read = cells * vector_cells * (double)(problem->reads + 1);
  clmvi_gpu_load load = {.issue = clmvi_gpu_arithmetic(sweep, problem) + START_SLOTS,
                         .waits = 1,
                         .penalties = count_penalties(sweep, problem)};
  double window_words = 0;
  double own_words = 0;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const double read =
        fmin(clmvi_gpu_cells_read(sweep, problem, i, sweep->brick, sweep->vector_cells), most_read);
    const double words = read * clmvi_gpu_cell_words(array);
    load.issue += (read + cells) / vector_cells * ACCESS_SLOTS;
    load.pipe += words * CACHE_SLOTS * sqrt(row_vectors);
    load.bytes += clmvi_gpu_single_step_traffic(sweep, problem, i);
    window_words += words;
    own_words += cells * clmvi_gpu_cell_words(array);
  }
  const double most_held = cells > 1 ? MOST_HELD_WORDS : FLOOR_WORDS;
  load.registers = CLMVI_GPU_SPARE_REGISTERS + OWN_REGISTERS * own_words +
                   fmin(WINDOW_REGISTERS * window_words, most_held);
  const bool is_oversize = own_words > MOST_OWN_WORDS || window_words > MOST_WINDOW_WORDS ||
                           cells * (double)problem->compiled_reads > MOST_BRICK_READS;
  if (cells > 1 && is_oversize)
    load.penalties += OVERSIZE_PENALTIES;
  return load;
}

static double pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts) {
  const clmvi_gpu_load load = count_load(sweep, problem);
  return clmvi_gpu_pass_seconds(&load, sweep, problem, facts);
}

/* ---- The kernel ---- */

/* Inlined reads run up to ten times as fast as calls, but a copy of the folds for each of more
 * would take minutes to compile. NVIDIA's compiler takes half a minute for 640. */
static const int64_t MOST_INLINED_READS = 400;
static const int64_t MOST_INLINED_PTX_READS = 640;

/* Whether an int holds the length of y or z in bytes, which bounds a move across a seam. */
static bool has_narrow_moves(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t longest =
      clmvi_max(problem->length[sweep->axis[CLMVI_Z]], problem->length[sweep->axis[CLMVI_Y]]);
  return (longest + CLMV_MAX_STENCIL_RADIUS) * clmvi_widest(problem) <= INT32_MAX;
}

static cl_int define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem, const clmvi_facts *facts) {
  (void)facts;
  CLMVI_TRY(clmvi_define_bricks(text, sweep, problem));
  if (clmvi_product(sweep->brick) > 1) {
    CLMVI_TRY(clmvi_define_window(text, sweep, problem));
    CLMVI_TRY(clmvi_define_gathered_rows(text, sweep, problem));
  }
  CLMVI_TRY(clmvi_define_number(text, "NARROW_MOVES", has_narrow_moves(sweep, problem)));
  const int64_t most_inlined = sweep->ptx ? MOST_INLINED_PTX_READS : MOST_INLINED_READS;
  CLMVI_TRY(clmvi_define_number(text, "CALLS_READS", problem->compiled_reads > most_inlined));
  return clmvi_define_number(text, "TZ", sweep->tile[CLMVI_Z]);
}

const clmvi_schedule_row clmvi_schedule_plain = {
    .id = CLMV_SCHEDULE_PLAIN,
    .name = "plain",
    .suits = suits,
    .axis_of = clmvi_axis_in_memory_order,
    .list_sizes = list_sizes,
    .complete = complete,
    .pass_seconds = pass_seconds,
    .describe = clmvi_sweep_describe,
    .source = clmvi_plain_cl,
    .define_macros = define_macros,
};
