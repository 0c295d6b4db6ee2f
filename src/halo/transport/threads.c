/* The ranks share a hub. In a collective call each lays its part on the table, and reads those of
 * the others between two barriers. A message is copied by its receiver, from the sender's port. */
#include "halo/transport/threads.h"

#include "base/arithmetic.h"
#include "system/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The messages from one rank to a neighbour, since the latest agreement. */
typedef struct channel {
  const char *latest;
  int64_t offered;
  int64_t taken;
} channel;

typedef struct hub hub;

typedef struct member {
  clmvi_transport base;
  hub *all;
  channel to[CLMV_MAX_STENCIL_DEVICES];
  /* Its part in a collective call. */
  const void *part;
  size_t part_bytes;
  cl_int status;
  bool is_secondhand; /* it has failed only because another has */
  char sentence[CLMVI_SENTENCE_BYTES];
} member;

struct hub {
  clmvi_mutex lock; /* guards the channels and these numbers */
  clmvi_condition changed;
  int references;
  int waiting; /* at the barrier */
  int64_t barriers;
  bool has_quitter; /* some rank delivers nothing more before the next agreement */
  int ranks;
  member members[];
};

struct clmvi_requests {
  member *owner;
  const clmv_halo_message *messages;
  size_t count;
  char *send;
  char *receive;
};

/* ---- Collective calls ---- */

static void meet(hub *all) {
  clmvi_mutex_lock(&all->lock);
  const int64_t number = all->barriers;
  if (++all->waiting == all->ranks) {
    all->waiting = 0;
    all->barriers++;
    clmvi_condition_broadcast(&all->changed);
  }
  while (all->barriers == number)
    clmvi_condition_wait(&all->changed, &all->lock);
  clmvi_mutex_unlock(&all->lock);
}

static void lay_on_table(member *self, const void *part, size_t bytes) {
  self->part = part;
  self->part_bytes = bytes;
  meet(self->all);
}

static void quit(hub *all) {
  clmvi_mutex_lock(&all->lock);
  all->has_quitter = true;
  clmvi_condition_broadcast(&all->changed);
  clmvi_mutex_unlock(&all->lock);
}

static void compare_terms(const hub *all, clmvi_terms *terms) {
  for (int term = 0; term < terms->count; term++) {
    terms->least[term] = terms->most[term] = terms->own[term];
    for (int rank = 0; rank < all->ranks; rank++) {
      const clmvi_terms *other = all->members[rank].part;
      terms->least[term] = clmvi_min(terms->least[term], other->own[term]);
      terms->most[term] = clmvi_max(terms->most[term], other->own[term]);
    }
  }
}

/* The failure of the lowest rank that has one of its own. */
static cl_int find_cause(const hub *all) {
  const member *cause = NULL;
  for (const member *next = all->members; next < all->members + all->ranks; next++)
    if (next->status != CL_SUCCESS && (!cause || (cause->is_secondhand && !next->is_secondhand)))
      cause = next;
  if (!cause)
    return CL_SUCCESS;
  /* A failure that all have agreed on before names its device already. */
  if (strncmp(cause->sentence, "device ", strlen("device ")) == 0)
    return clmvi_fail(cause->status, "%s", cause->sentence);
  return clmvi_fail(cause->status, "device %d: %s", cause->base.rank, cause->sentence);
}

static cl_int agree(clmvi_transport *base, cl_int status, clmvi_terms *terms) {
  member *self = (member *)base;
  hub *all = self->all;
  self->status = status;
  if (status != CL_SUCCESS) {
    (void)snprintf(self->sentence, sizeof self->sentence, "%s", clmv_last_error());
    quit(all);
  }
  lay_on_table(self, terms, sizeof *terms);
  if (terms)
    compare_terms(all, terms);
  status = find_cause(all);
  base->rounds = 0;
  memset(self->to, 0, sizeof self->to);
  if (base->rank == 0)
    all->has_quitter = false;
  meet(all);
  self->is_secondhand = false;
  return status;
}

static cl_int shake_hands(clmvi_transport *base, const void *handshake, size_t bytes, int count,
                          const int *peers, void **handshakes) {
  member *self = (member *)base;
  cl_int status = CL_SUCCESS;
  lay_on_table(self, handshake, bytes);
  for (int i = 0; i < count && status == CL_SUCCESS; i++) {
    const member *peer = &self->all->members[peers[i]];
    handshakes[i] = malloc(peer->part_bytes);
    status = clmvi_allocated(handshakes[i], peer->part_bytes);
    if (handshakes[i])
      memcpy(handshakes[i], peer->part, peer->part_bytes);
  }
  meet(self->all);
  return status;
}

static cl_int gather(clmvi_transport *base, const void *own, size_t bytes, void *all) {
  member *self = (member *)base;
  lay_on_table(self, own, bytes);
  for (int rank = 0; rank < base->ranks; rank++)
    memcpy((char *)all + (size_t)rank * bytes, self->all->members[rank].part, bytes);
  meet(self->all);
  return CL_SUCCESS;
}

