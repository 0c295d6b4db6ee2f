/* The independent work that planning has collected and not yet turned into commands, and its use of
 * the scratch. */
#ifndef CLMVI_COPY_PENDING_H
#define CLMVI_COPY_PENDING_H

#include "copy/host/write_back.h"
#include "copy/moves/job.h"

/* A huge move takes larger parts than the staging bound, so that its script stays small. */
#define CLMVI_MAX_PARTS 4096

/* The lists run in this order, so a plain transfer that blocks does not wait for `main`. */
typedef struct clmvi_pending {
  clmvi_script *script;
  clmvi_box_list host, uploads;
  clmvi_box_list early;      /* into scratch, for sources that cannot be read in place */
  clmvi_job_list early_jobs; /* likewise */
  clmvi_box_list packs;      /* likewise, for what may have to be made readable first */
  clmvi_box_list downloads;
  clmvi_job_list jobs;
  clmvi_box_list main;    /* between buffers */
  clmvi_box_list unpacks; /* of jobs, from scratch to a buffer */
  clmvi_box_list results; /* of jobs, from scratch to the host */
  clmvi_write_backs write_backs;
  int64_t scratch_used, host_scratch_used;
} clmvi_pending;

/* Emits the commands, which frees the scratch. */
cl_int clmvi_pending_flush(clmvi_pending *pending);

/* Flushes if claiming `bytes` would take the scratch beyond `most`. */
cl_int clmvi_pending_keep_within(clmvi_pending *pending, int64_t bytes, int64_t most);

/* The same, for the most that moves may share. */
cl_int clmvi_pending_make_room(clmvi_pending *pending, int64_t bytes);

/* Takes `bytes` of scratch from scratch_used on. */
cl_int clmvi_pending_claim(clmvi_pending *pending, int64_t bytes);

/* Kernels may not read a write-only buffer, but the driver may. This has it copy a span to scratch,
 * and changes a memory and an offset to point there. */
cl_int clmvi_pending_make_readable(clmvi_pending *pending, clmvi_span span, int *memory,
                                   int64_t *offset);

void clmvi_pending_free(clmvi_pending *pending);

#endif
