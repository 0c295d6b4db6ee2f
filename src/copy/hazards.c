#include "copy/hazards.h"

#include "layout/overlap.h"

#include <stdlib.h>

/* A move that needs more comparisons than these starts a new launch: that trades launches for
 * planning time, which would otherwise grow with the square of the number of moves. */
static const size_t MAX_SPAN_TESTS = 16384;
static const size_t MAX_EXACT_TESTS = 1024;

enum { MAX_ACCESSES = 4 };

typedef struct access {
  const clmv_view *view;
  int home;
  int64_t origin;
  clmvi_span span; /* with the origin added */
} access;

typedef struct clmvi_accesses {
  CLMVI_LIST(access) list;
  clmvi_span hull;
  size_t generation;
} clmvi_accesses;

void clmvi_hazards_find_aliases(clmvi_schedule *schedule) {
  clmvi_memory *all = schedule->memories.items;
  const int count = (int)schedule->memories.count;
  for (int i = CLMVI_OWN_MEMORIES; i < count; i++) {
    if (all[i].buffer.handle == all[i].buffer.root)
      continue;
    for (int j = CLMVI_OWN_MEMORIES; j < count; j++)
      if (i != j && (all[i].written || all[j].written) &&
          clmvi_buffers_overlap(&all[i].buffer, &all[j].buffer))
        all[i].through_root = all[j].through_root = true;
  }
  for (int i = CLMVI_OWN_MEMORIES; i < count; i++)
    all[i].home = i;
  /* Once a parent is in use, all of its sub-buffers go through it. */
  for (int i = CLMVI_OWN_MEMORIES; i < count; i++) {
    if (!all[i].through_root || all[i].home != i)
      continue;
    for (int j = CLMVI_OWN_MEMORIES; j < count; j++)
      if (all[j].buffer.root == all[i].buffer.root) {
        all[j].through_root = true;
        all[j].home = i;
      }
  }
}

/* All host memory has one home, where the origin of a view is its address. */
static access access_of(const clmvi_schedule *schedule, const clmv_view *view, int index) {
  const clmvi_memory *memory = &schedule->memories.items[index];
  const int64_t origin =
      memory->host ? (int64_t)(uintptr_t)memory->host : clmvi_memory_origin(memory);
  const clmvi_span span = clmvi_view_span(view);
  return (access){view,
                  memory->host ? CLMVI_HOST_SCRATCH : memory->home,
                  origin,
                  {span.low + origin, span.high + origin}};
}

/* Lists what a move does with the caller's memories. It writes the first, and reads the others. */
static int list_accesses(const clmvi_schedule *schedule, const clmvi_move *move,
                         access found[MAX_ACCESSES]) {
  int count = 0;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const clmvi_indices *list = clmvi_device_list(move, side);
    if (move->memory[side] != CLMVI_CONSTANTS)
      found[count++] = access_of(schedule, &move->views[side], move->memory[side]);
    if (list)
      found[count++] = access_of(schedule, &list->view, list->memory);
  }
  return count;
}

static bool may_meet(const access *a, const access *b) {
  return clmvi_views_overlap(a->view, b->view, b->origin - a->origin) != CLMVI_DISJOINT;
}

bool clmvi_move_overwrites(const clmvi_schedule *schedule, const clmvi_move *move,
                           const clmv_view *view, int memory) {
  if (memory == CLMVI_CONSTANTS)
    return false;
  const access written = access_of(schedule, &move->views[CLMVI_DST], move->memory[CLMVI_DST]),
               read = access_of(schedule, view, memory);
  return written.home == read.home && may_meet(&written, &read);
}

static bool meets_any(const clmvi_hazards *hazards, int side, const access *added) {
  const clmvi_accesses *earlier = &hazards->accesses[2 * added->home + side];
  if (earlier->generation != hazards->generation || earlier->list.count == 0 ||
      !clmvi_spans_meet(earlier->hull, added->span))
    return false;
  if (earlier->list.count > MAX_SPAN_TESTS)
    return true;
  size_t tests = 0;
  for (size_t i = 0; i < earlier->list.count; i++)
    if (clmvi_spans_meet(earlier->list.items[i].span, added->span) &&
        (++tests > MAX_EXACT_TESTS || may_meet(&earlier->list.items[i], added)))
      return true;
  return false;
}

bool clmvi_hazards_conflict(const clmvi_hazards *hazards, const clmvi_schedule *schedule,
                            const clmvi_move *move) {
  access added[MAX_ACCESSES];
  const int count = hazards->accesses ? list_accesses(schedule, move, added) : 0;
  for (int i = 0; i < count; i++)
    if (meets_any(hazards, CLMVI_DST, &added[i]) ||
        (i == 0 && meets_any(hazards, CLMVI_SRC, &added[i])))
      return true;
  return false;
}

cl_int clmvi_hazards_add(clmvi_hazards *hazards, const clmvi_schedule *schedule,
                         const clmvi_move *move) {
  if (!hazards->accesses) {
    const size_t lists = 2 * schedule->memories.count;
    hazards->accesses = calloc(lists, sizeof *hazards->accesses);
    CLMVI_TRY(clmvi_allocated(hazards->accesses, lists * sizeof *hazards->accesses));
    hazards->count = lists;
  }
  access all[MAX_ACCESSES];
  const int count = list_accesses(schedule, move, all);
  for (int i = 0; i < count; i++) {
    const access added = all[i];
    clmvi_accesses *accesses =
        &hazards->accesses[2 * added.home + (i == 0 ? CLMVI_DST : CLMVI_SRC)];
    if (accesses->generation != hazards->generation)
      accesses->list.count = 0;
    accesses->generation = hazards->generation;
    accesses->hull =
        accesses->list.count ? clmvi_span_union(accesses->hull, added.span) : added.span;
    CLMVI_TRY(CLMVI_APPEND(&accesses->list, added));
  }
  return CL_SUCCESS;
}

void clmvi_hazards_clear(clmvi_hazards *hazards) { hazards->generation++; }

void clmvi_hazards_free(clmvi_hazards *hazards) {
  for (size_t i = 0; i < hazards->count; i++)
    free(hazards->accesses[i].list.items);
  free(hazards->accesses);
}

static cl_int recheck(clmvi_hazards *hazards, const clmvi_schedule *schedule) {
  size_t phase = 0;
  for (size_t i = 0; i < schedule->moves.count; i++) {
    const clmvi_move *move = &schedule->moves.items[i];
    if (move->phase == 0 || (!move->views[CLMVI_DST].host && !move->views[CLMVI_SRC].host))
      continue;
    if (move->phase != phase)
      clmvi_hazards_clear(hazards);
    phase = move->phase;
    if ((move->separated && clmvi_move_overlaps(schedule, move)) ||
        clmvi_hazards_conflict(hazards, schedule, move))
      return clmvi_fail(CLMV_ERROR_REBIND, "cannot rebind: the aliasing changes, as host arrays "
                                           "that were separate would overlap");
    CLMVI_TRY(clmvi_hazards_add(hazards, schedule, move));
  }
  return CL_SUCCESS;
}

cl_int clmvi_hazards_recheck_host(const clmvi_schedule *schedule) {
  clmvi_hazards hazards = {0};
  const cl_int status = recheck(&hazards, schedule);
  clmvi_hazards_free(&hazards);
  return status;
}
