/* A group: the halos of one process, which are built together and called together. */
#include "halo/build.h"
#include "halo/geometry/effects.h"
#include "halo/geometry/handshake.h"
#include "halo/run/call.h"

#include <limits.h>
#include <stdlib.h>

struct clmv_halo_group_s {
  clmvi_members members; /* its items are the storage below */
  clmvi_member storage[];
};

static cl_int settle(size_t count, const clmv_halo *halos, size_t rank) {
  CLMVI_TRY(clmvi_halo_require(halos[rank], false));
  for (size_t other = 0; other < rank; other++)
    if (halos[other] == halos[rank])
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo is also that of rank %zu", other);
  return clmvi_halo_settle(halos[rank], (int)rank, (int)count);
}

/* A setting may be meant for a block with other rules, if that uses all of its own. */
static cl_int refuse_unused(size_t count, const clmv_halo *halos, size_t rank) {
  if (halos[rank]->unused.status == CL_SUCCESS)
    return CL_SUCCESS;
  const int64_t rules = clmvi_block_hash_rules(&halos[rank]->block);
  for (size_t other = 0; other < count; other++)
    if (halos[other]->unused.status == CL_SUCCESS &&
        clmvi_block_hash_rules(&halos[other]->block) != rules)
      return CL_SUCCESS;
  return clmvi_halo_refuse_unused(halos[rank]);
}

static cl_int equip(size_t count, const clmv_halo *halos, size_t rank) {
  clmvi_block *block = &halos[rank]->block;
  size_t bytes = 0;
  for (int peer = 0; peer < block->peer_count; peer++)
    CLMVI_TRY(
        clmvi_handshake_make(&halos[block->peers[peer]]->block, &block->handshakes[peer], &bytes));
  clmvi_link link = CLMVI_LINK_DEVICE;
  for (size_t other = 0; other < count; other++)
    if (halos[other]->context->device.opencl != halos[rank]->context->device.opencl)
      link = CLMVI_LINK_HOST;
  return clmvi_halo_equip(halos[rank], link);
}

static cl_int on_each(size_t count, const clmv_halo *halos,
                      cl_int (*part)(size_t, const clmv_halo *, size_t)) {
  for (size_t rank = 0; rank < count; rank++) {
    const cl_int status = part(count, halos, rank);
    if (status != CL_SUCCESS) {
      clmvi_say_first("rank %zu: ", rank);
      return status;
    }
  }
  return CL_SUCCESS;
}

static cl_int build(clmvi_members *members, const clmv_halo *halos) {
  CLMVI_TRY(on_each(members->count, halos, settle));
  CLMVI_TRY(on_each(members->count, halos, refuse_unused));
  CLMVI_TRY(on_each(members->count, halos, equip));
  return clmvi_writers_check_apart(&members->writers, members->items, members->count);
}

static void destroy(clmv_halo_group group) {
  free(group->members.writers.list.items);
  free(group);
}

cl_int clmv_halo_group_create(size_t count, const clmv_halo *halos, clmv_halo_group *group) {
  CLMVI_TRY(clmvi_require(group, "group"));
  *group = NULL;
  if (count < 1 || count > INT_MAX)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a group has 1 to %d halos, not %zu", INT_MAX, count);
  CLMVI_TRY(clmvi_require(halos, "halos"));
  const size_t bytes = sizeof **group + count * sizeof(clmvi_member);
  clmv_halo_group made = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(made, bytes));
  made->members = (clmvi_members){.items = made->storage, .count = count};
  for (size_t rank = 0; rank < count; rank++)
    made->storage[rank].halo = halos[rank];
  const cl_int status = build(&made->members, halos);
  if (status != CL_SUCCESS) {
    /* A failure of one is that of all. */
    for (size_t rank = 0; rank < count; rank++)
      clmvi_halo_remember(halos[rank], status);
    destroy(made);
    return status;
  }
  for (size_t rank = 0; rank < count; rank++) {
    halos[rank]->built = true;
    atomic_fetch_add(&halos[rank]->references, 1);
  }
  *group = made;
  return CL_SUCCESS;
}

cl_int clmv_halo_group_release(clmv_halo_group group) {
  if (!group)
    return CL_SUCCESS;
  for (size_t rank = 0; rank < group->members.count; rank++)
    clmv_halo_release(group->members.items[rank].halo);
  destroy(group);
  return CL_SUCCESS;
}

static cl_int call_all(clmv_halo_group group, const clmvi_call *call) {
  CLMVI_TRY(clmvi_require(group, "group"));
  CLMVI_TRY(clmvi_require(call->queues, "queues"));
  return clmvi_call_run(call, &group->members);
}

cl_int clmv_enqueue_halo_group_update(clmv_halo_group group, const cl_command_queue *queues,
                                      const clmv_halo_selection *selection, cl_uint wait_count,
                                      const cl_event *wait_list, cl_event *events) {
  return call_all(group, &(clmvi_call){CLMVI_CALL_UPDATE, CLMV_STAGE_UPDATE, queues, selection,
                                       wait_count, wait_list, events});
}

cl_int clmv_enqueue_halo_group_begin(clmv_halo_group group, const cl_command_queue *queues,
                                     const clmv_halo_selection *selection, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *events) {
  return call_all(group, &(clmvi_call){CLMVI_CALL_BEGIN, CLMV_STAGE_UPDATE, queues, selection,
                                       wait_count, wait_list, events});
}

cl_int clmv_enqueue_halo_group_end(clmv_halo_group group, const cl_command_queue *queues,
                                   cl_uint wait_count, const cl_event *wait_list,
                                   cl_event *events) {
  return call_all(group, &(clmvi_call){CLMVI_CALL_END, CLMV_STAGE_UPDATE, queues, NULL, wait_count,
                                       wait_list, events});
}

cl_int clmv_enqueue_halo_group_accumulate(clmv_halo_group group, const cl_command_queue *queues,
                                          const clmv_halo_selection *selection, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *events) {
  return call_all(group, &(clmvi_call){CLMVI_CALL_ACCUMULATE, CLMV_STAGE_ACCUMULATE, queues,
                                       selection, wait_count, wait_list, events});
}
