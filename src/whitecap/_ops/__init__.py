"""The primitives, one a file: result shape and dtype, reach across chunks, gradient."""
