/* The parts of a build, which a halo takes alone, in a group, or with the ranks of a transport. */
#ifndef CLMVI_HALO_BUILD_H
#define CLMVI_HALO_BUILD_H

#include "halo/run/state.h"

/* The block takes its rank among so many. After this it can make its handshake. */
cl_int clmvi_halo_settle(clmv_halo halo, int rank, int ranks);

/* Fails if the block has a value or a sign without effect. See clmvi_block_hash_rules. */
cl_int clmvi_halo_refuse_unused(clmv_halo halo);

/* Once the neighbours' handshakes are there: makes the remaining checks, and opens the ports.
 * `longest` is as for clmvi_ports_open. */
cl_int clmvi_halo_reserve(clmv_halo halo, clmvi_link link, int64_t longest[CLMVI_DIRECTIONS]);

/* The last part builds the update of all fields. The caller then sets `built`. */
cl_int clmvi_halo_prepare_update(clmv_halo halo);

/* Those two together, for a halo without mailboxes. */
cl_int clmvi_halo_equip(clmv_halo halo, clmvi_link link);

#endif
