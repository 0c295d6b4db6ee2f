/* Reads a plan's moves from the fuzzer's input. */
#ifndef CLMOVE_TESTS_FUZZ_MOVES_H
#define CLMOVE_TESTS_FUZZ_MOVES_H

#include "imitation.h"

enum { MAX_MOVES = 96, MAX_ENTRIES = 640, MAX_ELEMENT = 64, FIRST_LIST = 2, OPERANDS = 4 };

/* Its region is NULL if the move has no such operand. Without a source it is a fill. */
typedef struct operand {
  clmv_view view;
  const region *in;
} operand;

typedef struct move {
  operand operands[OPERANDS]; /* by clmvi_side, then the lists likewise */
  clmv_operation operation;
  bool wraps, unique;
  bool irregular; /* dst may overlap itself */
  unsigned char value[MAX_ELEMENT];
} move;

/* Also writes their lists into the blocks. Most are sound, but not all. Returns their number. */
int take_moves(input *from, move moves[MAX_MOVES]);

/* Whether a view is empty, or lies within its region. */
bool is_inside(const operand *self);

#endif
