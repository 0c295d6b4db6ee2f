/* How ranks agree on a call and carry messages: over MPI, or between threads; see threads.h.
 *
 * Every collective call begins with an agreement, and writes nothing unless all ranks pass it. So
 * they then mean the same rounds of messages. A rank that fails later gives its rounds up, which
 * fails the neighbours that wait for it. Any others learn of it from the next agreement. */
#ifndef CLMVI_HALO_TRANSPORT_TRANSPORT_H
#define CLMVI_HALO_TRANSPORT_TRANSPORT_H

#include "base/error.h"

#include <stdbool.h>

/* Room for what a stencil's run compares: each param, and a few more. */
enum { CLMVI_MAX_TERMS = CLMV_MAX_STENCIL_PARAMS + 8 };

/* Numbers that an agreement compares. Every rank has the same count. */
typedef struct clmvi_terms {
  int count;
  int64_t own[CLMVI_MAX_TERMS];
  /* Over all ranks, also if one has failed. */
  int64_t least[CLMVI_MAX_TERMS];
  int64_t most[CLMVI_MAX_TERMS];
} clmvi_terms;

static inline bool clmvi_terms_differ(const clmvi_terms *terms, int term) {
  return terms->least[term] != terms->most[term];
}

/* What `merge` makes of two words. */
static inline int64_t clmvi_merge_words(int64_t a, int64_t b, bool adds) {
  if (adds)
    return (int64_t)((uint64_t)a + (uint64_t)b);
  return a > b ? a : b;
}

/* The persistent requests for one list of messages. */
typedef struct clmvi_requests clmvi_requests;

enum { CLMVI_MAX_POSTS = 32 };

typedef struct clmvi_post {
  bool sends;
  bool is_bad;
  int rank;
  char *host;
  size_t bytes;
} clmvi_post;

typedef struct clmvi_transport clmvi_transport;

typedef struct clmvi_transport_calls {
  /* Collective: all ranks get the status and the sentence of the lowest that has failed. `terms`
   * may be NULL. */
  cl_int (*agree)(clmvi_transport *self, cl_int status, clmvi_terms *terms);
  /* Lets the later agreements be met by `refuse`, which makes them a little slower. */
  void (*allow_refusals)(clmvi_transport *self);
  /* Enters the others' next agreement with a failure, and does not wait for them. */
  void (*refuse)(clmvi_transport *self, cl_int status, const clmvi_terms *terms);
  /* Keeps a failure that came after the agreement. The next one fails with it, unless every rank
   * has kept one. */
  void (*keep_failure)(clmvi_transport *self, cl_int status);
  /* Collective: sends a handshake to each peer. handshakes[i] gets that of peer i if it sent one,
   * and the caller frees it. */
  cl_int (*shake_hands)(clmvi_transport *self, const void *handshake, size_t bytes, int count,
                        const int *peers, void **handshakes);
  /* Collective: `all` gets every rank's `bytes`, by rank. */
  cl_int (*gather)(clmvi_transport *self, const void *own, size_t bytes, void *all);
  /* Collective: each word becomes the sum of all ranks', which wraps, or else the greatest. */
  cl_int (*merge)(clmvi_transport *self, int64_t *words, int count, bool adds);
  /* The list must outlive the requests. */
  cl_int (*open)(clmvi_transport *self, const clmv_halo_message *messages, size_t count, char *send,
                 char *receive, clmvi_requests **requests);
  /* Posts the receives. A failure is reported by the delivery. */
  void (*listen)(clmvi_requests *requests);
  /* Takes them back, when no rank will send. */
  void (*cancel)(clmvi_requests *requests);
  /* One round: listens unless it does already, sends, and waits for both ways. Also after a
   * failure, met[i] says whether message i and its counterpart have both arrived. */
  cl_int (*deliver)(clmvi_requests *requests, bool *met);
  /* In place of a round, after a failure: fails the neighbours that do not know of it yet. It
   * leaves the sentence alone. */
  void (*give_up)(clmvi_requests *requests);
  void (*close)(clmvi_requests *requests);
  /* Single messages, which reach their rank in the order of posting. Each has a slot below
   * CLMVI_MAX_POSTS until it has ended. A bad one is empty, and says that its sender has failed. */
  void (*post)(clmvi_transport *self, int slot, const clmvi_post *post);
  /* Does not block. It fails only if the transport is broken, and then takes all posts back. */
  cl_int (*test)(clmvi_transport *self, int slot, bool *has_ended, bool *is_bad);
  void (*release)(clmvi_transport *self);
} clmvi_transport_calls;

struct clmvi_transport {
  const clmvi_transport_calls *calls;
  int rank;
  int ranks;
  int64_t rounds; /* delivered since the latest agreement, well or badly */
  /* The communicator's grid, if it has one. */
  int axes;
  int blocks[CLMV_MAX_GRID_AXES];
  cl_bool periodic[CLMV_MAX_GRID_AXES];
};

/* Without a transport, it passes the status on. */
static inline cl_int clmvi_ranks_agree(clmvi_transport *transport, cl_int status) {
  return transport ? transport->calls->agree(transport, status, NULL) : status;
}

/* Collective. They take over the transport, also after a failure. */
CLMV_API cl_int clmv_impl_halo_build(clmv_halo halo, clmvi_transport *transport);
CLMV_API cl_int clmv_impl_stencil_build(clmv_stencil stencil, clmvi_transport *transport);

#endif
