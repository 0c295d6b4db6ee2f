/* The geometry of one halo: its fields, its place, and what its neighbours have told it. */
#ifndef CLMVI_HALO_GEOMETRY_BLOCK_H
#define CLMVI_HALO_GEOMETRY_BLOCK_H

#include "base/list.h"
#include "halo/geometry/field.h"
#include "halo/geometry/neighbours.h"

typedef struct clmvi_block {
  bool faces_only;
  CLMVI_LIST(clmvi_halo_field) fields;
  clmvi_neighbours neighbours;
  /* The peers are the distinct neighbours, by rising rank. */
  int peer_count;
  int peers[CLMVI_DIRECTIONS];
  /* By peer. There are none if the caller carries the messages. */
  struct clmvi_handshake *handshakes[CLMVI_DIRECTIONS];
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

/* Checks that the block has the cells that its neighbours need. */
cl_int clmvi_block_check_supply(const clmvi_block *self);

/* Checks that no field overlaps a view, whose memory is at `site`. */
cl_int clmvi_block_check_apart(const clmvi_block *block, const clmv_view *view, clmvi_site site);

void clmvi_block_free(clmvi_block *self);

#endif
