/* The classes of PyOpenCL and NumPy, and their attributes. The binding uses their documented
 * Python interface alone, so it needs the headers of neither, and works with any version. */
#ifndef CLMOVE_BINDING_FOREIGN_H
#define CLMOVE_BINDING_FOREIGN_H

#include "arguments.h"

/* Set once, when the module is imported. */
extern struct foreign {
  PyTypeObject *device_array, *memory_object, *queue, *event, *nanny_event;
  PyTypeObject *host_array, *host_scalar;
  PyObject *event_from_int_ptr;
} foreign;

/* Interned, so that looking one up takes no hashing. */
extern struct attribute {
  PyObject *dtype, *shape, *strides;                  /* of any array */
  PyObject *base_data, *context, *events, *offset;    /* of one on a device */
  PyObject *array_struct, *base;                      /* of one on the host */
  PyObject *hasobject, *isnative, *itemsize, *kind;   /* of a dtype */
  PyObject *command_execution_status, *command_queue; /* of an event */
  PyObject *flush, *int_ptr, *name;
} attribute;

bool import_foreign(void);

bool read_attribute(PyObject *object, PyObject *name, converter *convert, void *result);

/* A converter from a pyopencl.CommandQueue, which is an argument called queue. */
int to_queue(PyObject *given, void *result);

/* Raises a TypeError that ends in the name of the class of `given`. Returns false. */
bool refuse_class(const char *subject, const char *words, PyObject *given);

#endif
