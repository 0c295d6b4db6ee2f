/* Reads one pair of a rebinding, and checks that its new memory can do what the old one did. */
#include "copy/moves/pairs.h"

#include "copy/moves/memories.h"

#include <inttypes.h>

static bool has_offset(const clmv_view *view) {
  return view && view->struct_size >= offsetof(clmv_view, offset) + sizeof view->offset;
}

bool clmvi_pairs_shift(const clmvi_pairs *pairs) {
  for (size_t i = 0; i < pairs->count; i++) {
    const clmv_view *to = pairs->to[i];
    const clmv_view *from = pairs->from[i];
    if (!has_offset(to) || !has_offset(from) || to->offset == from->offset)
      continue;
    clmv_view view;
    if (clmvi_view_read(&view, to, "a view in `to`") == CL_SUCCESS && !clmvi_view_is_empty(&view))
      return true;
  }
  return false;
}

/* The flags that could forbid what the plan does with a memory. */
static cl_mem_flags restrictions(const clmvi_memory *memory) {
  const cl_mem_flags on_writes = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  const cl_mem_flags on_reads = CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
  return (memory->written ? on_writes : 0) | (memory->read ? on_reads : 0);
}

static cl_int read_new_memory(clmvi_pair *pair, clmv_context context, const clmv_view *to,
                              const clmvi_memory *old) {
  pair->new = (clmvi_memory){.host = to->host, .used = clmvi_view_span(to)};
  pair->host_size = to->host_size;
  if (to->buffer)
    CLMVI_TRY(
        clmvi_buffer_describe(&context->device, to->buffer, "a view in `to`", &pair->new.buffer));
  if (!old->host != !to->host)
    return CLMVI_REFUSE_PAIR("one view is in a buffer and the other in host memory", pair->number);
  if (pair->new.buffer.flags & restrictions(old) & ~old->buffer.flags)
    return CLMVI_REFUSE_PAIR("the flags of the new buffer restrict access more than the old ones",
                             pair->number);
  return CL_SUCCESS;
}

cl_int clmvi_pair_read(clmvi_pair *pair, const clmvi_script *script, clmv_context context,
                       const clmvi_pairs *pairs, size_t number) {
  clmv_view to;
  CLMVI_TRY(clmvi_view_read(&to, pairs->to[number], "a view in `to`"));
  CLMVI_TRY(clmvi_view_read(&pair->from, pairs->from[number], "a view in `from`"));
  CLMVI_TRY(clmvi_view_check_memory(&to, "a view in `to`"));
  pair->number = number;
  pair->old = -1;
  if (!clmvi_view_same_axes(&to, &pair->from))
    return CLMVI_REFUSE_PAIR("the views differ in shape, strides or element size", number);
  if (clmvi_views_convert(&to, &pair->from))
    return CLMVI_REFUSE_PAIR("the views differ in type or byte order", number);
  if (clmvi_view_is_empty(&to))
    return CL_SUCCESS;

  pair->shift = to.offset - pair->from.offset;
  const clmvi_memory wanted = {.buffer.handle = pair->from.buffer, .host = pair->from.host};
  pair->old = clmvi_memories_find(script, &wanted);
  if (pair->old < 0)
    return CLMVI_REFUSE_PAIR(
        "the plan does not use the memory of its old view, or has copied it as a host list",
        number);
  return read_new_memory(pair, context, &to, &script->memories.items[pair->old]);
}

cl_int clmvi_pair_check_room(const clmvi_pair *pair, const clmvi_script *script,
                             clmv_context context, clmvi_span used) {
  if (script->memories.items[pair->old].pinned != clmvi_is_pinned(context, pair->new.host, used))
    return CLMVI_REFUSE_PAIR(
        "only one of the views lies within pinned memory of the plan's context", pair->number);
  const int64_t size = pair->new.host ? (int64_t)pair->host_size : pair->new.buffer.size;
  if (size > 0 && (used.low < 0 || used.high > size))
    return CLMVI_REFUSE_PAIR("the plan reaches byte %" PRId64
                             ", and the new memory has a size of %" PRId64,
                             pair->number, used.low < 0 ? used.low : used.high, size);
  return CL_SUCCESS;
}
