/* Makes each call of a scenario fail in turn, and checks what the library leaves behind. */
#include "sweep.h"

#include <stdio.h>

enum { MAX_SCENARIOS = 64 };

typedef struct manner {
  const char *name;
  bool out_of_order, events, lasting;
} manner;

static const manner MANNERS[] = {{"in order", false, false, false},
                                 {"in order, with events", false, true, true},
                                 {"out of order", true, true, false}};

static const char *const RESOURCE_NAMES[RESOURCES] = {
    "blocks of memory", "threads",  "descriptors", "files",  "contexts",      "queues",  "buffers",
    "mappings",         "programs", "kernels",     "events", "communicators", "requests"};

cl_command_queue queue, second_queue;
device elsewhere;
bool spared, resourceful;

static const company *peers;

/* The present attempt. */
static struct {
  const manner *how;
  int n;
  fault struck;
  cl_event previous, next;
  bool wants_event;
  char stale[64]; /* the sentence from before the call */
} now;

#define FAIL(format, ...)                                                                          \
  fail_msg("%s, call %d (%s): " format, now.how->name, now.n,                                      \
           now.struck.function ? now.struck.function : "not yet, or on another rank", __VA_ARGS__)

static int largest(int own) { return peers ? peers->largest(own) : own; }

cl_uint sweep_wait_count(void) { return now.previous != NULL; }
const cl_event *sweep_wait_list(void) { return now.previous ? &now.previous : NULL; }

cl_event *sweep_event(void) {
  now.wants_event = now.how->events;
  return now.wants_event ? &now.next : NULL;
}

void await_calls(void) { OK(now.previous ? clWaitForEvents(1, &now.previous) : clFinish(queue)); }

void forget_bad_indices(void) {
  const cl_int status = clmv_context_check_indices(on.context, queue, NULL);
  assert_true(status == CL_SUCCESS || status == CLMV_ERROR_INDEX);
}

cl_event close_gate(void) {
  cl_event gate = new_gate();
  OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
  OK(clEnqueueBarrierWithWaitList(second_queue, 1, &gate, NULL));
  return gate;
}

void open_gate(cl_event gate) {
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(queue));
  OK(clFinish(second_queue));
  OK(clReleaseEvent(gate));
}

void sweep_enter(void) {
  clmv_plan_build(NULL);
  (void)snprintf(now.stale, sizeof now.stale, "%s", clmv_last_error());
  now.wants_event = false;
  if (!spared)
    shim_enter();
}

/* Returns the fault of this call, and takes over its event. */
static fault leave(cl_int status, const char *call) {
  const fault found = spared ? (fault){0} : shim_leave();
  now.struck = found.function ? found : now.struck;
  if ((now.next != NULL) != (now.wants_event && status == CL_SUCCESS))
    FAIL("%s returned %s, and %s event", call, clmv_status_name(status), now.next ? "an" : "no");
  if (now.next) {
    OK(clReleaseEvent(now.previous));
    now.previous = now.next;
    now.next = NULL;
    OK(clFlush(queue));
    OK(clFlush(second_queue));
  }
  return found;
}

static void check_failure(cl_int status, cl_int injected, const char *call) {
  const char *sentence = clmv_last_error();
  if (status != injected || !*sentence || strstr(sentence, now.stale))
    FAIL("%s returned %s: %s", call, clmv_status_name(status), sentence);
  if (!spared && shim_running_transfers() > 0)
    FAIL("%s left %d transfers running", call, shim_running_transfers());
}

bool sweep_judge(cl_int status, cl_int usual, const char *call) {
  const fault found = leave(status, call);
  if (status != usual)
    check_failure(status, found.function ? found.status : usual, call);
  else if (usual != CL_SUCCESS)
    check_failure(status, usual, call);
  else if (found.function && !found.harmless && !resourceful)
    FAIL("%s hid the failure", call);
  return status != usual;
}

bool sweep_judge_all(cl_int status, const char *call) {
  const fault found = leave(status, call);
  const cl_int injected = -largest(found.function ? -found.status : 0);
  if (-largest(-status) != status || largest(status) != status)
    FAIL("%s returned %s, and something else on another rank", call, clmv_status_name(status));
  if (status != CL_SUCCESS)
    check_failure(status, injected, call);
  else if (found.function && !found.harmless && !resourceful)
    FAIL("%s hid the failure", call);
  return status != CL_SUCCESS;
}

