/* A stencil on several devices leads a team. Each device has a block, which is a stencil of its own
 * and a rank of the transport between threads. So a run is that of ranks over MPI. */
#ifndef CLMVI_STENCIL_DRIVE_TEAM_H
#define CLMVI_STENCIL_DRIVE_TEAM_H

#include "stencil/drive/run.h"

typedef struct clmvi_teammate {
  clmv_stencil block;
  cl_command_queue queue;
  clmvi_planes planes;
  uint64_t results[CLMV_MAX_STENCIL_ARRAYS]; /* where a helper's reductions end */
} clmvi_teammate;

struct clmvi_team {
  int axis;
  bool has_belts; /* the blocks do not fit, so each sees the whole arrays, and has no halo */
  int count;
  clmvi_teammate mates[];
};

/* The part of one of the leader's arrays that a block sees. */
clmvi_operand clmvi_team_part(const clmvi_team *team, int rank, const clmvi_operand *whole);

/* Gives the blocks room for these tables of their leader. */
cl_int clmvi_team_reserve_tables(clmv_stencil leader, const clmvi_operand *tables);

/* As clmvi_run. It blocks. */
cl_int clmvi_team_run(clmv_stencil leader, const clmvi_run_call *call, cl_int status);

#endif