/* Each rank merges its share of the words, and writes that in the lists of all. */
static cl_int merge(clmvi_transport *base, int64_t *words, int count, bool adds) {
  hub *all = ((member *)base)->all;
  lay_on_table((member *)base, words, 0);
  const int64_t end = (int64_t)count * (base->rank + 1) / base->ranks;
  for (int64_t i = (int64_t)count * base->rank / base->ranks; i < end; i++) {
    int64_t merged = adds ? 0 : INT64_MIN;
    for (int rank = 0; rank < base->ranks; rank++)
      merged = clmvi_merge_words(merged, ((const int64_t *)all->members[rank].part)[i], adds);
    for (int rank = 0; rank < base->ranks; rank++)
      ((int64_t *)all->members[rank].part)[i] = merged;
  }
  meet(all);
  return CL_SUCCESS;
}

/* ---- Rounds ---- */

static cl_int open_requests(clmvi_transport *base, const clmv_halo_message *messages, size_t count,
                            char *send, char *receive, clmvi_requests **requests) {
  *requests = malloc(sizeof **requests);
  CLMVI_TRY(clmvi_allocated(*requests, sizeof **requests));
  **requests = (clmvi_requests){(member *)base, messages, count, send, receive};
  return CL_SUCCESS;
}

/* A message stays in its sender's port until it is taken, so no receive needs posting. */
static void need_nothing(clmvi_requests *requests) { (void)requests; }

/* Takes a peer's message, or else withdraws this rank's own. Both see the same under the lock, so
 * they agree on whether they have met. It lets go of the lock while it copies. */
static bool take(const clmvi_requests *self, const clmv_halo_message *message) {
  hub *all = self->owner->all;
  channel *out = &self->owner->to[message->rank];
  channel *in = &all->members[message->rank].to[self->owner->base.rank];
  while (in->offered < out->offered && !all->has_quitter)
    clmvi_condition_wait(&all->changed, &all->lock);
  if (in->offered < out->offered) {
    out->offered--;
    return false;
  }
  clmvi_mutex_unlock(&all->lock);
  memcpy(self->receive + message->receive_offset, in->latest, message->receive_bytes);
  clmvi_mutex_lock(&all->lock);
  in->taken++;
  clmvi_condition_broadcast(&all->changed);
  return true;
}

static cl_int deliver(clmvi_requests *self, bool *met) {
  member *owner = self->owner;
  hub *all = owner->all;
  const clmv_halo_message *end = self->messages + self->count;
  owner->base.rounds++;
  clmvi_mutex_lock(&all->lock);
  for (const clmv_halo_message *next = self->messages; next < end; next++) {
    owner->to[next->rank].latest = self->send + next->send_offset;
    owner->to[next->rank].offered++;
  }
  clmvi_condition_broadcast(&all->changed);
  for (size_t i = 0; i < self->count; i++) {
    met[i] = take(self, &self->messages[i]);
    owner->is_secondhand |= !met[i];
  }
  for (const clmv_halo_message *next = self->messages; next < end; next++)
    while (owner->to[next->rank].taken < owner->to[next->rank].offered)
      clmvi_condition_wait(&all->changed, &all->lock);
  clmvi_mutex_unlock(&all->lock);
  if (owner->is_secondhand)
    return clmvi_fail(CL_OUT_OF_RESOURCES, "another device has given the run up");
  return CL_SUCCESS;
}

static void give_up(clmvi_requests *self) { quit(self->owner->all); }

static void close_requests(clmvi_requests *self) { free(self); }

/* ---- The hub ---- */

static void release(clmvi_transport *base) {
  hub *all = ((member *)base)->all;
  clmvi_mutex_lock(&all->lock);
  const bool is_last = --all->references == 0;
  clmvi_mutex_unlock(&all->lock);
  if (!is_last)
    return;
  clmvi_condition_destroy(&all->changed);
  clmvi_mutex_destroy(&all->lock);
  free(all);
}

static const clmvi_transport_calls CALLS = {.agree = agree,
                                            .shake_hands = shake_hands,
                                            .gather = gather,
                                            .merge = merge,
                                            .open = open_requests,
                                            .listen = need_nothing,
                                            .cancel = need_nothing,
                                            .deliver = deliver,
                                            .give_up = give_up,
                                            .close = close_requests,
                                            .release = release};

cl_int clmvi_threads_connect(int ranks, int axes, int axis, bool is_ring,
                             clmvi_transport **transports) {
  const size_t bytes = sizeof(hub) + (size_t)ranks * sizeof(member);
  hub *all = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(all, bytes));
  clmvi_mutex_init(&all->lock);
  clmvi_condition_init(&all->changed);
  all->references = all->ranks = ranks;
  clmvi_transport line = {.calls = &CALLS, .ranks = ranks, .axes = axes, .blocks = {1, 1, 1, 1}};
  line.blocks[axis] = ranks;
  line.periodic[axis] = is_ring;
  for (; line.rank < ranks; line.rank++) {
    all->members[line.rank].base = line;
    all->members[line.rank].all = all;
    transports[line.rank] = &all->members[line.rank].base;
  }
  return CL_SUCCESS;
}
