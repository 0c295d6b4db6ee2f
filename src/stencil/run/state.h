/* A stencil's state, which the public calls and their runs share. */
#ifndef CLMVI_STENCIL_RUN_STATE_H
#define CLMVI_STENCIL_RUN_STATE_H

#include "base/for_python.h"
#include "base/sticky_error.h"
#include "halo/transport/transport.h"
#include "reduce/ranks.h"
#include "runtime/context.h"
#include "stencil/plan/belt.h"
#include "stencil/plan/contest.h"
#include "stencil/program/tallies.h"
#include "stencil/run/arguments.h"
#include "stencil/run/digest.h"
#include "stencil/run/kernel.h"
#include "stencil/run/operands.h"
#include "stencil/step/recipe.h"

/* The memory of an array of the problem. */
typedef struct clmvi_storage {
  clmvi_operand own; /* the caller's, in the shape of the grid; zeroed where there is none */
  int64_t width[CLMV_MAX_STENCIL_AXES][2]; /* of the ghosts around that */
  bool is_lent;                            /* see loans.h */
  clmvi_operand loan;                      /* which the halo then has */
  /* The stencil's, in the shape that the kernel sees. The first is a spare, for an array that is
   * written elsewhere than it is read. The second, and an input's first, stands in where the kernel
   * cannot use the caller's. */
  clmv_view copies[2];
  int64_t copy_starts[2]; /* in their buffers, which others may share */
  int64_t copy_bytes;
  size_t halo_fields[2]; /* the numbers in the halo of the copies, or of what is lent instead */
  /* For the terms of a reduction. */
  clmvi_operand result;
  clmvi_total total; /* of the slabs so far */
} clmvi_storage;

/* A launch of a step that has several. Sets of arrays have a bit for each of the whole stencil's.
 */
typedef struct clmvi_solo {
  clmv_stencil part; /* a bare stencil, with the problem of its stages and their kernel */
  clmvi_stages stages;
  double estimate;    /* in seconds, for a launch and what follows it */
  clmvi_region cells; /* of a launch, for its plan; there may be none */
  bool is_partial;    /* those are not all, on some rank */
  bool only_reduces;  /* so it is needed only in a last step */
  uint64_t displaced; /* the arrays that it cannot write where it reads them */
  uint64_t exchanged; /* those whose ghosts it reads, but for the inputs */
  uint64_t inner;     /* see clmvi_inner_arrays */
} clmvi_solo;

/* In the order of their stages. */
typedef struct clmvi_solos {
  int count;
  clmvi_solo items[CLMV_MAX_STENCIL_STAGES];
} clmvi_solos;

/* For a grid that goes through the device in slabs; see plan/belt.h. The copies are the belt. */
typedef struct clmvi_belt {
  clmvi_planes own; /* that this device advances */
  bool is_ring;
  clmvi_belt_costs costs;
  clmvi_belt_sizes sizes;
  int64_t steps; /* the most in a crossing, on all devices */
  int step_unit; /* the depth, if all devices have the same; or 1 */
  int64_t
      reaches[CLMV_MAX_STENCIL_DEPTH + 1]; /* of a pass by its steps, or of a solo by its number */
  /* By direction. Each has staging memory and threads of its own, so both can work at once. */
  clmv_context contexts[2];
  cl_command_queue queues[2];
  clmv_view trays[CLMV_MAX_STENCIL_ARRAYS][2]; /* for one slab of an array, where it needs one */
  /* By field and side, on the host: the planes beyond an open end, as a crossing found them. */
  clmv_view ends[CLMV_MAX_STENCIL_ARRAYS][2];
  clmvi_front front;
} clmvi_belt;

typedef struct clmvi_points clmvi_points;
typedef struct clmvi_team clmvi_team;

