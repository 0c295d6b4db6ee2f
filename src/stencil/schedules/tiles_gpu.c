/* Overlapping tiles that stay in a GPU's registers for several steps: their sizes, their cost, and
 * the macros of tiles_gpu.cl and share.cl. */
#include "stencil/schedules/tiles_gpu.h"

#include "stencil/kernels/macros.h"
#include "stencil/sweep/bricks.h"

#include <math.h>

/* ---- Sizes ---- */

/* Longer queues allow deeper passes. Beyond this they would take a compiler minutes, and fit no
 * registers. */
static const int64_t MAX_QUEUED_CELLS = 1024;

/* Beside the limit on a window's loads, so many of its cells count as one. */
static const int64_t WINDOW_CELLS_AT_ONCE = 4;

/* An unrolled steady loop moves no queue, but has to fit the cache of instructions. */
static const int64_t MAX_UNROLLED_OPERATIONS = 4000;

/* The widest access to local memory. */
enum { PACK_BYTES = 16 };

/* How the work-items of a group pass each other the edges of their bricks; see share.cl. */
typedef struct sharing {
  int row_planes;       /* the planes, of all arrays, whose rows are shared */
  int64_t buffer_bytes; /* of local memory */
  int buffers;          /* two take turns, and save a barrier */
} sharing;

/* Shuffles share along x if no row of work-items straddles two warps. */
static bool uses_shuffles(const clmvi_sweep *sweep) {
  return sweep->ptx && CLMVI_WARP % sweep->items[CLMVI_X] == 0 &&
         clmvi_product(sweep->items) % CLMVI_WARP == 0;
}

/* The planes in which the body reads an array beside the brick. */
static int planes_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem, int array) {
  if (clmvi_footprint_of(problem, array)->star)
    return 1;
  return 2 * clmvi_array_reach(sweep, problem, array, CLMVI_Z) + 1;
}

/* The rows, of all those planes, that the body reads beyond the brick's ends along x. */
static int64_t rows_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                  int array) {
  int64_t rows = sweep->brick[CLMVI_Y];
  if (!clmvi_footprint_of(problem, array)->star)
    rows += 2 * clmvi_array_reach(sweep, problem, array, CLMVI_Y);
  return planes_read_sideways(sweep, problem, array) * rows;
}

static sharing plan_sharing(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  sharing plan = {0};
  int64_t rows_with_ends = 0;
  for (int array = 0; array < problem->array_count; array++) {
    if (clmvi_array_reach(sweep, problem, array, CLMVI_Y) > 0)
      plan.row_planes += planes_read_sideways(sweep, problem, array);
    if (clmvi_array_reach(sweep, problem, array, CLMVI_X) > 0)
      rows_with_ends += rows_read_sideways(sweep, problem, array);
  }
  const bool shares_rows = sweep->reach[CLMVI_Y] > 0;
  const bool shares_columns = sweep->reach[CLMVI_X] > 0 && !uses_shuffles(sweep);
  const int64_t edge_rows = clmvi_min(2 * sweep->reach[CLMVI_Y], sweep->brick[CLMVI_Y]);
  int64_t item_words = plan.row_planes * edge_rows * sweep->brick[CLMVI_X];
  if (shares_columns)
    item_words += rows_with_ends * 2 * sweep->reach[CLMVI_X];
  /* Rounded so that the second buffer is aligned for packs of any word. */
  const int64_t words = clmvi_round_up(item_words * clmvi_product(sweep->items), PACK_BYTES / 4);
  plan.buffer_bytes = words * clmvi_word(problem);

  const bool has_one_barrier = shares_rows != shares_columns;
  plan.buffers = has_one_barrier && 2 * plan.buffer_bytes <= facts->local_bytes ? 2 : 1;
  return plan;
}

static int queue_planes(const clmvi_sweep *sweep) { return 2 * sweep->reach[CLMVI_Z] + 1; }

/* The planes in one turn of the steady loop, or 0 if the kernel has no such loop. */
static int steady_period(const clmvi_sweep *sweep, const clmvi_problem *problem,
                         const clmvi_facts *facts) {
  /* A second loop with barriers takes PoCL long to build, and it only stands in for a GPU. */
  if (facts->is_cpu_device && facts->compiles_at_launch && sweep->local_bytes > 0)
    return 0;
  const int64_t updates = sweep->depth * clmvi_product(sweep->brick);
  const int64_t operations = updates * problem->operations * clmvi_word(problem) / 4;
  if (operations * queue_planes(sweep) > MAX_UNROLLED_OPERATIONS)
    return 1;
  return queue_planes(sweep);
}

