/* Building a stencil over the ranks of a transport: they compare their blocks, agree on a depth,
 * and connect their copies by a halo. Every rank makes the same collective calls, whatever fails.
 */
#include "halo/halo.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What all ranks must have alike. */
enum { BODY, RADIUS, ARRAYS, RULES, SIGNS, CONSTANTS, PARAMS, CONTRACT, MEASURE, TOPICS };
static const char *const TOPIC_NAMES[TOPICS] = {[BODY] = "another body",
                                                [RADIUS] = "another radius",
                                                [ARRAYS] =
                                                    "other names or types of fields and inputs",
                                                [RULES] = "other boundary rules",
                                                [SIGNS] = "another sign at a boundary",
                                                [CONSTANTS] = "another value at a boundary",
                                                [PARAMS] = "other params",
                                                [CONTRACT] = "another option to contract",
                                                [MEASURE] = "another option to measure"};

/* What each rank tells all others. It travels as bytes. */
typedef struct handshake {
  uint64_t hashes[TOPICS];
  int64_t length[CLMV_MAX_STENCIL_AXES], depth;
} handshake;

typedef struct collective_build {
  clmv_stencil stencil;
  clmvi_transport *transport; /* NULL once the halo has it */
  handshake own, *handshakes;
  int depth;
  clmvi_candidates candidates;
} collective_build;

static void mix(uint64_t *hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
}

static void hash_topics(clmv_stencil stencil, uint64_t *hashes) {
  const clmvi_problem *problem = &stencil->problem;
  for (int topic = 0; topic < TOPICS; topic++)
    hashes[topic] = UINT64_C(0xcbf29ce484222325);
  mix(&hashes[BODY], stencil->body, strlen(stencil->body));
  mix(&hashes[RADIUS], problem->radius, sizeof problem->radius);
  mix(&hashes[ARRAYS], &problem->field_count, sizeof problem->field_count);
  for (const clmvi_array *array = problem->arrays; array < problem->arrays + problem->array_count;
       array++) {
    mix(&hashes[ARRAYS], array->name, strlen(array->name) + 1);
    mix(&hashes[ARRAYS], &array->type, sizeof array->type);
    mix(&hashes[RULES], array->rule, sizeof array->rule);
    mix(&hashes[SIGNS], array->negates, sizeof array->negates);
    mix(&hashes[CONSTANTS], array->constant, sizeof array->constant);
  }
  for (int i = 0; i < problem->param_count; i++) {
    mix(&hashes[PARAMS], problem->params[i].name, strlen(problem->params[i].name) + 1);
    mix(&hashes[PARAMS], &problem->params[i].type, sizeof(clmv_type));
    mix(&hashes[PARAMS], &problem->params[i].is_array, sizeof(bool));
    mix(&hashes[PARAMS], &stencil->values[i], sizeof *stencil->values);
  }
  hashes[CONTRACT] = stencil->options.contract != 0;
  hashes[MEASURE] = stencil->options.measure != 0;
}

static cl_int check_grid(clmv_stencil stencil, const clmvi_transport *grid) {
  const clmvi_problem *problem = &stencil->problem;
  if (grid->axes != problem->axes && (grid->axes > 0 || grid->ranks > 1))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the communicator must be Cartesian with the stencil's %d axes, and has %d",
                      problem->axes, grid->axes);
  if (stencil->empty && grid->ranks > 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the block has no cell");
  for (int axis = 0; axis < grid->axes; axis++)
    for (const clmvi_array *array = problem->arrays; array < problem->arrays + problem->array_count;
         array++)
      if (grid->periodic[axis] != (array->rule[axis][0] == CLMV_RULE_WRAP))
        return clmvi_fail(CLMV_ERROR_ARGUMENT,
                          "axis %d is %speriodic, and %s has the rule %s; arrays wrap on the "
                          "periodic axes, and need another rule on the others",
                          axis, grid->periodic[axis] ? "" : "not ", array->name,
                          clmv_rule_name(array->rule[axis][0]));
  return CL_SUCCESS;
}

