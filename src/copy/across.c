/* A copy between two cl_contexts is a download and an upload that run as one pipeline. Each half is
 * planned with a stand-in for the other's buffer. */
#include "copy/host/mapped.h"
#include "copy/moves/moves.h"
#include "copy/one_shot.h"
#include "copy/planner/planner.h"
#include "copy/run/execute.h"
#include "copy/run/pipeline.h"
#include "copy/run/reserve.h"
#include "layout/overlap.h"

typedef struct end {
  clmv_context context;
  cl_command_queue queue;
  const clmv_view *view;
  clmvi_chain chain;
  clmvi_script script;
} end;

static bool crosses(const end ends[2]) {
  return ends[CLMVI_DST].context->device.opencl != ends[CLMVI_SRC].context->device.opencl &&
         ends[CLMVI_DST].view->buffer && ends[CLMVI_SRC].view->buffer;
}

/* The same layout in host memory. */
static clmv_view on_host(clmv_view view, char *host, int64_t shift) {
  view.buffer = NULL;
  view.host = host;
  view.host_size = 0;
  view.offset += shift;
  return view;
}

/* An ordinary copy on the queue of one end, to its completion. */
static cl_int copy_on(const end *side, const clmv_view *dst, const clmv_view *src) {
  cl_event done = NULL;
  CLMVI_TRY(clmvi_copy_enqueue(side->context, side->queue, dst, src, 0, NULL, &done));
  const cl_int status = clmvi_opencl(clmvi_event_wait(done), "clWaitForEvents");
  clReleaseEvent(done);
  return status;
}

/* Checks the move, as far as one end can. */
static cl_int add_move(end ends[2], clmvi_side device) {
  clmvi_script *script = &ends[device].script;
  clmvi_facts facts = ends[device].context->device.facts;
  facts.transfer = CLMV_TRANSFER_PIPELINE;
  /* Both halves must choose the same size of chunk. */
  const clmvi_facts *far = &ends[clmvi_other(device)].context->device.facts;
  facts.staging_bytes = clmvi_min(facts.staging_bytes, far->staging_bytes);
  facts.threads = ends[CLMVI_DST].context->device.facts.threads;
  CLMVI_TRY(clmvi_script_init(script, &facts));
  script->one_shot = script->crossing = true;
  clmv_view views[2] = {*ends[CLMVI_DST].view, *ends[CLMVI_SRC].view};
  clmv_view *other = &views[clmvi_other(device)];
  /* The stand-in is never touched. It lies high, so that any offset passes for an address. */
  *other = on_host(*other, (char *)(uintptr_t)(2 * CLMVI_MAX_BYTES), 0); /* NOLINT(*-int-to-ptr) */
  return clmvi_script_add(script, ends[device].context, &views[CLMVI_DST], &views[CLMVI_SRC], NULL,
                          &(clmv_move_options){0});
}

static bool is_mappable(const end *side, clmvi_side device) {
  const clmvi_facts *facts = &side->context->device.facts;
  const clmvi_move *move = side->script.moves.items;
  clmvi_box box = clmvi_box_from_views(side->view, side->view);
  box.memory[device] = move->memory[device];
  return facts->shares_host_memory && facts->transfer != CLMV_TRANSFER_PIPELINE &&
         clmvi_mapped_fits(&side->script, &box, 1, device);
}

/* A buffer in the host's memory needs no staging: mapped, it is a host view for the other end. */
static cl_int copy_mapped(end ends[2], clmvi_side device) {
  end *side = &ends[device];
  const clmvi_span span = clmvi_view_span(side->view);
  char *host = NULL;
  CLMVI_TRY(clmvi_map(&side->chain, side->view->buffer, span, device, &host));
  clmv_view views[2] = {*ends[CLMVI_DST].view, *ends[CLMVI_SRC].view};
  views[device] = on_host(views[device], host, -span.low);
  const cl_int status = copy_on(&ends[clmvi_other(device)], &views[CLMVI_DST], &views[CLMVI_SRC]);
  CLMVI_TRY(clmvi_unmap(&side->chain, side->view->buffer, host, false));
  return status;
}

/* Runs what comes before the pipeline, which is the last command. */
static cl_int prepare_half(end *side, clmvi_half *half) {
  clmvi_script *script = &side->script;
  CLMVI_TRY(clmvi_script_plan(script));
  CLMVI_TRY(clmvi_script_reserve(script, side->context));
  clmvi_slice before = {0, 0};
  while (script->commands.items[before.end].kind != CLMVI_COMMAND_PIPELINE)
    before.end++;
  *half = (clmvi_half){script, side->context, &script->commands.items[before.end], &side->chain};
  return clmvi_commands_run(script, side->context, before, &side->chain);
}

