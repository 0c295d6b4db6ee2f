/* The plain forms of the most frequent small calls, which need nothing of Python's lowering. A copy
 * is plain if both arrays have one dtype and one context, and the host can write dst element by
 * element. A stencil's `out` is plain if it gives some fields an array on the device. Python takes
 * all other forms, and words their refusals. */
#ifndef CLMOVE_BINDING_PLAIN_H
#define CLMOVE_BINDING_PLAIN_H

#include "errors.h"

bool add_plain_forms(PyObject *module);

/* Makes a plain copy, and returns its event. Returns None, with nothing done, for any other copy
 * and for host memory that NumPy does not own, which may be pinned. */
PyObject *copy_if_plain(clmv_context context, PyObject *queue, PyObject *dst, PyObject *src,
                        PyObject *wait_for);

#endif
