/* Who sends which cells to whom. It needs neither a device nor a transport.
 *
 * A piece is a box of the grid that goes from one rank to another. It travels in chunks: smaller
 * boxes, each of which is dense in a message, in the order of the sender's memory. */
#ifndef CLMVI_REDISTRIBUTE_PIECES_H
#define CLMVI_REDISTRIBUTE_PIECES_H

#include "base/list.h"
#include "layout/view.h"

/* The two blocks of a rank. */
enum { CLMVI_TARGET, CLMVI_ORIGIN };

typedef struct clmvi_extent {
  int64_t start[CLMV_MAX_AXES];
  int64_t shape[CLMV_MAX_AXES];
} clmvi_extent;

/* What all ranks know of a block. It travels as bytes. */
typedef struct clmvi_claim {
  clmvi_extent cells;
  uint8_t order[CLMV_MAX_AXES]; /* the axes in memory, the fastest first */
  int32_t axes;                 /* -1 if there is no block */
  clmv_type type;
  int64_t is_swapped;
  int64_t element_size;
} clmvi_claim;

typedef struct clmvi_claims {
  clmvi_claim of[2];
  int64_t chunk_bytes; /* the most that the rank's staging memory allows */
} clmvi_claims;

/* `view` may be NULL, and `start` likewise. */
clmvi_claim clmvi_claim_of(const clmv_view *view, const int64_t *start);

/* In their type and their axes. */
bool clmvi_claims_are_alike(const clmvi_claim *a, const clmvi_claim *b);

/* That all blocks have the same type and axes. `model` gets one of them, or NULL if there is none.
 */
cl_int clmvi_claims_check(const clmvi_claims *all, int ranks, const clmvi_claim **model);

/* That the other blocks of all ranks lie within one block of a root. */
cl_int clmvi_claims_check_within(const clmvi_claims *all, int ranks, int root, int whole);

typedef struct clmvi_piece {
  int rank; /* at its other end */
  clmvi_extent cells;
  uint8_t order[CLMV_MAX_AXES];
  int64_t chunk[CLMV_MAX_AXES]; /* the shape of one; the last along an axis may be shorter */
  int64_t chunks;
} clmvi_piece;

typedef CLMVI_LIST(clmvi_piece) clmvi_pieces;

typedef struct clmvi_itinerary {
  int axes;
  int64_t element_size;
  /* By the block that they belong to. In this order no ranks wait for each other in a circle: turn
   * k sends to the rank that is k higher, and receives from the one that is k lower. */
  clmvi_pieces foreign[2];
  clmvi_pieces own; /* which stay on the rank */
} clmvi_itinerary;

/* For claims that have been checked. It refuses a cell of this rank's target that nobody holds,
 * unless `allows_gaps`. Free the itinerary also after a failure. */
cl_int clmvi_itinerary_find(clmvi_itinerary *itinerary, const clmvi_claims *all, int ranks,
                            int rank, bool allows_gaps);
void clmvi_itinerary_free(clmvi_itinerary *itinerary);

clmvi_extent clmvi_chunk_of(const clmvi_piece *piece, int axes, int64_t number);

int64_t clmvi_chunk_bytes(const clmvi_itinerary *itinerary, const clmvi_piece *piece,
                          int64_t number);

int64_t clmvi_extent_cells(const int64_t *shape, int axes);

#endif
