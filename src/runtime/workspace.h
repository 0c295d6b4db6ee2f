/* The context keeps the workspace of its latest one-shot call, since allocating takes longer than
 * using it. Calls never wait for each other over it: one that finds it busy makes a new one. */
#ifndef CLMVI_RUNTIME_WORKSPACE_H
#define CLMVI_RUNTIME_WORKSPACE_H

#include "runtime/chain.h"

#include <stdatomic.h>

typedef struct clmvi_workspace {
  cl_mem buffer;
  int64_t bytes;
  clmvi_sequence latest; /* its latest use, always with an event */
} clmvi_workspace;

typedef struct clmvi_workspaces {
  clmvi_device *device;
  _Atomic(clmvi_workspace *) kept; /* NULL while a call has it */
} clmvi_workspaces;

void clmvi_workspaces_init(clmvi_workspaces *cache, clmvi_device *device);
void clmvi_workspaces_release(clmvi_workspaces *cache);

/* Gives a workspace of at least `bytes` for the chain's next commands alone. */
cl_int clmvi_workspace_take(clmvi_workspaces *cache, const clmvi_chain *chain, int64_t bytes,
                            clmvi_workspace **workspace);

/* Leaves it to the cache after the chain's commands so far, or releases it if that fails. */
cl_int clmvi_workspace_leave(clmvi_workspaces *cache, const clmvi_chain *chain,
                             clmvi_workspace *workspace);

/* Commands that use it may be in flight. NULL is ignored. */
void clmvi_workspace_release(clmvi_workspace *workspace);

#endif
