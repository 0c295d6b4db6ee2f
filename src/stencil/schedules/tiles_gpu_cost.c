/* Counts the instructions, registers and bytes of a pass of tiles_gpu.cl. */
#include "stencil/schedules/tiles_gpu_cost.h"

#include "stencil/schedules/share.h"
#include "stencil/schedules/tiles_gpu.h"
#include "stencil/step/confines.h"
#include "stencil/sweep/bricks.h"

#include <math.h>

/* Instructions that a pass pays once, so that more of each favours deeper passes: to start, for
 * each plane that arrives, and for each access to memory. */
static const double START_SLOTS = 110;
static const double ARRIVAL_SLOTS = 4.1;
static const double ACCESS_SLOTS = 4.2;
/* Instructions that each step pays, so that more of each favours larger bricks: for a word that is
 * shared, made a ghost or moved along a queue, and for a barrier. */
static const double SHARED_WORD_SLOTS = 1.8;
static const double GHOST_SLOTS = 0.72;
static const double MOVE_SLOTS = 0.32;
static const double BARRIER_SLOTS = 6.7;
/* The words of a shared row that one instruction moves. */
static const double PACKED_WORDS = 4;

/* What a byte of a tile's overlap costs beside one of its own. More favours larger tiles. */
static const double OVERLAP_FRACTION = 0.5;
/* The same for the border of a step that gathers. */
static const double GATHERED_FRACTION = 0.26;
/* For each load of such a step, and in the pipe for each of its words. More favours sharing. */
static const double GATHER_SLOTS = 6.7;
static const double CACHE_SLOTS = 7.9;

/* The registers for each such load. */
static const double GATHER_REGISTERS = 0.98;

/* Registers beside the queues: the bricks on their way, and some for each ghost. */
static const double WORKING_BRICKS = 2.7;
static const double GHOST_REGISTERS = 0.24;
/* The fraction of a window's border that is in registers at once, and the registers for a row's
 * address. */
static const double BORDER_REGISTERS = 0.64;
static const double ADDRESS_REGISTERS = 0.088;

/* However a step is ordered, it holds at least this fraction of its window. */
static const double WINDOW_REGISTERS = 0.45;

/* The ghost rows of such a side cost nothing; see clmv_reads_own_rows in share.cl. */
static bool reads_own_rows(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                           int side) {
  const int user_axis = sweep->axis[CLMVI_Y];
  const int reach = clmvi_reach_of(clmvi_footprint_of(problem, array), user_axis);
  const int64_t rows = sweep->brick[CLMVI_Y];
  const clmv_rule rule = clmvi_array_of(problem, array)->rule[user_axis][side];
  return (rule == CLMV_RULE_EDGE || rule == CLMV_RULE_SYMMETRIC) &&
         !clmvi_array_of(problem, array)->negates[user_axis][side] && reach <= rows &&
         sweep->depth * reach % rows == 0 && problem->length[user_axis] % rows == 0;
}

/* The selections that put the ghosts of both sides into one line of a window. */
static double ghost_selections(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                               int axis) {
  const int user_axis = sweep->axis[axis];
  const int64_t cells = sweep->brick[axis];
  double count = 0;
  for (int side = 0; side < 2; side++) {
    const int reach = clmvi_array_side_reach(sweep, problem, array, axis, side);
    if (clmvi_array_of(problem, array)->rule[user_axis][side] == CLMV_RULE_WRAP ||
        (axis == CLMVI_Y && reads_own_rows(sweep, problem, array, side)))
      continue;
    if (clmvi_frozen(problem, user_axis, side) > 0)
      count += (double)clmvi_min(reach, cells);
    else
      count += reach * (1 + (double)clmvi_divide_up(reach, cells)) / 2;
  }
  return count;
}

/* The bricks of an array that wait in its queues between two arrivals. */
static double queued_bricks(const clmvi_sweep *sweep, const clmvi_problem *problem, int phase,
                            int array) {
  if (!clmvi_is_live(problem, phase, array))
    return 0;
  const int use = clmvi_use(problem, phase, array);
  const int reach = clmvi_tiles_gpu_reach(sweep, problem, phase, 1);
  const int high = clmvi_array_side_reach(sweep, problem, use, CLMVI_Z, 1);
  int low = clmvi_array_side_reach(sweep, problem, use, CLMVI_Z, 0);
  if (sweep->depth > 1 && clmvi_is_leader(problem, array))
    low = reach;
  /* At a later level, a plane also waits for those that the farthest reach needs. */
  int later = low + reach;
  if (clmvi_renamed_from(problem, array) >= 0)
    later = low;
  if (array >= problem->field_count && clmvi_is_pointwise(problem, array))
    later = (int)clmvi_min(reach, 1);
  if (phase > 0)
    return sweep->depth * later;
  const bool is_queued = !sweep->gathers || clmvi_spans_own_cell(problem, array);
  return (is_queued ? low + high : 0) + (sweep->depth - 1) * later;
}

