/* Words of 1 to 32 bytes at any address: READ(size, from) and WRITE(size, to, value). */

#define READ(size, from) JOIN(read, size)(from)
#define WRITE(size, to, value) JOIN(write, size)(to, value)

#define ACCESS INLINE __attribute__((overloadable))

/* A packed type tells the compiler that the address may be misaligned. */
#define DEFINE_PACKED(space, size, type)                                                           \
  ACCESS type read##size(space const uchar *from) {                                                \
    typedef struct __attribute__((packed, may_alias)) {                                            \
      type value;                                                                                  \
    } packed;                                                                                      \
    return ((space const packed *)from)->value;                                                    \
  }                                                                                                \
  ACCESS void write##size(space uchar *to, type value) {                                           \
    typedef struct __attribute__((packed, may_alias)) {                                            \
      type value;                                                                                  \
    } packed;                                                                                      \
    ((space packed *)to)->value = value;                                                           \
  }

#define DEFINE_ALL_PACKED(space)                                                                   \
  DEFINE_PACKED(space, 2, ushort)                                                                  \
  DEFINE_PACKED(space, 4, uint)                                                                    \
  DEFINE_PACKED(space, 8, ulong)                                                                   \
  DEFINE_PACKED(space, 16, uint4)                                                                  \
  DEFINE_PACKED(space, 32, uint8)

DEFINE_PACKED(__global, 1, uchar)
DEFINE_PACKED(__local, 1, uchar)
DEFINE_ALL_PACKED(__global)

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__powerpc__)
DEFINE_ALL_PACKED(__local)
#else
/* Mesa's llvmpipe ignores the packing in local memory, and rounds the address down. Nothing tells
 * its compiler from the others that name no processor, so all of those get vectors of bytes. */
#define DEFINE_BYTEWISE(size, type)                                                                \
  ACCESS type read##size(__local const uchar *from) { return as_##type(vload##size(0, from)); }    \
  ACCESS void write##size(__local uchar *to, type value) {                                         \
    vstore##size(as_uchar##size(value), 0, to);                                                    \
  }

DEFINE_BYTEWISE(2, ushort)
DEFINE_BYTEWISE(4, uint)
DEFINE_BYTEWISE(8, ulong)
DEFINE_BYTEWISE(16, uint4)

ACCESS uint8 read32(__local const uchar *from) { return (uint8)(read16(from), read16(from + 16)); }

ACCESS void write32(__local uchar *to, uint8 value) {
  write16(to, value.lo);
  write16(to + 16, value.hi);
}
#endif
