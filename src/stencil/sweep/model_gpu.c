/* The time of a pass in a GPU's shape. Three things can limit it: issuing instructions, the pipe
 * that serves shuffles, local memory and the first cache, and memory. Costs are in slots: a compute
 * unit issues an instruction for a warp in each.
 *
 * The constants are fitted to timings of some 600 sweeps of the suite's stencils on an H100 and an
 * H200. Only their ratios decide, and `measure` is there for devices where those differ. */
#include "stencil/sweep/model.h"

#include <math.h>

static const double SLOT_SECONDS = 0.126e-9, LAUNCH_SECONDS = 3.5e-6;

/* ---- Memory ---- */
/* For a byte. A grid of up to CACHED_BYTES stays in the second cache, and costs a share of that. */
static const double BYTE_SLOTS = 0.24, CACHED_BYTES = 24e6, CACHED_SHARE = 0.42;
/* What a byte of a tile's overlap costs, and of a single step's border, beside one of its own. */
static const double OVERLAP_SHARE = 1.1, BORDER_SHARE = 0.35;
/* Bytes that each row of a tile wastes; the surcharge for each further access to a brick's row. */
static const double ROW_BYTES = 8.3, SPLIT_ACCESS = 0.22;
static const double LATENCY_SLOTS = 2900;

/* ---- Instructions ---- */
/* In a pass of tiles: to start, for each plane, and for each access to memory. */
static const double START_SLOTS = 120, ARRIVAL_SLOTS = 4.2, ACCESS_SLOTS = 10;
/* For a word that is traded, made a ghost or moved along a queue, and for a barrier. */
static const double TRADE_SLOTS = 0.12, GHOST_SLOTS = 0.63, MOVE_SLOTS = 0.3, BARRIER_SLOTS = 7.9;
/* In a plain step: to start, and for each access. */
static const double PLAIN_START_SLOTS = 160, PLAIN_ACCESS_SLOTS = 5.9;
/* Through local memory: for a cell that is brought there, and for a brick. */
static const double STAGE_SLOTS = 57, BRICK_SLOTS = 50;
/* In the pipe: for a word that is traded or in local memory, and for one from the first cache. */
static const double PIPE_SLOTS = 3.5, CACHE_SLOTS = 6.7;

/* ---- Registers, and the warps that they leave room for ---- */
static const double UNIT_REGISTERS = 65536, MOST_REGISTERS = 255, MOST_WARPS = 64, MOST_GROUPS = 32;
/* A compute unit has local memory for so many groups that take all they may. */
static const double LOCAL_MEMORIES = 4.5;
/* Beside the queues: a fixed number, bricks on their way, and some for each ghost. */
static const double SPARE_REGISTERS = 35, WORKING_BRICKS = 2.4, GHOST_REGISTERS = 0.35;
/* A plain step holds a share of its window at once, up to a bound. At the third number of words,
 * spilling doubles its instructions. */
static const double HELD_SHARE = 0.53, MOST_HELD = 200, SPILLED_WORDS = 660;
/* One cell after another, a brick in local memory spills beyond so many words, at this factor. */
static const double SERIAL_WORDS = 400, SERIAL_SPILL = 12;
/* What slows issuing: spilled registers by their share, too few warps, and a barrier with too few
 * other groups to fill its wait. */
static const double SPILL = 1.7, LATENCY_WARPS = 3.9, ALONE = 0.22;
/* What the empty part of the last wave of groups costs, and the waves that starting and ending do.
 */
static const double TAIL_SHARE = 0.66, RAMP_WAVES = 0.1;
/* For each of a sweep's doubts. */
static const double DOUBT = 0.2;

/* What one warp of a group does in a pass. */
typedef struct load {
  double issue, pipe;
  double bytes;     /* of its whole group, from and to memory */
  double waits;     /* for memory, one after another */
  double registers; /* of a work-item */
} load;

static double words_of(const clmvi_array *array) { return clmvi_array_size(array) > 4 ? 2 : 1; }

static double arithmetic(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  return (double)(clmvi_product(sweep->brick) * (problem->operations + 2 * problem->guarded) *
                  clmvi_word(problem)) /
         4;
}

/* The cells of an array that the updates of a box read. */
static double cells_read(const clmvi_sweep *sweep, const clmvi_array *array, const int64_t *box,
                         int64_t unit) {
  const double own = (double)clmvi_product(box);
  double star = own, whole = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double border =
        2 * (double)clmvi_round_up(array->reach[sweep->axis[axis]], axis == CLMVI_X ? unit : 1);
    star += own / (double)box[axis] * border;
    whole *= (double)box[axis] + border;
  }
  return array->star ? star : whole;
}

