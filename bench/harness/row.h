/* One line of the results. A time that was not measured is 0. */
#ifndef CLMOVE_BENCH_HARNESS_ROW_H
#define CLMOVE_BENCH_HARNESS_ROW_H

#include <clmove/clmove.h>
#include <stdbool.h>

enum { MAX_BASELINES = 4, MAX_CASE_NAME = 128, MAX_SWEEP_WORDS = 96 };

/* The calls in the life of a plan, which the suite planning times. */
enum { CALL_ADD, CALL_BUILD, CALL_REBIND, CALL_EXPLAIN, CALL_RELEASE, PLAN_CALLS };
extern const char *const PLAN_CALL_NAMES[PLAN_CALLS];

typedef struct row {
  const char *suite;
  char name[MAX_CASE_NAME];
  bool verified;
  int64_t bytes;    /* of payload */
  bool counts_once; /* each byte, since it is only read or crosses a link */
  char *work;       /* see work.h; NULL if other libraries have no such case */

  double seconds; /* of a built plan, halo or stencil */
  double limit_seconds;
  double one_shot_seconds;
  double repeated_seconds; /* in the suite calls, where the other one-shot calls all differ */
  double plan_seconds;     /* to create and build */
  double first_call_seconds;
  int baseline_count;
  const char *baseline_names[MAX_BASELINES];
  double baseline_seconds[MAX_BASELINES];

  /* As in clmv_plan_info. */
  uint64_t routes, transfer_kinds;
  size_t launches;

  /* In the suite staging. */
  size_t host_staging_bytes, device_staging_bytes;
  size_t resident_bytes; /* the growth of the process; in a soak, its total */

  /* Of an exchange over MPI. */
  double halves_seconds;                          /* by begin and end */
  double by_mpi_seconds;                          /* without mailboxes */
  double pack_seconds, link_seconds, mpi_seconds; /* its parts alone */
  size_t halo_bytes;                              /* of one rank's buffers */

  /* Of a stencil, whose bytes and times are those of one step. */
  const char *schedule;
  int64_t depth, steps, cells;

  /* In the suite scale, with the memory of the next group and `resident_bytes`. */
  int64_t crossing_steps;
  double predicted_seconds; /* by the stencil itself */

  /* Of a program, in the suites applications and unseen. */
  char pins[MAX_SWEEP_WORDS], sweep[MAX_SWEEP_WORDS]; /* as asked for, and as chosen */
  char hand_variant[MAX_SWEEP_WORDS];                 /* its kernel and group */
  size_t temporary_bytes;

  /* Of planning, whose times are those for one move. */
  int64_t moves;
  double call_seconds[PLAN_CALLS];

  /* Of a soak, whose time is that of one operation. */
  int64_t operations;
  size_t heap_bytes;
} row;

/* Its schedule, transfer or route, "several" or "-". */
const char *row_route(const row *result);

/* The time of its limit, divided by its own. */
double row_share(const row *result);

double row_bytes_a_second(const row *result);

#endif
