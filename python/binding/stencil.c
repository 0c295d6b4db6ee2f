/* The class Stencil: a clmv_stencil, and what it is told about the parts of a long run. */
#include "base/for_python.h"
#include "objects.h"
#include "options.h"
#include "order.h"
#include "points.h"

#include <string.h>

typedef struct stencil_object {
  handle base;
  clmvi_parts parts; /* the C library reads and writes it during a call */
} stencil_object;

static clmvi_parts *parts_of(PyObject *self) { return &((stencil_object *)self)->parts; }

/* ---- Making one ---- */

static int to_extents(PyObject *given, void *result) {
  int64_t *extents = result;
  c_array read = {0};
  bool ok = to_int64s(given, &read);
  if (ok && read.count > CLMV_MAX_STENCIL_AXES) {
    PyErr_Format(PyExc_ValueError, "a stencil has up to %d axes", CLMV_MAX_STENCIL_AXES);
    ok = false;
  }
  if (ok && read.items)
    memcpy(extents, read.items, read.count * sizeof *extents);
  PyMem_Free(read.items);
  return ok;
}

static int to_options(PyObject *given, void *result) {
  clmv_stencil_options *options = result;
  *options = (clmv_stencil_options){.struct_size = sizeof *options};
  return PyArg_ParseTuple(given, "O&O&iiO&O&iO&O&O&", to_bool, &options->contract, to_bool,
                          &options->measure, &options->schedule, &options->depth, to_extents,
                          options->tile, to_extents, options->item, &options->device_shape, to_bool,
                          &options->portable, to_bool, &options->in_place, to_size,
                          &options->device_bytes);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  clmv_context context = NULL;
  int axes = 0;
  c_array radius = {0};
  clmv_stencil_options options;
  clmv_stencil stencil = NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  const bool created =
      self &&
      PyArg_ParseTuple(arguments, "O&iO&O&", to_context, &context, &axes, to_ints, &radius,
                       to_options, &options) &&
      (!radius.items || check_same_count(&radius, &(c_array){.count = (size_t)axes})) &&
      WITHOUT_GIL(clmv_stencil_create(context, NULL, axes, radius.items, &options, &stencil));
  PyMem_Free(radius.items);
  return adopt_handle(self, created, stencil);
}

static PyObject *from_weights(PyObject *type, PyObject *arguments) {
  clmv_context context = NULL;
  const clmv_view *field = NULL, *weights = NULL;
  PyObject *axes = NULL;
  clmv_field_options boundary;
  clmv_stencil_options options;
  clmv_stencil stencil = NULL;
  PyObject *self = PyType_GenericAlloc((PyTypeObject *)type, 0);
  const bool created =
      self &&
      PyArg_ParseTuple(arguments, "O&O&OO&O&", to_context, &context, to_view, &field, &axes,
                       to_view, &weights, to_options, &options) &&
      read_field_options(axes, field, &boundary) &&
      WITHOUT_GIL(clmv_stencil_create_from_weights(context, field, &boundary, weights->shape,
                                                   weights->host, &options, &stencil));
  return adopt_handle(self, created, stencil);
}

static PyObject *from_factors(PyObject *type, PyObject *arguments) {
  clmv_context context = NULL;
  const clmv_view *field = NULL;
  c_array views = {0};
  PyObject *axes = NULL;
  clmv_field_options boundary;
  clmv_stencil_options options;
  clmv_stencil stencil = NULL;
  PyObject *self = PyType_GenericAlloc((PyTypeObject *)type, 0);
  bool created = self &&
                 PyArg_ParseTuple(arguments, "O&O&OO&O&", to_context, &context, to_view, &field,
                                  &axes, to_views, &views, to_options, &options) &&
                 read_field_options(axes, field, &boundary);
  int64_t lengths[CLMV_MAX_STENCIL_AXES] = {0};
  const double *factors[CLMV_MAX_STENCIL_AXES] = {0};
  for (size_t axis = 0; created && axis < views.count && axis < CLMV_MAX_STENCIL_AXES; axis++) {
    const clmv_view *factor = ((const clmv_view **)views.items)[axis];
    lengths[axis] = factor ? factor->shape[0] : 0;
    factors[axis] = factor ? factor->host : NULL;
  }
  created = created && WITHOUT_GIL(clmv_stencil_create_from_factors(
                           context, field, &boundary, lengths, factors, &options, &stencil));
  PyMem_Free(views.items);
  return adopt_handle(self, created, stencil);
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_stencil stencil = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_stencil_release(stencil)));
}

