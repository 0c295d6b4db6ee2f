/* What each rank tells all others when they build a stencil together. */
#ifndef CLMVI_STENCIL_SETUP_HANDSHAKE_H
#define CLMVI_STENCIL_SETUP_HANDSHAKE_H

#include <clmove/clmove.h>

/* What all ranks must have alike. */
typedef enum clmvi_topic {
  CLMVI_TOPIC_BODY,
  CLMVI_TOPIC_REGIONS,
  CLMVI_TOPIC_RADIUS,
  CLMVI_TOPIC_ARRAYS,
  CLMVI_TOPIC_RULES,
  CLMVI_TOPIC_SIGNS,
  CLMVI_TOPIC_CONSTANTS,
  CLMVI_TOPIC_PARAMS,
  CLMVI_TOPIC_POINTS,
  CLMVI_TOPIC_CONTRACT,
  CLMVI_TOPIC_MEASURE,
  CLMVI_TOPICS
} clmvi_topic;

/* It travels as bytes. */
typedef struct clmvi_stencil_handshake {
  uint64_t hashes[CLMVI_TOPICS];
  int64_t length[CLMV_MAX_STENCIL_AXES]; /* of the rank's block */
} clmvi_stencil_handshake;

clmvi_stencil_handshake clmvi_stencil_handshake_of(clmv_stencil stencil);

/* Fails, and names the first topic, if a rank differs from rank 0. */
cl_int clmvi_stencil_handshake_compare(const clmvi_stencil_handshake *own,
                                       const clmvi_stencil_handshake *of_rank_0);

#endif
