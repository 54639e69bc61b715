"""The primitives, one a file: result shape and dtype, reach across chunks, gradient.

Beside them is the array code that they and the public functions share.
"""
