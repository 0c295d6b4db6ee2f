/* The geometry of one halo: its fields, its place, and what its neighbours have told it. */
#ifndef CLMVI_HALO_GEOMETRY_BLOCK_H
#define CLMVI_HALO_GEOMETRY_BLOCK_H

#include "base/list.h"
#include "halo/geometry/field.h"
#include "halo/geometry/neighbours.h"
#include "halo/transport/mailbox.h"

/* What a block tells its neighbours when it is built. It travels as bytes. */
typedef struct clmvi_card {
  int32_t in[CLMVI_DIRECTIONS];
  int32_t faces_only;
  clmvi_address address; /* for a transport */
  int64_t field_count;
  clmvi_outline fields[];
} clmvi_card;

typedef struct clmvi_block {
  bool faces_only;
  CLMVI_LIST(clmvi_halo_field) fields;
  clmvi_neighbours neighbours;
  int peers[CLMVI_DIRECTIONS], peer_count; /* the distinct neighbours, by rising rank */
  clmvi_card *cards[CLMVI_DIRECTIONS];     /* by peer; none with the caller's own transport */
} clmvi_block;

/* The place of a neighbour's rank among the peers. */
static inline int clmvi_block_peer(const clmvi_block *self, int rank) {
  int peer = 0;
  while (self->peers[peer] != rank)
    peer++;
  return peer;
}

/* Settles the neighbours, which must be below `ranks`, and checks the fields against them. */
cl_int clmvi_block_settle(clmvi_block *self, int ranks);

/* The caller frees the card. */
cl_int clmvi_block_describe(const clmvi_block *self, clmvi_card **card, size_t *bytes);

/* Checks that every peer has sent a card, and that it agrees with the block. */
cl_int clmvi_block_compare(const clmvi_block *self);

/* Checks that the block has the cells that its neighbours need. */
cl_int clmvi_block_check_supply(const clmvi_block *self);

/* Checks that no field overlaps a view, whose memory is at `site`. */
cl_int clmvi_block_check_apart(const clmvi_block *block, const clmv_view *view, clmvi_site site);

void clmvi_block_free(clmvi_block *self);

#endif
