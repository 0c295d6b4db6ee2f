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
  long vector_bytes;
} clmv_cursor;

/* The bytes for each vector of a pass. With fewer steps they are more, up to whole lines. */
CLMV_INLINE int clmv_vector_ahead(int steps) {
  const int most = (CLMV_VECTOR_AHEAD + CLMV_LINE - 1) / CLMV_LINE * CLMV_LINE;
  return clmv_min(CLMV_VECTOR_AHEAD * CLMV_DEPTH / steps, most);
}

/* Goes on to the next run if the cursor has left its own. */
CLMV_INLINE void clmv_turn(clmv_cursor *cursor) {
  if (__builtin_expect(cursor->at >= cursor->end, false)) {
    __private clmv_runs *runs = cursor->runs;
    cursor->at = runs->start;
    cursor->end = runs->start + runs->bytes;
    runs->start += runs->distance;
    cursor->runs += --runs->count == 0;
  }
}

/* Defines a function that moves the cursor by some bytes, which take as many lines as `usual`. As
 * an argument, that would be known too late for the loop to unroll. */
#define CLMV_DEFINE_PREFETCH(name, usual, bytes)                                                   \
  CLMV_INLINE void name(clmv_cursor *cursor) {                                                     \
    if (!CLMV_NATIVE || usual == 0)                                                                \
      return;                                                                                      \
    clmv_turn(cursor);                                                                             \
    CLMV_EACH (line, (usual + CLMV_LINE - 1) / CLMV_LINE)                                          \
      CLMV_PREFETCH(cursor->at + line * CLMV_LINE);                                                \
    cursor->at += bytes;                                                                           \
  }

CLMV_DEFINE_PREFETCH(clmv_prefetch_for_vector, CLMV_VECTOR_AHEAD, cursor->vector_bytes)
CLMV_DEFINE_PREFETCH(clmv_prefetch_for_line, CLMV_LINE_AHEAD, CLMV_LINE_AHEAD)