/* Adds what the first step loads of an array beside its queue. */
static void add_gathering(clmvi_gpu_load *load, const clmvi_sweep *sweep,
                          const clmvi_problem *problem, int array) {
  const double vector_cells = (double)sweep->vector_cells;
  const double cells = (double)clmvi_product(sweep->brick);
  double loaded = clmvi_gpu_cells_read(sweep, problem, array, sweep->brick, sweep->vector_cells);
  const int planes = 1 + clmvi_array_border(sweep, problem, array, CLMVI_Z);
  loaded -= clmvi_spans_own_cell(problem, array) ? cells * planes : cells;
  loaded = fmin(fmax(loaded, 0), cells * vector_cells * (double)problem->reads);
  load->issue += loaded / vector_cells * GATHER_SLOTS;
  load->pipe += loaded * clmvi_gpu_cell_words(&problem->arrays[array]) * CACHE_SLOTS;
  load->registers += GATHER_REGISTERS * loaded / vector_cells;
}

/* Adds the instructions and the queues for what a phase does with one plane of an array. Returns
 * the registers for the border of its window, which the phases need in turn. */
static double add_use(clmvi_gpu_load *load, const clmvi_sweep *sweep, const clmvi_problem *problem,
                      int phase, int array, bool moves_queues) {
  const int use = clmvi_use(problem, phase, array);
  const double rows = (double)sweep->brick[CLMVI_Y];
  const double columns = (double)sweep->brick[CLMVI_X];
  const double cells = rows * columns;
  const double words = clmvi_gpu_cell_words(&problem->arrays[array]);
  const double border_y = clmvi_array_border(sweep, problem, use, CLMVI_Y);
  const double border_x = clmvi_array_border(sweep, problem, use, CLMVI_X);

  /* The window's lines along x and along y, and the cells that one step shares along each. Through
   * local memory, a cell is both written and read. */
  const double lines_x = (double)clmvi_rows_read_sideways(sweep, problem, use);
  const double lines_y = clmvi_planes_read_sideways(sweep, problem, use) * columns;
  const double shared_x = lines_x * border_x * (sweep->shuffles ? 1 : 2);
  const double shared_y = lines_y * (border_y + fmin(border_y, rows));
  const double ghosts = lines_x * ghost_selections(sweep, problem, use, CLMVI_X) +
                        lines_y * ghost_selections(sweep, problem, use, CLMVI_Y);
  const double queued = queued_bricks(sweep, problem, phase, array);

  const double sharing_steps = sweep->depth - sweep->gathers;
  const double sharing_slots =
      sharing_steps * (shared_x + shared_y / PACKED_WORDS) * SHARED_WORD_SLOTS;
  const double move_slots = moves_queues ? queued * cells * MOVE_SLOTS : 0;
  load->issue += words * (sharing_slots + sweep->depth * ghosts * GHOST_SLOTS + move_slots);
  load->pipe += words * sharing_steps * (shared_x + shared_y) * CLMVI_GPU_PIPE_SLOTS;
  load->registers += words * cells * queued;
  const double border = lines_y * border_y + lines_x / rows * border_x;
  return words * (BORDER_REGISTERS * border + GHOST_REGISTERS * ghosts);
}

/* Adds those for a plane's way from memory and back. */
static void add_trips(clmvi_gpu_load *load, const clmvi_sweep *sweep, const clmvi_problem *problem,
                      int array) {
  const double cells = (double)clmvi_product(sweep->brick);
  const double words = clmvi_gpu_cell_words(&problem->arrays[array]);
  const double moved =
      clmvi_gpu_trips(sweep, problem, array) * cells * clmvi_moved_share(problem, array);
  const double accesses = moved / (double)sweep->vector_cells;
  load->issue += accesses * ACCESS_SLOTS;
  load->pipe += words * moved * CLMVI_GPU_PIPE_SLOTS;
  if (sweep->gathers)
    add_gathering(load, sweep, problem, array);
  const double bricks = sweep->streams && clmvi_is_loaded(problem, array) ? WORKING_BRICKS : 1;
  load->registers += words * cells * bricks + ADDRESS_REGISTERS * accesses;
}

