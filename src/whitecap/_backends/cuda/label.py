"""Launches `label` on the GPU."""

from ..._core.arrays import Array
from ..._core.neighbours import Labelling
from ..seams import join_ends
from . import runs, runtime
from .signal import words


def label(out: tuple[Array, Array], x: Array, params: Labelling) -> None:
    labels, count = out
    plan = runs.plan_for(x.shape, x.dtype, labels.dtype, params.steps)
    forest = runs.forest_of(x, plan)
    runtime.launch(plan.rank, forest.fields)
    runtime.launch(plan.total, words(forest.objects, runtime.address(count), plan.chunks))
    forest.paint(labels, 0)
    if params.periodic:
        join_ends(labels, count, params)
