/* Aligned accesses whose width, 1 to 16 bytes, is an argument. A uint4 carries the value. */

#define DEFINE_WORD_ACCESS(space, load, store)                                                     \
  INLINE uint4 load(uint word, space const uchar *from) {                                          \
    uint4 value = 0;                                                                               \
    if (word == 16)                                                                                \
      value = *(space const word16 *)from;                                                         \
    else if (word == 8)                                                                            \
      value.xy = *(space const word8 *)from;                                                       \
    else if (word == 4)                                                                            \
      value.x = *(space const word4 *)from;                                                        \
    else if (word == 2)                                                                            \
      value.x = *(space const word2 *)from;                                                        \
    else                                                                                           \
      value.x = *from;                                                                             \
    return value;                                                                                  \
  }                                                                                                \
  INLINE void store(uint word, space uchar *to, uint4 value) {                                     \
    if (word == 16)                                                                                \
      *(space word16 *)to = value;                                                                 \
    else if (word == 8)                                                                            \
      *(space word8 *)to = value.xy;                                                               \
    else if (word == 4)                                                                            \
      *(space word4 *)to = value.x;                                                                \
    else if (word == 2)                                                                            \
      *(space word2 *)to = (ushort)value.x;                                                        \
    else                                                                                           \
      *to = (uchar)value.x;                                                                        \
  }

DEFINE_WORD_ACCESS(__global, load_global, store_global)
DEFINE_WORD_ACCESS(__local, load_local, store_local)

/* The bit at which the word at byte `at` of a vector starts within its uint. */
INLINE uint bit_of(uint word, uint at) {
#ifdef __ENDIAN_LITTLE__
  return at % 4 * 8;
#else
  return (4 - word - at % 4) * 8;
#endif
}

/* Puts a word at byte `at` of a vector that is still zero there. */
INLINE void put_word(uint word, uint vector[4], uint at, uint4 value) {
  vector[at / 4] |= word < 4 ? value.x << bit_of(word, at) : value.x;
  if (word >= 8)
    vector[at / 4 + 1] = value.y;
  if (word == 16) {
    vector[2] = value.z;
    vector[3] = value.w;
  }
}

INLINE uint4 whole_vector(const uint vector[4]) {
  return (uint4)(vector[0], vector[1], vector[2], vector[3]);
}

INLINE uint4 get_word(uint word, const uint vector[4], uint at) {
  if (word == 16)
    return whole_vector(vector);
  return (uint4)(word < 4 ? vector[at / 4] >> bit_of(word, at) : vector[at / 4],
                 word == 8 ? vector[at / 4 + 1] : 0, 0, 0);
}
