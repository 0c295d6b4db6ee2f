/* The clmvi_transport of MPI, which transport.c opens and rounds.c sends through. */
#ifndef CLMVI_MPI_TRANSPORT_H
#define CLMVI_MPI_TRANSPORT_H

#include "halo/geometry/neighbours.h"
#include "mpi/agreement.h"

enum { CLMVI_HANDSHAKE_TAG, CLMVI_CELLS_TAG, CLMVI_GIVEN_UP_TAG };

enum { CLMVI_MAX_PEERS = CLMVI_DIRECTIONS - 1 };

typedef struct clmvi_mpi_transport {
  clmvi_transport base;
  clmvi_comm comm;
  /* The ranks with which a round has been given up, by either side, since the latest agreement.
   * Both know that, and exchange nothing more until the next. */
  int lost[CLMVI_MAX_PEERS];
  int lost_count;
  MPI_Request posts[CLMVI_MAX_POSTS];
} clmvi_mpi_transport;

/* Collective. It fails if the ranks differ in their purpose or their root. */
cl_int clmvi_transport_open(MPI_Comm comm, clmvi_purpose purpose, int root,
                            clmvi_transport **opened);

/* ---- In posts.c. These are calls of a clmvi_transport. ---- */

void clmvi_posts_start(clmvi_transport *base, int slot, const clmvi_post *post);
cl_int clmvi_posts_test(clmvi_transport *base, int slot, bool *has_ended, bool *is_bad);

/* ---- In rounds.c. These are the calls of a clmvi_transport. ---- */

cl_int clmvi_requests_open(clmvi_transport *base, const clmv_halo_message *messages, size_t count,
                           char *send, char *receive, clmvi_requests **requests);
void clmvi_requests_listen(clmvi_requests *self);
void clmvi_requests_cancel(clmvi_requests *self);
cl_int clmvi_requests_deliver(clmvi_requests *self, bool *met);
void clmvi_requests_give_up(clmvi_requests *self);
void clmvi_requests_close(clmvi_requests *self);

#endif
