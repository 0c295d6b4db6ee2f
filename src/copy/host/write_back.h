/* A scatter to the host comes down whole, to a temporary. Only its listed rows go on from there. */
#ifndef CLMVI_COPY_WRITE_BACK_H
#define CLMVI_COPY_WRITE_BACK_H

#include "copy/core/script.h"

typedef struct clmvi_write_back {
  clmvi_box row; /* the first of both arrays */
  clmvi_listed_rows rows;
} clmvi_write_back;

typedef CLMVI_LIST(clmvi_write_back) clmvi_write_backs;

/* For a move with a host list on dst. `temporary` is its view of dst in the host's scratch. */
clmvi_write_back clmvi_write_back_of(const clmvi_move *move, const clmv_view *temporary);

/* Emits a command for each, and empties the list. */
cl_int clmvi_write_backs_emit(clmvi_script *script, clmvi_write_backs *list);

void clmvi_write_back_run(const clmvi_script *script, const clmvi_command *command);

#endif
