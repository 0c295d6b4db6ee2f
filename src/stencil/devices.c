/* Building a stencil on several devices: cuts the grid into their shares, and builds the blocks
 * side by side. If the devices differ, the blocks' timings give new shares, and they are built
 * again. */
#include "base/hash.h"
#include "halo/transport/threads.h"
#include "runtime/crew.h"
#include "stencil/build.h"
#include "stencil/run/arrays.h"
#include "stencil/run/layout.h"
#include "stencil/setup/belts.h"
#include "stencil/setup/memory.h"
#include "stencil/stencil.h"
#include "stencil/twin.h"

#include <math.h>
#include <stdlib.h>

/* The slowest block may take this many times the time of the quickest. Less chases noise. */
static const double IMBALANCE = 1.15;

typedef struct draft {
  clmv_stencil leader;
  const clmv_context *contexts;
  int count;
  int axis;
  int64_t least; /* planes of a block, and the unit of their number on a single axis */
  double shares[CLMV_MAX_STENCIL_DEVICES];
  clmvi_transport *transports[CLMV_MAX_STENCIL_DEVICES]; /* until the blocks take them over */
} draft;

/* ---- Cutting ---- */

static void cut(const draft *self, clmvi_team *team) {
  const int64_t length = self->leader->shape[self->axis];
  const int64_t unit = self->leader->problem.axes == 1 ? self->least : 1;
  double all = 0;
  for (int rank = 0; rank < self->count; rank++)
    all += self->shares[rank];
  double so_far = 0;
  int64_t low = 0;
  for (int rank = 0; rank < self->count; rank++) {
    so_far += self->shares[rank];
    const int64_t most = length - (self->count - 1 - rank) * self->least;
    const int64_t fair = llround((double)length * (so_far / all));
    int64_t high = clmvi_min(clmvi_max(fair, low + self->least), most) / unit * unit;
    if (rank == self->count - 1)
      high = length;
    team->mates[rank].planes = (clmvi_planes){low, high};
    low = high;
  }
}

static int count_roommates(const draft *self, int rank) {
  int count = 0;
  for (int other = 0; other < self->count; other++)
    count += other != rank && self->contexts[other]->device.id == self->contexts[rank]->device.id;
  return count;
}

/* Whether every block fits its device with the ghosts of one step. */
static bool all_fit(const draft *self, const clmvi_team *team) {
  clmv_stencil leader = self->leader;
  const int64_t ghosts = 2 * self->least * clmvi_phase_count(&leader->problem);
  for (int rank = 0; rank < self->count; rank++) {
    const clmvi_planes *planes = &team->mates[rank].planes;
    const double share =
        (double)(planes->high - planes->low + ghosts) / (double)leader->shape[self->axis];
    const clmvi_room room =
        clmvi_room_of(leader, &self->contexts[rank]->device.facts, count_roommates(self, rank));
    if (!clmvi_fits_in(leader, CLMVI_AT_MOST, share, room))
      return false;
  }
  return true;
}

/* ---- Building the blocks ---- */

static cl_int equip_belt(const draft *self, int rank) {
  const clmvi_teammate *mate = &self->leader->team->mates[rank];
  CLMVI_TRY(clmvi_stencil_analyse(mate->block));
  CLMVI_TRY(clmvi_stencil_place(mate->block, mate->block->shape));
  return clmvi_belt_build(mate->block, self->axis, mate->planes);
}

/* Belts meet only between crossings, so they must have the same. */
static cl_int build_belt(const draft *self, int rank, clmvi_transport *transport) {
  enum { STEPS, UNIT, TERMS };
  clmv_stencil block = self->leader->team->mates[rank].block;
  block->transport = transport;
  const cl_int status = equip_belt(self, rank);
  clmvi_terms terms = {.count = TERMS};
  if (status == CL_SUCCESS) {
    terms.own[STEPS] = block->belt->steps;
    terms.own[UNIT] = block->belt->step_unit;
  }
  CLMVI_TRY(transport->calls->agree(transport, status, &terms));
  block->belt->steps = terms.least[STEPS];
  block->belt->step_unit = clmvi_terms_differ(&terms, UNIT) ? 1 : (int)terms.least[UNIT];
  CLMVI_TRY(clmvi_ranks_agree(transport, clmvi_stencil_build_points(block, block->points)));
  block->built = true;
  return CL_SUCCESS;
}

static cl_int build_block(void *closure, int rank) {
  draft *self = closure;
  clmvi_transport *transport = self->transports[rank];
  self->transports[rank] = NULL;
  if (self->leader->team->has_belts)
    return build_belt(self, rank, transport);
  return clmv_impl_stencil_build(self->leader->team->mates[rank].block, transport);
}

static cl_int make_blocks(const draft *self) {
  clmv_stencil leader = self->leader;
  const size_t bytes = sizeof(clmvi_team) + (size_t)self->count * sizeof(clmvi_teammate);
  clmvi_team *team = leader->team = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(team, bytes));
  team->axis = self->axis;
  team->count = self->count;
  cut(self, team);
  team->has_belts = !all_fit(self, team);
  for (int rank = 0; rank < self->count; rank++) {
    const cl_int status = clmvi_twin_make(leader, rank, self->contexts[rank]);
    if (status != CL_SUCCESS)
      clmvi_say_first("device %d: ", rank);
    CLMVI_TRY(status);
    team->mates[rank].block->roommates = count_roommates(self, rank);
  }
  return clmvi_team_reserve_tables(leader, leader->tables);
}

