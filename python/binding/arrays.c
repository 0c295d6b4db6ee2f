/* Reads the memory and the layout of an array of PyOpenCL or NumPy. */
#include "arrays.h"

#include "foreign.h"

#include <string.h>

/* The start of what the capsule `__array_struct__` points to, as NumPy's array interface defines
 * it. The buffer protocol is not in the stable ABI of Python 3.10, and does not take times. */
typedef struct array_struct {
  int two, rank;
  char kind;
  int item_size, flags;
  intptr_t *shape, *strides;
  void *data;
} array_struct;

enum { ARRAY_STRUCT_WRITEABLE = 0x400 }; /* among its flags */

bool is_on_device(PyObject *array) { return PyObject_TypeCheck(array, foreign.device_array); }

static bool is_scalar(PyObject *given) {
  return PyObject_TypeCheck(given, foreign.host_scalar) || PyLong_Check(given) ||
         PyFloat_Check(given) || PyComplex_Check(given);
}

static bool check_unmasked(PyObject *array, const char *name) {
  PyObject *masked = import_name("numpy.ma", "MaskedArray");
  const int is_masked = masked ? PyObject_IsInstance(array, masked) : -1;
  Py_XDECREF(masked);
  if (is_masked > 0)
    PyErr_Format(PyExc_TypeError, "%s is a masked array; move its data and its mask separately",
                 name);
  return is_masked == 0;
}

static bool check_kind(PyObject *array, const char *name) {
  if (Py_TYPE(array) == foreign.host_array || is_on_device(array))
    return true;
  if (PyObject_TypeCheck(array, foreign.host_array))
    return check_unmasked(array, name);
  if (!is_scalar(array))
    return refuse_class(name, "must be a pyopencl.array.Array or a numpy.ndarray, not", array);
  const char *hint = strcmp(name, "src") == 0 ? "; fill, Fill and scatter take scalars" : "";
  PyErr_Format(PyExc_TypeError, "%s must be an array, not a scalar%s", name, hint);
  return false;
}

static bool read_dtype(PyObject *dtype, const char *name, size_t *element_size) {
  cl_bool has_objects = CL_FALSE;
  if (!read_attribute(dtype, attribute.itemsize, to_size, element_size) ||
      !read_attribute(dtype, attribute.hasobject, to_bool, &has_objects))
    return false;
  if (*element_size > 0 && !has_objects)
    return true;
  PyErr_Format(PyExc_TypeError, "%s has the dtype %S, %s", name, dtype,
               *element_size == 0 ? "whose elements have no bytes" : "which holds Python objects");
  return false;
}

static bool read_element_size(PyObject *array, const char *name, size_t *element_size) {
  PyObject *dtype = PyObject_GetAttr(array, attribute.dtype);
  const bool is_read = dtype && read_dtype(dtype, name, element_size);
  Py_XDECREF(dtype);
  return is_read;
}

static int to_character(PyObject *given, void *result) {
  *(Py_UCS4 *)result = PyUnicode_ReadChar(given, 0);
  return !PyErr_Occurred();
}

static clmv_type type_for(Py_UCS4 kind, size_t element_size) {
  /* A complex number is a pair of reals. */
  static const struct {
    Py_UCS4 kind;
    clmv_type type;
    size_t numbers;
  } types[] = {{'f', CLMV_TYPE_FLOAT, 1},  {'f', CLMV_TYPE_DOUBLE, 1}, {'f', CLMV_TYPE_HALF, 1},
               {'i', CLMV_TYPE_INT32, 1},  {'i', CLMV_TYPE_INT64, 1},  {'i', CLMV_TYPE_INT16, 1},
               {'i', CLMV_TYPE_INT8, 1},   {'u', CLMV_TYPE_UINT32, 1}, {'u', CLMV_TYPE_UINT64, 1},
               {'u', CLMV_TYPE_UINT16, 1}, {'u', CLMV_TYPE_UINT8, 1},  {'c', CLMV_TYPE_FLOAT, 2},
               {'c', CLMV_TYPE_DOUBLE, 2}, {'b', CLMV_TYPE_BOOL, 1}};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (types[i].kind == kind && types[i].numbers * clmv_type_size(types[i].type) == element_size)
      return types[i].type;
  return CLMV_TYPE_OPAQUE;
}

