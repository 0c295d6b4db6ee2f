/* Swaps a plan's memories, if every assumption that planning made about them still holds. */
#include "copy/moves/hazards.h"
#include "copy/moves/memories.h"
#include "copy/plan.h"
#include "copy/planner/coherence.h"
#include "copy/run/reserve.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct binding {
  clmvi_memory memory;
  bool named; /* by a pair */
} binding;

#define REFUSE(format, ...)                                                                        \
  clmvi_fail(CLMV_ERROR_REBIND, "cannot rebind to[%zu]: " format, __VA_ARGS__)

/* The flags that could forbid what the plan does with a memory. */
static cl_mem_flags restrictions(const clmvi_memory *memory) {
  const cl_mem_flags on_writes = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  const cl_mem_flags on_reads = CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
  return (memory->written ? on_writes : 0) | (memory->read ? on_reads : 0);
}

static cl_int check_replacement(const clmvi_memory *old, const clmvi_memory *new, size_t host_size,
                                size_t pair) {
  if (!old->host != !new->host)
    return REFUSE("one view is in a buffer and the other in host memory", pair);
  if (old->pinned != new->pinned)
    return REFUSE("only one of the views lies within pinned memory of the plan's context", pair);
  const int64_t size = new->host ? (int64_t)host_size : new->buffer.size;
  if (size > 0 && (old->used.low < 0 || old->used.high > size))
    return REFUSE("the plan reaches byte %" PRId64 ", and the new memory has a size of %" PRId64,
                  pair, old->used.low < 0 ? old->used.low : old->used.high, size);
  if (new->buffer.flags & restrictions(old) & ~old->buffer.flags)
    return REFUSE("the flags of the new buffer restrict access more than the old ones", pair);
  if (new->buffer.alignment < old->buffer.alignment)
    return REFUSE("the alignment falls from %" PRId64 " to %" PRId64 " bytes", pair,
                  old->buffer.alignment, new->buffer.alignment);
  if (old->through_root && old->buffer.origin != new->buffer.origin)
    return REFUSE("the old buffer overlaps another of the plan's, and the new one starts elsewhere "
                  "in its parent",
                  pair);
  return CL_SUCCESS;
}

static cl_int read_pair(clmv_plan plan, const clmv_view *to_view, const clmv_view *from_view,
                        size_t pair, binding *bindings) {
  clmv_view to;
  clmv_view from;
  CLMVI_TRY(clmvi_view_read(&to, to_view, "a view in `to`"));
  CLMVI_TRY(clmvi_view_read(&from, from_view, "a view in `from`"));
  CLMVI_TRY(clmvi_view_check_memory(&to, "a view in `to`"));
  if (!clmvi_view_same_layout(&to, &from))
    return REFUSE("the views differ in shape, strides, offset or element size", pair);
  if (clmvi_views_convert(&to, &from))
    return REFUSE("the views differ in type or byte order", pair);
  if (clmvi_view_is_empty(&to))
    return CL_SUCCESS;

  const clmvi_script *script = &plan->script;
  const clmvi_memory wanted = {.buffer.handle = from.buffer, .host = from.host};
  const int index = clmvi_memories_find(script, &wanted);
  if (index < 0)
    return REFUSE(
        "the plan does not use the memory of its old view, or has copied it as a host list", pair);

  const clmvi_memory *old = &script->memories.items[index];
  clmvi_memory new = {.host = to.host,
                      .pinned = clmvi_is_pinned(plan->context, to.host, old->used)};
  if (to.buffer)
    CLMVI_TRY(
        clmvi_buffer_describe(&plan->context->device, to.buffer, "a view in `to`", &new.buffer));
  CLMVI_TRY(check_replacement(old, &new, to.host_size, pair));
  binding *target = &bindings[index];
  if (target->named && !clmvi_memories_are_same(&target->memory, &new))
    return REFUSE("the aliasing changes: views that shared one memory would have two", pair);
  /* The plan keeps to the flags and the alignment that it was made for. */
  new.buffer.flags = old->buffer.flags;
  new.buffer.alignment = old->buffer.alignment;
  target->memory.buffer = new.buffer;
  target->memory.host = new.host;
  target->named = true;
  return CL_SUCCESS;
}

static void exchange(clmvi_script *script, binding *bindings) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++) {
    const clmvi_memory old = script->memories.items[i];
    script->memories.items[i] = bindings[i].memory;
    bindings[i].memory = old;
  }
  clmvi_memories_reindex(script);
}

/* Fills `bindings` with the memories that the plan would have. */
static cl_int read_pairs(clmv_plan plan, size_t count, const clmv_view *const *to,
                         const clmv_view *const *from, binding *bindings) {
  const clmvi_script *script = &plan->script;
  CLMVI_TRY(clmvi_allocated(bindings, script->memories.count * sizeof *bindings));
  for (size_t i = 0; i < script->memories.count; i++)
    bindings[i] = (binding){script->memories.items[i], false};
  for (size_t pair = 0; pair < count; pair++)
    CLMVI_TRY(read_pair(plan, to[pair], from[pair], pair, bindings));
  return CL_SUCCESS;
}

static cl_int swap_in(clmvi_script *script, binding *bindings, clmvi_last_word *last_word,
                      void *owner) {
  const size_t memories = script->memories.count;
  exchange(script, bindings);
  cl_int status = clmvi_memories_recheck_aliases(script);
  if (status == CL_SUCCESS)
    status = clmvi_hazards_recheck_host(script);
  if (status == CL_SUCCESS)
    status = clmvi_coherence_check(script);
  if (status == CL_SUCCESS)
    status = clmvi_script_bind(script);
  status = last_word(owner, status);
  if (status != CL_SUCCESS) {
    exchange(script, bindings);
    clmvi_script_bind(script);
    return status;
  }
  /* In two passes, since the plan may hold the last reference to a buffer that only changes places.
   */
  for (size_t i = CLMVI_OWN_MEMORIES; i < memories; i++)
    if (bindings[i].named && bindings[i].memory.buffer.handle)
      clRetainMemObject(script->memories.items[i].buffer.handle);
  for (size_t i = CLMVI_OWN_MEMORIES; i < memories; i++)
    if (bindings[i].named && bindings[i].memory.buffer.handle)
      clReleaseMemObject(bindings[i].memory.buffer.handle);
  return CL_SUCCESS;
}

cl_int clmvi_plan_rebind_if(clmv_plan plan, size_t count, const clmv_view *const *to,
                            const clmv_view *const *from, clmvi_last_word *last_word, void *owner) {
  binding *bindings = calloc(plan->script.memories.count, sizeof *bindings);
  clmvi_mutex_lock(&plan->lock);
  cl_int status = read_pairs(plan, count, to, from, bindings);
  if (status == CL_SUCCESS)
    status = swap_in(&plan->script, bindings, last_word, owner);
  else
    status = last_word(owner, status);
  clmvi_mutex_unlock(&plan->lock);
  free(bindings);
  return status;
}

static cl_int pass_on(void *owner, cl_int status) {
  (void)owner;
  return status;
}

cl_int clmv_plan_rebind(clmv_plan plan, size_t count, const clmv_view *const *to,
                        const clmv_view *const *from) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  if (count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_require(to, "to"));
  CLMVI_TRY(clmvi_require(from, "from"));
  return clmvi_plan_rebind_if(plan, count, to, from, pass_on, NULL);
}
