"""The host time of small calls from Python, beside PyOpenCL's."""
