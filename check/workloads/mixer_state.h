/* What the files of the mixer share. */
#ifndef CLMOVE_CHECK_WORKLOADS_MIXER_STATE_H
#define CLMOVE_CHECK_WORKLOADS_MIXER_STATE_H

#include "check/workloads/mixer.h"
#include "check/workloads/mixer_scale.h"

#include <stdatomic.h>

enum { SOURCE_SIDE = 256, SLOTS = 32 };
typedef float source[SOURCE_SIDE][SOURCE_SIDE];

enum { PLAN, HALO, STENCIL, OBJECTS };

struct commons {
  const device *on;
  clmv_context other; /* a second one on that device, for the teams */
  clmv_view arrays[OBJECTS], ones;
  clmv_plan plan;
  clmv_halo halo;
  clmv_stencil stencil;
  atomic_int runs[OBJECTS];
};

struct mixer {
  commons *shared;
  device on;
  uint64_t random;
  int64_t mixed; /* the operations of the mix so far */
  bool right;
  source numbers;
  void *pinned;      /* the same numbers */
  clmv_view src;     /* the same again, in a buffer */
  clmv_view results; /* the first of the slots */
  clmv_view list;    /* of rows, in reverse order */
  clmv_view work[2];
  int turn; /* the work array that the plan writes */
  clmv_plan plan;
  clmv_halo halo;
  clmv_stencil stencil;
  clmv_plan roamer;    /* it is rebound to other offsets at each run */
  clmv_view roamed[2]; /* its dst and src */
  mixer_loop loop;
  mixer_scale scale;
  block expected[SLOTS];
  int used; /* slots */
};

/* What one operation works on. */
typedef struct task {
  mixer *owner;
  clmv_view dst, src;
  float (*to)[SIDE]; /* what dst should hold */
  block from;        /* what src holds */
} task;

/* In the mix, a kind with a period comes once in so many operations, unless a later one is due. The
 * others come first in the table, and share the rest. */
typedef struct operation_kind {
  void (*run)(task *);
  int period;
} operation_kind;

/* It has mixer_kinds() entries. */
extern const operation_kind MIXER_KINDS[];

#endif
