/* Sources and receivers within a pass. points/marks.h describes the tables.
 *
 * Every tile that updates a marked cell adds its sources, and the one that writes it takes its
 * samples. */
#include "sources.cl"

/* The place of an array among the visits of a marked cell, or -1. */
CLMV_ARRAY_TABLE(clmv_probe, CLMV_PROBE_NUMBERS)
/* Whether an array gets its sources after a phase, and whether it is sampled then. */
CLMV_ARRAY_TABLE(clmv_adds, CLMV_ADDS)
CLMV_ARRAY_TABLE(clmv_samples, CLMV_SAMPLES)
CLMV_TABLE(int, clmv_visits_any, (int phase), CLMV_VISITS_ANY, phase)

CLMV_INLINE bool clmv_is_visited(int use) { return clmv_adds(use) || clmv_samples(use); }

/* A timed pass has none. */
CLMV_INLINE bool clmv_has_marks(const clmv_launch *launch) {
  return launch->given.points.visits != 0;
}

/* The word of the directory for a cell of the arrays: a bit for each marked cell, and the marks
 * before those. */
CLMV_INLINE uint2 clmv_marks_at(const clmv_launch *launch, int z, int y, int x) {
  const int *length = launch->given.pass.length;
  const long row = (long)z * length[CLMVI_Y] + y;
  const uint words = ((uint)length[CLMVI_X] + CLMVI_MARKS - 1) / CLMVI_MARKS;
  __global const uchar *directory = launch->buffers[CLMV_POINTS] + launch->given.points.directory;
  return ((__global const uint2 *)directory)[row * words + (uint)x / CLMVI_MARKS];
}

CLMV_INLINE bool clmv_is_marked(uint2 marks, int x) { return marks.x >> x % CLMVI_MARKS & 1; }

/* The marks before a cell, which is the number of its own. */
CLMV_INLINE int clmv_marks_before(uint2 marks, int x) {
  return marks.y + popcount(marks.x & ((1u << x % CLMVI_MARKS) - 1));
}

/* Returns what a marked cell of an array holds after its sources. */
CLMV_INLINE clmv_word clmv_visit(const clmv_launch *launch, int use, int mark, int step,
                                 clmv_word cell, bool is_own) {
  const clmvi_points_info *points = &launch->given.points;
  __global uchar *all = launch->buffers[CLMV_POINTS];
  __global const clmvi_visit *visit = (__global const clmvi_visit *)(all + points->visits) +
                                      ((long)mark * CLMV_PROBES + clmv_probe(use));
  if (clmv_adds(use))
    cell = clmv_add_sources(cell, clmv_size(use), visit,
                            (__global const clmv_word *)(all + points->addends) +
                                (long)step * points->addend_count);
  const int sample = clmv_samples(use) && is_own ? visit->sample : -1;
  if (sample >= 0)
    ((__global clmv_word *)(all + points->samples))[(long)step * points->sample_count + sample] =
        cell;
  return cell;
}
