/* Prefetching for a CPU's tile, so that memory works while the core does.
 *
 * While the levels make a batch, a cursor goes through the cells that this batch will store and the
 * next will load, in the order of memory. Each vector of updates moves it by a few lines. */

enum { CLMV_STREAMS = CLMV_FIELDS + CLMV_ARRAYS }; /* the results, and then the sources */

/* A run is bytes that follow each other: a row, or all rows of a plane if they have no gaps. */
typedef struct clmv_runs {
  int front; /* the first plane of the batch at the first level */
  int next;  /* counts the planes of all streams */
  int left;  /* runs of the present plane */
  int turns; /* vectors for each run */
  __global const uchar *start;
  long distance; /* from one to the next */
} clmv_runs;

typedef struct clmv_cursor {
  __global const uchar *at;
  long stride; /* for each vector */
  int turns;   /* left in this run */
} clmv_cursor;

/* The cells of a stream that a tile moves, without those that wrap. */
CLMV_MAKES clmv_region clmv_moved(const clmv_tile *self, int array, bool is_result) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const clmv_region held = clmv_held(self, 1);
  clmv_region moved = is_result ? self->region : clmv_read_for(&held, array);
  CLMV_EACH (axis, 3) {
    moved.low[axis] = clmv_max(moved.low[axis], 0);
    moved.high[axis] = clmv_min(moved.high[axis], pass->length[axis]);
  }
  return moved;
}

/* Goes on to the next plane. Returns the cursor's stride there. */
CLMV_INLINE int clmv_find_runs(clmv_runs *runs, const clmv_tile *self) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  CLMV_AS_WRITTEN
  while (runs->next < CLMV_STREAMS * CLMV_BATCH) {
    const int stream = runs->next / CLMV_BATCH;
    const bool is_result = stream < CLMV_FIELDS;
    const int array = is_result ? stream : stream - CLMV_FIELDS;
    int z = runs->front + runs->next++ % CLMV_BATCH;
    if (is_result)
      z -= (pass->steps - 1) * clmv_growth(CLMVI_Z, 1);
    else
      z += CLMV_BATCH + clmv_side_reach(array, CLMVI_Z, 1);
    const clmv_region moved = clmv_moved(self, array, is_result);
    /* A result that replaces its source has just been read. */
    const bool is_near =
        is_result && (CLMV_IN_PLACE || (CLMV_OVERWRITES && clmv_is_pointwise(array)));
    if (is_near || !clmv_within(&moved, CLMVI_Z, z))
      continue;
    const bool in_result = is_result || (CLMV_IN_PLACE && array < CLMV_FIELDS);
    const int row = self->launch->given.places[in_result ? CLMV_FIRST_RESULT + array : array].row;
    uint cells = moved.high[CLMVI_X] - moved.low[CLMVI_X];
    runs->start =
        clmv_address(self->launch, array, in_result, z, moved.low[CLMVI_Y], moved.low[CLMVI_X]);
    runs->distance = (long)row * clmv_size(array);
    runs->left = moved.high[CLMVI_Y] - moved.low[CLMVI_Y];
    if (cells == (uint)row) {
      cells *= runs->left;
      runs->left = 1;
    }
    const uint bytes = cells * clmv_size(array);
    runs->turns = (bytes + CLMV_AHEAD_BYTES - 1) / CLMV_AHEAD_BYTES;
    return (bytes + runs->turns - 1) / runs->turns;
  }
  runs->left = 1;
  runs->turns = INT_MAX;
  return 0;
}

/* Moves the cursor by one vector's share. */
CLMV_INLINE void clmv_prefetch(clmv_cursor *cursor, clmv_runs *runs, const clmv_tile *self) {
  if (!CLMV_NATIVE)
    return;
  if (__builtin_expect(--cursor->turns < 0, false)) {
    if (runs->left == 0)
      cursor->stride = clmv_find_runs(runs, self);
    cursor->at = runs->start;
    cursor->turns = runs->turns - 1;
    runs->start += runs->distance;
    runs->left--;
  }
  CLMV_EACH (line, (CLMV_AHEAD_BYTES + CLMV_LINE - 1) / CLMV_LINE)
    CLMV_PREFETCH(cursor->at + line * CLMV_LINE);
  cursor->at += cursor->stride;
}
