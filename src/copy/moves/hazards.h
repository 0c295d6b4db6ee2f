/* The bytes that a set of moves reads and writes, to tell whether one more move is
 * independent of them. */
#ifndef CLMVI_COPY_HAZARDS_H
#define CLMVI_COPY_HAZARDS_H

#include "copy/core/script.h"

/* Zeroed, it is the empty set. */
typedef struct clmvi_hazards {
  struct clmvi_accesses *accesses; /* by 2 * home + clmvi_side */
  size_t count;
  size_t generation;         /* lists of an earlier generation count as empty */
  bool has_host, has_mapped; /* host memory, and a mapped buffer, which may be the same */
  bool patient;              /* it compares a move with any number of others */
} clmvi_hazards;

/* Whether a move may write some of a view in the given memory. */
bool clmvi_move_overwrites(const clmvi_script *script, const clmvi_move *move,
                           const clmv_view *view, int memory);

static inline bool clmvi_move_overlaps(const clmvi_script *script, const clmvi_move *move) {
  return clmvi_move_overwrites(script, move, &move->views[CLMVI_SRC], move->memory[CLMVI_SRC]);
}

/* False if the move is proven independent of the set. */
bool clmvi_hazards_conflict(clmvi_hazards *hazards, const clmvi_script *script,
                            const clmvi_move *move);

/* The move is one of the script's. */
cl_int clmvi_hazards_add(clmvi_hazards *hazards, const clmvi_script *script,
                         const clmvi_move *move);

void clmvi_hazards_clear(clmvi_hazards *hazards);
void clmvi_hazards_free(clmvi_hazards *hazards);

/* Fails unless what planning proved about host memory also holds at its present addresses. */
cl_int clmvi_hazards_recheck_host(const clmvi_script *script);

/* Whether one of the moves so far is proven to write some of a host view. */
cl_int clmvi_hazards_host_is_written(clmvi_script *script, const clmv_view *view, bool *written);

#endif