typedef cl_int array_call(clmv_stencil, const char *, const clmv_view *,
                          const clmv_field_options *);
typedef cl_int scalar_call(clmv_stencil, const char *, clmv_type, const void *);
typedef cl_int rebinding_call(clmv_stencil, size_t, const char *const *, const clmv_view *const *);

static PyObject *give_array(array_call *call, PyObject *self, PyObject *arguments) {
  const char *name = NULL;
  const clmv_view *view = NULL;
  PyObject *axes = NULL;
  clmv_field_options boundary;
  return none_if(PyArg_ParseTuple(arguments, "yO&O", &name, to_view, &view, &axes) &&
                 read_field_options(axes, view, &boundary) &&
                 WITHOUT_GIL(call(pointer_of(self), name, view, &boundary)));
}

static PyObject *give_scalar(scalar_call *call, PyObject *self, PyObject *arguments) {
  const char *name = NULL;
  clmv_type type = CLMV_TYPE_OPAQUE;
  PyObject *given = NULL;
  const void *value = NULL;
  if (!PyArg_ParseTuple(arguments, "yiO", &name, &type, &given))
    return NULL;
  /* The C library refuses a type that is no number, and names the param. */
  const size_t size = type == CLMV_TYPE_OPAQUE ? (size_t)PyBytes_Size(given) : clmv_type_size(type);
  return none_if(read_bytes(given, size, &value) &&
                 WITHOUT_GIL(call(pointer_of(self), name, type, value)));
}

static PyObject *give_views(rebinding_call *call, PyObject *self, PyObject *arguments) {
  c_array names = {0}, views = {0};
  const bool is_rebound =
      PyArg_ParseTuple(arguments, "O&O&", to_texts, &names, to_views, &views) &&
      check_same_count(&names, &views) &&
      WITHOUT_GIL(call(pointer_of(self), names.count, names.items, views.items));
  PyMem_Free(names.items);
  PyMem_Free(views.items);
  return none_if(is_rebound);
}

static PyObject *add_field(PyObject *self, PyObject *arguments) {
  return give_array(clmv_stencil_add_field, self, arguments);
}

static PyObject *add_input(PyObject *self, PyObject *arguments) {
  return give_array(clmv_stencil_add_input, self, arguments);
}

static PyObject *add_output(PyObject *self, PyObject *arguments) {
  return give_array(clmv_stencil_add_output, self, arguments);
}

static PyObject *add_temporary(PyObject *self, PyObject *arguments) {
  const char *name = NULL;
  clmv_type type = CLMV_TYPE_OPAQUE;
  int components = 0;
  PyObject *axes = NULL;
  clmv_field_options boundary;
  if (!PyArg_ParseTuple(arguments, "yiiO", &name, &type, &components, &axes))
    return NULL;
  const clmv_view cell = {.element_size = clmv_type_size(type) * (components > 0 ? components : 1)};
  return none_if(
      read_field_options(axes, &cell, &boundary) &&
      WITHOUT_GIL(clmv_stencil_add_temporary(pointer_of(self), name, type, components, &boundary)));
}

static PyObject *add_reduction(PyObject *self, PyObject *arguments) {
  const char *name = NULL;
  clmv_reduction reduction = CLMV_REDUCTION_SUM;
  const clmv_view *result = NULL;
  return none_if(
      PyArg_ParseTuple(arguments, "yiO&", &name, &reduction, to_view, &result) &&
      WITHOUT_GIL(clmv_stencil_add_reduction(pointer_of(self), name, reduction, result)));
}

static PyObject *add_stage(PyObject *self, PyObject *arguments) {
  const char *body = NULL;
  int64_t low[CLMV_MAX_STENCIL_AXES] = {0}, high[CLMV_MAX_STENCIL_AXES] = {0};
  return none_if(PyArg_ParseTuple(arguments, "yO&O&", &body, to_extents, low, to_extents, high) &&
                 WITHOUT_GIL(clmv_stencil_add_stage(pointer_of(self), body, low, high)));
}

