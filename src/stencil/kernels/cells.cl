/* Reading and writing cell i of some memory, whose cells have `size` bytes. */

#define CLMV_DEFINE_CELLS(space)                                                                   \
  CLMV_OVERLOAD clmv_word clmv_get(space const uchar *cells, long i, int size) {                   \
    if (size == 8)                                                                                 \
      return (clmv_word)((space const ulong *)cells)[i];                                           \
    if (size == 4)                                                                                 \
      return ((space const uint *)cells)[i];                                                       \
    if (size == 2)                                                                                 \
      return ((space const ushort *)cells)[i];                                                     \
    return cells[i];                                                                               \
  }                                                                                                \
  CLMV_OVERLOAD void clmv_put(space uchar *cells, long i, int size, clmv_word cell) {              \
    if (size == 8)                                                                                 \
      ((space ulong *)cells)[i] = cell;                                                            \
    else if (size == 4)                                                                            \
      ((space uint *)cells)[i] = (uint)cell;                                                       \
    else if (size == 2)                                                                            \
      ((space ushort *)cells)[i] = (ushort)cell;                                                   \
    else                                                                                           \
      cells[i] = (uchar)cell;                                                                      \
  }

CLMV_DEFINE_CELLS(__private)
CLMV_DEFINE_CELLS(__local)
CLMV_DEFINE_CELLS(__global)