static cl_int introduce(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_transport *grid = self->transport;
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_analyse(stencil));
  CLMVI_TRY(check_grid(stencil, grid));
  if (grid->ranks == 1)
    return clmvi_stencil_build_alone(stencil);
  clmvi_problem *problem = &stencil->problem;
  problem->has_neighbours = true;
  clmvi_layout_align(stencil);
  int64_t deepest = CLMV_MAX_STENCIL_DEPTH;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t length = self->own.length[axis] = problem->length[axis];
    if (grid->blocks[axis] > 1 && length < problem->radius[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the block has %" PRId64 " cells along axis %d, fewer than the radius %d",
                        length, axis, problem->radius[axis]);
    if (grid->blocks[axis] > 1 && problem->radius[axis] > 0)
      deepest = clmvi_min(deepest, length / problem->radius[axis]);
  }
  CLMVI_TRY(clmvi_candidates_find(&self->candidates, problem, &stencil->facts, &stencil->options,
                                  (int)deepest));
  self->own.depth = self->candidates.sweeps->depth;
  hash_topics(stencil, self->own.hashes);
  self->handshakes = malloc((size_t)grid->ranks * sizeof(handshake));
  return clmvi_allocated(self->handshakes, (size_t)grid->ranks * sizeof(handshake));
}

/* Finds the block in the whole grid. Ranks are in C order, `rank_stride` apart along the axis. */
static cl_int place_along(const collective_build *self, int axis, int rank_stride) {
  clmv_stencil stencil = self->stencil;
  clmvi_problem *problem = &stencil->problem;
  const clmvi_transport *grid = self->transport;
  const int blocks = grid->blocks[axis], place = grid->rank / rank_stride % blocks;
  const int64_t length = self->own.length[axis],
                first = self->handshakes[place * rank_stride].length[axis];
  if (length != first)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the block has %" PRId64 " cells along axis %d, and that of rank %d beside "
                      "it %" PRId64,
                      length, axis, place * rank_stride, first);
  problem->whole[axis] = 0;
  for (int block = 0; block < blocks; block++) {
    problem->origin[axis] = block == place ? problem->whole[axis] : problem->origin[axis];
    problem->whole[axis] += self->handshakes[block * rank_stride].length[axis];
  }
  if (problem->whole[axis] > CLMV_MAX_STENCIL_LENGTH)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d has the length %" PRId64 "; the limit is %d",
                      axis, problem->whole[axis], CLMV_MAX_STENCIL_LENGTH);
  for (int side = 0; side < 2; side++)
    stencil->neighbours[axis][side] =
        blocks > 1 && (grid->periodic[axis] || place != (side ? blocks - 1 : 0));
  return CL_SUCCESS;
}

static int64_t ghost_width(const collective_build *self, int axis) {
  const bool *beside = self->stencil->neighbours[axis];
  return beside[0] || beside[1] ? self->stencil->problem.radius[axis] * self->depth : 0;
}

/* The kernel sees the padding of the sides that have neighbours. Along x that keeps the rows'
 * alignment. */
static void pad(const collective_build *self, int axis) {
  clmv_stencil stencil = self->stencil;
  clmvi_problem *problem = &stencil->problem;
  const int64_t unit = axis == clmvi_fastest(problem) ? CLMVI_VECTOR : 1,
                padding = stencil->padding[axis] = clmvi_round_up(ghost_width(self, axis), unit);
  const int64_t before = stencil->neighbours[axis][0] ? padding : 0;
  problem->origin[axis] -= before;
  problem->owned.low[axis] += before;
  problem->owned.high[axis] += before;
  problem->length[axis] += before + (stencil->neighbours[axis][1] ? padding : 0);
  for (int i = 0; i < 2 * problem->array_count; i++)
    if (stencil->neighbours[axis][i % 2]) {
      problem->arrays[i / 2].rule[axis][i % 2] = CLMV_RULE_WRAP;
      problem->arrays[i / 2].negates[axis][i % 2] = false;
    }
}