/* The planes by which each step widens a stream. */
static double step_planes(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  return clmvi_tiles_gpu_step_reach(sweep, problem, 0) +
         clmvi_tiles_gpu_step_reach(sweep, problem, 1);
}

/* The bytes that a group moves for an array. */
static double count_traffic(const clmvi_sweep *sweep, const clmvi_problem *problem, int array) {
  const double lag = (sweep->depth - 1) * step_planes(sweep, problem);
  const double planes =
      (double)sweep->stride[CLMVI_Z] + lag + clmvi_array_border(sweep, problem, array, CLMVI_Z);
  double cells_read = planes * (double)(sweep->tile[CLMVI_Y] * sweep->tile[CLMVI_X]);
  if (!clmvi_is_loaded(problem, array) || (sweep->overwrites && clmvi_is_pointwise(problem, array)))
    cells_read = (double)clmvi_product(sweep->stride);
  double bytes = clmvi_gpu_traffic(sweep, problem, array, cells_read, OVERLAP_FRACTION);
  if (sweep->gathers) {
    const int64_t rows = sweep->tile[CLMVI_Y] + clmvi_array_border(sweep, problem, array, CLMVI_Y);
    const int64_t columns =
        sweep->tile[CLMVI_X] + clmvi_array_border(sweep, problem, array, CLMVI_X);
    const int64_t border = rows * columns - sweep->tile[CLMVI_Y] * sweep->tile[CLMVI_X];
    bytes +=
        GATHERED_FRACTION * planes * (double)(border * clmvi_array_size(&problem->arrays[array]));
  }
  return bytes;
}

static int barriers_per_step(const clmvi_sweep *sweep, const clmvi_problem *problem,
                             const clmvi_facts *facts) {
  if (sweep->local_bytes == 0)
    return 0;
  return clmvi_sharing_plan(sweep, problem, facts).buffers == 2 ? 1 : 2;
}

clmvi_gpu_load clmvi_tiles_gpu_count_load(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                          const clmvi_facts *facts) {
  const double arrivals =
      (double)sweep->stride[CLMVI_Z] + sweep->depth * step_planes(sweep, problem);
  const double barriers = clmvi_sharing_steps(sweep) * barriers_per_step(sweep, problem, facts);
  const bool moves_queues = clmvi_tiles_gpu_period(sweep, problem, facts) <= 1;
  clmvi_gpu_load load = {.issue = sweep->depth * clmvi_gpu_arithmetic(sweep, problem) +
                                  barriers * BARRIER_SLOTS + ARRIVAL_SLOTS,
                         .waits = arrivals,
                         .registers = CLMVI_GPU_SPARE_REGISTERS};
  double window_words = 0;
  for (int i = 0; i < problem->array_count; i++) {
    window_words += clmvi_gpu_cells_read(sweep, problem, i, sweep->brick, 1) *
                    clmvi_gpu_cell_words(&problem->arrays[i]);
    /* The kernel that closes a run can bear to spill the terms of one reduction. */
    if (clmvi_drops_terms(sweep, problem) && i == clmvi_count_up_to(problem, CLMVI_OUTPUT))
      continue;
    add_trips(&load, sweep, problem, i);
    load.bytes += count_traffic(sweep, problem, i);
  }
  double border_registers = 0;
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++) {
    double registers = 0;
    for (int i = 0; i < problem->array_count; i++)
      registers += add_use(&load, sweep, problem, phase, i, moves_queues);
    border_registers = fmax(border_registers, registers);
  }
  load.registers += border_registers;
  load.issue = load.issue * arrivals + START_SLOTS;
  load.pipe *= arrivals;
  load.registers = fmax(load.registers, WINDOW_REGISTERS * window_words);
  /* The queues have all their places in one variable, also those that are never used. */
  const int64_t planes = (2 * sweep->reach[CLMVI_Z] + 2) * (sweep->streams ? sweep->levels : 1);
  const int64_t cells = planes * clmvi_product(sweep->brick) * problem->array_count;
  if (cells * clmvi_word(problem) > CLMVI_MAX_VARIABLE_BYTES)
    load.registers = (double)cells;
  return load;
}
