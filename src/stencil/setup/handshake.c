/* Ranks compare hashes, so that a handshake has one size, and a hash for each topic, so that an
 * error can say what differs. */
#include "stencil/setup/handshake.h"

#include "base/hash.h"
#include "stencil/points/points.h"

#include <string.h>

static const char *const DIFFERENCES[CLMVI_TOPICS] = {
    [CLMVI_TOPIC_BODY] = "another body",
    [CLMVI_TOPIC_REGIONS] = "another region of a stage; regions have the indices of the whole grid",
    [CLMVI_TOPIC_RADIUS] = "another radius",
    [CLMVI_TOPIC_ARRAYS] = "other names or types of fields and inputs",
    [CLMVI_TOPIC_RULES] = "other boundary rules",
    [CLMVI_TOPIC_SIGNS] = "another sign at a boundary",
    [CLMVI_TOPIC_CONSTANTS] = "another value at a boundary",
    [CLMVI_TOPIC_PARAMS] = "other params",
    [CLMVI_TOPIC_POINTS] = "other sources or receivers; every rank gives all, in the whole grid",
    [CLMVI_TOPIC_CONTRACT] = "another option to contract",
    [CLMVI_TOPIC_MEASURE] = "another option to measure"};

static void hash_recipe(uint64_t *hashes, const clmvi_recipe *recipe) {
  if (recipe->functions)
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_BODY], recipe->functions, strlen(recipe->functions));
  for (const clmvi_stage *stage = recipe->stages; stage < recipe->stages + recipe->count; stage++) {
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_BODY], stage->body, strlen(stage->body));
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_REGIONS], &stage->given, sizeof stage->given);
  }
}

static void hash_arrays(uint64_t *hashes, clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_ARRAYS], array->name, strlen(array->name));
    const int kinds[] = {array->role, array->type, array->reduction};
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_ARRAYS], kinds, sizeof kinds);
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_ARRAYS], &array->components, sizeof array->components);
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_RULES], array->rule, sizeof array->rule);
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_SIGNS], array->negates, sizeof array->negates);
    clmvi_hash_mix(&hashes[CLMVI_TOPIC_CONSTANTS], array->constant, sizeof array->constant);
  }
}

static void hash_params(uint64_t *hash, clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.param_count; i++) {
    const clmvi_param *param = &stencil->problem.params[i];
    clmvi_hash_mix(hash, param->name, strlen(param->name));
    clmvi_hash_mix(hash, &param->type, sizeof param->type);
    clmvi_hash_mix(hash, &param->is_array, sizeof param->is_array);
    clmvi_hash_mix(hash, &param->is_scalar, sizeof param->is_scalar);
    clmvi_hash_mix(hash, &stencil->values[i], sizeof *stencil->values);
  }
}

clmvi_stencil_handshake clmvi_stencil_handshake_of(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_stencil_handshake own = {0};
  for (int axis = 0; axis < problem->axes; axis++)
    own.length[axis] = problem->length[axis];
  hash_recipe(own.hashes, stencil->recipe);
  own.hashes[CLMVI_TOPIC_POINTS] = clmvi_points_hash(stencil->points);
  own.hashes[CLMVI_TOPIC_RADIUS] = clmvi_hash(problem->radius, sizeof problem->radius);
  hash_arrays(own.hashes, stencil);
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