clmvi_axis_sizes clmvi_tiles_gpu_list_sizes(const clmvi_facts *facts, int axis,
                                            int64_t most_items) {
  static const clmvi_sizes BRICKS[] = {
      [CLMVI_Y] = {{1, 2, 3, 4, 6, 8}}, [CLMVI_X] = {{1, 2, 4, 8, 16}}};
  if (axis == CLMVI_Z)
    return (clmvi_axis_sizes){.bricks = {{1}}, .counts = {{1}}};
  return clmvi_bricks_list(&BRICKS[axis], most_items, facts);
}

const char *clmvi_tiles_gpu_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                     const clmvi_facts *facts) {
  /* Without a reach along z, a group takes one plane. */
  sweep->streams = sweep->reach[CLMVI_Z] > 0;
  if (!sweep->streams)
    sweep->tile[CLMVI_Z] = sweep->stride[CLMVI_Z] = 1;
  const char *obstacle = clmvi_bricks_cut(sweep, facts, CLMVI_CUT_PLANE);
  if (!obstacle)
    obstacle = clmvi_bricks_check_window(sweep, problem, WINDOW_CELLS_AT_ONCE);
  if (obstacle)
    return obstacle;
  const int64_t queued_bricks = (int64_t)sweep->depth * queue_planes(sweep) * problem->array_count;
  if (sweep->streams && queued_bricks * clmvi_product(sweep->brick) > MAX_QUEUED_CELLS)
    return "an item would hold too many cells";

  sweep->vector_cells = clmvi_bricks_vector_cells(sweep, problem);
  const sharing plan = plan_sharing(sweep, problem, facts);
  sweep->local_bytes = plan.buffers * plan.buffer_bytes;
  return clmvi_sweep_overlap(sweep, sweep->vector_cells, sweep->brick);
}

cl_int clmvi_tiles_gpu_describe(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  CLMVI_TRY(clmvi_sweep_describe(text, sweep, problem));
  if (uses_shuffles(sweep))
    CLMVI_TRY(clmvi_bytes_print(text, ", and shuffles"));
  return CL_SUCCESS;
}

/* ---- Cost; see model_gpu.h ---- */

/* Instructions that a pass pays once, so that more of each favours deeper passes: to start, for
 * each plane that arrives, and for each access to memory. */
static const double START_SLOTS = 120;
static const double ARRIVAL_SLOTS = 4.2;
static const double ACCESS_SLOTS = 10;
/* Instructions that each step pays, so that more of each favours larger bricks: for a word that is
 * shared, made a ghost or moved along a queue, and for a barrier. */
static const double SHARED_WORD_SLOTS = 0.12;
static const double GHOST_SLOTS = 0.63;
static const double MOVE_SLOTS = 0.3;
static const double BARRIER_SLOTS = 7.9;
/* The words of a shared row that one instruction moves. */
static const double PACKED_WORDS = 4;

/* What a byte of a tile's overlap costs beside one of its own. More favours larger tiles. */
static const double OVERLAP_FRACTION = 1.1;

/* Registers beside the queues: the bricks on their way, and some for each ghost. */
static const double WORKING_BRICKS = 2.4;
static const double GHOST_REGISTERS = 0.35;

/* The ghost rows of such a side cost nothing; see clmv_reads_own_rows in share.cl. */
static bool reads_own_rows(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                           int side) {
  const int user_axis = sweep->axis[CLMVI_Y];
  const int reach = clmvi_reach_of(clmvi_footprint_of(problem, array), user_axis);
  const int64_t rows = sweep->brick[CLMVI_Y];
  const clmv_rule rule = problem->arrays[array].rule[user_axis][side];
  return (rule == CLMV_RULE_EDGE || rule == CLMV_RULE_SYMMETRIC) &&
         !problem->arrays[array].negates[user_axis][side] && reach <= rows &&
         sweep->depth * reach % rows == 0 && problem->length[user_axis] % rows == 0;
}

/* The selections that put the ghosts of both sides into one line of a window. */
static double ghost_selections(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                               int axis) {
  const int user_axis = sweep->axis[axis];
  const int reach = clmvi_reach_of(clmvi_footprint_of(problem, array), user_axis);
  const int64_t cells = sweep->brick[axis];
  double count = 0;
  for (int side = 0; side < 2; side++) {
    if (problem->arrays[array].rule[user_axis][side] == CLMV_RULE_WRAP ||
        (axis == CLMVI_Y && reads_own_rows(sweep, problem, array, side)))
      continue;
    if (clmvi_frozen(problem, user_axis, side) > 0)
      count += (double)clmvi_min(reach, cells);
    else
      count += reach * (1 + (double)clmvi_divide_up(reach, cells)) / 2;
  }
  return count;
}

