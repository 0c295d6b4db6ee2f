/* Copies a script's moves, each view to the memory and the offset of the pair that it lies in. */
#include "copy/moves/shift.h"

#include "copy/moves/indices.h"
#include "copy/moves/memories.h"

#include <stdlib.h>
#include <string.h>

/* The pairs that name one of the old memories. */
typedef struct claims {
  clmvi_covers covers;      /* of their old views, tagged with their numbers */
  const clmvi_pair *first;  /* NULL if there is none */
  const clmvi_pair *astray; /* one whose new memory is not that of the first, or NULL */
  bool shifts;
} claims;

typedef struct shifter {
  clmvi_script *new;
  const clmvi_script *old;
  clmv_context context;
  clmvi_pair *pairs;
  claims *claims; /* by old memory */
} shifter;

/* What a search finds among the pairs whose old views share bytes with a view. */
typedef struct findings {
  const clmvi_pair *first;
  const clmvi_pair *rival; /* one that would take the view elsewhere */
  bool is_enclosed;        /* by one of them */
} findings;

typedef struct search {
  clmvi_search base;
  clmvi_pair *pairs;
  const clmv_view *view;
  const clmvi_pair *own; /* the pair of that view, in a search for its twin */
  findings *found;
} search;

static bool agree(const clmvi_pair *a, const clmvi_pair *b) {
  return a->shift == b->shift && clmvi_memories_are_same(&a->new, &b->new);
}

static bool is_twin(const clmvi_search *base, size_t number) {
  const search *self = (const search *)base;
  const clmvi_pair *pair = &self->pairs[number];
  return agree(pair, self->own) && clmvi_view_same_layout(&pair->from, self->view);
}

/* A plan may name one view in every move. Only the first is kept, so that searches stay short. */
static cl_int add_claim(shifter *self, clmvi_pair *pair) {
  claims *known = &self->claims[pair->old];
  if (!known->first)
    known->first = pair;
  if (!clmvi_memories_are_same(&pair->new, &known->first->new))
    known->astray = pair;
  known->shifts |= pair->shift != 0;
  const clmvi_cover cover = clmvi_cover_of(&pair->from, 0);
  search twins = {{cover, is_twin, INT64_MAX, INT64_MAX}, self->pairs, &pair->from, pair, NULL};
  if (known->covers.nodes.count > 0 &&
      clmvi_covers_search(&known->covers, &twins.base) == CLMVI_OVERLAPS) {
    pair->is_met = true; /* its twin answers for it */
    return CL_SUCCESS;
  }
  return clmvi_covers_add(&known->covers, &cover, pair->number);
}

/* Ends the search at the first rival. */
static bool note_pair(const clmvi_search *base, size_t number) {
  const search *self = (const search *)base;
  clmvi_pair *pair = &self->pairs[number];
  findings *found = self->found;
  if (clmvi_views_overlap(&pair->from, self->view, 0) == CLMVI_DISJOINT)
    return false;
  pair->is_met = true;
  if (!found->first)
    found->first = pair;
  if (!agree(pair, found->first))
    found->rival = pair;
  const clmvi_span outer = clmvi_view_span(&pair->from);
  const clmvi_span inner = clmvi_view_span(self->view);
  found->is_enclosed |= outer.low <= inner.low && inner.high <= outer.high;
  return found->rival != NULL;
}

/* Finds the pair whose new memory a view takes, or NULL if it stays, and shifts the view. */
static cl_int follow_pair(const shifter *self, clmv_view *view, int memory,
                          const clmvi_pair **pair) {
  claims *known = &self->claims[memory];
  *pair = known->first;
  if (!known->shifts && !known->astray)
    return CL_SUCCESS;
  findings found = {0};
  search all = {
      {clmvi_cover_of(view, 0), note_pair, INT64_MAX, INT64_MAX}, self->pairs, view, NULL, &found};
  clmvi_covers_search(&known->covers, &all.base);
  if (found.rival)
    return CLMVI_REFUSE_PAIR("the aliasing changes: its old view and that of to[%zu] share bytes, "
                             "or one view of the plan, and they would part",
                             found.rival->number, found.first->number);
  if (!found.first && known->astray)
    return CLMVI_REFUSE_PAIR("its old memory would become two, and the plan has a view there that "
                             "lies in no old view",
                             known->astray->number);
  if (!found.first)
    return CL_SUCCESS;
  if (!found.is_enclosed && found.first->shift != 0)
    return CLMVI_REFUSE_PAIR("its offset changes, and a view of the plan lies only partly in its "
                             "old view",
                             found.first->number);
  *pair = found.first;
  view->offset += found.first->shift;
  return CL_SUCCESS;
}

/* Changes a view of an old move, and the number of its memory, to those in the new script. */
static cl_int place(const shifter *self, clmv_view *view, int *memory, bool written) {
  if (*memory == CLMVI_CONSTANTS)
    return CL_SUCCESS;
  const clmvi_memory *old = &self->old->memories.items[*memory];
  const clmvi_pair *pair = NULL;
  CLMVI_TRY(follow_pair(self, view, *memory, &pair));
  const clmvi_memory *target = pair ? &pair->new : old;
  const clmvi_memory new = {.buffer = target->buffer,
                            .host = target->host,
                            .used = clmvi_view_span(view),
                            .mapped = old->mapped,
                            .pinned = old->pinned};
  if (pair)
    CLMVI_TRY(clmvi_pair_check_room(pair, self->old, self->context, new.used));
  view->buffer = new.buffer.handle;
  view->host = new.host;
  CLMVI_TRY(clmvi_memories_reserve(self->new, 1));
  *memory = clmvi_memories_intern(self->new, self->context, &new, written);
  return CL_SUCCESS;
}

