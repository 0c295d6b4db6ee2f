/* Checks on the caller's memory. */
#include "stencil/run/operands.h"
#include "layout/overlap.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

uint64_t clmvi_bits_of(const void *number, clmv_type type) {
  union {
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
  } bits = {0};
  const size_t size = clmv_type_size(type);
  memcpy(&bits, number, size);
  switch (size) {
  case 1:
    return bits.one;
  case 2:
    return bits.two;
  case 4:
    return bits.four;
  default:
    return bits.eight;
  }
}

cl_int clmvi_number_check(clmv_stencil stencil, clmv_type type) {
  if (clmv_type_size(type) == 0)
    return clmvi_fail(CLMV_ERROR_TYPE, "it has no number type");
  if (type == CLMV_TYPE_DOUBLE && !stencil->facts.has_double)
    return clmvi_fail(CLMV_ERROR_TYPE, "it holds doubles, and the device has no fp64");
  return CL_SUCCESS;
}

static cl_int check_access(cl_mem_flags flags, bool written) {
  const char *limit = flags & CL_MEM_READ_ONLY ? "read" : "write";
  const char *use = written ? "reads and writes" : "reads";
  if (flags & CL_MEM_WRITE_ONLY || (written && flags & CL_MEM_READ_ONLY))
    return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer is %s-only, and the stencil %s it", limit,
                      use);
  return CL_SUCCESS;
}

cl_int clmvi_operand_read(clmv_stencil stencil, clmvi_operand *operand, const clmv_view *given,
                          bool written) {
  *operand = (clmvi_operand){0};
  clmv_view *view = &operand->view;
  CLMVI_TRY(clmvi_view_read(view, given, "the view"));
  CLMVI_TRY(clmvi_number_check(stencil, view->type));
  view->swapped = view->swapped && view->element_size > 1;
  CLMVI_TRY(clmvi_view_check_memory(view, "the view"));
  if (clmvi_view_is_empty(view))
    return CL_SUCCESS;
  /* So that views of the same elements have the same strides. */
  for (int axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] == 1)
      view->strides[axis] = 0;
  if (written)
    CLMVI_TRY(clmvi_view_check_distinct(view));
  if (!view->buffer)
    return CL_SUCCESS;
  CLMVI_TRY(
      clmvi_buffer_describe(&stencil->context->device, view->buffer, "the view", &operand->buffer));
  CLMVI_TRY(check_access(operand->buffer.flags, written));
  return clmvi_view_check_bounds(view, operand->buffer.size, "the view", "buffer");
}

static bool is_dense_in_c_order(const clmv_view *view) {
  int64_t stride = (int64_t)view->element_size;
  for (int axis = view->rank - 1; axis >= 0; axis--) {
    if (view->shape[axis] > 1 && view->strides[axis] != stride)
      return false;
    stride *= view->shape[axis];
  }
  return true;
}

cl_int clmvi_numbers_read(clmv_stencil stencil, clmvi_operand *operand, const clmv_view *given,
                          bool written) {
  CLMVI_TRY(clmvi_operand_read(stencil, operand, given, written));
  if (operand->view.element_size != clmv_type_size(operand->view.type))
    return clmvi_fail(CLMV_ERROR_TYPE,
                      "its elements have several numbers; give each a view and a name of its own");
  return CL_SUCCESS;
}

cl_int clmvi_result_read(clmv_stencil stencil, clmvi_operand *result, const clmv_view *given) {
  CLMVI_TRY(clmvi_numbers_read(stencil, result, given, true));
  if (result->view.rank > 0)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "its result must have no axes, and has %d",
                      result->view.rank);
  return CL_SUCCESS;
}

cl_int clmvi_table_read(clmv_stencil stencil, clmvi_operand *table, const clmv_view *given) {
  CLMVI_TRY(clmvi_numbers_read(stencil, table, given, false));
  const clmv_view *view = &table->view;
  if (!table->buffer.handle)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "an array param must be in a buffer, and not empty");
  const int64_t size = (int64_t)view->element_size;
  const bool is_aligned = view->offset % size == 0 && table->buffer.alignment >= size;
  if (view->swapped || !is_aligned || !is_dense_in_c_order(view))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "an array param must be dense, in C order, aligned "
                                           "and in the usual order of bytes");
  return CL_SUCCESS;
}

cl_int clmvi_type_match(clmv_type type, clmv_type wanted) {
  if (type != wanted)
    return clmvi_fail(CLMV_ERROR_TYPE, "it has the type %s, and the stencil needs %s",
                      clmv_type_name(type), clmv_type_name(wanted));
  return CL_SUCCESS;
}