static cl_int describe_halo(const collective_build *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  clmv_field_options options = {.struct_size = sizeof options};
  clmvi_region cells = problem->owned;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t width = options.width[axis][0] = options.width[axis][1] = ghost_width(self, axis);
    options.rule[axis][0] = options.rule[axis][1] =
        self->transport->periodic[axis] ? CLMV_RULE_WRAP : CLMV_RULE_KEEP;
    cells.low[axis] -= width;
    cells.high[axis] += width;
  }
  const clmv_halo_options forced = {sizeof forced, .device_shape = stencil->options.device_shape};
  CLMVI_TRY(clmv_halo_create(stencil->context, &forced, &stencil->halo));
  stencil->halo->serves_stencil = true;
  for (int i = 0; i < problem->array_count + problem->field_count; i++) {
    const clmvi_storage *store = &stencil->stores[i % problem->array_count];
    const clmv_view view = clmvi_view_of_region(store->copies[i / problem->array_count], &cells);
    CLMVI_TRY(clmv_halo_add_field(stencil->halo, &view, &options));
  }
  return CL_SUCCESS;
}

static cl_int settle(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_problem *problem = &stencil->problem;
  clmvi_transport *grid = self->transport;
  CLMVI_TRY(grid->calls->gather(grid, &self->own, sizeof(handshake), self->handshakes));
  for (int topic = 0; topic < TOPICS; topic++)
    if (self->own.hashes[topic] != self->handshakes->hashes[topic])
      return clmvi_fail(CLMV_ERROR_MISMATCH, "rank 0 has %s", TOPIC_NAMES[topic]);
  self->depth = CLMV_MAX_STENCIL_DEPTH;
  for (int rank = 0; rank < grid->ranks; rank++)
    self->depth = (int)clmvi_min(self->depth, self->handshakes[rank].depth);
  for (int axis = problem->axes - 1, rank_stride = 1; axis >= 0;
       rank_stride *= grid->blocks[axis--]) {
    CLMVI_TRY(place_along(self, axis, rank_stride));
    pad(self, axis);
  }
  clmv_stencil_options pins = stencil->options;
  pins.depth = self->depth;
  CLMVI_TRY(clmvi_candidates_find(&self->candidates, problem, &stencil->facts, &pins, self->depth));
  if (self->candidates.sweeps->depth != self->depth)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "no schedule has the depth %d that the ranks agree on",
                      self->depth);
  CLMVI_TRY(clmvi_stencil_prepare(stencil, &self->candidates));
  CLMVI_TRY(clmvi_digester_build(stencil));
  return describe_halo(self);
}

static cl_int prepare_exchanges(clmv_stencil stencil) {
  for (int i = 0; i < 3; i++) {
    clmvi_ghost_selection ghosts;
    CLMVI_TRY(clmv_halo_prepare(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, i > 0, i > 1),
                                CLMV_STAGE_UPDATE));
  }
  return CL_SUCCESS;
}

static cl_int meet(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_transport *transport = self->transport;
  CLMVI_TRY(clmvi_ranks_agree(transport, introduce(self)));
  if (transport->ranks == 1)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_ranks_agree(transport, settle(self)));
  self->transport = NULL;
  CLMVI_TRY(clmv_impl_halo_build(stencil->halo, transport));
  CLMVI_TRY(clmvi_ranks_agree(transport, prepare_exchanges(stencil)));
  return stencil->options.measure
             ? clmvi_ranks_agree(transport, clmvi_stencil_measure(stencil, &self->candidates))
             : CL_SUCCESS;
}

cl_int clmv_impl_stencil_build(clmv_stencil stencil, clmvi_transport *transport) {
  collective_build self = {.stencil = stencil, .transport = transport};
  const cl_int status = meet(&self);
  if (self.transport)
    transport->calls->release(transport);
  free(self.handshakes);
  if (status == CL_SUCCESS)
    stencil->built = true;
  return clmvi_stencil_remember(stencil, status);
}
