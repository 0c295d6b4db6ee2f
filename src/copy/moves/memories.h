/* A script's memories: finding one among many, and those that share bytes. */
#ifndef CLMVI_COPY_MEMORIES_H
#define CLMVI_COPY_MEMORIES_H

#include "copy/core/script.h"

static inline bool clmvi_memories_are_same(const clmvi_memory *a, const clmvi_memory *b) {
  return a->buffer.handle == b->buffer.handle && a->host == b->host;
}

/* The index of the caller's memory with this handle and host pointer, or -1. */
int clmvi_memories_find(const clmvi_script *script, const clmvi_memory *wanted);

cl_int clmvi_memories_reserve(clmvi_script *script, size_t more);

/* Appends a memory that is new, for which there is room. Returns its index. */
int clmvi_memories_append(clmvi_script *script, const clmvi_memory *memory);

/* Finds a memory and adds to its uses, or appends it, for which there is room. A zeroed memory,
 * such as that of a fill's value, is the constants. */
int clmvi_memories_intern(clmvi_script *script, clmv_context context, const clmvi_memory *memory,
                          bool written);

/* Call this after changing handles or host pointers. */
void clmvi_memories_reindex(clmvi_script *script);

/* Sets `home` and `through_root` of every memory. */
cl_int clmvi_memories_find_aliases(clmvi_script *script);

/* Fails unless those two still hold for the present buffers, and no two memories are the same. */
cl_int clmvi_memories_recheck_aliases(clmvi_script *script);

#endif