bool read_type(PyObject *dtype, clmv_view *view) {
  Py_UCS4 kind = 0;
  size_t element_size = 0;
  cl_bool is_native = CL_TRUE;
  if (!read_attribute(dtype, attribute.kind, to_character, &kind) ||
      !read_attribute(dtype, attribute.itemsize, to_size, &element_size) ||
      !read_attribute(dtype, attribute.isnative, to_bool, &is_native))
    return false;
  view->type = type_for(kind, element_size);
  view->swapped = view->type != CLMV_TYPE_OPAQUE && !is_native;
  return true;
}

/* The length of a shape, or -1. */
static int rank_of(PyObject *shape, const char *name) {
  const Py_ssize_t rank = PySequence_Size(shape);
  if (rank <= CLMV_MAX_AXES)
    return (int)rank;
  PyErr_Format(PyExc_ValueError, "%s has %zd axes; the limit is %d", name, rank, CLMV_MAX_AXES);
  return -1;
}

bool check_movable(PyObject *array, const char *name) {
  size_t element_size = 0;
  if (!check_kind(array, name) || !read_element_size(array, name, &element_size))
    return false;
  PyObject *shape = PyObject_GetAttr(array, attribute.shape);
  const bool fits = shape && rank_of(shape, name) >= 0;
  Py_XDECREF(shape);
  return fits;
}

/* Says whose number it was that has not fitted. Returns false. */
static bool blame_overflow(const char *name) {
  if (PyErr_ExceptionMatches(PyExc_OverflowError))
    PyErr_Format(PyExc_ValueError, "the shape, strides or offset of %s overflow 64 bits", name);
  return false;
}

static bool read_numbers(PyObject *sequence, int count, int64_t *numbers) {
  for (int i = 0; i < count; i++) {
    PyObject *number = PySequence_GetItem(sequence, i);
    const bool fits = number && to_int64(number, &numbers[i]);
    Py_XDECREF(number);
    if (!fits)
      return false;
  }
  return true;
}

bool read_shape(PyObject *shape, const char *name, clmv_view *view) {
  view->rank = rank_of(shape, name);
  return view->rank >= 0 && (read_numbers(shape, view->rank, view->shape) || blame_overflow(name));
}

bool read_axes(PyObject *shape, PyObject *strides, const char *name, clmv_view *view) {
  if (!read_shape(shape, name, view))
    return false;
  if (PySequence_Size(strides) != view->rank) {
    PyErr_Format(PyExc_ValueError, "%s has the shape %S and the strides %S", name, shape, strides);
    return false;
  }
  return read_numbers(strides, view->rank, view->strides) || blame_overflow(name);
}

static bool read_own_axes(PyObject *array, const char *name, clmv_view *view) {
  PyObject *shape = PyObject_GetAttr(array, attribute.shape);
  PyObject *strides = shape ? PyObject_GetAttr(array, attribute.strides) : NULL;
  const bool is_read = strides && read_axes(shape, strides, name, view);
  Py_XDECREF(strides);
  Py_XDECREF(shape);
  return is_read;
}

static int to_host_address(PyObject *capsule, void *result) {
  const array_struct *described = PyCapsule_GetPointer(capsule, NULL);
  if (described)
    *(void **)result = described->data;
  return described != NULL;
}

/* An array without elements may have None for its memory. */
static bool read_buffer(PyObject *memory, const char *name, cl_mem *buffer) {
  if (memory == Py_None)
    return true;
  if (!PyObject_TypeCheck(memory, foreign.memory_object))
    return refuse_class(name, "must be in a buffer, not in", memory);
  return read_attribute(memory, attribute.int_ptr, to_address, buffer);
}

static bool read_device_memory(PyObject *array, const char *name, clmv_view *view) {
  if (!read_attribute(array, attribute.offset, to_int64, &view->offset))
    return blame_overflow(name);
  PyObject *memory = PyObject_GetAttr(array, attribute.base_data);
  const bool is_read = memory && read_buffer(memory, name, &view->buffer);
  Py_XDECREF(memory);
  return is_read;
}

bool read_array(PyObject *array, const char *name, clmv_view *view) {
  view->struct_size = sizeof *view;
  if (!check_kind(array, name) || !read_element_size(array, name, &view->element_size) ||
      !read_own_axes(array, name, view))
    return false;
  if (is_on_device(array))
    return read_device_memory(array, name, view);
  return read_attribute(array, attribute.array_struct, to_host_address, &view->host);
}

int is_freely_writeable(PyObject *array) {
  PyObject *capsule = PyObject_GetAttr(array, attribute.array_struct);
  const array_struct *described = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
  int answer = -1;
  if (described)
    answer = (described->flags & ARRAY_STRUCT_WRITEABLE) && described->kind != 'V';
  Py_XDECREF(capsule);
  return answer;
}
