/* Times a case with a side on the host against the link, or against memcpy, and against the calls
 * and loops that a user would write. */
#include "bench/copy/measure_host.h"

#include "bench/harness/race.h"
#include "bench/harness/work.h"

#include <stdlib.h>

static void release_memory(const rig *on, host_rig *host) {
  free(host->pageable[0]);
  free(host->pageable[1]);
  MUST(clmv_host_free(on->on.context, host->pinned));
  if (host->other_buffer)
    MUST(clReleaseMemObject(host->other_buffer));
  *host = (host_rig){.other = host->other};
}

void host_rig_release(const rig *on, host_rig *host) {
  release_memory(on, host);
  if (host->other.opencl)
    device_close(&host->other);
}

/* Host arrays end with a margin, where a check sees any write beyond the case. */
static size_t size_of(const contest *state) { return state->span + MARGIN; }

static void reserve(const rig *on, host_rig *host, size_t bytes, bool other) {
  if (bytes > host->capacity) {
    release_memory(on, host);
    host->capacity = bytes + bytes / 16;
    for (int side = 0; side < 2; side++)
      host->pageable[side] = allocate(host->capacity);
    MUST(clmv_host_alloc(on->on.context, host->capacity, (void **)&host->pinned));
  }
  const clmv_context_options forced = rig_options(on->given);
  if (other && !host->other.opencl)
    host->other = device_open(on->on.id, &forced);
  if (other && !host->other_buffer)
    host->other_buffer = device_buffer(&host->other, host->capacity, NULL);
}

static void read_range(const device *on, cl_mem buffer, size_t start, size_t end, char *host) {
  MUST(clEnqueueReadBuffer(on->queue, buffer, CL_FALSE, start, end - start, host + start, 0, NULL,
                           NULL));
}

static void write_range(const device *on, cl_mem buffer, size_t start, size_t end,
                        const char *host) {
  MUST(clEnqueueWriteBuffer(on->queue, buffer, CL_FALSE, start, end - start, host + start, 0, NULL,
                            NULL));
}

/* Gives host memory the contents of one of the rig's buffers, without clmove. */
static void fetch(const contest *state, cl_mem buffer, char *to) {
  device_read(&state->on->on, buffer, size_of(state), state->host->pinned);
  if (to != state->host->pinned)
    memcpy_on_all_cores(to, state->host->pinned, size_of(state));
}

static void run_link(const contest *state) {
  const rig *on = state->on;
  if (state->what->dst->host)
    read_range(&on->on, on->src, 0, state->bytes, state->host->pinned);
  else
    write_range(&on->on, on->dst, 0, state->bytes, state->host->pinned);
}

static void run_host_memcpy(const contest *state) {
  memcpy_on_all_cores(state->what->dst->host, state->what->src->host, state->bytes);
}

static void run_plain_call(const contest *state) {
  const clmv_view *dst = state->what->dst, *src = state->what->src;
  cl_command_queue queue = state->on->on.queue;
  if (dst->host)
    MUST(clEnqueueReadBuffer(queue, src->buffer, state->blocking, 0, state->bytes, dst->host, 0,
                             NULL, NULL));
  else
    MUST(clEnqueueWriteBuffer(queue, dst->buffer, state->blocking, 0, state->bytes, src->host, 0,
                              NULL, NULL));
}

/* Either form of a call can be much the faster. */
static void run_blocking_call(const contest *state) {
  contest blocking = *state;
  blocking.blocking = CL_TRUE;
  if (state->what->baselines & BASELINE_RECT)
    run_rect(&blocking);
  else
    run_plain_call(&blocking);
}

/* The device side's span crosses in one piece, through pinned memory. */
static void run_loop_and_transfer(const contest *state) {
  const bench_case *what = state->what;
  const device *on = &state->on->on;
  char *between = state->host->pinned;
  if (what->src->buffer) {
    read_range(on, what->src->buffer, what->src->offset, end_of(what->src, what->count), between);
    MUST(clFinish(on->queue));
  }
  what->host_loop(what, what->dst->host ? what->dst->host : between,
                  what->src->host ? what->src->host : between);
  if (what->dst->buffer)
    write_range(on, what->dst->buffer, what->dst->offset, end_of(what->dst, what->count), between);
}

