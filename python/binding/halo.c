/* The class Halo: a clmv_halo. */
#include "base/for_python.h"
#include "objects.h"
#include "options.h"
#include "order.h"

static PyTypeObject *halo_class;

int to_halo(PyObject *given, void *result) { return read_handle(given, halo_class, result); }

/* ---- Making one ---- */

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  clmv_context context = NULL;
  clmv_halo_options options = {.struct_size = sizeof options};
  clmv_halo halo = NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  const bool created = self &&
                       PyArg_ParseTuple(arguments, "O&O&i", to_context, &context, to_bool,
                                        &options.faces_only, &options.device_shape) &&
                       WITHOUT_GIL(clmv_halo_create(context, &options, &halo));
  return adopt_handle(self, created, halo);
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_halo halo = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_halo_release(halo)));
}

static PyObject *add_field(PyObject *self, PyObject *arguments) {
  const clmv_view *view = NULL;
  PyObject *axes = NULL;
  clmv_field_options options;
  return none_if(PyArg_ParseTuple(arguments, "O&O", to_view, &view, &axes) &&
                 read_field_options(axes, view, &options) &&
                 WITHOUT_GIL(clmv_halo_add_field(pointer_of(self), view, &options)));
}

static PyObject *set_grid(PyObject *self, PyObject *arguments) {
  c_array blocks = {0}, periodic = {0};
  int rank = 0;
  const bool is_set =
      PyArg_ParseTuple(arguments, "O&O&i", to_ints, &blocks, to_bools, &periodic, &rank) &&
      check_same_count(&blocks, &periodic) &&
      WITHOUT_GIL(clmv_halo_set_grid(pointer_of(self), (int)blocks.count, blocks.items,
                                     periodic.items, rank));
  PyMem_Free(blocks.items);
  PyMem_Free(periodic.items);
  return none_if(is_set);
}

static PyObject *set_neighbour(PyObject *self, PyObject *arguments) {
  c_array direction = {0};
  int rank = 0;
  const bool is_set = PyArg_ParseTuple(arguments, "O&i", to_ints, &direction, &rank) &&
                      WITHOUT_GIL(clmv_halo_set_neighbour(pointer_of(self), (int)direction.count,
                                                          direction.items, rank));
  PyMem_Free(direction.items);
  return none_if(is_set);
}

static PyObject *build(PyObject *self, PyObject *Py_UNUSED(none)) {
  return none_if(WITHOUT_GIL(clmv_halo_build(pointer_of(self))));
}

static PyObject *rebind(PyObject *self, PyObject *arguments) {
  c_array views = {0};
  const bool is_rebound = PyArg_ParseTuple(arguments, "O&", to_views, &views) &&
                          WITHOUT_GIL(clmv_halo_rebind(pointer_of(self), views.count, views.items));
  PyMem_Free(views.items);
  return none_if(is_rebound);
}

/* ---- Exchanges ---- */

typedef cl_int exchange_call(clmv_halo, cl_command_queue, const clmv_halo_selection *, cl_uint,
                             const cl_event *, cl_event *);
typedef cl_int stage_call(clmv_halo, cl_command_queue, const clmv_halo_selection *, clmv_stage,
                          cl_uint, const cl_event *, cl_event *);

static PyObject *exchange(exchange_call *call, PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  selection part = {0};
  cl_event event = NULL;
  const bool is_enqueued =
      PyArg_ParseTuple(arguments, "O&O&", to_order, &place, to_selection, &part) &&
      WITHOUT_GIL(call(pointer_of(self), place->queue, &part.chosen, LINK(place, &event)));
  PyMem_Free(part.fields.items);
  return is_enqueued ? conclude(place, event) : NULL;
}

static PyObject *run_stage(stage_call *call, PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  selection part = {0};
  clmv_stage stage = CLMV_STAGE_UPDATE;
  cl_event event = NULL;
  const bool is_enqueued =
      PyArg_ParseTuple(arguments, "O&O&i", to_order, &place, to_selection, &part, &stage) &&
      WITHOUT_GIL(call(pointer_of(self), place->queue, &part.chosen, stage, LINK(place, &event)));
  PyMem_Free(part.fields.items);
  return is_enqueued ? conclude(place, event) : NULL;
}

static PyObject *update(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_update, self, arguments);
}

static PyObject *begin(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_begin, self, arguments);
}

static PyObject *accumulate(PyObject *self, PyObject *arguments) {
  return exchange(clmv_enqueue_halo_accumulate, self, arguments);
}

static PyObject *pack(PyObject *self, PyObject *arguments) {
  return run_stage(clmv_enqueue_halo_pack, self, arguments);
}

static PyObject *unpack(PyObject *self, PyObject *arguments) {
  return run_stage(clmv_enqueue_halo_unpack, self, arguments);
}

