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
  bool may_repeat; /* the list of dst may, so the job goes to repeats.c */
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

void clmvi_job_halve(const clmvi_job *job, clmvi_job halves[2]);

/* Both halves have all the positions, and a part of each row. */
void clmvi_job_halve_rows(const clmvi_job *job, clmvi_job halves[2]);

static inline uint32_t clmvi_job_first_mark(const clmvi_job *job) {
  return job->checked ? (uint32_t)(2 * job->move) : CLMVI_NO_MARK;
}

/* Whether `lanes` numbers at a time are aligned on both sides, from the start of every run. */
bool clmvi_job_is_aligned(const clmvi_script *script, const clmvi_job *job, int64_t lanes);

/* The complete form. Only one that is compiled into a kernel may have several lanes. */
uint32_t clmvi_job_form(const clmvi_script *script, const clmvi_job *job, bool compiled);

/* All but the buffers, and the grains of a group. `launch_bytes` are those of the whole launch. */
void clmvi_job_describe(const clmvi_script *script, const clmvi_job *job, uint32_t form,
                        int64_t launch_bytes, clmvi_job_walk *walk);

#endif
