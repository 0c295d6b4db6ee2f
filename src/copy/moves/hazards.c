/* Finds whether moves touch the same bytes. Trees of covers spare most exact comparisons. */
#include "copy/moves/hazards.h"

#include <stdlib.h>

/* A move that needs more comparisons than these starts a new launch: that trades launches for
 * planning time, which could otherwise grow with the square of the number of moves. */
static const int64_t MAX_COVER_TESTS = 4096;
static const int64_t MAX_EXACT_TESTS = 1024;

enum { MAX_ACCESSES = 4 };

typedef struct access {
  const clmv_view *view;
  int home;
  int64_t origin;
  const clmvi_memory *memory; /* NULL for a host list */
} access;

/* A tag is MAX_ACCESSES times the index of a move, plus that of one of its accesses. */
typedef struct clmvi_accesses {
  clmvi_covers covers;
  size_t generation;
} clmvi_accesses;

typedef struct search {
  clmvi_search base;
  const clmvi_script *script;
  access wanted;
} search;

/* All host memory has one home, where the origin of a view is its address. */
enum { HOST = CLMVI_HOST_SCRATCH };

static access access_of(const clmvi_script *script, const clmv_view *view, int index) {
  const clmvi_memory *memory = &script->memories.items[index];
  if (memory->host || memory->buffer.host)
    return (access){view, HOST, clmvi_site_of(&memory->buffer, memory->host).address, memory};
  return (access){view, memory->home, clmvi_memory_origin(memory), memory};
}

static access written_by(const clmvi_script *script, const clmvi_move *move) {
  return access_of(script, &move->views[CLMVI_DST], move->memory[CLMVI_DST]);
}

/* Lists what a move does with the caller's memories. It writes the first, and reads the others. */
static int list_accesses(const clmvi_script *script, const clmvi_move *move,
                         access found[MAX_ACCESSES]) {
  int count = 0;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const clmvi_indices *list = clmvi_device_list(move, side);
    if (move->memory[side] != CLMVI_CONSTANTS)
      found[count++] = access_of(script, &move->views[side], move->memory[side]);
    if (list)
      found[count++] = access_of(script, &list->view, list->memory);
  }
  return count;
}

static clmvi_overlap overlap_of(const access *a, const access *b) {
  return clmvi_views_overlap(a->view, b->view, b->origin - a->origin);
}

bool clmvi_move_overwrites(const clmvi_script *script, const clmvi_move *move,
                           const clmv_view *view, int memory) {
  if (memory == CLMVI_CONSTANTS)
    return false;
  const access written = written_by(script, move);
  const access read = access_of(script, view, memory);
  if ((written.memory->mapped && read.home == HOST) ||
      (read.memory->mapped && written.home == HOST))
    return true;
  return written.home == read.home && overlap_of(&written, &read) != CLMVI_DISJOINT;
}

static clmvi_overlap overlap_with(const clmvi_search *base, size_t tag) {
  const search *self = (const search *)base;
  access all[MAX_ACCESSES];
  list_accesses(self->script, &self->script->moves.items[tag / MAX_ACCESSES], all);
  return overlap_of(&all[tag % MAX_ACCESSES], &self->wanted);
}

static bool may_meet(const clmvi_search *base, size_t tag) {
  return overlap_with(base, tag) != CLMVI_DISJOINT;
}

static bool surely_meets(const clmvi_search *base, size_t tag) {
  return overlap_with(base, tag) == CLMVI_OVERLAPS;
}

static search search_for(const clmvi_script *script, access wanted, bool patient) {
  clmvi_search base = {clmvi_cover_of(wanted.view, wanted.origin), may_meet, INT64_MAX, INT64_MAX};
  if (!patient)
    base = (clmvi_search){base.cover, may_meet, MAX_COVER_TESTS, MAX_EXACT_TESTS};
  return (search){base, script, wanted};
}

static cl_int add_cover(clmvi_covers *covers, access added, size_t move, int number) {
  const clmvi_cover cover = clmvi_cover_of(added.view, added.origin);
  return clmvi_covers_add(covers, &cover, MAX_ACCESSES * move + number);
}

static bool meets_any(clmvi_hazards *hazards, const clmvi_script *script, int side, access added) {
  clmvi_accesses *earlier = &hazards->accesses[2 * added.home + side];
  if (earlier->generation != hazards->generation || earlier->covers.nodes.count == 0)
    return false;
  search self = search_for(script, added, hazards->patient);
  return clmvi_covers_search(&earlier->covers, &self.base) != CLMVI_DISJOINT;
}

