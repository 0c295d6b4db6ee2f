/* Keeps the commands of recent one-shot calls, and finds the one that a call repeats. */
#include "copy/one_shot_cache.h"

#include <stdlib.h>
#include <string.h>

/* More serve longer loops of calls, and every call that is not among them looks at them all. */
enum { ENTRIES = 16 };

enum { VIEWS = 4 };

typedef struct entry {
  clmv_view views[VIEWS]; /* zeroed if absent */
  clmv_operation operation;
  cl_bool negative_indices;
  cl_bool unique;
  clmvi_replay replay;
} entry;

struct clmvi_one_shot_cache {
  size_t kept; /* so far */
  entry entries[ENTRIES];
};

static const clmv_view *view_of(const clmvi_request *request, int index) {
  const clmv_view *const views[VIEWS] = {request->dst, request->src, request->options.dst_indices,
                                         request->options.src_indices};
  return views[index];
}

static bool is_same_view(const clmv_view *kept, const clmv_view *given) {
  if (!given || kept->struct_size == 0)
    return !given && kept->struct_size == 0;
  const size_t bytes = (size_t)kept->rank * sizeof *kept->shape;
  return given->struct_size == kept->struct_size && given->buffer == kept->buffer &&
         given->offset == kept->offset && given->host == kept->host &&
         given->host_size == kept->host_size && given->element_size == kept->element_size &&
         given->type == kept->type && given->swapped == kept->swapped &&
         given->rank == kept->rank && memcmp(given->shape, kept->shape, bytes) == 0 &&
         memcmp(given->strides, kept->strides, bytes) == 0;
}

static bool is_same_call(const entry *kept, const clmvi_request *request) {
  for (int i = 0; i < VIEWS; i++)
    if (!is_same_view(&kept->views[i], view_of(request, i)))
      return false;
  return kept->operation == request->options.operation &&
         kept->negative_indices == request->options.negative_indices &&
         kept->unique == request->options.unique;
}

/* The library's other memories last only as long as a call. */
static bool can_replay(const clmvi_request *request, const clmvi_script *script) {
  for (int i = 0; i < VIEWS; i++) {
    const clmv_view *view = view_of(request, i);
    if (view && (view->struct_size != sizeof *view || !view->buffer))
      return false;
  }
  if (!request->src || script->commands.count != 1)
    return false;
  return !script->has_host_commands && script->scratch_bytes == 0 &&
         !script->memories.items[CLMVI_CONSTANTS].buffer.handle;
}

static void fill_in(entry *self, const clmvi_request *request, const clmvi_script *script) {
  for (int i = 0; i < VIEWS; i++)
    self->views[i] = view_of(request, i) ? *view_of(request, i) : (clmv_view){0};
  self->operation = request->options.operation;
  self->negative_indices = request->options.negative_indices;
  self->unique = request->options.unique;
  self->replay.command = *script->commands.items;
  self->replay.has_device_lists = script->has_device_lists;
  self->replay.memory_count = script->memories.count;
  memcpy(self->replay.memories, script->memories.items,
         script->memories.count * sizeof(clmvi_memory));
}

cl_int clmvi_one_shot_cache_keep(clmv_context context, const clmvi_request *request,
                                 const clmvi_script *script) {
  if (!can_replay(request, script))
    return CL_SUCCESS;
  clmvi_mutex_lock(&context->attachment.lock);
  if (!context->attachment.data)
    context->attachment.data = calloc(1, sizeof(struct clmvi_one_shot_cache));
  struct clmvi_one_shot_cache *cache = context->attachment.data;
  if (cache)
    fill_in(&cache->entries[cache->kept++ % ENTRIES], request, script);
  clmvi_mutex_unlock(&context->attachment.lock);
  return clmvi_allocated(cache, sizeof *cache);
}

/* The newest comes first, since an older one may be of a buffer that has been released. */
static bool look_up(const struct clmvi_one_shot_cache *cache, const clmvi_request *request,
                    clmvi_replay *replay) {
  for (size_t age = 1; cache && age <= cache->kept && age <= ENTRIES; age++) {
    const entry *next = &cache->entries[(cache->kept - age) % ENTRIES];
    if (is_same_call(next, request)) {
      *replay = next->replay;
      return true;
    }
  }
  return false;
}

static bool is_same_buffer(const clmvi_buffer *a, const clmvi_buffer *b) {
  return a->root == b->root && a->origin == b->origin && a->size == b->size &&
         a->alignment == b->alignment && a->flags == b->flags && a->host == b->host;
}

cl_int clmvi_one_shot_cache_find(clmv_context context, const clmvi_request *request,
                                 clmvi_replay *replay, bool *found) {
  clmvi_mutex_lock(&context->attachment.lock);
  *found = look_up(context->attachment.data, request, replay);
  clmvi_mutex_unlock(&context->attachment.lock);
  for (size_t i = CLMVI_OWN_MEMORIES; *found && i < replay->memory_count; i++) {
    const clmvi_buffer *kept = &replay->memories[i].buffer;
    clmvi_buffer now;
    const cl_int status = clmvi_buffer_describe(&context->device, kept->handle, "a view", &now);
    *found = status == CL_SUCCESS && is_same_buffer(kept, &now);
    /* Planning refuses it too, and names the view. */
    if (status != CLMV_ERROR_FOREIGN && status != CLMV_ERROR_ARGUMENT)
      CLMVI_TRY(status);
  }
  return CL_SUCCESS;
}
