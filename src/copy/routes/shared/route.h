/* A route is one way to run boxes, or jobs, between buffers. This is its row in the table of
 * table.c. A row leaves out what it cannot do. */
#ifndef CLMVI_COPY_ROUTE_H
#define CLMVI_COPY_ROUTE_H

#include "copy/moves/job.h"

/* Below this size a launch of its own costs a box more than the best kernel would save. */
#define CLMVI_WORTH_A_LAUNCH (INT64_C(4) << 20)

/* A box of this size gains nothing measurable from sharing a launch, and would swell the table. */
#define CLMVI_MAX_FUSED_BYTES (INT64_C(64) << 20)

/* How well a route suits a box or a job. */
typedef enum clmvi_fit {
  CLMVI_UNFIT,    /* the route cannot express it */
  CLMVI_POSSIBLE, /* the route takes it only when forced */
  CLMVI_BEST      /* the route is faster than those after it in the table */
} clmvi_fit;

typedef struct clmvi_route {
  clmv_route id;
  const char *name;

  /* ---- One box, in a command of its own ---- */
  clmvi_fit (*fit)(const clmvi_script *script, const clmvi_box *box);
  /* Chooses the sizes, the kernel's source and its parameters for command->box. The command is a
   * launch whose buffers are dst and src. */
  void (*prepare)(const clmvi_script *script, clmvi_command *command);
  /* Its cost: from this many bytes on, its own launch beats a place in a shared one. */
  int64_t worth_a_launch;
  /* It runs no kernel, so it gets every box whose buffers forbid them. Such a box has rank 0. */
  bool needs_no_kernel;
  /* It is the route for sides that disagree on the order of their axes. */
  bool transposes;

  /* ---- Several independent boxes in one launch ---- */
  /* Emits commands for those of the boxes that it wants, and marks them as emitted. There is at
   * least one, and kernels may touch them all. */
  cl_int (*fuse)(clmvi_script *script, clmvi_box_list *boxes, bool forced);
  /* It is also offered the boxes that are worth a launch of their own. */
  bool fuses_large_boxes;

  /* ---- One job, in a launch of its own ---- */
  clmvi_fit (*fit_job)(const clmvi_script *script, const clmvi_job *job);
  cl_int (*emit_job)(clmvi_script *script, const clmvi_job *job);

  /* ---- All the other jobs; one row has this ---- */
  /* Emits commands for independent jobs. It may take `boxes` along, and marks those as emitted. */
  cl_int (*fuse_jobs)(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes);

  /* Appends the lines that explain one of its commands, after its name. */
  cl_int (*describe)(clmvi_bytes *text, const clmvi_command *command);
} clmvi_route;

#endif
