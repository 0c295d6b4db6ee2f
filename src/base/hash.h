/* A hash of bytes that is the same in every process, so that ranks can compare it. */
#ifndef CLMVI_BASE_HASH_H
#define CLMVI_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* FNV-1a. */
static inline uint64_t clmvi_hash(const void *bytes, size_t count) {
  uint64_t hash = UINT64_C(14695981039346656037);
  for (size_t i = 0; i < count; i++)
    /* The analyser takes the later bytes of a number for garbage.
     * NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(1099511628211);
  return hash;
}

/* Makes a hash stand for these bytes too. */
static inline void clmvi_hash_mix(uint64_t *hash, const void *bytes, size_t count) {
  const uint64_t both[] = {*hash, clmvi_hash(bytes, count)};
  *hash = clmvi_hash(both, sizeof both);
}

#endif
