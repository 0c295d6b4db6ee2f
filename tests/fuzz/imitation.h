/* A made-up device and its memories, all in the host's. It answers the few OpenCL calls that adding
 * moves and rebinding make. */
#ifndef CLMOVE_TESTS_FUZZ_IMITATION_H
#define CLMOVE_TESTS_FUZZ_IMITATION_H

#include "copy/core/script.h"
#include "input.h"

enum { PAGEABLE = 3, PINNED, BLOCKS, BLOCK_BYTES = 8192, MAX_REGIONS = 48 };

/* Bytes, with the latest of the interpreter's tasks that wrote and that read each. */
typedef struct block {
  unsigned char *bytes;
  uint64_t *writers, *readers;
} block;

/* The first blocks are on the device. */
extern block blocks[BLOCKS];

/* A buffer or sub-buffer, whose cl_mem points here, or a host array. */
typedef struct region {
  int64_t origin, size;
  int64_t misalignment; /* of its block */
  cl_mem_flags flags;
  int block;
  int references; /* that the library holds */
} region;

/* The first ones are the whole blocks. */
extern region regions[MAX_REGIONS];

/* Chooses the device's facts and the regions, and fills the blocks with noise. */
clmv_context imitation_start(input *from);

/* Sets the memory of a view. */
void imitation_bind(clmv_view *view, const region *to);

#endif
