/* Overlapping tiles that stay in a GPU's registers for several steps: their sizes, and
 * the macros of tiles_gpu.cl and share.cl. */
#include "stencil/schedules/tiles_gpu.h"

#include "stencil/kernels/macros.h"
#include "stencil/schedules/share.h"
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

/* With several stages, the time to compile grows faster than the copies of an update in the code,
 * times its stages and its arrays. NVIDIA takes about 10 s for this product. The branch of a region
 * counts as some more stages. */
static const double MAX_STAGED_CODE = 1200;
static const double REGION_STAGES = 1.5;

static bool has_room_for(const clmvi_sweep *sweep, const clmvi_problem *problem, int arrivals) {
  const int updates = sweep->streams ? arrivals * sweep->levels : clmvi_phase_count(problem);
  const double stages = problem->stage_count + REGION_STAGES * problem->region_count;
  const double size =
      sqrt((double)clmvi_product(sweep->brick)) * updates * stages * problem->array_count;
  return problem->stage_count == 1 || size <= MAX_STAGED_CODE;
}

static const int PREFETCHED_PLANES = 4;
static const int MOST_PREFETCHED_ARRAYS = 4;

static int queue_planes(const clmvi_sweep *sweep) { return 2 * sweep->reach[CLMVI_Z] + 1; }

int clmvi_tiles_gpu_reach(const clmvi_sweep *sweep, const clmvi_problem *problem, int phase,
                          int side) {
  /* A follower finds its plane at the far end of its leader's queue. */
  if (problem->later_phases == 0)
    return sweep->reach[CLMVI_Z];
  return clmvi_phase_reach(problem, phase, problem->array_count, sweep->axis[CLMVI_Z], side);
}

int clmvi_tiles_gpu_step_reach(const clmvi_sweep *sweep, const clmvi_problem *problem, int side) {
  int planes = 0;
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++)
    planes += clmvi_tiles_gpu_reach(sweep, problem, phase, side);
  return planes;
}

/* The bits of a trail; see points_gpu.cl. */
static int trail_planes(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  return sweep->depth * clmvi_tiles_gpu_step_reach(sweep, problem, 1) + 2;
}

/* The planes that the longest queue takes, with the one that arrives. */
static int longest_queue(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  int planes = 0;
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++)
    planes = (int)clmvi_max(planes, 1 + clmvi_tiles_gpu_reach(sweep, problem, phase, 0) +
                                        clmvi_tiles_gpu_reach(sweep, problem, phase, 1));
  return planes;
}

int clmvi_tiles_gpu_period(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts) {
  /* A second loop with barriers takes PoCL long to build, and it only stands in for a GPU. */
  if (facts->is_cpu_device && facts->compiles_at_launch && sweep->local_bytes > 0)
    return 0;
  /* A step that gathers waits for the caches, and gains more from the waves that the registers of a
   * second loop would displace. */
  if (sweep->gathers)
    return 0;
  /* Such a compiler takes minutes for the further copies of the steps. */
  if (facts->gpu.folds_late)
    return 0;
  const int64_t updates = sweep->depth * clmvi_product(sweep->brick);
  const int64_t operations = updates * problem->operations * clmvi_word(problem) / 4;
  const int planes = longest_queue(sweep, problem);
  if (operations * planes <= MAX_UNROLLED_OPERATIONS && has_room_for(sweep, problem, 1 + planes))
    return planes;
  return has_room_for(sweep, problem, 2);
}

/* A deep pass over rows has few bytes on their way at once, if it has few arrays. So it asks the
 * second cache for the plane that is this far ahead. With more arrays, the addresses cost more than
 * that gains. */
static int prefetched_planes(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const bool streams_rows = sweep->streams && problem->axes == 2 && sweep->levels > 1;
  return sweep->ptx && streams_rows && problem->array_count <= MOST_PREFETCHED_ARRAYS
             ? PREFETCHED_PLANES
             : 0;
}

clmvi_axis_sizes clmvi_tiles_gpu_list_sizes(const clmvi_facts *facts, int axis,
                                            int64_t most_items) {
  static const clmvi_sizes BRICKS[] = {
      [CLMVI_Y] = {{1, 2, 3, 4, 6, 8}}, [CLMVI_X] = {{1, 2, 4, 8, 16}}};
  if (axis == CLMVI_Z)
    return (clmvi_axis_sizes){.bricks = {{1}}, .counts = {{1}}};
  return clmvi_bricks_list(&BRICKS[axis], most_items, facts);
}