/* Adds the instructions for one plane of an array, and its registers. */
static void add_plane_load(clmvi_gpu_load *load, const clmvi_sweep *sweep,
                           const clmvi_problem *problem, int array, bool moves_queues) {
  const double depth = sweep->depth;
  const double rows = (double)sweep->brick[CLMVI_Y];
  const double columns = (double)sweep->brick[CLMVI_X];
  const double cells = rows * columns;
  const double words = clmvi_gpu_cell_words(&problem->arrays[array]);
  const double reach_y = clmvi_array_reach(sweep, problem, array, CLMVI_Y);
  const double reach_x = clmvi_array_reach(sweep, problem, array, CLMVI_X);

  /* The window's lines along x and along y, and the cells that one step shares along each. Through
   * local memory, a cell is both written and read. */
  const double lines_x = (double)rows_read_sideways(sweep, problem, array);
  const double lines_y = planes_read_sideways(sweep, problem, array) * columns;
  const double shared_x = lines_x * 2 * reach_x * (uses_shuffles(sweep) ? 1 : 2);
  const double shared_y = lines_y * (2 * reach_y + fmin(2 * reach_y, rows));
  const double ghosts = lines_x * ghost_selections(sweep, problem, array, CLMVI_X) +
                        lines_y * ghost_selections(sweep, problem, array, CLMVI_Y);
  const double queued_bricks =
      depth * (sweep->reach[CLMVI_Z] + clmvi_array_reach(sweep, problem, array, CLMVI_Z));

  const double step_slots =
      (shared_x + shared_y / PACKED_WORDS) * SHARED_WORD_SLOTS + ghosts * GHOST_SLOTS;
  const double move_slots = moves_queues ? queued_bricks * cells * MOVE_SLOTS : 0;
  const double accesses = 2 * cells / (double)sweep->vector_cells;
  load->issue += words * (depth * step_slots + move_slots) + accesses * ACCESS_SLOTS;
  load->pipe += words * (depth * (shared_x + shared_y) + 2 * cells) * CLMVI_GPU_PIPE_SLOTS;

  const double bricks = queued_bricks + (sweep->streams ? WORKING_BRICKS : 1);
  const double border = 2 * (reach_y * columns + reach_x);
  load->registers += words * (cells * bricks + border + GHOST_REGISTERS * ghosts);
}

static int barriers_per_step(const clmvi_sweep *sweep, const clmvi_problem *problem,
                             const clmvi_facts *facts) {
  if (sweep->local_bytes == 0)
    return 0;
  return plan_sharing(sweep, problem, facts).buffers == 2 ? 1 : 2;
}

clmvi_gpu_load clmvi_tiles_gpu_count_load(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                          const clmvi_facts *facts) {
  const double lag = sweep->depth * sweep->reach[CLMVI_Z];
  const double arrivals = (double)sweep->stride[CLMVI_Z] + 2 * lag;
  const double cells_read = arrivals * (double)(sweep->tile[CLMVI_Y] * sweep->tile[CLMVI_X]);
  const double step_slots = clmvi_gpu_arithmetic(sweep, problem) +
                            barriers_per_step(sweep, problem, facts) * BARRIER_SLOTS;
  const bool moves_queues = steady_period(sweep, problem, facts) <= 1;
  clmvi_gpu_load load = {.issue = sweep->depth * step_slots + ARRIVAL_SLOTS,
                         .waits = arrivals,
                         .registers = CLMVI_GPU_SPARE_REGISTERS};
  for (int i = 0; i < problem->array_count; i++) {
    add_plane_load(&load, sweep, problem, i, moves_queues);
    load.bytes += clmvi_gpu_traffic(sweep, problem, i, cells_read, OVERLAP_FRACTION);
  }
  load.issue = load.issue * arrivals + START_SLOTS;
  load.pipe *= arrivals;
  return load;
}

/* ---- The kernel ---- */

cl_int clmvi_tiles_gpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts) {
  static const char *const TYPES_BY_BYTES[] = {[4] = "uint", [8] = "uint2", [16] = "uint4"};
  const sharing plan = plan_sharing(sweep, problem, facts);
  const int64_t word = clmvi_word(problem);
  const int64_t pack = clmvi_alignment(sweep->brick[CLMVI_X], PACK_BYTES / word);
  CLMVI_TRY(clmvi_define_bricks(text, sweep, problem));
  CLMVI_TRY(clmvi_define_number(text, "SHUFFLES", uses_shuffles(sweep)));
  CLMVI_TRY(clmvi_define_number(text, "BUFFERS", plan.buffers));
  CLMVI_TRY(clmvi_define_number(text, "BUFFER_WORDS", plan.buffer_bytes / word));
  CLMVI_TRY(clmvi_define_number(text, "PERIOD", steady_period(sweep, problem, facts)));
  CLMVI_TRY(clmvi_define_number(text, "ROW_PLANES", plan.row_planes));
  CLMVI_TRY(clmvi_define_number(text, "PACK", pack));
  return clmvi_define_text(text, "PACK_TYPE", TYPES_BY_BYTES[pack * word]);
}
