/* The public enqueue calls on a single halo. */
#include "halo/run/call.h"

static cl_int call_alone(clmv_halo halo, const clmvi_call *call) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  if (halo->link == CLMVI_LINK_HOST || halo->link == CLMVI_LINK_DEVICE)
    return clmvi_fail(CLMV_ERROR_STATE, "the halo is in a group: enqueue the group's calls");
  clmvi_member member;
  member.halo = halo;
  return clmvi_call_run(call, &(clmvi_members){.items = &member, .count = 1});
}

cl_int clmv_enqueue_halo_update(clmv_halo halo, cl_command_queue queue,
                                const clmv_halo_selection *selection, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, &(clmvi_call){CLMVI_CALL_UPDATE, CLMV_STAGE_UPDATE, &queue, selection,
                                        wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_begin(clmv_halo halo, cl_command_queue queue,
                               const clmv_halo_selection *selection, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, &(clmvi_call){CLMVI_CALL_BEGIN, CLMV_STAGE_UPDATE, &queue, selection,
                                        wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_end(clmv_halo halo, cl_command_queue queue, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, &(clmvi_call){CLMVI_CALL_END, CLMV_STAGE_UPDATE, &queue, NULL, wait_count,
                                        wait_list, event});
}

cl_int clmv_enqueue_halo_accumulate(clmv_halo halo, cl_command_queue queue,
                                    const clmv_halo_selection *selection, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, &(clmvi_call){CLMVI_CALL_ACCUMULATE, CLMV_STAGE_ACCUMULATE, &queue,
                                        selection, wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_pack(clmv_halo halo, cl_command_queue queue,
                              const clmv_halo_selection *selection, clmv_stage stage,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return call_alone(
      halo, &(clmvi_call){CLMVI_CALL_PACK, stage, &queue, selection, wait_count, wait_list, event});
}

cl_int clmv_enqueue_halo_unpack(clmv_halo halo, cl_command_queue queue,
                                const clmv_halo_selection *selection, clmv_stage stage,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return call_alone(halo, &(clmvi_call){CLMVI_CALL_UNPACK, stage, &queue, selection, wait_count,
                                        wait_list, event});
}
