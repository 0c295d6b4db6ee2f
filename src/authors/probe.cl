/* Follows the user's source, and reports the layout of its struct CLMV_PROBE_TYPE: the size, then
 * for each member in CLMV_PROBE_MEMBERS its offset, its size, and whether it is a 3-vector. */

#define CLMV_PROBE_OF(member) (((__global CLMV_PROBE_TYPE *)0)->member)
#define CLMV_PROBE_IS(member, type)                                                                \
  __builtin_types_compatible_p(__typeof__(CLMV_PROBE_OF(member)), type)
#define CLMV_PROBE_IS_INTEGER(member, type)                                                        \
  (CLMV_PROBE_IS(member, type) || CLMV_PROBE_IS(member, u##type))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLMV_PROBE_IS_REAL(member) (CLMV_PROBE_IS(member, float3) || CLMV_PROBE_IS(member, double3))
#else
#define CLMV_PROBE_IS_REAL(member) CLMV_PROBE_IS(member, float3)
#endif

#define CLMV_PROBE(member)                                                                         \
  *clmv_found++ = __builtin_offsetof(CLMV_PROBE_TYPE, member);                                     \
  *clmv_found++ = sizeof CLMV_PROBE_OF(member);                                                    \
  *clmv_found++ = CLMV_PROBE_IS_REAL(member) || CLMV_PROBE_IS_INTEGER(member, char3) ||            \
                  CLMV_PROBE_IS_INTEGER(member, short3) || CLMV_PROBE_IS_INTEGER(member, int3) ||  \
                  CLMV_PROBE_IS_INTEGER(member, long3);

__kernel void clmv_probe(__global ulong *clmv_found) {
  *clmv_found++ = sizeof(CLMV_PROBE_TYPE);
  CLMV_PROBE_MEMBERS
}
