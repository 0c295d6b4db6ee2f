/* Work-items that lie side by side in a plane pass each other the edges of their bricks, first
 * along y and then along x, so that corners arrive too. Those at the edge of the group get
 * meaningless values, and the overlap of the tiles absorbs that.
 *
 * An `array` here is its use by the phase at hand.
 *
 * If one barrier is all that a step needs, two buffers take turns where there is room for them. */
#if CLMV_SHUFFLES
#include "shuffles.cl"
#endif

enum {
  /* Through local memory, each with a barrier. */
  CLMV_SHARES_ROWS = CLMV_RY > 0 && CLMV_LEVELS > CLMV_GATHERS,
  CLMV_SHARES_COLUMNS = CLMV_RX > 0 && !CLMV_SHUFFLES && CLMV_LEVELS > CLMV_GATHERS,
  /* The rows of a brick that its neighbours read, and the packs in each. */
  CLMV_EDGE_ROWS = 2 * CLMV_RY < CLMV_CY ? 2 * CLMV_RY : CLMV_CY,
  CLMV_PACKS = CLMV_CX / CLMV_PACK,
  /* A buffer has CLMV_BUFFER_WORDS: the rows of CLMV_ROW_PLANES planes, then the ends of rows. */
  CLMV_ROW_WORDS = CLMV_ROW_PLANES * CLMV_EDGE_ROWS * CLMV_CX * CLMV_ITEMS
};

/* The words of a row that move in one access. */
typedef union clmv_pack {
  CLMV_PACK_TYPE bits;
  clmv_word cells[CLMV_PACK];
} clmv_pack;

/* Where a work-item leaves a pack of its row j. Neighbouring work-items have neighbouring slots, so
 * that they use different banks. */
CLMV_INLINE __local CLMV_PACK_TYPE *clmv_row_slot(__local clmv_word *buffer, int plane, int j,
                                                  int pack, int item) {
  const int row = j < CLMV_RY ? j : j - CLMV_CY + CLMV_EDGE_ROWS;
  const int packs_before = (plane * CLMV_EDGE_ROWS + row) * CLMV_PACKS + pack;
  return (__local CLMV_PACK_TYPE *)buffer + packs_before * CLMV_ITEMS + item;
}

/* The work-item at a distance, or this one if the group has none there. */
CLMV_INLINE int clmv_neighbour(int distance) {
  const int item = (int)get_local_id(0);
  return (uint)(item + distance) < CLMV_ITEMS ? item + distance : item;
}

/* Whether the ghost rows of a side need no filling: the brick at the grid's end reads their sources
 * in place of its neighbour's rows. For that they must all be outside it, and their sources among
 * the rows that it passes on. */
CLMV_INLINE bool clmv_reads_own_rows(int array, int side) {
  const int rule = clmv_rule(array, CLMVI_Y, side);
  return clmv_has_ghosts(array, CLMVI_Y, side) && rule != CLMV_CONSTANT && rule != CLMV_REFLECT &&
         !clmv_negates(array, CLMVI_Y, side) && CLMV_RY <= CLMV_CY &&
         clmv_end_place(CLMVI_Y, side) == side * (CLMV_CY - 1);
}

/* Where the row j of a window is, which is outside the brick. `ends` says which sides of the brick
 * are those of the grid. */
CLMV_INLINE __local CLMV_PACK_TYPE *clmv_row_source(__local clmv_word *buffer, int array, int plane,
                                                    int j, int pack, const bool *ends) {
  const int side = j >= 0;
  /* The row is in the brick so many away: j / CLMV_CY, rounded down. */
  const int away = (j + CLMV_RY * CLMV_CY) / CLMV_CY - CLMV_RY;

  /* Or it is a ghost, whose source is in this brick. */
  const int inside = clmv_mirrored(array, CLMVI_Y, side, clmv_outside(j, CLMV_CY));
  const bool is_ghost = clmv_reads_own_rows(array, side) & ends[side];
  int row;
  if (is_ghost)
    row = side ? CLMV_CY - 1 - inside : inside;
  else
    row = j - away * CLMV_CY;
  const int distance = is_ghost ? 0 : away * CLMV_IX;
  return clmv_row_slot(buffer, plane, row, pack, clmv_neighbour(distance));
}

/* One half of sharing along y: before the barrier it sends, and after it it receives. `plane`
 * counts the planes of all arrays so far. */
CLMV_INLINE void clmv_share_rows(clmv_around *window, int array, __local clmv_word *buffer,
                                 int *plane, const bool *ends, bool receive) {
  const int item = (int)get_local_id(0);
  const int reach = clmv_reach(array, CLMVI_Y);
  CLMV_EACH_PLACE (k, clmv_reads_at, array, CLMVI_Z) {
    if (!clmv_reads_beyond_rows(array, k))
      continue;
    CLMV_EACH_PLACE (j, clmv_spans, array, CLMVI_Y)
      CLMV_EACH (pack, CLMV_PACKS) {
        clmv_word *cells = &CLMV_WINDOW(window, array, k, j, pack * CLMV_PACK);
        const bool own = clmv_outside(j, CLMV_CY) == 0;
        clmv_pack words;
        if (receive && !own) {
          words.bits = *clmv_row_source(buffer, array, *plane, j, pack, ends);
          CLMV_EACH (i, CLMV_PACK)
            cells[i] = words.cells[i];
        }
        if (!receive && own && (j < reach || j >= CLMV_CY - reach)) {
          CLMV_EACH (i, CLMV_PACK)
            words.cells[i] = cells[i];
          *clmv_row_slot(buffer, *plane, j, pack, item) = words.bits;
        }
      }
    ++*plane;
  }
}

