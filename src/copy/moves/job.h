/* A job is a move between buffers that selects or computes, in canonical form. */
#ifndef CLMVI_COPY_JOB_H
#define CLMVI_COPY_JOB_H

#include "copy/core/script.h"

typedef struct clmvi_job {
  clmvi_box box; /* one row if there are lists. Its run counts the bytes of dst. */
  uint32_t form; /* without its lanes; 0 for a copy of bits */
  bool in_place; /* dst is src */
  bool listed;
  /* The rest is for lists. */
  clmvi_lookup lists[2];
  int list_memory[2];
  clmvi_groups groups;
  bool may_repeat; /* the list of dst may, so the job goes to routes/repeats */
  bool gated;      /* it does nothing if the workspace says that it does */
  bool checked;    /* a list may have bad indices */
  size_t move;
  int64_t first_position, positions;
} clmvi_job;

typedef CLMVI_LIST(clmvi_job) clmvi_job_list;

/* For a move whose views and lists a kernel can use, with the origins of their memories added. */
clmvi_job clmvi_job_from_move(const clmvi_move *move);

/* The job as one box, in which the positions are an axis. Says which, unless `axis` is NULL. */
clmvi_box clmvi_job_box(const clmvi_job *job, int *axis);

/* The numbers of a job, or the aligned words of a copy. */
int64_t clmvi_job_numbers(const clmvi_script *script, const clmvi_job *job);

static inline int64_t clmvi_job_bytes(const clmvi_job *job) {
  return clmvi_box_bytes(&job->box) * job->positions;
}

/* Whether some jobs have at least this many numbers together. */
bool clmvi_jobs_have_numbers(const clmvi_script *script, const clmvi_job *jobs, size_t count,
                             int64_t least);

/* Whether they keep the device busy, and so are worth a kernel for their own forms. */
bool clmvi_jobs_are_large(const clmvi_script *script, const clmvi_job *jobs, size_t count);

/* Halves jobs until a kernel can count their numbers in 31 bits. Those that may repeat a row stay
 * whole, since their positions have to go in order. */
cl_int clmvi_jobs_split_large(const clmvi_script *script, clmvi_job_list *jobs);

/* Both halves have all the positions, and a part of each row. */
void clmvi_job_halve_rows(const clmvi_job *job, clmvi_job halves[2]);

static inline uint32_t clmvi_job_first_report(const clmvi_job *job) {
  return job->checked ? (uint32_t)(2 * job->move) : CLMVI_NO_BAD_INDEX;
}

/* Whether `lanes` numbers at a time are aligned on both sides, from the start of every run. */
bool clmvi_job_is_aligned(const clmvi_script *script, const clmvi_job *job, int64_t lanes);

#endif