static clmvi_site site_of(const clmvi_operand *operand) {
  return clmvi_site_of(&operand->buffer, operand->view.host);
}

/* The place of a scalar among the tables is zeroed. */
static bool has_bytes(const clmvi_operand *operand) {
  return operand->view.element_size > 0 && !clmvi_view_is_empty(&operand->view);
}

bool clmvi_operands_meet(const clmvi_operand *a, const clmvi_operand *b) {
  if (!has_bytes(a) || !has_bytes(b) || site_of(a).root != site_of(b).root)
    return false;
  const int64_t distance = site_of(b).address - site_of(a).address;
  return clmvi_views_overlap(&a->view, &b->view, distance) != CLMVI_DISJOINT;
}

bool clmvi_operands_equal(const clmvi_operand *a, const clmvi_operand *b) {
  return site_of(a).root == site_of(b).root && a->view.swapped == b->view.swapped &&
         site_of(a).address + a->view.offset == site_of(b).address + b->view.offset &&
         memcmp(a->view.strides, b->view.strides, (size_t)a->view.rank * sizeof(int64_t)) == 0;
}

static cl_int refuse_overlap(const char *field, const char *other, bool is_in_place) {
  if (is_in_place)
    return clmvi_fail(CLMV_ERROR_SELF_OVERLAP, "%s and %s share memory", field, other);
  return clmvi_fail(CLMV_ERROR_SELF_OVERLAP, "the result of %s would overlap %s", field, other);
}

cl_int clmvi_operands_check_apart(const clmvi_problem *problem, const clmvi_operand *written,
                                  const clmvi_operand *arrays, const clmvi_operand *tables) {
  for (int field = 0; field < problem->field_count; field++) {
    const clmvi_operand *result = &written[field];
    const char *name = problem->arrays[field].name;
    for (int i = 0; i < problem->array_count; i++) {
      const bool is_its_source = i == field && clmvi_operands_equal(result, &arrays[i]);
      if (!is_its_source && clmvi_operands_meet(result, &arrays[i]))
        return refuse_overlap(name, problem->arrays[i].name, written == arrays);
      if (i < field && clmvi_operands_meet(result, &written[i]))
        return clmvi_fail(CLMV_ERROR_SELF_OVERLAP, "the results of %s and %s would overlap",
                          problem->arrays[i].name, name);
    }
    for (int i = 0; i < problem->param_count; i++)
      if (clmvi_operands_meet(result, &tables[i]))
        return refuse_overlap(name, problem->params[i].name, written == arrays);
  }
  return CL_SUCCESS;
}

static bool are_aliases(const clmvi_buffer *a, const clmvi_buffer *b) {
  return a->handle != b->handle && a->root == b->root && a->origin < b->origin + b->size &&
         b->origin < a->origin + a->size;
}

static void name_parent(clmvi_operand *operand) {
  operand->view.buffer = operand->buffer.handle = operand->buffer.root;
  operand->view.offset += operand->buffer.origin;
  if (operand->buffer.host)
    operand->buffer.host -= operand->buffer.origin;
  operand->buffer.origin = 0;
}

void clmvi_operands_resolve(const clmvi_problem *problem, clmvi_operand *written,
                            clmvi_operand *arrays, clmvi_operand *tables) {
  clmvi_operand *all[2 * CLMV_MAX_STENCIL_ARRAYS + CLMV_MAX_STENCIL_PARAMS];
  int count = 0;
  for (int i = 0; i < problem->field_count; i++)
    all[count++] = &written[i];
  for (int i = 0; i < problem->array_count; i++)
    all[count++] = &arrays[i];
  for (int i = 0; i < problem->param_count; i++)
    all[count++] = &tables[i];
  for (int field = 0; field < problem->field_count; field++) {
    const clmvi_buffer own = written[field].buffer;
    bool aliased = false;
    for (int i = 0; i < count && !aliased; i++)
      aliased = are_aliases(&all[i]->buffer, &own);
    for (int i = 0; i < count && aliased; i++)
      if (all[i]->buffer.root == own.root)
        name_parent(all[i]);
  }
}

void clmvi_operand_keep(clmvi_operand *kept, const clmvi_operand *operand) {
  if (operand->buffer.handle)
    clRetainMemObject(operand->buffer.handle);
  if (kept->buffer.handle)
    clReleaseMemObject(kept->buffer.handle);
  *kept = *operand;
}

void clmvi_operands_own(clmv_stencil stencil, clmvi_operand *arrays) {
  for (int i = 0; i < stencil->problem.array_count; i++)
    arrays[i] = stencil->storage[i].own;
}
