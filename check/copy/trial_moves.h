/* Invents the moves of a trial, and finds the sizes of their memories. */
#ifndef CLMOVE_CHECK_COPY_TRIAL_MOVES_H
#define CLMOVE_CHECK_COPY_TRIAL_MOVES_H

#include "support/device.h"

/* The last memory holds all index lists. */
enum { MEMORIES = 9, LISTS = MEMORIES - 1, MAX_MOVES = 7, FILL = -1, MAX_ELEMENT = 128 };

typedef struct list {
  int64_t *rows; /* NULL if there is no list; -1 for a bad index */
  int64_t count;
  clmv_view view; /* of any shape */
  bool on_host;
} list;

typedef struct move {
  clmv_view dst, src; /* a side without a list has the axes of the other's list first */
  int dst_memory, src_memory;
  char value[MAX_ELEMENT];
  clmv_operation operation;
  list dst_list, src_list;
  bool negative_indices, unique;
  clmv_move_options options; /* all that, once the memories exist */
} move;

typedef struct memory {
  int64_t size;
  char *expected, *host;
  bool pinned;
  bool read_back; /* a kernel adds to it */
  cl_mem buffer;
  const device *on;
} memory;

typedef struct trial {
  uint64_t random;
  bool has_double; /* the device has fp64 */
  move moves[MAX_MOVES];
  int count;
  memory memories[MEMORIES];
} trial;

/* With `jobs`, most moves select or compute. */
void invent_moves(trial *self, int64_t bytes, bool jobs);

/* The fields of an array of records in memory 0, to or from an array each. */
void invent_records(trial *self, int64_t bytes);

/* Puts the indices into what the memory LISTS should hold. */
void write_lists(trial *self);

#endif
