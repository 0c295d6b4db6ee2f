"""Queues of other contexts."""

import pyopencl as cl

# Intel's runtime disowns a context that only its queues refer to.
_contexts = []


def queue_elsewhere(devices):
    _contexts.append(cl.Context(devices))
    return cl.CommandQueue(_contexts[-1])