/* The caller's memory in the run that is being enqueued. It is too large for a thread's stack. */
typedef struct clmvi_run_operands {
  clmvi_operand src[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand dst[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS];
} clmvi_run_operands;

struct clmv_stencil_s {
  clmv_context context; /* holds a reference, as do the caller's buffers */
  clmvi_facts facts;
  clmv_stencil_options options;

  clmvi_problem problem;
  clmvi_problem written;                /* in use if `problem` points to it */
  clmvi_recipe *recipe;                 /* a bare stencil borrows it */
  int64_t shape[CLMV_MAX_STENCIL_AXES]; /* of the caller's arrays, in the user's axes */
  bool phases_fit;                      /* see clmvi_phases_compose */
  clmvi_bad_indices *bad_reads;    /* where a kernel reports a read that strays; see bad_reads.h */
  clmvi_sticky_error sticky_error; /* before the build */
  bool built;
  bool empty; /* the grid has no cell */
  /* Either the stages are fused in these kernels, or they have solos. */
  clmvi_solos solos;
  clmvi_kernel kernels[CLMVI_DUTIES]; /* zeroed where there is none */
  clmvi_means means;
  clmvi_contest contest; /* which gave those */
  const char *why_apart; /* the reason for the solos of several stages */
  double started;        /* the build, by clmvi_now */
  int test_kernels;      /* see clmvi_brief; a test sets it before the build */

  /* With several devices, the caller's stencil has no kernels. It leads a team of blocks, which are
   * stencils too. */
  clmvi_team *team;
  clmv_context leader; /* of a block: the context of the caller's buffers */
  bool is_helper;      /* it is a block, and not the first: that alone writes series and results */
  int roommates;       /* the other blocks on its device */

  clmvi_belt *belt; /* or NULL */

  /* With other ranks. The halo owns the transport; a belt needs no halo. */
  clmvi_transport *transport;
  clmv_halo halo;
  bool is_pinned_elsewhere;          /* so no rank joins stages in a solo */
  int ghost_depth;                   /* of the passes for which there are ghosts; 0 if for solos */
  int64_t padding[CLMVI_AXIS_SLOTS]; /* that a copy has on each side of the owned cells */
  bool neighbours[CLMVI_AXIS_SLOTS][2];
  clmvi_digester digester;
  clmvi_parts *parts; /* Python's, or NULL */

  clmvi_mutex lock; /* once the stencil is built, guards the rest */
  clmvi_storage storage[CLMV_MAX_STENCIL_ARRAYS];
  uint64_t values[CLMV_MAX_STENCIL_PARAMS];      /* of scalars */
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS]; /* of the params that are arrays */
  clmvi_points *points;                          /* or NULL */
  int64_t step;                                  /* the number of the next */
  bool is_torn;                                  /* see clmv_stencil_info */
  size_t temporary_bytes;
  clmvi_shelf *shelf; /* or NULL */
  clmvi_run_operands running;
  clmvi_sequence runs;
  clmvi_bytes explanation; /* made on demand */
};

static inline bool clmvi_is_fused(clmv_stencil stencil) { return stencil->solos.count == 0; }

/* The temporaries and the terms that only one kernel has to do with, with a bit for each. Such
 * temporaries have no memory. */
uint64_t clmvi_inner_arrays(clmv_stencil stencil);

/* Whether the copy of some terms is their tallies. */
static inline bool clmvi_has_tallies(clmv_stencil stencil, int array) {
  const int number = stencil->problem.arrays[array].number;
  return clmvi_inner_arrays(stencil) >> number & 1 && clmvi_is_tallied(&stencil->problem, array);
}

/* The copy of an array that stands in for the caller's memory. */
static inline int clmvi_stand_in(const clmvi_problem *problem, int array) {
  return array < problem->field_count ? 1 : 0;
}

/* Fails unless there is a stencil and it is, or is not yet, built. */
cl_int clmvi_stencil_require(clmv_stencil stencil, bool built);

/* Passes on a status, and keeps the first failure for later calls on an unbuilt stencil. */
cl_int clmvi_stencil_remember(clmv_stencil stencil, cl_int status);

#endif