static void run_across(const contest *state) {
  const device *to = &state->on->on, *from = &state->host->other;
  MUST(clmv_copy_across(to->context, to->queue, state->what->dst, from->context, from->queue,
                        state->what->src, 0, NULL));
}

static void run_read_and_write(const contest *state) {
  const host_rig *host = state->host;
  device_read(&host->other, host->other_buffer, state->bytes, host->pinned);
  write_range(&state->on->on, state->on->dst, 0, state->bytes, host->pinned);
}

/* Runs an entrant on a poisoned destination, and says whether all of that is then as expected. */
static bool warm_up(const contest *state, const entrant *next, double *seconds) {
  const rig *on = state->on;
  char *host_dst = state->what->dst->host;
  if (next->role == LIMIT) {
    time_once(state, next);
    return true;
  }
  rig_scramble(on, on->dst, state->span, POISON);
  if (host_dst)
    fetch(state, on->dst, host_dst);
  MUST(clFinish(on->on.queue));
  *seconds = time_once(state, next);
  if (host_dst && host_dst != state->host->pinned)
    memcpy_on_all_cores(state->host->pinned, host_dst, size_of(state));
  if (host_dst)
    write_range(&on->on, on->dst, 0, size_of(state), state->host->pinned);
  return rig_matches(on, state->span);
}

static void move_views(const host_rig *host, clmv_view *views, int count, place to, int side) {
  for (int i = 0; i < count && to != BUFFER; i++) {
    views[i].buffer = to == OTHER_CONTEXT ? host->other_buffer : NULL;
    if (to == PINNED)
      views[i].host = host->pinned;
    if (to == PAGEABLE)
      views[i].host = host->pageable[side];
  }
}

void measure_host(rig *on, host_rig *host, bench_case *given, place dst, place src) {
  if (!rig_wants(on, given->name))
    return;
  bench_case what = *given;
  contest state = {.on = on, .what = &what, .host = host};
  prepare(&state, &what);
  const bool across = src == OTHER_CONTEXT;
  const bool within = dst != BUFFER && src != BUFFER;
  reserve(on, host, size_of(&state), across);
  move_views(host, what.dst, what.count, dst, 0);
  move_views(host, what.src, what.count, src, 1);
  if (src != BUFFER)
    fetch(&state, on->src, across ? host->pinned : what.src->host);
  if (across) {
    write_range(&host->other, host->other_buffer, 0, state.span, host->pinned);
    MUST(clFinish(host->other.queue));
  }

  row *result = rig_add_row(on, what.name);
  result->counts_once = !within;
  if (!across && dst != PINNED && src != PINNED)
    result->work = work_describe(what.count, what.dst, what.src, NULL);
  if (!across)
    make_plan(&state, result);
  const unsigned baselines = on->given->no_baselines ? 0 : what.baselines;
  const bool dense = baselines & BASELINE_PLAIN;
  const bool one_link = !across && !within;
  /* An upload in one piece would overwrite the gaps. */
  const bool can_loop =
      !across && what.host_loop && dst != PINNED && src != PINNED &&
      (dst != BUFFER || end_of(what.dst, what.count) == (size_t)(what.dst->offset + state.bytes));
  const bool rect = baselines & BASELINE_RECT && one_link && rect_is_legal(&what);
  const entrant entrants[] = {
      {true, PLAN, "", .run = across ? run_across : run_plan},
      {true, LIMIT, "", .run = within ? run_host_memcpy : run_link},
      {what.count == 1 && !across, ONE_SHOT, "", .run = run_one_shot},
      {dense && one_link, BASELINE, "plain call", .run = run_plain_call},
      {dense && one_link, BASELINE, "plain call", .run = run_blocking_call},
      {dense && across, BASELINE, "a read and a write", .run = run_read_and_write},
      {rect, BASELINE, "Rect calls", .run = run_rect},
      {rect, BASELINE, "Rect calls", .run = run_blocking_call},
      {baselines & BASELINE_HOST_LOOP && can_loop, BASELINE,
       within ? "host loop" : "host loop and one transfer", .run = run_loop_and_transfer},
  };
  race(&state, entrants, sizeof entrants / sizeof *entrants, warm_up, result);
  MUST(clmv_plan_release(state.plan));
}