static cl_int build_team(draft *self) {
  const clmvi_problem *problem = &self->leader->problem;
  clmvi_team_release(self->leader);
  CLMVI_TRY(make_blocks(self));
  CLMVI_TRY(clmvi_threads_connect(self->count, problem->axes, self->axis,
                                  clmvi_frozen(problem, self->axis, 0) < 0, self->transports));
  const cl_int status = clmvi_crew_run(self->count, build_block, self);
  for (int rank = 0; rank < self->count; rank++)
    if (self->transports[rank])
      self->transports[rank]->calls->release(self->transports[rank]);
  return status;
}

/* ---- Shares by speed ---- */

/* Devices of one kind get equal shares, whatever their timings say. */
static cl_int find_kind(const clmvi_device *device, uint64_t *kind) {
  char name[1024] = "";
  CLMVI_TRY(CLMVI_CALL(clGetDeviceInfo, device->id, CL_DEVICE_NAME, sizeof name, name, NULL));
  const int64_t facts[] = {device->facts.compute_units, device->facts.shape};
  *kind = clmvi_hash(name, sizeof name);
  clmvi_hash_mix(kind, facts, sizeof facts);
  return CL_SUCCESS;
}

/* Sets the shares to the planes that each kind of device advances in a second. */
static cl_int weigh(draft *self, bool *is_balanced) {
  uint64_t kinds[CLMV_MAX_STENCIL_DEVICES];
  double speeds[CLMV_MAX_STENCIL_DEVICES];
  for (int rank = 0; rank < self->count; rank++) {
    const clmvi_teammate *mate = &self->leader->team->mates[rank];
    clmv_stencil_info info = {.struct_size = sizeof info};
    CLMVI_TRY(clmv_stencil_get_info(mate->block, &info));
    CLMVI_TRY(find_kind(&mate->block->context->device, &kinds[rank]));
    speeds[rank] = (double)(mate->planes.high - mate->planes.low) / info.step_seconds;
  }
  double least = INFINITY;
  double most = 0;
  for (int rank = 0; rank < self->count; rank++) {
    /* Noise only slows a timing. */
    self->shares[rank] = 0;
    for (int other = 0; other < self->count; other++)
      if (kinds[other] == kinds[rank])
        self->shares[rank] = fmax(self->shares[rank], speeds[other]);
    least = fmin(least, self->shares[rank]);
    most = fmax(most, self->shares[rank]);
  }
  *is_balanced = most <= IMBALANCE * least;
  return CL_SUCCESS;
}

/* ---- The call ---- */

static cl_int read_devices(draft *self, size_t count, const double *shares) {
  if (count < 1 || count > CLMV_MAX_STENCIL_DEVICES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has 1 to %d devices, not %zu",
                      CLMV_MAX_STENCIL_DEVICES, count);
  CLMVI_TRY(clmvi_require(self->contexts, "contexts"));
  if (self->contexts[0] != self->leader->context)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "the first context must be the stencil's own");
  self->count = (int)count;
  for (int rank = 0; rank < self->count; rank++) {
    CLMVI_TRY(clmvi_require(self->contexts[rank], "a context"));
    if (count > 1 && clmvi_is_simulator(&self->contexts[rank]->device.facts))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "device %d is a simulator, which cannot work beside another", rank);
    const double share = self->shares[rank] = shares ? shares[rank] : 1;
    if (!(share > 0 && share <= (double)CLMVI_MAX_BYTES))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "device %d has the share %g; a share is above 0, up to 2^60", rank, share);
  }
  return CL_SUCCESS;
}

/* Leaves out the last devices if the grid is too short for all. */
static cl_int read_grid(draft *self) {
  clmv_stencil leader = self->leader;
  const clmvi_problem *problem = &leader->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const cl_int status = clmvi_require_on_host(&leader->storage[i].own.view);
    if (status != CL_SUCCESS)
      clmvi_say_first("%s \"%s\": ", clmvi_role_name(problem->arrays[i].role),
                      problem->arrays[i].name);
    CLMVI_TRY(status);
  }
  CLMVI_TRY(clmvi_axis_to_cut(problem, &self->axis));
  self->least = clmvi_max(problem->radius[self->axis], 1);
  if (self->axis == clmvi_fastest(problem))
    self->least = clmvi_round_up(self->least, CLMVI_VECTOR);
  self->count =
      (int)clmvi_min(self->count, leader->empty ? 1 : leader->shape[self->axis] / self->least);
  return CL_SUCCESS;
}

static cl_int build(draft *self, size_t count, const double *shares) {
  clmv_stencil leader = self->leader;
  CLMVI_TRY(read_devices(self, count, shares));
  CLMVI_TRY(clmvi_stencil_analyse(leader));
  if (self->count > 1)
    CLMVI_TRY(read_grid(self));
  if (self->count <= 1)
    return clmvi_stencil_build_alone(leader);
  CLMVI_TRY(clmvi_stencil_place(leader, leader->shape));
  /* It counts the copies as a block has them, in which no input is repeated. */
  leader->problem.has_neighbours = true;
  clmvi_layout_align(leader);
  CLMVI_TRY(build_team(self));
  bool is_balanced = true;
  if (!shares)
    CLMVI_TRY(weigh(self, &is_balanced));
  return is_balanced ? CL_SUCCESS : build_team(self);
}

cl_int clmv_stencil_build_across(clmv_stencil stencil, size_t count, const clmv_context *contexts,
                                 const double *shares) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  draft self = {.leader = stencil, .contexts = contexts};
  CLMVI_TRY(clmvi_stencil_remember(stencil, build(&self, count, shares)));
  stencil->built = true;
  return CL_SUCCESS;
}