/* Of what a group reads beyond its own cells, the second cache serves all but a `share`. */
static double traffic(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                      double read, double share) {
  const double size = (double)clmvi_array_size(&problem->arrays[array]),
               own = (double)clmvi_product(sweep->stride);
  return size * (own * (array < problem->field_count ? 2 : 1) + (read - own) * share) *
         (1 + ROW_BYTES / ((double)sweep->tile[CLMVI_X] * size)) *
         (1 + SPLIT_ACCESS * ((double)sweep->brick[CLMVI_X] / (double)sweep->vector_cells - 1));
}

static load plain_load(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double cells = (double)clmvi_product(sweep->brick),
               vector_cells = (double)sweep->vector_cells;
  load self = {arithmetic(sweep, problem) + PLAIN_START_SLOTS, .waits = 1,
               .registers = SPARE_REGISTERS};
  double window = 0;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const double read = fmin(cells_read(sweep, array, sweep->brick, sweep->vector_cells),
                             cells * vector_cells * (double)(problem->reads + 1));
    self.issue += (read + cells) / vector_cells * PLAIN_ACCESS_SLOTS;
    self.pipe +=
        read * words_of(array) * CACHE_SLOTS * sqrt((double)sweep->brick[CLMVI_X] / vector_cells);
    self.bytes +=
        traffic(sweep, problem, i, cells_read(sweep, array, sweep->tile, 1), BORDER_SHARE);
    window += read * words_of(array);
  }
  self.registers += fmin(HELD_SHARE * window, MOST_HELD);
  self.issue *= cells > 1 ? 1 + pow(window / SPILLED_WORDS, 3) : 1;
  return self;
}

static load local_load(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double planes = (double)sweep->tile[CLMVI_Z] / (double)sweep->items[CLMVI_Z],
               staged = (double)sweep->local_bytes / (double)clmvi_word(problem) /
                        (double)clmvi_product(sweep->items),
               cells = (double)clmvi_product(sweep->brick);
  load self = {planes * (arithmetic(sweep, problem) + BRICK_SLOTS) + staged * STAGE_SLOTS,
               .waits = staged / 4,
               .registers = 2 * SPARE_REGISTERS + 4 * cells * (double)clmvi_word(problem) / 4};
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const double read =
        fmin(cells_read(sweep, array, sweep->brick, 1), cells * (double)problem->reads);
    self.issue +=
        planes * read *
        (!sweep->wide && cells > 1 && read * words_of(array) > SERIAL_WORDS ? SERIAL_SPILL : 1);
    self.pipe += (planes * read + 2 * staged / problem->array_count) * words_of(array) * PIPE_SLOTS;
    self.bytes +=
        traffic(sweep, problem, i, cells_read(sweep, array, sweep->tile, 1), BORDER_SHARE);
  }
  return self;
}

/* The selections that put the ghosts of one side into a line of a window. */
static double ghosts_of(const clmvi_sweep *sweep, const clmvi_problem *problem,
                        const clmvi_array *array, int axis) {
  const int user = sweep->axis[axis], reach = array->reach[user];
  double count = 0;
  /* See clmv_reads_own_rows in share.cl. */
  const int64_t cells = sweep->brick[axis];
  const bool aligned = axis == CLMVI_Y && reach <= cells && sweep->depth * reach % cells == 0 &&
                       problem->length[user] % cells == 0;
  for (int side = 0; side < 2; side++)
    if (array->rule[user][side] != CLMV_RULE_WRAP &&
        !(aligned && !array->negates[user][side] &&
          (array->rule[user][side] == CLMV_RULE_EDGE ||
           array->rule[user][side] == CLMV_RULE_SYMMETRIC)))
      count += clmvi_frozen(problem, user, side) > 0
                   ? (double)clmvi_min(reach, sweep->brick[axis])
                   : reach * (1 + (double)clmvi_divide_up(reach, sweep->brick[axis])) / 2;
  return count;
}

