/* How libclmove_mpi carries the messages of a halo. */
#ifndef CLMVI_HALO_TRANSPORT_H
#define CLMVI_HALO_TRANSPORT_H

#include "base/error.h"

#include <stdbool.h>

/* The persistent requests for one list of messages. */
typedef struct clmvi_requests clmvi_requests;

typedef struct clmvi_transport clmvi_transport;

typedef struct clmvi_transport_calls {
  /* Collective: all ranks get the status and the sentence of the lowest that has failed. */
  cl_int (*agree)(clmvi_transport *self, cl_int status);
  /* Collective: sends a card to each peer. cards[i] gets that of peer i if it sent one, and the
   * caller frees it. */
  cl_int (*swap)(clmvi_transport *self, const void *card, size_t bytes, int count, const int *peers,
                 void **cards);
  /* Collective: `all` gets every rank's `bytes`, by rank. */
  cl_int (*gather)(clmvi_transport *self, const void *own, size_t bytes, void *all);
  /* The list must outlive the requests. Ranks that mean the same exchange have one `signature`. */
  cl_int (*open)(clmvi_transport *self, const clmv_halo_message *messages, size_t count, char *send,
                 char *receive, uint64_t signature, clmvi_requests **requests);
  cl_int (*listen)(clmvi_requests *requests);
  /* Listens unless it does already, sends, and waits for both ways. After a failure the requests
   * can only be closed. Even then, arrived[i] says whether message i came for this exchange. */
  cl_int (*deliver)(clmvi_requests *requests, bool *arrived);
  /* In place of the rounds that follow one whose ranks disagreed: fails the neighbours that would
   * wait for them. */
  void (*abandon)(clmvi_requests *requests);
  /* Cancels any receives that are posted. */
  void (*close)(clmvi_requests *requests);
  void (*release)(clmvi_transport *self);
} clmvi_transport_calls;

struct clmvi_transport {
  const clmvi_transport_calls *calls;
  int rank, ranks;
  /* The communicator's grid, if it has one. */
  int axes, blocks[CLMV_MAX_GRID_AXES];
  cl_bool periodic[CLMV_MAX_GRID_AXES];
};

/* Collective. They take over the transport, also after a failure. */
CLMV_API cl_int clmv_impl_halo_build(clmv_halo halo, clmvi_transport *transport);
CLMV_API cl_int clmv_impl_stencil_build(clmv_stencil stencil, clmvi_transport *transport);

#endif
