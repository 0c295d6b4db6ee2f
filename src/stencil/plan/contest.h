/* The contest that gives a stencil its kernels. The model proposes sweeps, and they are built,
 * checked and timed until the best are known or the time is up. A referee does all that needs a
 * device or a clock, so the rules are tested without either. */
#ifndef CLMVI_STENCIL_PLAN_CONTEST_H
#define CLMVI_STENCIL_PLAN_CONTEST_H

#include "stencil/plan/course.h"

typedef enum clmvi_verdict {
  CLMVI_ADMITTED,
  CLMVI_TOO_WIDE, /* the driver allows its groups fewer work-items than they have */
  CLMVI_SPILLS,   /* its private memory shows that it has fallen out of registers */
  CLMVI_UNBUILT   /* the compiler has failed on it, and not on another */
} clmvi_verdict;

/* A sweep that has been compiled. */
typedef struct clmvi_entrant {
  clmvi_sweep sweep; /* with the model's estimate */
  clmvi_verdict verdict;
  int64_t most_items;
  int64_t private_bytes;
  double build_seconds;
  double step_seconds; /* in a full pass: the estimate, until it is timed */
  bool is_timed;
} clmvi_entrant;

enum { CLMVI_MAX_ENTRANTS = 32, CLMVI_NO_ENTRANT = -1 };

typedef struct clmvi_contest {
  clmvi_entrant entrants[CLMVI_MAX_ENTRANTS];
  int count;
  int kept[CLMVI_DUTIES]; /* the number of an entrant, or CLMVI_NO_ENTRANT */
  clmvi_pace paces[CLMVI_DUTIES];
  double copy_seconds; /* for a byte */
  const char *remark;  /* why a large grid was timed in part or not at all; or NULL */
} clmvi_contest;

/* Each function gets the closure first. Times are those of the whole grid. */
typedef struct clmvi_referee {
  void *closure;
  double (*now)(void *closure);
  /* Compiles the entrant with a number, and sets its `most_items` and `private_bytes`. */
  cl_int (*build)(void *closure, int number, clmvi_entrant *entrant);
  /* Comes once, before any timing. It finds out whether there is memory for that. */
  cl_int (*open)(void *closure, const clmvi_sweep *favourite, bool *is_open);
  /* Times a pass of so many steps. One that takes more than `hopeless` needs no care. */
  cl_int (*time_pass)(void *closure, int number, int steps, double hopeless, double *seconds);
  cl_int (*time_copy)(void *closure, double *byte_seconds);
} clmvi_referee;

typedef struct clmvi_brief {
  const clmvi_problem *problem;
  clmvi_facts *facts; /* a driver that allows smaller groups lowers its limit */
  const clmv_stencil_options *options;
  int deepest;    /* with neighbours, also the depth to try first */
  bool is_large;  /* see clmvi_is_large */
  double started; /* the build, by the referee's clock */
} clmvi_brief;

/* Whether a grid is worth more than one kernel, and the time to choose them. */
bool clmvi_is_large(const clmvi_problem *problem);

/* Leaves a main kernel, or one in place if that is pinned. */
cl_int clmvi_contest_hold(clmvi_contest *contest, const clmvi_brief *brief,
                          const clmvi_referee *referee);

/* The entrant that stands for the stencil: the main kernel's, if it has one. */
static inline const clmvi_entrant *clmvi_contest_winner(const clmvi_contest *contest) {
  const clmvi_duty duty =
      contest->kept[CLMVI_MAIN] == CLMVI_NO_ENTRANT ? CLMVI_IN_PLACE : CLMVI_MAIN;
  return &contest->entrants[contest->kept[duty]];
}

#endif