static load tiles_load(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double rows = (double)sweep->brick[CLMVI_Y], columns = (double)sweep->brick[CLMVI_X],
               cells = rows * columns, depth = sweep->depth, lag = depth * sweep->reach[CLMVI_Z],
               arrivals = (double)sweep->stride[CLMVI_Z] + 2 * lag,
               barriers = sweep->local_bytes == 0 ? 0 : 3 - sweep->buffers;
  load self = {depth * (arithmetic(sweep, problem) + barriers * BARRIER_SLOTS) + ARRIVAL_SLOTS,
               .waits = arrivals, .registers = SPARE_REGISTERS};
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const double words = words_of(array), z = array->reach[sweep->axis[CLMVI_Z]],
                 y = array->reach[sweep->axis[CLMVI_Y]], x = array->reach[sweep->axis[CLMVI_X]],
                 planes = array->star ? 1 : 2 * z + 1,
                 lines = planes * (rows + (array->star ? 0 : 2 * y)), held = lag + depth * z,
                 sideways = lines * 2 * x * (sweep->shuffles ? 1 : 2),
                 upright = planes * columns * (2 * y + fmin(2 * y, rows)),
                 ghosts = lines * ghosts_of(sweep, problem, array, CLMVI_X) +
                          planes * columns * ghosts_of(sweep, problem, array, CLMVI_Y);
    self.issue += words * (depth * ((sideways + upright / 4) * TRADE_SLOTS + ghosts * GHOST_SLOTS) +
                           (sweep->period > 1 ? 0 : held * cells * MOVE_SLOTS)) +
                  2 * cells / (double)sweep->vector_cells * ACCESS_SLOTS;
    self.pipe += words * (depth * (sideways + upright) + 2 * cells) * PIPE_SLOTS;
    self.registers += words * (cells * (held + (lag > 0 ? WORKING_BRICKS : 1)) +
                               2 * (y * columns + x) + GHOST_REGISTERS * ghosts);
    self.bytes +=
        traffic(sweep, problem, i, arrivals * (double)(sweep->tile[CLMVI_Y] * sweep->tile[CLMVI_X]),
                OVERLAP_SHARE);
  }
  self.issue = self.issue * arrivals + START_SLOTS;
  self.pipe *= arrivals;
  return self;
}

/* Counts the traits that the timings do not bear out, or that make a sweep depend on the exact
 * number of its registers. The best estimate would otherwise often be a lucky one. */
static int doubts(const clmvi_sweep *sweep, const clmvi_problem *problem, double registers) {
  const int64_t *brick = sweep->brick, widest = clmvi_widest(problem);
  const int64_t row_bytes = sweep->items[CLMVI_X] * brick[CLMVI_X] * widest;
  const bool narrow = sweep->items[CLMVI_X] < CLMVI_WARP / 2 || row_bytes < 128;
  if (sweep->schedule == CLMV_SCHEDULE_PLAIN)
    return narrow + (brick[CLMVI_Z] > 2) +
           (clmvi_product(brick) * widest > (problem->axes < 3 ? 128 : 64)) +
           (clmvi_product(sweep->items) < 128);
  if (sweep->schedule != CLMV_SCHEDULE_STREAMED)
    return narrow;
  return narrow + (brick[CLMVI_X] > (widest < 4 ? 8 : 4)) + (sweep->depth > 12) +
         (brick[CLMVI_Y] % 3 == 0) + (sweep->stride[CLMVI_Z] > (problem->axes < 3 ? 256 : 128)) +
         (registers > 0.85 * MOST_REGISTERS);
}

double clmvi_gpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                              const clmvi_facts *facts) {
  const load warp = sweep->schedule == CLMV_SCHEDULE_PLAIN   ? plain_load(sweep, problem)
                    : sweep->schedule == CLMV_SCHEDULE_LOCAL ? local_load(sweep, problem)
                                                             : tiles_load(sweep, problem);
  const double warps = (double)clmvi_divide_up(clmvi_product(sweep->items), CLMVI_WARP),
               allowed = fmin(MOST_REGISTERS, UNIT_REGISTERS / (double)CLMVI_WARP / warps),
               spilled = fmax(warp.registers / allowed - 1, 0),
               /* Each of four schedulers has a quarter of the registers. */
      slots = 4 * floor(UNIT_REGISTERS / 4 / (double)CLMVI_WARP / fmin(warp.registers, allowed)),
               room = fmin(fmin(floor(fmin(slots, MOST_WARPS) / warps), MOST_GROUPS),
                           floor(LOCAL_MEMORIES * (double)facts->local_bytes /
                                 (double)(sweep->local_bytes + 1))),
               each = clmvi_group_count(sweep, problem) / (double)facts->compute_units,
               resident = fmax(fmin(room, ceil(each)), 1), waves = each / resident,

               turns = waves <= 1
                           ? ceil(each)
                           : resident * (waves + (ceil(waves) - waves) * TAIL_SHARE + RAMP_WAVES);
  const double stalls = (1 + LATENCY_WARPS / (resident * warps)) * (1 + SPILL * spilled) *
                        (sweep->local_bytes > 0 ? 1 + ALONE / resident : 1);
  const double limits[] = {
      warps * warp.issue * stalls, warps * warp.pipe, warp.waits * LATENCY_SLOTS / resident,
      warp.bytes * BYTE_SLOTS * (clmvi_grid_bytes(problem) < CACHED_BYTES ? CACHED_SHARE : 1)};
  double sum = 0;
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
    sum += limits[i] * limits[i] * limits[i];
  return LAUNCH_SECONDS +
         turns * cbrt(sum) * SLOT_SECONDS * (1 + DOUBT * doubts(sweep, problem, warp.registers));
}