/* Lets tiles overlap along y and x by what the steps that share need. */
static const char *overlap_tiles(clmvi_sweep *sweep) {
  const int64_t units[] = {1, 1, sweep->vector_cells};
  for (int axis = CLMVI_Y; axis <= CLMVI_X; axis++) {
    const int *margin = sweep->gathers ? sweep->held[axis] : sweep->loaded[axis];
    sweep->overlap[axis] = clmvi_round_up(margin[0], units[axis]);
    const int64_t inner = sweep->tile[axis] - sweep->overlap[axis] - margin[1];
    sweep->stride[axis] = inner / sweep->brick[axis] * sweep->brick[axis];
    if (sweep->stride[axis] < 1)
      return "the overlap leaves nothing of the tile";
  }
  return NULL;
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
  sweep->shuffles = clmvi_shuffles_for(sweep, facts);
  const int64_t queued_bricks = (int64_t)sweep->levels * queue_planes(sweep) * problem->array_count;
  if (sweep->streams && queued_bricks * clmvi_product(sweep->brick) > MAX_QUEUED_CELLS)
    return "an item would hold too many cells";
  if (!has_room_for(sweep, problem, 1))
    return "a pass of so many stages would take too long to compile";
  if (clmvi_visits_points(sweep, problem) &&
      clmvi_max(trail_planes(sweep, problem), clmvi_product(sweep->brick)) > 64)
    return "an item cannot follow the points in so many cells or planes";

  sweep->vector_cells = clmvi_bricks_vector_cells(sweep, problem);
  const clmvi_sharing plan = clmvi_sharing_plan(sweep, problem, facts);
  sweep->local_bytes = plan.buffers * plan.buffer_bytes;
  /* Later steps would read pointwise arrays in the overlap. */
  sweep->overwrites = sweep->levels == 1 ||
                      sweep->reach[CLMVI_Z] + sweep->reach[CLMVI_Y] + sweep->reach[CLMVI_X] == 0;
  return overlap_tiles(sweep);
}

cl_int clmvi_tiles_gpu_describe(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  CLMVI_TRY(clmvi_sweep_describe(text, sweep, problem));
  if (sweep->shuffles)
    CLMVI_TRY(clmvi_bytes_print(text, ", and shuffles"));
  return CL_SUCCESS;
}

/* ---- The kernel ---- */

static cl_int define_stream(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem) {
  int64_t lags[CLMV_MAX_STENCIL_STAGES];
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++)
    lags[phase] = clmvi_tiles_gpu_reach(sweep, problem, phase, 1);
  CLMVI_TRY(clmvi_define_lags(text, lags, clmvi_phase_count(problem)));
  CLMVI_TRY(
      clmvi_define_number(text, "LEAD_PLANES", clmvi_tiles_gpu_step_reach(sweep, problem, 0)));
  return clmvi_define_text(text, "TRAIL_TYPE",
                           trail_planes(sweep, problem) > 32 ? "ulong" : "uint");
}

cl_int clmvi_tiles_gpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts) {
  static const char *const TYPES_BY_BYTES[] = {[4] = "uint", [8] = "uint2", [16] = "uint4"};
  const clmvi_sharing plan = clmvi_sharing_plan(sweep, problem, facts);
  const int64_t word = clmvi_word(problem);
  const int64_t pack = clmvi_alignment(sweep->brick[CLMVI_X], CLMVI_PACK_BYTES / word);
  CLMVI_TRY(clmvi_define_bricks(text, sweep, problem));
  CLMVI_TRY(clmvi_define_number(text, "PREFETCHED", prefetched_planes(sweep, problem)));
  CLMVI_TRY(define_stream(text, sweep, problem));
  CLMVI_TRY(clmvi_define_window(text, sweep, problem));
  if (sweep->gathers)
    CLMVI_TRY(clmvi_define_gathered_rows(text, sweep, problem));
  clmvi_macro_list leaders = {0};
  for (int array = 0; array < problem->array_count; array++)
    clmvi_macro_list_add(&leaders, clmvi_is_leader(problem, array));
  CLMVI_TRY(clmvi_define_list(text, "ARE_LEADERS", &leaders));
  CLMVI_TRY(clmvi_define_number(text, "GATHERS", sweep->gathers));
  CLMVI_TRY(clmvi_define_number(text, "SHUFFLES", sweep->shuffles));
  CLMVI_TRY(clmvi_define_number(text, "BUFFERS", plan.buffers));
  CLMVI_TRY(clmvi_define_number(text, "BUFFER_WORDS", plan.buffer_bytes / word));
  CLMVI_TRY(clmvi_define_number(text, "PERIOD", clmvi_tiles_gpu_period(sweep, problem, facts)));
  CLMVI_TRY(clmvi_define_number(text, "ROW_PLANES", plan.row_planes));
  CLMVI_TRY(clmvi_define_number(text, "PACK", pack));
  return clmvi_define_text(text, "PACK_TYPE", TYPES_BY_BYTES[pack * word]);
}