static PyObject *set_functions(PyObject *self, PyObject *arguments) {
  const char *functions = NULL;
  return none_if(PyArg_ParseTuple(arguments, "y", &functions) &&
                 WITHOUT_GIL(clmv_stencil_set_functions(pointer_of(self), functions)));
}

static PyObject *add_points(PyObject *self, PyObject *arguments) {
  return give_points(add_all_points, pointer_of(self), arguments);
}

static PyObject *add_param(PyObject *self, PyObject *arguments) {
  return give_scalar(clmv_stencil_add_param, self, arguments);
}

static PyObject *add_table(PyObject *self, PyObject *arguments) {
  const char *name = NULL;
  const clmv_view *view = NULL;
  return none_if(PyArg_ParseTuple(arguments, "yO&", &name, to_view, &view) &&
                 WITHOUT_GIL(clmv_stencil_add_array_param(pointer_of(self), name, view)));
}

static int to_contexts(PyObject *given, void *result) {
  return read_tuple(given, to_context, sizeof(clmv_context), result);
}

static int to_double(PyObject *given, void *result) {
  *(double *)result = PyFloat_AsDouble(given);
  return !PyErr_Occurred();
}

static int to_doubles(PyObject *given, void *result) {
  return read_tuple(given, to_double, sizeof(double), result);
}

static PyObject *build(PyObject *self, PyObject *arguments) {
  c_array contexts = {0}, shares = {0};
  const bool is_built =
      PyArg_ParseTuple(arguments, "O&O&", to_contexts, &contexts, to_doubles, &shares) &&
      (!shares.items || check_same_count(&contexts, &shares)) &&
      WITHOUT_GIL(clmv_stencil_build_across(pointer_of(self), contexts.count, contexts.items,
                                            shares.items));
  PyMem_Free(contexts.items);
  PyMem_Free(shares.items);
  return none_if(is_built);
}

/* ---- Changes ---- */

static PyObject *set_param(PyObject *self, PyObject *arguments) {
  return give_scalar(clmv_stencil_set_param, self, arguments);
}

static PyObject *set_tables(PyObject *self, PyObject *arguments) {
  return give_views(clmv_impl_stencil_set_tables, self, arguments);
}

static PyObject *rebind(PyObject *self, PyObject *arguments) {
  return give_views(clmv_stencil_rebind, self, arguments);
}

static PyObject *rebind_points(PyObject *self, PyObject *arguments) {
  return give_points(clmv_stencil_rebind_points, pointer_of(self), arguments);
}

static PyObject *set_step(PyObject *self, PyObject *arguments) {
  int64_t step = 0;
  return none_if(PyArg_ParseTuple(arguments, "O&", to_int64, &step) &&
                 WITHOUT_GIL(clmv_stencil_set_step(pointer_of(self), step)));
}

/* ---- Runs ---- */

static PyObject *use_parts(PyObject *self, PyObject *Py_UNUSED(none)) {
  return none_if(WITHOUT_GIL(clmv_impl_stencil_set_parts(pointer_of(self), parts_of(self))));
}

static PyObject *run(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  clmvi_parts *parts = parts_of(self);
  int64_t done = 0, steps = 0;
  cl_bool pauses = CL_FALSE;
  c_array out = {0};
  cl_event event = NULL;
  bool ok =
      PyArg_ParseTuple(arguments, "O&(O&O&O&O&)O&", to_order, &place, to_int64, &done, to_int64,
                       &steps, to_int64, &parts->steps, to_bool, &pauses, to_views, &out);
  if (ok) {
    parts->left = parts->steps - done;
    parts->pauses = pauses;
    parts->most = pauses;
    const void *src = done > 0 ? out.items : NULL;
    ok = WITHOUT_GIL(clmv_enqueue_stencil_into(pointer_of(self), place->queue, steps, out.count,
                                               out.items, src, LINK(place, &event)));
  }
  PyMem_Free(out.items);
  return ok ? conclude(place, event) : NULL;
}

