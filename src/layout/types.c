/* The names and sizes of the number types, and the little arithmetic that the host does in them. */
#include "layout/types.h"

static const struct {
  const char *name;
  size_t size;
} TYPES[] = {
    [CLMV_TYPE_OPAQUE] = {"opaque", 0}, [CLMV_TYPE_BOOL] = {"bool", 1},
    [CLMV_TYPE_INT8] = {"int8", 1},     [CLMV_TYPE_UINT8] = {"uint8", 1},
    [CLMV_TYPE_INT16] = {"int16", 2},   [CLMV_TYPE_UINT16] = {"uint16", 2},
    [CLMV_TYPE_INT32] = {"int32", 4},   [CLMV_TYPE_UINT32] = {"uint32", 4},
    [CLMV_TYPE_INT64] = {"int64", 8},   [CLMV_TYPE_UINT64] = {"uint64", 8},
    [CLMV_TYPE_HALF] = {"half", 2},     [CLMV_TYPE_FLOAT] = {"float", 4},
    [CLMV_TYPE_DOUBLE] = {"double", 8},
};

const char *clmv_type_name(clmv_type type) {
  return (unsigned)type <= CLMV_TYPE_DOUBLE ? TYPES[type].name : NULL;
}

size_t clmv_type_size(clmv_type type) {
  return (unsigned)type <= CLMV_TYPE_DOUBLE ? TYPES[type].size : 0;
}

/* Whether `wide` has every value of `type`. */
static bool holds(clmv_type wide, clmv_type type) {
  if (type == CLMV_TYPE_BOOL || type == wide)
    return true;
  if (TYPES[wide].size <= TYPES[type].size)
    return false;
  if (clmvi_type_is_real(wide))
    return true;
  return !clmvi_type_is_real(type) && (clmvi_type_is_signed(wide) || !clmvi_type_is_signed(type));
}

clmv_type clmvi_type_promote(clmv_type a, clmv_type b) {
  clmv_type wide = CLMV_TYPE_BOOL;
  while (wide < CLMV_TYPE_DOUBLE && !(holds(wide, a) && holds(wide, b)))
    wide++;
  return wide;
}

/* These two take a number's least significant byte, and the way to the next. */
static void flip_sign_bit(unsigned char *lowest, ptrdiff_t upwards, ptrdiff_t size) {
  lowest[(size - 1) * upwards] ^= 0x80;
}

static void take_twos_complement(unsigned char *lowest, ptrdiff_t upwards, ptrdiff_t size) {
  unsigned carry = 1;
  for (ptrdiff_t i = 0; i < size; i++) {
    carry += (unsigned char)~lowest[i * upwards];
    lowest[i * upwards] = (unsigned char)carry;
    carry >>= 8;
  }
}

void clmvi_numbers_negate(void *numbers, size_t bytes, clmv_type type, bool swapped) {
  if (type == CLMV_TYPE_OPAQUE)
    return;
  const ptrdiff_t size = (ptrdiff_t)TYPES[type].size;
  const bool is_little_endian = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != swapped;
  const ptrdiff_t upwards = is_little_endian ? 1 : -1;
  for (size_t first = 0; first < bytes; first += size) {
    unsigned char *lowest = (unsigned char *)numbers + first;
    if (!is_little_endian)
      lowest += size - 1;
    if (clmvi_type_is_real(type))
      flip_sign_bit(lowest, upwards, size);
    else
      take_twos_complement(lowest, upwards, size);
  }
}