static cl_int place_lists(const shifter *self, clmvi_move *move, const clmvi_indices *old) {
  move->lists = malloc(2 * sizeof *move->lists);
  CLMVI_TRY(clmvi_allocated(move->lists, 2 * sizeof *move->lists));
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    clmvi_indices *list = &move->lists[side];
    *list = old[side];
    if (!clmvi_device_list(move, side))
      continue;
    CLMVI_TRY(place(self, &list->view, &list->memory, false));
    clmvi_indices_note_alignment(list, self->new->memories.items[list->memory].buffer.alignment);
  }
  return CL_SUCCESS;
}

/* The new script has room for it. */
static cl_int place_move(const shifter *self, const clmvi_move *old) {
  clmvi_script *new = self->new;
  clmvi_move *move = &new->moves.items[new->moves.count++];
  *move = *old;
  move->lists = NULL;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    CLMVI_TRY(place(self, &move->views[side], &move->memory[side], side == CLMVI_DST));
  new->memories.items[move->memory[CLMVI_DST]].read |= clmvi_reads_dst(move->operation);
  return old->lists ? place_lists(self, move, old->lists) : CL_SUCCESS;
}

/* A memory that only empty moves have stays known, since a later rebinding may name it. */
static cl_int keep_known(const shifter *self, const clmvi_memory *memory, const clmvi_memory *old) {
  if (clmvi_memories_find(self->new, memory) >= 0)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_memories_reserve(self->new, 1));
  clmvi_memories_append(self->new, &(clmvi_memory){.buffer = memory->buffer,
                                                   .host = memory->host,
                                                   .used = memory->used,
                                                   .pinned = old->pinned});
  return CL_SUCCESS;
}

static cl_int keep_all_known(const shifter *self, size_t pair_count) {
  const clmvi_memory *old = self->old->memories.items;
  for (size_t i = 0; i < pair_count; i++) {
    const clmvi_pair *pair = &self->pairs[i];
    if (pair->old < 0)
      continue;
    CLMVI_TRY(clmvi_pair_check_room(pair, self->old, self->context, pair->new.used));
    CLMVI_TRY(keep_known(self, &pair->new, &old[pair->old]));
  }
  for (size_t i = CLMVI_OWN_MEMORIES; i < self->old->memories.count; i++)
    if (!self->claims[i].first)
      CLMVI_TRY(keep_known(self, &old[i], &old[i]));
  return CL_SUCCESS;
}

/* The usual cause is an old view from before an earlier rebinding. The views of a move without
 * elements are forgotten, so a pair may be meant for one of those. */
static cl_int check_all_met(const shifter *self, size_t pair_count) {
  if (self->old->added != self->old->moves.count)
    return CL_SUCCESS;
  for (size_t i = 0; i < pair_count; i++) {
    const clmvi_pair *pair = &self->pairs[i];
    if (pair->old >= 0 && pair->shift != 0 && !pair->is_met)
      return CLMVI_REFUSE_PAIR("its offset changes, and no view of the plan lies in its old view",
                               i);
  }
  return CL_SUCCESS;
}

static cl_int copy_bytes(clmvi_bytes *to, const clmvi_bytes *from, size_t count) {
  if (count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(CLMVI_RESERVE(to, count));
  memcpy(to->items, from->items, count);
  to->count = count;
  return CL_SUCCESS;
}

/* The values of the fills, and the host lists. */
static cl_int copy_contents(clmvi_script *new, const clmvi_script *old) {
  new->added = old->added;
  new->has_device_lists = old->has_device_lists;
  int64_t list_bytes = 0;
  for (size_t i = 0; i < old->stored_lists.count; i++) {
    CLMVI_TRY(CLMVI_APPEND(&new->stored_lists, old->stored_lists.items[i]));
    list_bytes = old->stored_lists.items[i].high;
  }
  CLMVI_TRY(copy_bytes(&new->constants, &old->constants, (size_t)list_bytes));
  return copy_bytes(&new->values, &old->values, old->values.count);
}

static cl_int shift_all(shifter *self, const clmvi_pairs *pairs) {
  CLMVI_TRY(clmvi_allocated(self->pairs, pairs->count * sizeof *self->pairs));
  CLMVI_TRY(clmvi_allocated(self->claims, self->old->memories.count * sizeof *self->claims));
  for (size_t i = 0; i < pairs->count; i++) {
    CLMVI_TRY(clmvi_pair_read(&self->pairs[i], self->old, self->context, pairs, i));
    if (self->pairs[i].old >= 0)
      CLMVI_TRY(add_claim(self, &self->pairs[i]));
  }
  CLMVI_TRY(CLMVI_RESERVE(&self->new->moves, self->old->moves.count));
  for (size_t i = 0; i < self->old->moves.count; i++)
    CLMVI_TRY(place_move(self, &self->old->moves.items[i]));
  CLMVI_TRY(check_all_met(self, pairs->count));
  CLMVI_TRY(keep_all_known(self, pairs->count));
  return copy_contents(self->new, self->old);
}

cl_int clmvi_script_shift(clmvi_script *new, const clmvi_script *old, clmv_context context,
                          const clmvi_pairs *pairs) {
  shifter self = {new, old, context, calloc(pairs->count, sizeof *self.pairs),
                  calloc(old->memories.count, sizeof *self.claims)};
  const cl_int status = shift_all(&self, pairs);
  for (size_t i = 0; self.claims && i < old->memories.count; i++)
    free(self.claims[i].covers.nodes.items);
  free(self.claims);
  free(self.pairs);
  return status;
}
