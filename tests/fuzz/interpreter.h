/* Runs a script on the imitation, byte by byte, from the parameters and tables that the kernels
 * would get. Only a tile is run from its box. */
#ifndef CLMOVE_TESTS_FUZZ_INTERPRETER_H
#define CLMOVE_TESTS_FUZZ_INTERPRETER_H

#include "imitation.h"

/* Fails if an access leaves its memory, is misaligned, breaks a buffer's flags, or races with
 * another of its command. `bad_indices` has two entries for each move. */
void interpret(const clmvi_script *script, uint32_t *bad_indices);

#endif
