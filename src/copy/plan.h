/* A plan, for the parts of the library that own some. */
#ifndef CLMVI_COPY_PLAN_H
#define CLMVI_COPY_PLAN_H

#include "base/sticky_error.h"
#include "copy/run/execute.h"

/* More let a plan go round more time levels of one array without planning, and each holds a table
 * and some kernels. */
#define CLMVI_MAX_SPARES 3

struct clmv_plan_s {
  clmv_context context; /* holds a reference, as do the caller's buffers in the script */

  clmvi_sticky_error sticky_error; /* for the first move that could not be added */
  bool built;

  clmvi_mutex lock; /* once the plan is built, guards the rest */
  clmvi_script script;
  /* The scripts for its earlier offsets, the oldest first. They have the very buffers of `script`,
   * and rely on its references. */
  clmvi_script spares[CLMVI_MAX_SPARES];
  int spare_count;
  clmvi_sequence runs;
  clmvi_bytes explanation; /* made on demand */
};

/* Fails unless there is a plan and it is, or is not yet, built. */
cl_int clmvi_plan_require(clmv_plan plan, bool built);

/* Runs a built plan for an owner that does its own locking and ordering. It has no list in a
 * buffer. */
cl_int clmvi_plan_run(clmv_plan plan, clmvi_chain *chain);

/* Unreserves and frees one of a plan's scripts. */
void clmvi_script_discard(clmvi_script *script);

/* The caller's buffers: those of the memories from `first` on, and all of them. */
void clmvi_script_retain_buffers(const clmvi_script *script, size_t first);
void clmvi_script_release_buffers(const clmvi_script *script);

/* Call this when the plan's buffers have changed. */
void clmvi_plan_drop_spares(clmv_plan plan);

/* Gets the outcome of all checks, and returns the status of the call. It cannot undo a failure. */
typedef cl_int clmvi_last_word(void *owner, cl_int status);

/* clmv_plan_rebind of a built plan, for an owner that may still refuse. It is asked exactly once.
 */
cl_int clmvi_plan_rebind_if(clmv_plan plan, size_t count, const clmv_view *const *to,
                            const clmv_view *const *from, clmvi_last_word *last_word, void *owner);

#endif