reach sweep_judge_some(cl_int status, const char *call) {
  const fault found = leave(status, call);
  const bool failed = status != CL_SUCCESS;
  const bool has_cause = largest(now.struck.function != NULL);
  if (failed && !has_cause)
    FAIL("%s returned %s: %s", call, clmv_status_name(status), clmv_last_error());
  if (failed)
    check_failure(status, found.function ? found.status : status, call);
  else if (found.function && !found.harmless && !resourceful)
    FAIL("%s hid the failure", call);
  const bool on_any = largest(failed);
  if (!largest(!failed))
    return ALL_RANKS;
  return on_any ? SOME_RANKS : NO_RANK;
}

void sweep_endure(cl_int status, const char *call) {
  leave(status, call);
  if (status != CL_SUCCESS)
    FAIL("%s returned %s: %s", call, clmv_status_name(status), clmv_last_error());
}

static void open_attempt(const scenario *what) {
  clmv_context_options options = what->options;
  options.struct_size = sizeof options;
  options.threads = 3;
  OK(clmv_context_create(on.opencl, on.id, &options, &on.context));
  OK(clmv_context_create(elsewhere.opencl, on.id, &options, &elsewhere.context));
  if (now.how->events) {
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &now.previous));
    OK(clFlush(queue));
  }
}

static void close_attempt(void) {
  await_calls();
  memories_check_and_free();
  if (now.previous)
    OK(clReleaseEvent(now.previous));
  now.previous = NULL;
  ENDURES(clmv_context_release(on.context));
  ENDURES(clmv_context_release(elsewhere.context));
  on.context = elsewhere.context = NULL;
  shim_finish_transfers();
}

/* Returns whether there was an n-th call. */
static bool attempt(const scenario *what, const manner *how, int n) {
  int before[RESOURCES];
  for (int kind = 0; kind < RESOURCES; kind++)
    before[kind] = outstanding[kind];
  memset(&now, 0, sizeof now);
  now.how = how;
  now.n = n;
  shim_plan(!peers || peers->is_victim ? n : 0, how->lasting);
  open_attempt(what);
  spared = resourceful = false;
  what->play(what);
  spared = resourceful = false;
  close_attempt();
  for (int kind = 0; kind < RESOURCES; kind++)
    if (outstanding[kind] != before[kind])
      FAIL("%d %s leaked", outstanding[kind] - before[kind], RESOURCE_NAMES[kind]);
  return largest(now.struck.function != NULL);
}

static void sweep(void **state) {
  const scenario *what = *state;
  const int stride = 1 + (int)what->skipped;
  int attempts = 0;
  for (size_t i = 0; i < sizeof MANNERS / sizeof *MANNERS; i++) {
    const cl_command_queue_properties properties =
        MANNERS[i].out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    queue = new_queue(properties);
    second_queue = new_queue(properties);
    for (int n = 1 + (int)i % stride; attempt(what, &MANNERS[i], n); n += stride)
      attempts++;
    queue_close(queue);
    queue_close(second_queue);
  }
  print_message("%d faults\n", attempts);
  assert_true(attempts > 0);
  now.how = NULL;
}

/* After a failed assertion, says where it was, and lets the next scenario start afresh. */
static int recover(void **state) {
  (void)state;
  if (now.how)
    print_error("stopped %s, at call %d (%s)\n", now.how->name, now.n,
                now.struck.function ? now.struck.function : "none");
  shim_leave();
  shim_finish_transfers();
  memories_forget();
  return 0;
}

void sweep_open(void) {
  fixture_open(NULL);
  elsewhere = device_open(on.id, NULL);
  OK(clmv_context_release(on.context));
  OK(clmv_context_release(elsewhere.context));
  on.context = elsewhere.context = NULL;
}

void sweep_close(const char *report) {
  shim_report(report);
  shim_release_programs();
  device_close(&elsewhere);
  fixture_close(NULL);
}

int sweep_all(const scenario *table, const company *ranks) {
  struct CMUnitTest tests[MAX_SCENARIOS] = {0};
  size_t count = 0;
  for (; table[count].name; count++) {
    if (count == MAX_SCENARIOS)
      die("too many scenarios in one table");
    tests[count] =
        (struct CMUnitTest){table[count].name, sweep, NULL, recover, (void *)&table[count]};
  }
  peers = ranks;
  return _cmocka_run_group_tests("faults", tests, count, NULL, NULL);
}
