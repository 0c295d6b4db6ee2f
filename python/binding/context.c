/* The class Context: a clmv_context, with its pinned memory and the one-shot calls. */
#include "foreign.h"
#include "objects.h"
#include "options.h"
#include "order.h"
#include "plain.h"

static PyTypeObject *context_class;

int to_context(PyObject *given, void *result) { return read_handle(given, context_class, result); }

static int to_context_or_null(PyObject *given, void *result) {
  return given == Py_None || to_context(given, result);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
  cl_context opencl = NULL;
  cl_device_id device = NULL;
  clmv_context_options options = {.struct_size = sizeof options};
  clmv_context context = NULL;
  PyObject *self = PyType_GenericAlloc(type, 0);
  const bool created =
      self &&
      PyArg_ParseTuple(arguments, "O&O&O&O&O&O&", to_address, &opencl, to_address, &device, to_size,
                       &options.threads, to_size, &options.staging_bytes, to_size,
                       &options.mailbox_bytes, to_context_or_null, &options.predecessor) &&
      WITHOUT_GIL(clmv_context_create(opencl, device, &options, &context));
  return adopt_handle(self, created, context);
}

static PyObject *release(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_context context = take_handle(self);
  return none_if(WITHOUT_GIL(clmv_context_release(context)));
}

static PyObject *info(PyObject *self, PyObject *Py_UNUSED(none)) {
  clmv_context_info facts = {.struct_size = sizeof facts};
  if (!WITHOUT_GIL(clmv_context_get_info(pointer_of(self), &facts)))
    return NULL;
  return Py_BuildValue("{s:n,s:n,s:N}", "threads", (Py_ssize_t)facts.threads, "staging_bytes",
                       (Py_ssize_t)facts.staging_bytes, "checks_indices",
                       PyBool_FromLong(facts.checks_indices));
}

static PyObject *host_alloc(PyObject *self, PyObject *arguments) {
  size_t bytes = 0;
  void *host = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_size, &bytes) ||
      !WITHOUT_GIL(clmv_host_alloc(pointer_of(self), bytes, &host)))
    return NULL;
  return PyLong_FromVoidPtr(host);
}

static PyObject *host_free(PyObject *self, PyObject *arguments) {
  void *host = NULL;
  return none_if(PyArg_ParseTuple(arguments, "O&", to_address, &host) &&
                 WITHOUT_GIL(clmv_host_free(pointer_of(self), host)));
}

static PyObject *try_copy(PyObject *self, PyObject *arguments) {
  PyObject *queue = NULL, *dst = NULL, *src = NULL, *wait_for = NULL;
  if (!PyArg_ParseTuple(arguments, "OOOO", &queue, &dst, &src, &wait_for))
    return NULL;
  return copy_if_plain(pointer_of(self), queue, dst, src, wait_for);
}

static PyObject *move(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  move_arguments part;
  cl_event event = NULL;
  if (!PyArg_ParseTuple(arguments, "O&O&", to_order, &place, to_move, &part) ||
      !WITHOUT_GIL(clmv_enqueue_move(pointer_of(self), place->queue, part.dst, part.src,
                                     &part.options, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *fill(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  const clmv_view *dst = NULL;
  PyObject *given = NULL;
  const void *value = NULL;
  cl_event event = NULL;
  if (!PyArg_ParseTuple(arguments, "O&O&O", to_order, &place, to_view, &dst, &given) ||
      !read_bytes(given, dst->element_size, &value) ||
      !WITHOUT_GIL(
          clmv_enqueue_fill(pointer_of(self), place->queue, dst, value, LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *reduce(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  const clmv_view *dst = NULL, *first = NULL, *second = NULL;
  int reduction = 0;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&i", to_order, &place, to_view, &dst, to_view, &first,
                        to_view_or_null, &second, &reduction))
    return NULL;
  clmv_context context = pointer_of(self);
  cl_event event = NULL;
  if (!WITHOUT_GIL(
          second ? clmv_enqueue_dot(context, place->queue, dst, first, second, LINK(place, &event))
                 : clmv_enqueue_reduce(context, place->queue, dst, first, (clmv_reduction)reduction,
                                       LINK(place, &event))))
    return NULL;
  return conclude(place, event);
}

static PyObject *copy_across(PyObject *self, PyObject *arguments) {
  const order *place = NULL;
  const clmv_view *dst = NULL, *src = NULL;
  clmv_context src_context = NULL;
  cl_command_queue src_queue = NULL;
  return none_if(
      PyArg_ParseTuple(arguments, "O&O&O&O&O&", to_order, &place, to_view, &dst, to_context,
                       &src_context, to_queue, &src_queue, to_view, &src) &&
      WITHOUT_GIL(clmv_copy_across(pointer_of(self), place->queue, dst, src_context, src_queue, src,
                                   place->wait_count, place->wait_list)));
}

static PyObject *check_indices(PyObject *self, PyObject *arguments) {
  PyObject *given = NULL;
  cl_command_queue queue = NULL;
  return none_if(PyArg_ParseTuple(arguments, "O", &given) &&
                 (given == Py_None || to_queue(given, &queue)) &&
                 WITHOUT_GIL(clmv_context_check_indices(pointer_of(self), queue, NULL)));
}

static PyObject *check_layout(PyObject *self, PyObject *arguments) {
  const char *source = NULL, *options = NULL, *name = NULL;
  size_t size = 0;
  c_array names = {0}, offsets = {0}, sizes = {0};
  const bool matches =
      PyArg_ParseTuple(arguments, "yyyO&O&O&O&", &source, &options, &name, to_size, &size, to_texts,
                       &names, to_sizes, &offsets, to_sizes, &sizes) &&
      check_same_count(&names, &offsets) && check_same_count(&names, &sizes) &&
      WITHOUT_GIL(clmv_check_layout(pointer_of(self), source, options, name, size, names.count,
                                    names.items, offsets.items, sizes.items));
  PyMem_Free(names.items);
  PyMem_Free(offsets.items);
  PyMem_Free(sizes.items);
  return none_if(matches);
}

/* PyOpenCL would make an object for each. */
static PyObject *addresses_of(PyObject *Py_UNUSED(module), PyObject *arguments) {
  cl_command_queue queue = NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_queue, &queue))
    return NULL;
  cl_context opencl = NULL;
  cl_device_id device = NULL;
  if (clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL) ||
      clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL)) {
    PyErr_SetString(PyExc_ValueError, "queue is not valid: its driver tells no context or device");
    return NULL;
  }
  return Py_BuildValue("NN", PyLong_FromVoidPtr(opencl), PyLong_FromVoidPtr(device));
}

bool add_context(PyObject *module) {
  static PyMethodDef functions[] = {METHOD(addresses_of, "queue"), {0}};
  static PyMethodDef methods[] = {
      BARE_METHOD(release),
      BARE_METHOD(info),
      METHOD(host_alloc, "size"),
      METHOD(host_free, "address"),
      METHOD(try_copy, "queue, dst, src, wait_for"),
      METHOD(move, "order, part"),
      METHOD(fill, "order, dst, value"),
      METHOD(reduce, "order, dst, first, second, reduction"),
      METHOD(copy_across, "order, dst, src_context, src_queue, src"),
      METHOD(check_indices, "queue"),
      METHOD(check_layout, "source, options, name, size, names, offsets, sizes"),
      {0}};
  context_class =
      add_handle_class(module, "clmove._native.Context", sizeof(handle), create, methods);
  return context_class && PyModule_AddFunctions(module, functions) == 0;
}
