/* Follows the user's source, and reports the layout of its struct CLMV_PROBE_TYPE: the size, then
 * the offset, size and alignment of each member in CLMV_PROBE_MEMBERS. */

#define CLMV_PROBE(member)                                                                         \
  *clmv_found++ = __builtin_offsetof(CLMV_PROBE_TYPE, member);                                     \
  *clmv_found++ = sizeof(((__global CLMV_PROBE_TYPE *)0)->member);                                 \
  *clmv_found++ = __alignof__(__typeof__(((__global CLMV_PROBE_TYPE *)0)->member));

__kernel void clmv_probe(__global ulong *clmv_found) {
  *clmv_found++ = sizeof(CLMV_PROBE_TYPE);
  CLMV_PROBE_MEMBERS
}
