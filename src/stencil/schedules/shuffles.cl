/* Passing a word to a neighbouring work-item without local memory. CLMV_SHUFFLES says how. */

/* The values of clmvi_shuffles. */
#define CLMV_PTX_SHUFFLES 1
#define CLMV_AMD_SHUFFLES 2
#define CLMV_INTEL_SHUFFLES 3
#define CLMV_KHR_SHUFFLES 4

/* For those that name a lane, which has to exist. */
#define CLMV_LANE_BESIDE(side, away)                                                               \
  clmv_min(clmv_max((int)get_sub_group_local_id() + clmv_outwards(side) * (away), 0),              \
           (int)get_sub_group_size() - 1)

/* The value of the work-item that is `away` on a side. It means nothing beyond the wave's ends. */
CLMV_INLINE uint clmv_shuffle_bits(uint bits, int side, int away) {
#if CLMV_SHUFFLES == CLMV_PTX_SHUFFLES
  uint theirs;
  if (side)
    __asm__ volatile("shfl.sync.down.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=r"(theirs)
                     : "r"(bits), "r"(away));
  else
    __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;"
                     : "=r"(theirs)
                     : "r"(bits), "r"(away));
  return theirs;
#elif CLMV_SHUFFLES == CLMV_AMD_SHUFFLES && defined(__AMDGCN__)
  /* It takes four times the lane, modulo the wave. */
  return __builtin_amdgcn_ds_bpermute(4 * ((int)get_local_id(0) + clmv_outwards(side) * away),
                                      bits);
#elif CLMV_SHUFFLES == CLMV_INTEL_SHUFFLES && defined(cl_intel_subgroups)
  return intel_sub_group_shuffle(bits, (uint)CLMV_LANE_BESIDE(side, away));
#elif CLMV_SHUFFLES == CLMV_KHR_SHUFFLES && defined(cl_khr_subgroup_shuffle)
  return sub_group_shuffle(bits, (uint)CLMV_LANE_BESIDE(side, away));
#else
  /* The compiler lacks what its device lists, and clmv_try_shuffles says so. */
  return bits;
#endif
}

CLMV_INLINE clmv_word clmv_shuffle(int array, clmv_word cell, int side, int away) {
  if (clmv_size(array) < 8)
    return clmv_shuffle_bits((uint)cell, side, away);
  const uint2 halves = as_uint2((ulong)cell);
  return (clmv_word)as_ulong(
      (uint2)(clmv_shuffle_bits(halves.x, side, away), clmv_shuffle_bits(halves.y, side, away)));
}

/* A compiler may choose the size of its waves for each kernel, and their work-items. So in an idle
 * launch, each work-item checks that it reaches those beside it in its row. One that does not sets
 * the word that follows the arguments in the first buffer. */
CLMV_INLINE void clmv_try_shuffles(const clmv_launch *launch) {
  const uint item = (uint)get_local_id(0);
  const uint column = item % CLMV_IX;
  const uint before = clmv_shuffle_bits(item, 0, 1);
  const uint after = clmv_shuffle_bits(item, 1, 1);
  const bool fails =
      (column > 0 && before != item - 1) || (column < CLMV_IX - 1 && after != item + 1);
  if (fails && launch->given.pass.high[CLMVI_X] == 0)
    atomic_or((__global uint *)(launch->buffers[0] + sizeof(clmv_arguments)), 1);
}
