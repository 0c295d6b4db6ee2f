/* Reads sets of points, whose lists are dense views of the host's memory. */
#include "points.h"

/* The library takes a list of pointers. */
typedef struct point_sets {
  c_array sets;
  const clmv_points *pointers[CLMV_MAX_POINT_SETS];
} point_sets;

static const void *start_of(const clmv_view *list) {
  return list && list->host ? (const char *)list->host + list->offset : NULL;
}

static int to_points(PyObject *given, void *result) {
  clmv_points *points = result;
  const clmv_view *positions = NULL, *cells = NULL, *weights = NULL;
  PyObject *unused = NULL;
  *points = (clmv_points){.struct_size = sizeof *points};
  if (!PyArg_ParseTuple(given, "yiO&O&O&O&O", &points->array, &points->component, to_view_or_null,
                        &positions, to_view_or_null, &cells, to_view_or_null, &weights, to_view,
                        &points->series, &unused))
    return false;
  if (positions)
    points->count = positions->shape[0];
  if (cells) {
    points->count = cells->shape[0];
    points->taps = cells->shape[1] < INT32_MAX ? (int)cells->shape[1] : INT32_MAX;
  }
  points->positions = start_of(positions);
  points->cells = start_of(cells);
  points->weights = start_of(weights);
  return true;
}

static int to_point_sets(PyObject *given, void *result) {
  point_sets *self = result;
  if (!read_tuple(given, to_points, sizeof(clmv_points), &self->sets))
    return false;
  if (self->sets.count > CLMV_MAX_POINT_SETS) {
    PyErr_Format(PyExc_ValueError, "a stencil has at most %d sets of points", CLMV_MAX_POINT_SETS);
    return false;
  }
  for (size_t i = 0; i < self->sets.count; i++)
    self->pointers[i] = (const clmv_points *)self->sets.items + i;
  return true;
}

cl_int add_all_points(clmv_stencil stencil, size_t source_count, const clmv_points *const *sources,
                      size_t receiver_count, const clmv_points *const *receivers) {
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < source_count && status == CL_SUCCESS; i++)
    status = clmv_stencil_add_sources(stencil, sources[i]);
  for (size_t i = 0; i < receiver_count && status == CL_SUCCESS; i++)
    status = clmv_stencil_add_receivers(stencil, receivers[i]);
  return status;
}

PyObject *give_points(points_call *call, clmv_stencil stencil, PyObject *arguments) {
  point_sets sources = {0}, receivers = {0};
  const bool ok =
      PyArg_ParseTuple(arguments, "O&O&", to_point_sets, &sources, to_point_sets, &receivers) &&
      WITHOUT_GIL(call(stencil, sources.sets.count, sources.pointers, receivers.sets.count,
                       receivers.pointers));
  PyMem_Free(sources.sets.items);
  PyMem_Free(receivers.sets.items);
  return none_if(ok);
}
