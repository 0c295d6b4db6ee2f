/* A body that is plain arithmetic on one real type can update a column of CLMV_CY cells at once, in
 * vectors. Each value that it reads then serves all those cells before the next is read. One cell
 * after another, a large footprint would not fit the registers. */

#define CLMV_JOIN_(a, b) a##b
#define CLMV_JOIN(a, b) CLMV_JOIN_(a, b)

typedef CLMV_JOIN(CLMV_WIDE_TYPE, CLMV_CY) clmv_wide;

typedef union clmv_column {
  clmv_wide clmv_numbers;
  clmv_word cells[CLMV_CY];
} clmv_column;

CLMV_INLINE clmv_wide clmv_read_wide(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  clmv_column column;
  CLMV_EACH (j, CLMV_CY)
    column.cells[j] = clmv_read(cell, array, dz, dy + j, dx);
  return column.clmv_numbers;
}

#define CLMV_READ_WIDE(array, to_number, name, dz, dy, dx, dc)                                     \
  clmv_read_wide(clmv_here, array, dz, dy, CLMV_CHANNELS *(dx))

CLMV_INLINE clmv_wide clmv_fma(clmv_wide a, clmv_wide b, clmv_wide c) { return fma(a, b, c); }

/* The user's body, with clmv_wide for its type. */
CLMV_INLINE void clmv_update_wide(clmv_column *clmv_next, const clmv_cell *clmv_here);