static PyObject *end(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  cl_event event = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_order, &place) ||
      !WITHOUT_GIL(clmv_enqueue_halo_end(pointer_of(self), place->queue, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *refuse(PyObject *self, PyObject *arguments) {
  const char *call = NULL;
  refusal error = {0};
  const bool goes_on =
      PyArg_ParseTuple(arguments, "sO&", &call, to_refusal, &error) &&
      WITHOUT_GIL(clmv_impl_halo_refuse(pointer_of(self), call, error.status, error.sentence));
  Py_XDECREF(error.owner);
  return none_if(goes_on);
}

/* ---- Queries ---- */

/* The entries beyond the grid's axes are zero. */
typedef struct region {
  int64_t start[CLMV_MAX_GRID_AXES], count[CLMV_MAX_GRID_AXES];
} region;

static PyObject *pair_of(const region *cells) {
  return Py_BuildValue("NN", tuple_of(cells->start, CLMV_MAX_GRID_AXES),
                       tuple_of(cells->count, CLMV_MAX_GRID_AXES));
}

static PyObject *interior(PyObject *self, PyObject *arguments) {
  size_t field = 0;
  region cells = {0};
  if (!PyArg_ParseTuple(arguments, "O&", to_size, &field) ||
      !WITHOUT_GIL(clmv_halo_get_interior(pointer_of(self), field, cells.start, cells.count)))
    return NULL;
  return pair_of(&cells);
}

static PyObject *rim(PyObject *self, PyObject *arguments) {
  size_t field = 0;
  int axis = 0, side = 0;
  region cells = {0};
  if (!PyArg_ParseTuple(arguments, "O&ii", to_size, &field, &axis, &side) ||
      !WITHOUT_GIL(
          clmv_halo_get_rim(pointer_of(self), field, axis, side, cells.start, cells.count)))
    return NULL;
  return pair_of(&cells);
}

static PyObject *info(PyObject *self, PyObject *arguments) {
  selection part = {0};
  clmv_stage stage = CLMV_STAGE_UPDATE;
  clmv_halo_info facts = {.struct_size = sizeof facts};
  const bool is_known =
      PyArg_ParseTuple(arguments, "O&i", to_selection, &part, &stage) &&
      WITHOUT_GIL(clmv_halo_get_info(pointer_of(self), &part.chosen, stage, &facts));
  PyMem_Free(part.fields.items);
  if (!is_known)
    return NULL;
  return Py_BuildValue(
      "{s:n,s:n,s:N,s:N}", "launches", (Py_ssize_t)(facts.pack_launches + facts.unpack_launches),
      "messages", (Py_ssize_t)facts.messages, "send_buffer", PyLong_FromVoidPtr(facts.send_buffer),
      "receive_buffer", PyLong_FromVoidPtr(facts.receive_buffer));
}

static PyObject *message(PyObject *self, PyObject *arguments) {
  selection part = {0};
  clmv_stage stage = CLMV_STAGE_UPDATE;
  size_t index = 0;
  clmv_halo_message found = {.struct_size = sizeof found};
  const bool is_known =
      PyArg_ParseTuple(arguments, "O&iO&", to_selection, &part, &stage, to_size, &index) &&
      WITHOUT_GIL(clmv_halo_get_message(pointer_of(self), &part.chosen, stage, index, &found));
  PyMem_Free(part.fields.items);
  if (!is_known)
    return NULL;
  return Py_BuildValue("i(nn)(nn)", found.rank, (Py_ssize_t)found.send_offset,
                       (Py_ssize_t)found.send_bytes, (Py_ssize_t)found.receive_offset,
                       (Py_ssize_t)found.receive_bytes);
}

static PyObject *explain(PyObject *self, PyObject *Py_UNUSED(none)) {
  const char *text = NULL;
  if (!WITHOUT_GIL(clmv_halo_explain(pointer_of(self), &text)))
    return NULL;
  return PyUnicode_FromString(text);
}

bool add_halo(PyObject *module) {
  static PyMethodDef methods[] = {BARE_METHOD(release),
                                  METHOD(add_field, "view, axes"),
                                  METHOD(set_grid, "blocks, periodic, rank"),
                                  METHOD(set_neighbour, "direction, rank"),
                                  BARE_METHOD(build),
                                  METHOD(rebind, "views"),
                                  METHOD(update, "order, selection"),
                                  METHOD(begin, "order, selection"),
                                  METHOD(accumulate, "order, selection"),
                                  METHOD(pack, "order, selection, stage"),
                                  METHOD(unpack, "order, selection, stage"),
                                  METHOD(end, "order"),
                                  METHOD(refuse, "call, error"),
                                  METHOD(interior, "field"),
                                  METHOD(rim, "field, axis, side"),
                                  METHOD(info, "selection, stage"),
                                  METHOD(message, "selection, stage, index"),
                                  BARE_METHOD(explain),
                                  {0}};
  halo_class = add_handle_class(module, "clmove._native.Halo", sizeof(handle), create, methods);
  return halo_class != NULL;
}
