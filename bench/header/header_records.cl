/* Each work-item loads a nested struct of BYTES, changes every member, and stores it. */

#define WORDS (BYTES / 4)
#define INNER (WORDS / 2)
#define OUTER (WORDS - 1 - INNER)

#if BYTES % 4
#define PACKED __attribute__((packed))
#else
#define PACKED
#endif

typedef struct PACKED record {
#if BYTES % 4
  uchar tag;
#endif
  uint id;
  float values[OUTER];
  struct PACKED {
    uint counts[INNER];
  } inner;
} record;

_Static_assert(sizeof(record) == BYTES, "BYTES is 12 or more, and 0 or 1 past a multiple of 4");

static inline void change(record *mine) {
#if BYTES % 4
  mine->tag++;
#endif
  mine->id += 1;
#pragma unroll
  for (int i = 0; i < OUTER; i++)
    mine->values[i] = as_float(as_uint(mine->values[i]) ^ mine->id);
#pragma unroll
  for (int i = 0; i < INNER; i++)
    mine->inner.counts[i] += as_uint(mine->values[i % OUTER]);
}

__kernel void with_header(__global record *dst, __global const record *src, long count) {
  __local CLMV_SCRATCH(record, ITEMS) scratch;
  record mine;
  if (clmv_group_load(&mine, src, clmv_group_first(), count, &scratch))
    change(&mine);
  clmv_group_store(dst, &mine, clmv_group_first(), count, &scratch);
}

__kernel void reference(__global record *dst, __global const record *src, long count) {
  const long i = get_global_id(0);
  if (i < count) {
    record mine = src[i];
    change(&mine);
    dst[i] = mine;
  }
}
