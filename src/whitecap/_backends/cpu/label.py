"""`label` on the CPU."""

from ..._core.arrays import Array
from ..._core.neighbours import Labelling, rows_of
from ..seams import join_ends
from .runs import forest_of


def label(out: tuple[Array, Array], x: Array, params: Labelling) -> None:
    labels, count = out
    count[()] = forest_of(x, rows_of(x.shape, params.steps)).paint(labels, outside=0, step=1, background=0)
    if params.periodic:
        join_ends(labels, count, params)