/* The same along x, for one row. With shuffles there is only the half that receives. `word` counts
 * the words of the buffer that are taken. */
CLMV_INLINE void clmv_share_ends(clmv_word *row, int array, __local clmv_word *buffer, int *word,
                                 bool receive) {
  CLMV_EACH (side, 2)
    CLMV_EACH (i, CLMV_RX) {
      /* The window's cell `theirs` is the cell `own` of the brick so many away. */
      const int theirs = clmv_outermost(side, CLMV_CX) + clmv_outwards(side) * (1 + i);
      const int away = 1 + i / CLMV_CX;
      const int own = clmv_outermost(!side, CLMV_CX) + clmv_outwards(side) * (i % CLMV_CX);
      if (i >= clmv_side_reach(array, CLMVI_X, side))
        continue;
#if CLMV_SHUFFLES
      row[theirs] = clmv_shuffle(array, row[own], side, away);
#else
      if (receive)
        row[theirs] = buffer[*word + clmv_neighbour(clmv_outwards(side) * away)];
      else
        buffer[*word + get_local_id(0)] = row[own];
      *word += CLMV_ITEMS;
#endif
    }
}

CLMV_INLINE void clmv_share_columns(clmv_around *window, int array, __local clmv_word *buffer,
                                    int *word, int x, int length, bool receive) {
  CLMV_EACH_PLACE (k, clmv_reads_at, array, CLMVI_Z)
    CLMV_EACH_PLACE (j, clmv_reads_at, array, CLMVI_Y) {
      if (!clmv_reads_beyond_ends(array, k, j))
        continue;
      clmv_word *row = &CLMV_WINDOW(window, array, k, j, 0);
      clmv_share_ends(row, array, buffer, word, receive);
      if (receive)
        clmv_fill_line_ghosts(row, 1, array, CLMVI_X, x, length, CLMV_BOTH_SIDES);
    }
}

/* A bit for each side of y whose ghosts sharing has not brought. */
CLMV_INLINE int clmv_sides_to_fill(int array) {
  return !clmv_reads_own_rows(array, 0) + 2 * !clmv_reads_own_rows(array, 1);
}

CLMV_INLINE void clmv_fill_column_ghosts(clmv_around *window, int array, int y, int length) {
  CLMV_EACH_PLACE (k, clmv_reads_at, array, CLMVI_Z)
    CLMV_EACH (i, CLMV_CX) {
      if (clmv_reads_beyond_rows(array, k))
        clmv_fill_line_ghosts(&CLMV_WINDOW(window, array, k, 0, i),
                              clmv_window_length(array, CLMVI_X), array, CLMVI_Y, y, length,
                              clmv_sides_to_fill(array));
    }
}

CLMV_INLINE void clmv_share_along_y(clmv_around *window, int phase, __local clmv_word *buffer,
                                    int y, int length, bool receive) {
  const bool ends[] = {y == 0, y + CLMV_CY == length};
  int plane = 0;
  CLMV_EACH_ARRAY(clmv_share_rows(window, clmv_use(phase, array), buffer, &plane, ends, receive));
  if (receive)
    CLMV_EACH_ARRAY(clmv_fill_column_ghosts(window, clmv_use(phase, array), y, length));
}

CLMV_INLINE void clmv_share_along_x(clmv_around *window, int phase, __local clmv_word *buffer,
                                    int x, int length, bool receive) {
  int word = CLMV_ROW_WORDS;
  CLMV_EACH_ARRAY(
      clmv_share_columns(window, clmv_use(phase, array), buffer, &word, x, length, receive));
}

/* Completes a window that holds the brick's own cells, with the ghosts along y and x. */
CLMV_INLINE void clmv_complete_window(clmv_around *window, int phase, __local clmv_word *buffer,
                                      const clmvi_pass_info *pass, const int *first) {
  if (CLMV_SHARES_ROWS) {
    clmv_share_along_y(window, phase, buffer, first[CLMVI_Y], pass->length[CLMVI_Y], false);
    barrier(CLK_LOCAL_MEM_FENCE);
    clmv_share_along_y(window, phase, buffer, first[CLMVI_Y], pass->length[CLMVI_Y], true);
  }
  if (CLMV_SHARES_COLUMNS) {
    clmv_share_along_x(window, phase, buffer, first[CLMVI_X], pass->length[CLMVI_X], false);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  clmv_share_along_x(window, phase, buffer, first[CLMVI_X], pass->length[CLMVI_X], true);
  /* The next step may not write what another work-item still reads. */
  if (CLMV_SHARES_ROWS + CLMV_SHARES_COLUMNS == 1 && CLMV_BUFFERS == 1)
    barrier(CLK_LOCAL_MEM_FENCE);
}
