/* Prefetching for a CPU's tile, so that memory works while the core does.
 *
 * During a batch, a cursor goes through the cells that this batch will store and the next will
 * load, in the order of memory. Each vector of updates moves it a little, and so does each line
 * that is copied. */

/* A run is bytes that follow each other: a row, or all rows of a plane if they have no gaps. These
 * are the runs of one plane. */
typedef struct clmv_runs {
  __global const uchar *start;
  long bytes;
  long distance; /* from one to the next */
  int count;
} clmv_runs;

/* The planes of a batch in each result and each source, and one that never ends. */
enum { CLMV_MOST_RUNS = (CLMV_FIELDS + CLMV_ARRAYS) * CLMV_BATCH + 1 };

typedef struct clmv_cursor {
  __global const uchar *at;
  __global const uchar *end; /* of its run */
  __private clmv_runs *runs; /* those that are left */
} clmv_cursor;

/* Moves the cursor by so many bytes, which are a constant. */
CLMV_INLINE void clmv_prefetch(clmv_cursor *cursor, int bytes) {
  if (!CLMV_NATIVE || bytes == 0)
    return;
  if (__builtin_expect(cursor->at >= cursor->end, false)) {
    __private clmv_runs *runs = cursor->runs;
    cursor->at = runs->start;
    cursor->end = runs->start + runs->bytes;
    runs->start += runs->distance;
    cursor->runs += --runs->count == 0;
  }
  CLMV_EACH (line, (bytes + CLMV_LINE - 1) / CLMV_LINE)
    CLMV_PREFETCH(cursor->at + line * CLMV_LINE);
  cursor->at += bytes;
}
