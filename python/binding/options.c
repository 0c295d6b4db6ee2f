/* Fills the library's structs of options from tuples. */
#include "options.h"

int to_move(PyObject *given, void *result) {
  move_arguments *move = result;
  clmv_move_options *options = &move->options;
  *options = (clmv_move_options){.struct_size = sizeof *options};
  int operation = CLMV_OPERATION_COPY;
  int unique = false;
  if (!PyArg_ParseTuple(given, "O&O&|iO&O&p", to_view, &move->dst, to_view, &move->src, &operation,
                        to_view_or_null, &options->dst_indices, to_view_or_null,
                        &options->src_indices, &unique))
    return false;
  options->operation = (clmv_operation)operation;
  options->negative_indices = options->dst_indices || options->src_indices;
  options->unique = unique != 0;
  return true;
}

static bool read_side(PyObject *given, size_t element_size, clmv_field_options *options, int axis,
                      int side) {
  int rule = 0;
  PyObject *value = NULL;
  if (!PyArg_ParseTuple(given, "O&iOi", to_int64, &options->width[axis][side], &rule, &value,
                        &options->sign[axis][side]))
    return false;
  options->rule[axis][side] = (clmv_rule)rule;
  return value == Py_None || read_bytes(value, element_size, &options->value[axis][side]);
}

bool read_field_options(PyObject *axes, const clmv_view *view, clmv_field_options *options) {
  const Py_ssize_t count = PyTuple_Size(axes);
  if (count < 1 || count > CLMV_MAX_GRID_AXES) {
    PyErr_Format(PyExc_ValueError, "a field has 1 to %d grid axes", CLMV_MAX_GRID_AXES);
    return false;
  }
  *options = (clmv_field_options){.struct_size = sizeof *options, .grid_axes = (int)count};
  for (int axis = 0; axis < count; axis++) {
    PyObject *low = NULL, *high = NULL;
    if (!PyArg_ParseTuple(PyTuple_GetItem(axes, axis), "OOO&", &low, &high, to_bool,
                          &options->shared[axis]) ||
        !read_side(low, view->element_size, options, axis, 0) ||
        !read_side(high, view->element_size, options, axis, 1))
      return false;
  }
  return true;
}

int to_selection(PyObject *given, void *result) {
  selection *self = result;
  int64_t depth = 0;
  if (!PyArg_ParseTuple(given, "O&O&", to_sizes, &self->fields, to_int64, &depth))
    return false;
  self->chosen = (clmv_halo_selection){.struct_size = sizeof self->chosen,
                                       .field_count = self->fields.count,
                                       .fields = self->fields.items,
                                       .depth = depth};
  return true;
}
