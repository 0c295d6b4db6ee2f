#include "layout/types.h"

static const struct {
  const char *name;
  size_t size;
} TYPES[] = {{"opaque", 0}, {"bool", 1},  {"int8", 1},   {"uint8", 1}, {"int16", 2},
             {"uint16", 2}, {"int32", 4}, {"uint32", 4}, {"int64", 8}, {"uint64", 8},
             {"half", 2},   {"float", 4}, {"double", 8}};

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
