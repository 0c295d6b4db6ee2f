/* Plays a scenario once for each call that the library makes in it, with that call failing. Each
 * attempt has new contexts, must end with the right bytes in every memory, and must leak nothing.
 */
#ifndef CLMOVE_TESTS_FAULTS_SWEEP_H
#define CLMOVE_TESTS_FAULTS_SWEEP_H

#include "shim.h"
#include "tests/support/halos.h"
#include "tests/support/stencils.h"

typedef enum place {
  BUFFER,
  WRITE_ONLY,
  NO_HOST_ACCESS,
  SUB_BUFFER,
  ELSEWHERE, /* a buffer of the other cl_context */
  PAGEABLE,
  PINNED
} place;

typedef struct scenario {
  const char *name;
  void (*play)(const struct scenario *what);
  place dst, src;
  int variant; /* for `play` */
  clmv_context_options options;
  /* For a long one: so many calls are passed over after each that fails. Each of the three
   * sweeps starts at another. */
  int64_t skipped;
} scenario;

/* The library's calls go to these, which are in order in some sweeps and not in others. on.queue
 * is for setting up and checking. */
extern cl_command_queue queue, second_queue;

/* Another cl_context on the same device. */
extern device elsewhere;

/* Makes a call of the library, in which the fault may strike, and says whether it has failed. It
 * may fail only by the fault, with that status, a sentence and no transfer left running. It may
 * succeed despite the fault only if that is harmless. So  while (FAILS(call)) ...  ends. */
#define FAILS(...) (sweep_enter(), sweep_judge((__VA_ARGS__), CL_SUCCESS, #__VA_ARGS__))
#define RETRY(...)                                                                                 \
  do {                                                                                             \
  } while (FAILS(__VA_ARGS__))

/* For a call that returns `status` when nothing fails. */
#define FAILS_OTHERWISE(status, ...)                                                               \
  (sweep_enter(), sweep_judge((__VA_ARGS__), status, #__VA_ARGS__))

/* For a call that succeeds whatever fails, such as a release. */
#define ENDURES(...) (sweep_enter(), sweep_endure((__VA_ARGS__), #__VA_ARGS__))

/* For a collective call, which must fail on all ranks alike if the fault strikes on any. */
#define FAILS_ON_ALL(...) (sweep_enter(), sweep_judge_all((__VA_ARGS__), #__VA_ARGS__))

/* For one that may fail after the ranks have agreed on it, and must fail where the fault strikes.
 */
typedef enum reach { NO_RANK, SOME_RANKS, ALL_RANKS } reach;
#define FAILS_ON(...) (sweep_enter(), sweep_judge_some((__VA_ARGS__), #__VA_ARGS__))

/* The last arguments of an enqueue call. In sweeps with events, it waits for the one before. */
#define WAITS sweep_wait_count(), sweep_wait_list()
#define LINK WAITS, sweep_event()

/* While this is set no fault strikes, as for a set-up that another scenario covers. */
extern bool spared;

/* While this is set a call may succeed despite any fault, since it has another way. */
extern bool resourceful;

/* An array that the sweep compares with `expected` after the scenario, and frees. */
typedef struct memory {
  place where;
  clmv_view view;
  size_t size;
  unsigned char *expected;
  cl_mem parent; /* of a sub-buffer */
} memory;

/* `view` is dense. Without `contents`, they are random. */
memory *new_memory(place where, clmv_view view, const void *contents);
memory *new_line(place where, line contents);
void expect_line(memory *self, line contents);

/* Gives it the expected contents again, after a failed call that cannot simply be repeated. */
void restore(const memory *self);

/* Waits as a caller would for the calls so far: for the latest event, or else for the queue. */
void await_calls(void);

/* After a failed call, which may or may not have come as far as its bad index. */
void forget_bad_indices(void);

/* Holds up both queues between these two. A call that blocked after its failure would hang. */
cl_event close_gate(void);
void open_gate(cl_event gate);

/* How the ranks compare notes, if there are several. */
typedef struct company {
  bool is_victim;
  int (*largest)(int own);
} company;

void sweep_open(void);

/* Writes the functions that have failed to a file, for complete.sh. */
void sweep_close(const char *report);

/* The table ends with a scenario without a name. `ranks` may be NULL. Returns the failures. */
int sweep_all(const scenario *table, const company *ranks);

/* For the macros. */
void sweep_enter(void);
bool sweep_judge(cl_int status, cl_int usual, const char *call);
bool sweep_judge_all(cl_int status, const char *call);
reach sweep_judge_some(cl_int status, const char *call);
void sweep_endure(cl_int status, const char *call);
cl_uint sweep_wait_count(void);
const cl_event *sweep_wait_list(void);
cl_event *sweep_event(void);

/* For the sweep, from memories.c. */
void memories_check_and_free(void);
void memories_forget(void);

#endif