static PyObject *must_pause(PyObject *self, PyObject *Py_UNUSED(none)) {
  return PyBool_FromLong(parts_of(self)->most != 0);
}

static PyObject *largest(PyObject *self, PyObject *arguments) {
  if (!PyArg_ParseTuple(arguments, "O&", to_int64, &parts_of(self)->most) ||
      !WITHOUT_GIL(clmv_impl_stencil_pause(pointer_of(self), CL_SUCCESS, "")))
    return NULL;
  return PyLong_FromLongLong(parts_of(self)->most);
}

static PyObject *refuse(PyObject *self, PyObject *arguments) {
  refusal error = {0};
  const bool goes_on =
      PyArg_ParseTuple(arguments, "O&", to_refusal, &error) &&
      WITHOUT_GIL(clmv_impl_stencil_pause(pointer_of(self), error.status, error.sentence));
  Py_XDECREF(error.owner);
  return none_if(goes_on);
}

/* ---- Queries ---- */

static PyObject *info(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_stencil_info facts = {.struct_size = sizeof facts};
  if (!WITHOUT_GIL(clmv_stencil_get_info(pointer_of(self), &facts)))
    return NULL;
  return Py_BuildValue("{s:i,s:i,s:N,s:N,s:L,s:d,s:n,s:L,s:d,s:N}", "schedule", (int)facts.schedule,
                       "depth", facts.depth, "tile", tuple_of(facts.tile, CLMV_MAX_STENCIL_AXES),
                       "item", tuple_of(facts.item, CLMV_MAX_STENCIL_AXES), "step",
                       (long long)facts.step, "step_seconds", facts.step_seconds, "temporary_bytes",
                       (Py_ssize_t)facts.temporary_bytes, "crossing_steps",
                       (long long)facts.crossing_steps, "transfer_seconds", facts.transfer_seconds,
                       "is_torn", PyBool_FromLong(facts.is_torn));
}

static PyObject *has_loops(PyObject *self, PyObject *Py_UNUSED(none)) {
  cl_bool found = CL_FALSE;
  if (!WITHOUT_GIL(clmv_impl_stencil_has_loops(pointer_of(self), &found)))
    return NULL;
  return PyBool_FromLong(found);
}

static PyObject *explain(PyObject *self, PyObject *Py_UNUSED(none)) {
  const char *text = NULL;
  if (!WITHOUT_GIL(clmv_stencil_explain(pointer_of(self), &text)))
    return NULL;
  return PyUnicode_FromString(text);
}

bool add_stencil(PyObject *module) {
  static PyMethodDef methods[] = {
      {"from_weights", from_weights, METH_VARARGS | METH_CLASS,
       "from_weights($type, context, field, axes, weights, options, /)\n--\n\n"},
      {"from_factors", from_factors, METH_VARARGS | METH_CLASS,
       "from_factors($type, context, field, axes, factors, options, /)\n--\n\n"},
      BARE_METHOD(release),
      METHOD(add_stage, "body, low, high"),
      METHOD(set_functions, "functions"),
      METHOD(add_output, "name, view, axes"),
      METHOD(add_temporary, "name, type, components, axes"),
      METHOD(add_reduction, "name, reduction, result"),
      METHOD(add_points, "sources, receivers"),
      METHOD(rebind_points, "sources, receivers"),
      METHOD(add_field, "name, view, axes"),
      METHOD(add_input, "name, view, axes"),
      METHOD(add_param, "name, type, value"),
      METHOD(add_table, "name, view"),
      METHOD(build, "contexts, shares"),
      METHOD(set_param, "name, type, value"),
      METHOD(set_tables, "names, views"),
      METHOD(rebind, "names, views"),
      METHOD(set_step, "step"),
      BARE_METHOD(use_parts),
      METHOD(run, "order, part, out"),
      BARE_METHOD(must_pause),
      METHOD(largest, "number"),
      METHOD(refuse, "error"),
      BARE_METHOD(info),
      BARE_METHOD(has_loops),
      BARE_METHOD(explain),
      {0}};
  return add_handle_class(module, "clmove._native.Stencil", sizeof(stencil_object), create,
                          methods) != NULL;
}
