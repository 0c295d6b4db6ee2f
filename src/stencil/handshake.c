/* Ranks compare hashes, so that a handshake has one size, and a hash for each topic, so that an
 * error can say what differs. */
#include "stencil/handshake.h"

#include "base/hash.h"
#include "stencil/run/state.h"

#include <string.h>

static const char *const DIFFERENCES[CLMVI_TOPICS] = {
    [CLMVI_TOPIC_BODY] = "another body",
    [CLMVI_TOPIC_RADIUS] = "another radius",
    [CLMVI_TOPIC_ARRAYS] = "other names or types of fields and inputs",
    [CLMVI_TOPIC_RULES] = "other boundary rules",
    [CLMVI_TOPIC_SIGNS] = "another sign at a boundary",
    [CLMVI_TOPIC_CONSTANTS] = "another value at a boundary",
    [CLMVI_TOPIC_PARAMS] = "other params",
    [CLMVI_TOPIC_CONTRACT] = "another option to contract",
    [CLMVI_TOPIC_MEASURE] = "another option to measure"};

static void mix(uint64_t *hash, const void *bytes, size_t count) {
  const uint64_t both[] = {*hash, clmvi_hash(bytes, count)};
  *hash = clmvi_hash(both, sizeof both);
}

static void hash_arrays(uint64_t *hashes, const clmvi_problem *problem) {
  mix(&hashes[CLMVI_TOPIC_ARRAYS], &problem->field_count, sizeof problem->field_count);
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    mix(&hashes[CLMVI_TOPIC_ARRAYS], array->name, strlen(array->name));
    mix(&hashes[CLMVI_TOPIC_ARRAYS], &array->type, sizeof array->type);
    mix(&hashes[CLMVI_TOPIC_RULES], array->rule, sizeof array->rule);
    mix(&hashes[CLMVI_TOPIC_SIGNS], array->negates, sizeof array->negates);
    mix(&hashes[CLMVI_TOPIC_CONSTANTS], array->constant, sizeof array->constant);
  }
}

static void hash_params(uint64_t *hash, clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.param_count; i++) {
    const clmvi_param *param = &stencil->problem.params[i];
    mix(hash, param->name, strlen(param->name));
    mix(hash, &param->type, sizeof param->type);
    mix(hash, &param->is_array, sizeof param->is_array);
    mix(hash, &stencil->values[i], sizeof *stencil->values);
  }
}

clmvi_stencil_handshake clmvi_stencil_handshake_of(clmv_stencil stencil, int depth) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_stencil_handshake own = {.depth = depth};
  for (int axis = 0; axis < problem->axes; axis++)
    own.length[axis] = problem->length[axis];
  own.hashes[CLMVI_TOPIC_BODY] = clmvi_hash(stencil->body, strlen(stencil->body));
  own.hashes[CLMVI_TOPIC_RADIUS] = clmvi_hash(problem->radius, sizeof problem->radius);
  hash_arrays(own.hashes, problem);
  hash_params(&own.hashes[CLMVI_TOPIC_PARAMS], stencil);
  own.hashes[CLMVI_TOPIC_CONTRACT] = stencil->options.contract != 0;
  own.hashes[CLMVI_TOPIC_MEASURE] = stencil->options.measure != 0;
  return own;
}

cl_int clmvi_stencil_handshake_compare(const clmvi_stencil_handshake *own,
                                       const clmvi_stencil_handshake *of_rank_0) {
  for (int topic = 0; topic < CLMVI_TOPICS; topic++)
    if (own->hashes[topic] != of_rank_0->hashes[topic])
      return clmvi_fail(CLMV_ERROR_MISMATCH, "rank 0 has %s", DIFFERENCES[topic]);
  return CL_SUCCESS;
}
