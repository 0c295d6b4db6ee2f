/* The entrants of the contest that gives a stencil its kernels: sweeps that are built and checked.
 * contest.h has the rest. */
#ifndef CLMVI_STENCIL_PLAN_ENTRANTS_H
#define CLMVI_STENCIL_PLAN_ENTRANTS_H

#include "stencil/plan/choose.h"
#include "stencil/plan/course.h"

typedef enum clmvi_verdict {
  CLMVI_ADMITTED,
  CLMVI_TOO_WIDE,    /* the driver allows its groups fewer work-items than they have */
  CLMVI_MISSHUFFLES, /* its waves do not hold whole rows of work-items */
  CLMVI_SPILLS,      /* its private memory shows that it has fallen out of registers */
  CLMVI_UNBUILT      /* the compiler has failed on it, and not on another */
} clmvi_verdict;

/* A sweep that has been compiled. */
typedef struct clmvi_entrant {
  clmvi_sweep sweep; /* with the model's estimate */
  clmvi_verdict verdict;
  int64_t most_items;
  int64_t private_bytes;
  bool misshuffles;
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
  /* Compiles the entrant with a number, and sets its `most_items`, `private_bytes` and
   * `misshuffles`. */
  cl_int (*build)(void *closure, int number, clmvi_entrant *entrant);
  /* Comes once, before any timing. It finds out whether there is memory for that. */
  cl_int (*open)(void *closure, const clmvi_sweep *favourite, bool *is_open);
  /* Times a pass of so many steps. One that takes more than `hopeless` needs no care. */
  cl_int (*time_pass)(void *closure, int number, int steps, double hopeless, double *seconds);
  cl_int (*time_copy)(void *closure, double *byte_seconds);
} clmvi_referee;

/* A contest begins no kernel that would end later than this after its start. */
#define CLMVI_CONTEST_SECONDS 14

typedef struct clmvi_brief {
  const clmvi_problem *problem;
  clmvi_facts *facts; /* a kernel that the driver cannot run lowers them */
  const clmv_stencil_options *options;
  int deepest;    /* with neighbours, also the depth to try first */
  double started; /* the build, by the referee's clock */
  /* If it is not 0, any grid counts as large, and there is time for just so many kernels. */
  int test_kernels;
} clmvi_brief;

/* ---- For contest.c ---- */

/* A contest while it is held. */
typedef struct clmvi_arena {
  clmvi_contest *record;
  const clmvi_brief *brief;
  const clmvi_referee *referee;
  clmvi_candidates candidates; /* among which the favourite was found */
  int favourite;
  int floor; /* CLMVI_NO_ENTRANT unless the check of a kernel has needed it */
  bool times;
  double timing_seconds; /* the longest that a timing has taken */
} clmvi_arena;

static inline clmvi_entrant *clmvi_entrant_of(const clmvi_arena *arena, int number) {
  return &arena->record->entrants[number];
}

static inline double clmvi_arena_now(const clmvi_arena *arena) {
  return arena->referee->now(arena->referee->closure);
}

/* Whether the user has a say in the sweep, and whether in its tile or its item. */
bool clmvi_is_pinned(const clmv_stencil_options *options);
bool clmvi_pins_sizes(const clmv_stencil_options *options);

clmv_stencil_options clmvi_pins_of_floor(const clmvi_arena *arena);

/* clmvi_candidates_find for the arena's problem. */
cl_int clmvi_arena_search(const clmvi_arena *arena, clmvi_candidates *found,
                          const clmv_stencil_options *pins, int deepest);

/* Sets the contest's remark, unless it has one. */
void clmvi_remark(const clmvi_arena *arena, const char *reason);

/* Whether the build can take so much longer. */
bool clmvi_has_time_for(const clmvi_arena *arena, double seconds);

/* Sets the favourite and the candidates. */
cl_int clmvi_enter_favourite(clmvi_arena *arena);

/* Whether a sweep is new and may be admitted, and there is time to build it and to time it. */
bool clmvi_can_enter(const clmvi_arena *arena, const clmvi_sweep *sweep);

/* For a kernel that the stencil can do without. `number` is CLMVI_NO_ENTRANT unless the sweep is
 * admitted, which it may have been before. */
cl_int clmvi_try_to_enter(clmvi_arena *arena, const clmvi_sweep *sweep, int *number);

#endif
