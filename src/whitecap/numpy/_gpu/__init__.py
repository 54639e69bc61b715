"""`whitecap.numpy` on a GPU: CuPy, taught to take what NumPy takes. Imported only if a GPU is usable."""

from .methods import add_methods

add_methods()