bool clmvi_hazards_conflict(clmvi_hazards *hazards, const clmvi_script *script,
                            const clmvi_move *move) {
  access added[MAX_ACCESSES];
  if (!hazards->accesses)
    return false;
  const int count = list_accesses(script, move, added);
  for (int i = 0; i < count; i++) {
    const bool writes = i == 0;
    if (added[i].memory->mapped && hazards->has_host)
      return true;
    if (added[i].home == HOST && hazards->has_mapped)
      return true;
    if (meets_any(hazards, script, CLMVI_DST, added[i]))
      return true;
    if (writes && meets_any(hazards, script, CLMVI_SRC, added[i]))
      return true;
  }
  return false;
}

cl_int clmvi_hazards_add(clmvi_hazards *hazards, const clmvi_script *script,
                         const clmvi_move *move) {
  if (!hazards->accesses) {
    const size_t lists = 2 * script->memories.count;
    hazards->accesses = calloc(lists, sizeof *hazards->accesses);
    CLMVI_TRY(clmvi_allocated(hazards->accesses, lists * sizeof *hazards->accesses));
    hazards->count = lists;
  }
  access all[MAX_ACCESSES];
  const int count = list_accesses(script, move, all);
  for (int i = 0; i < count; i++) {
    const clmvi_side side = i == 0 ? CLMVI_DST : CLMVI_SRC;
    clmvi_accesses *accesses = &hazards->accesses[2 * all[i].home + side];
    if (accesses->generation != hazards->generation)
      clmvi_covers_clear(&accesses->covers);
    accesses->generation = hazards->generation;
    hazards->has_host |= all[i].home == HOST;
    hazards->has_mapped |= all[i].memory->mapped;
    CLMVI_TRY(add_cover(&accesses->covers, all[i], (size_t)(move - script->moves.items), i));
  }
  return CL_SUCCESS;
}

void clmvi_hazards_clear(clmvi_hazards *hazards) {
  hazards->generation++;
  hazards->has_host = hazards->has_mapped = false;
}

void clmvi_hazards_free(clmvi_hazards *hazards) {
  for (size_t i = 0; i < hazards->count; i++)
    free(hazards->accesses[i].covers.nodes.items);
  free(hazards->accesses);
}

static bool touches_host(const clmvi_script *script, const clmvi_move *move) {
  access all[MAX_ACCESSES];
  const int count = list_accesses(script, move, all);
  for (int i = 0; i < count; i++)
    if (all[i].home == HOST)
      return true;
  return false;
}

/* Planning has dealt with a list in the buffer of dst, but not with one that is now a part of it by
 * way of host memory. */
static bool overwrites_other_list(const clmvi_script *script, const clmvi_move *move) {
  const clmvi_memory *all = script->memories.items;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const clmvi_indices *list = clmvi_device_list(move, side);
    if (list && all[list->memory].buffer.host &&
        all[list->memory].home != all[move->memory[CLMVI_DST]].home &&
        clmvi_move_overwrites(script, move, &list->view, list->memory))
      return true;
  }
  return false;
}

static cl_int recheck(clmvi_hazards *hazards, const clmvi_script *script) {
  size_t phase = 0;
  for (size_t i = 0; i < script->moves.count; i++) {
    const clmvi_move *move = &script->moves.items[i];
    if (move->phase == 0 || !touches_host(script, move))
      continue;
    if (move->phase != phase)
      clmvi_hazards_clear(hazards);
    phase = move->phase;
    if ((move->separated && clmvi_move_overlaps(script, move)) ||
        overwrites_other_list(script, move) || clmvi_hazards_conflict(hazards, script, move))
      return clmvi_fail(CLMV_ERROR_REBIND, "cannot rebind: the aliasing changes, as host arrays "
                                           "that were separate would overlap");
    CLMVI_TRY(clmvi_hazards_add(hazards, script, move));
  }
  return CL_SUCCESS;
}

cl_int clmvi_hazards_recheck_host(const clmvi_script *script) {
  /* Other addresses may take more comparisons than planning did. */
  clmvi_hazards hazards = {.patient = true};
  const cl_int status = recheck(&hazards, script);
  clmvi_hazards_free(&hazards);
  return status;
}

cl_int clmvi_hazards_host_is_written(clmvi_script *script, const clmv_view *view, bool *written) {
  for (size_t *next = &script->covered_moves; *next < script->moves.count; ++*next) {
    const access dst = written_by(script, &script->moves.items[*next]);
    if (dst.home == HOST)
      CLMVI_TRY(add_cover(&script->host_writes, dst, *next, 0));
  }
  search self =
      search_for(script, (access){view, HOST, (int64_t)(uintptr_t)view->host, NULL}, true);
  self.base.meets = surely_meets;
  *written = clmvi_covers_search(&script->host_writes, &self.base) == CLMVI_OVERLAPS;
  return CL_SUCCESS;
}
