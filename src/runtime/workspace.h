/* The context keeps the workspace of its latest one-shot call, since allocating takes longer than
 * using it. Calls never wait for each other over it: one that finds it busy makes a new one. */
#ifndef CLMVI_RUNTIME_WORKSPACE_H
#define CLMVI_RUNTIME_WORKSPACE_H

#include "runtime/chain.h"

typedef struct clmvi_workspace {
  cl_mem buffer;
  int64_t bytes;
  clmvi_sequence latest; /* its latest use, always with an event */
} clmvi_workspace;

/* Gives a workspace of at least `bytes` for the chain's next commands alone. */
cl_int clmvi_workspace_take(clmv_context context, const clmvi_chain *chain, int64_t bytes,
                            clmvi_workspace **workspace);

/* Leaves it to the context after the chain's commands so far, or releases it if that fails. */
cl_int clmvi_workspace_leave(clmv_context context, const clmvi_chain *chain,
                             clmvi_workspace *workspace);

/* Commands that use it may be in flight. NULL is ignored. */
void clmvi_workspace_release(clmvi_workspace *workspace);

#endif
