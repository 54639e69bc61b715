"""TensorFlow tensors and variables. It names no stream, and aborts on memory that is not aligned."""

from typing import Any

import tensorflow as tf

from ..buffer import Buffer
from ..capsules import consume
from .kind import Kind, Layout
from .protocols import CAPSULE


class _TensorFlow(Kind):
    title = "TensorFlow"
    layout = Layout.C_ORDER
    needs_wide_alignment = True

    def describe(self, x: Any) -> Buffer:
        if not tf.executing_eagerly() or tf.is_symbolic_tensor(x):
            raise TypeError(
                "a symbolic tensor has no values; call whitecap eagerly, or through tf.numpy_function"
            )
        if not (x.dtype.is_numeric or x.dtype.is_bool):
            raise TypeError(f"a tensor of {x.dtype.name} holds no numbers")
        tensor = tf.convert_to_tensor(x)
        return consume(tf.experimental.dlpack.to_dlpack(tensor), tensor)._replace(is_writable=False)

    def view(self, buffer: Buffer) -> Any:
        return tf.experimental.dlpack.from_dlpack(CAPSULE.view(buffer))


TENSORFLOW = _TensorFlow()