static cl_int copy(end ends[2], cl_uint wait_count, const cl_event *wait_list) {
  end *to = &ends[CLMVI_DST];
  end *from = &ends[CLMVI_SRC];

  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const cl_int status = clmvi_chain_begin(&ends[side].chain, &ends[side].context->device, NULL,
                                            ends[side].queue, 0, NULL, NULL);
    if (status == CLMV_ERROR_FOREIGN)
      clmvi_say("%s_queue is not of the cl_context and device of its clmv_context",
                side == CLMVI_DST ? "dst" : "src");
    CLMVI_TRY(status);
    if (crosses(ends))
      CLMVI_TRY(add_move(ends, side));
  }
  CLMVI_TRY(
      clmvi_wait_list_check(&to->context->device, &from->context->device, wait_count, wait_list));
  /* One call cannot wait for events of two contexts. */
  for (cl_uint i = 0; i < wait_count; i++)
    CLMVI_TRY(CLMVI_CALL(clWaitForEvents, 1, &wait_list[i]));
  CLMVI_TRY(clmvi_chain_wait(&to->chain, true));
  CLMVI_TRY(clmvi_chain_wait(&from->chain, true));

  if (!crosses(ends))
    return copy_on(to->view->buffer ? to : from, to->view, from->view);
  if (to->script.moves.count == 0)
    return CL_SUCCESS;
  const bool maps_src = is_mappable(from, CLMVI_SRC);
  if (maps_src || is_mappable(to, CLMVI_DST)) {
    clmvi_rings_lock(&to->context->ring, &from->context->ring);
    const cl_int status = copy_mapped(ends, maps_src ? CLMVI_SRC : CLMVI_DST);
    clmvi_rings_unlock(&to->context->ring, &from->context->ring);
    return status;
  }
  clmvi_half download;
  clmvi_half upload;
  CLMVI_TRY(prepare_half(to, &upload));
  CLMVI_TRY(prepare_half(from, &download));
  return clmvi_pipeline_run(&download, &upload);
}

static cl_int copy_and_release(end ends[2], cl_uint wait_count, const cl_event *wait_list) {
  cl_int status = copy(ends, wait_count, wait_list);
  for (int side = 0; side < 2; side++) {
    clmvi_script_unreserve(&ends[side].script);
    clmvi_script_free(&ends[side].script);
    status = clmvi_chain_end(&ends[side].chain, status);
  }
  return status;
}

/* Whether the copy converts, or its buffers lie over the same host memory. */
static cl_int needs_temporary(const end ends[2], bool *needed) {
  const clmv_view *dst = ends[CLMVI_DST].view;
  const clmv_view *src = ends[CLMVI_SRC].view;
  *needed = false;
  if (!crosses(ends) || clmvi_view_is_empty(dst) || clmvi_view_is_empty(src))
    return CL_SUCCESS;
  clmvi_buffer to;
  clmvi_buffer from;
  CLMVI_TRY(clmvi_buffer_describe(&ends[CLMVI_DST].context->device, dst->buffer, "dst", &to));
  CLMVI_TRY(clmvi_buffer_describe(&ends[CLMVI_SRC].context->device, src->buffer, "src", &from));
  const int64_t shift = clmvi_site_of(&from, NULL).address - clmvi_site_of(&to, NULL).address;
  *needed = clmvi_views_convert(dst, src) ||
            (to.host && from.host && clmvi_views_overlap(dst, src, shift) != CLMVI_DISJOINT);
  return CL_SUCCESS;
}

/* The elements cross as they are, to a temporary beside dst, and are moved from there. */
static cl_int copy_by_temporary(end ends[2], cl_uint wait_count, const cl_event *wait_list) {
  const end to = ends[CLMVI_DST];
  CLMVI_TRY(clmvi_view_check_match(to.view, ends[CLMVI_SRC].view));
  clmv_view temporary = clmvi_view_packed(ends[CLMVI_SRC].view);
  CLMVI_TRY(clmvi_buffer_create(&to.context->device, CL_MEM_READ_WRITE,
                                clmvi_view_span(&temporary).high, NULL, &temporary.buffer));
  const clmv_view legs[2] = {clmvi_view_without_repeats(temporary),
                             clmvi_view_without_repeats(*ends[CLMVI_SRC].view)};
  for (int side = 0; side < 2; side++)
    ends[side].view = &legs[side];
  cl_int status = copy_and_release(ends, wait_count, wait_list);
  if (status == CL_SUCCESS)
    status = copy_on(&to, to.view, &temporary);
  clReleaseMemObject(temporary.buffer);
  return status;
}

cl_int clmv_copy_across(clmv_context dst_context, cl_command_queue dst_queue, const clmv_view *dst,
                        clmv_context src_context, cl_command_queue src_queue, const clmv_view *src,
                        cl_uint wait_count, const cl_event *wait_list) {
  CLMVI_TRY(clmvi_require(dst_context, "dst_context"));
  CLMVI_TRY(clmvi_require(src_context, "src_context"));
  CLMVI_TRY(clmvi_require(dst_queue, "dst_queue"));
  CLMVI_TRY(clmvi_require(src_queue, "src_queue"));
  clmv_view views[2];
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_DST], dst, "dst"));
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_SRC], src, "src"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_DST], "dst"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_SRC], "src"));
  end ends[2] = {{.context = dst_context, .queue = dst_queue, .view = &views[CLMVI_DST]},
                 {.context = src_context, .queue = src_queue, .view = &views[CLMVI_SRC]}};
  bool indirect = false;
  CLMVI_TRY(needs_temporary(ends, &indirect));
  if (indirect)
    CLMVI_TRY(copy_by_temporary(ends, wait_count, wait_list));
  else
    CLMVI_TRY(copy_and_release(ends, wait_count, wait_list));
  /* The data have left their context, and so could escape its later calls. */
  return clmvi_ledger_read(src_context->ledger, NULL);
}
