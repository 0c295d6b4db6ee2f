/* The module clmove._native_mpi: the calls of libclmove_mpi. It is a module of its own so that only
 * a program that uses a communicator loads MPI. It takes the objects of clmove._native. */
#include "mpi/library.h"
#include "view.h"

#include <clmove/clmove_mpi.h>

static struct {
  PyTypeObject *context, *halo, *stencil, *redistribution, *view;
} classes;

/* From mpi4py's `handle`. An MPI_Comm is a pointer in Open MPI, and an int in MPICH. */
static int to_comm(PyObject *given, void *result) {
  const uintptr_t number = (uintptr_t)PyLong_AsUnsignedLongLongMask(given);
  *(MPI_Comm *)result = (MPI_Comm)number; /* NOLINT(performance-no-int-to-ptr) */
  return !PyErr_Occurred();
}

static int to_optional_view(PyObject *given, void *result) {
  if (given == Py_None)
    return true;
  if (!check_class(given, classes.view))
    return false;
  *(const clmv_view **)result = &((view_object *)given)->view;
  return true;
}

static PyObject *build_halo(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *halo = NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  return none_if(PyArg_ParseTuple(arguments, "O!O&", classes.halo, &halo, to_comm, &comm) &&
                 WITHOUT_GIL(clmv_mpi_halo_build(pointer_of(halo), comm)));
}

static PyObject *build_stencil(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *stencil = NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  return none_if(PyArg_ParseTuple(arguments, "O!O&", classes.stencil, &stencil, to_comm, &comm) &&
                 WITHOUT_GIL(clmv_mpi_stencil_build(pointer_of(stencil), comm)));
}

/* A start has an entry for each axis of its view. */
static bool check_start(const c_array *start, const clmv_view *view) {
  return check_same_count(start, &(c_array){.count = view ? (size_t)view->rank : 0});
}

static PyObject *build_redistribution(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *empty = NULL, *context = NULL;
  const clmv_view *dst = NULL, *src = NULL;
  c_array dst_start = {0}, src_start = {0};
  MPI_Comm comm = MPI_COMM_NULL;
  clmv_redistribution made = NULL;
  const bool is_made =
      PyArg_ParseTuple(arguments, "O!O!O&O&O&O&O&", classes.redistribution, &empty, classes.context,
                       &context, to_optional_view, &dst, to_int64s, &dst_start, to_optional_view,
                       &src, to_int64s, &src_start, to_comm, &comm) &&
      check_start(&dst_start, dst) && check_start(&src_start, src) &&
      WITHOUT_GIL(clmv_mpi_redistribution_create(pointer_of(context), dst, dst_start.items, src,
                                                 src_start.items, comm, &made));
  if (is_made)
    ((handle *)empty)->pointer = made;
  PyMem_Free(dst_start.items);
  PyMem_Free(src_start.items);
  return none_if(is_made);
}

static PyObject *find_block(MPI_Comm comm, const c_array *shape, const c_array *shared) {
  const size_t axes = shape->count;
  int64_t *start = PyMem_Calloc(2 * axes, sizeof *start);
  if (!start)
    return PyErr_NoMemory();
  int64_t *count = start + axes;
  PyObject *block = NULL;
  if (WITHOUT_GIL(clmv_mpi_split(comm, shape->items, shared->items, start, count)))
    block = Py_BuildValue("NN", tuple_of(start, axes), tuple_of(count, axes));
  PyMem_Free(start);
  return block;
}

static PyObject *split(PyObject *Py_UNUSED(module), PyObject *arguments) {
  MPI_Comm comm = MPI_COMM_NULL;
  c_array shape = {0}, shared = {0};
  PyObject *block = NULL;
  if (PyArg_ParseTuple(arguments, "O&O&O&", to_comm, &comm, to_int64s, &shape, to_bools, &shared) &&
      check_same_count(&shape, &shared))
    block = find_block(comm, &shape, &shared);
  PyMem_Free(shape.items);
  PyMem_Free(shared.items);
  return block;
}

typedef cl_int dealing_call(clmv_context, cl_command_queue, const clmv_view *, const clmv_view *,
                            int, const int64_t *, int, MPI_Comm);

static PyObject *deal(dealing_call *call, PyObject *arguments) {
  PyObject *context = NULL;
  cl_command_queue queue = NULL;
  const clmv_view *dst = NULL, *src = NULL;
  c_array start = {0};
  int root = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  const bool is_dealt =
      PyArg_ParseTuple(arguments, "O!O&O&O&O&iO&", classes.context, &context, to_address, &queue,
                       to_optional_view, &dst, to_optional_view, &src, to_int64s, &start, &root,
                       to_comm, &comm) &&
      WITHOUT_GIL(
          call(pointer_of(context), queue, dst, src, (int)start.count, start.items, root, comm));
  PyMem_Free(start.items);
  return none_if(is_dealt);
}

static PyObject *scatter(PyObject *Py_UNUSED(module), PyObject *arguments) {
  return deal(clmv_mpi_scatter, arguments);
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *arguments) {
  return deal(clmv_mpi_gather, arguments);
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *context = NULL;
  cl_command_queue queue = NULL;
  const clmv_view *dst = NULL, *first = NULL, *second = NULL;
  int reduction = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  if (!PyArg_ParseTuple(arguments, "O!O&O&O&O&iO&", classes.context, &context, to_address, &queue,
                        to_optional_view, &dst, to_optional_view, &first, to_optional_view, &second,
                        &reduction, to_comm, &comm))
    return NULL;
  if (second)
    return none_if(WITHOUT_GIL(clmv_mpi_dot(pointer_of(context), queue, dst, first, second, comm)));
  return none_if(WITHOUT_GIL(
      clmv_mpi_reduce(pointer_of(context), queue, dst, first, (clmv_reduction)reduction, comm)));
}

static PyObject *library_name(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  return PyUnicode_FromString(CLMVI_MPI_NAME);
}

/* Two libraries of one family have the same handles, and then only mpi4py's has been started. */
static PyObject *is_our_world(PyObject *Py_UNUSED(module), PyObject *arguments) {
  MPI_Comm world = MPI_COMM_NULL;
  if (!PyArg_ParseTuple(arguments, "O&", to_comm, &world))
    return NULL;
  int started = 0;
  MPI_Initialized(&started);
  return PyBool_FromLong(started && world == MPI_COMM_WORLD);
}

static bool import_class(PyTypeObject **type, const char *name) {
  *type = (PyTypeObject *)import_name("clmove._native", name);
  return *type != NULL;
}

PyMODINIT_FUNC PyInit__native_mpi(void) {
  static PyMethodDef functions[] = {
      BARE_METHOD(library_name),
      METHOD(is_our_world, "world"),
      METHOD(build_halo, "halo, comm"),
      METHOD(build_stencil, "stencil, comm"),
      METHOD(build_redistribution, "empty, context, dst, dst_start, src, src_start, comm"),
      METHOD(split, "comm, shape, shared"),
      METHOD(scatter, "context, queue, dst, src, start, root, comm"),
      METHOD(gather, "context, queue, dst, src, start, root, comm"),
      METHOD(reduce, "context, queue, dst, first, second, reduction, comm"),
      {0}};
  static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                   .m_name = "clmove._native_mpi",
                                   .m_size = -1,
                                   .m_methods = functions};
  if (!import_class(&classes.context, "Context") || !import_class(&classes.halo, "Halo") ||
      !import_class(&classes.stencil, "Stencil") || !import_class(&classes.view, "View") ||
      !import_class(&classes.redistribution, "Redistribution"))
    return NULL;
  return PyModule_Create(&definition);
}
