/* Times the entrants of a contest in turns. */
#ifndef CLMOVE_BENCH_HARNESS_RACE_H
#define CLMOVE_BENCH_HARNESS_RACE_H

#include "bench/harness/contenders.h"

/* The seed of the noise in a destination. */
enum { POISON = 1 };

typedef enum role { PLAN, ONE_SHOT, LIMIT, BASELINE } role;

typedef struct entrant {
  bool enters;
  role role;
  const char *name; /* of a baseline; of neighbours that share one, the faster counts */
  contender *run;
  cl_kernel kernel; /* launched in this shape if there is no `run` */
  launch_shape shape;
} entrant;

/* Runs an entrant once, and says whether its result is right. */
typedef bool checker(const contest *state, const entrant *next, double *seconds);

/* Makes the case's expected result in the rig, from the rig's src, and sets the contest's sizes.
 * The case's views are then of the rig's dst and src. */
void prepare(contest *state, bench_case *what);

/* Builds a plan that was begun at the time `start`, and puts what it does into the row. */
void build_plan(clmv_plan plan, double start, row *result);

void make_plan(contest *state, row *result);
contender run_plan, run_one_shot;

double time_once(const contest *state, const entrant *next);

/* Runs an entrant on a poisoned dst, and says whether all of that is then as expected. */
checker check_dst;

/* Checks, unless `check` is NULL, and times those that enter. The first one is the PLAN. */
void race(const contest *state, const entrant *entrants, size_t count, checker *check, row *result);

/* The seconds of the fastest dense copy from the rig's src to its dst. */
double time_copy(rig *on, int64_t bytes);

#endif
