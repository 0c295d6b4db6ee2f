/* What the parts of the interpreter share. */
#ifndef CLMOVE_TESTS_FUZZ_MACHINE_H
#define CLMOVE_TESTS_FUZZ_MACHINE_H

#include "copy/routes/repeats/parameters.h"
#include "interpreter.h"

/* Who makes the accesses of a command. A driver's copy may ignore all flags. */
typedef enum actor { KERNEL, HOST, DRIVER } actor;

/* A memory as a command sees it. */
typedef struct place {
  block in;
  int64_t origin; /* in the block, of offset 0 */
  clmvi_span bounds;
  int64_t misalignment; /* of the block */
  cl_mem_flags flags;
  bool is_slot;
} place;

typedef struct machine {
  const clmvi_script *script;
  place own[CLMVI_OWN_MEMORIES];
  actor actor;
  /* Tasks after these may run at once: in a whole command, and for the slots in one leg of a chunk.
   */
  uint64_t command_start, leg_start;
} machine;

/* A command's parameters, as the struct of its route. */
#define PARAMETERS(type, command)                                                                  \
  ((const type *)memcpy(&(type){0}, (command)->parameters, sizeof(type)))

/* The present task. It never falls below a command's start, so the blocks need no clearing. */
extern uint64_t task;

/* Notes an access by the present task. A byte with several readers has the start as its reader. */
unsigned char *touch(machine *self, const place *at, int64_t offset, int64_t bytes,
                     clmvi_side side);

int64_t misalignment(const place *at, int64_t offset, int64_t word);

/* `bytes` are those of dst. A task may write the number that it has read, but a copy may not. */
void move_run(machine *self, const place sides[2], const int64_t offsets[2], int64_t bytes,
              uint32_t form);

place argument(const machine *self, const clmvi_command *command, uint32_t index);

/* The row of a position, or -1 for a bad index. `buffer` is the argument that holds the list. */
int64_t row_at(machine *self, const clmvi_command *command, const clmvi_lookup *lookup,
               uint32_t buffer, uint32_t position);

void mark(const machine *self, const clmvi_command *command, uint32_t buffer, uint32_t first_report,
          clmvi_side side, uint32_t position);

uint32_t *repeat_flag(machine *self, const place *workspace, clmvi_side access);

void locate(const clmvi_walk *walk, uint32_t grain, int64_t offsets[2]);

/* From repeats.c: a command that has a purpose, and one that goes in the order of its list. */
void prepare_list(machine *self, const clmvi_command *command);
void fold_entries(machine *self, const clmvi_command *command);

#endif
