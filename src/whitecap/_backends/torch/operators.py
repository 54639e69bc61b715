"""Each primitive as an operator, `torch.ops.whitecap.<name>`, which is how torch's graphs hold it.

An operator takes the tensors among the operands, and a text with the other operands and the parameters.
"""

import functools
from typing import Any

import torch

from ..._core.arrays import Array
from ..._core.memo import made_once
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.torch import TORCH, TORCH_DTYPES, without_autocast
from ..._interop.torch_graphs.arguments import specialised
from ..._interop.torch_graphs.notation import read, written
from ..._interop.torch_graphs.whole_call import TAGS
from . import run
from .kernels import run_on_memory

_LIBRARY = torch.library.Library("whitecap", "FRAGMENT")


def call(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    results = operator_of(primitive)(*arguments_for(primitive, operands, params))
    if isinstance(primitive.result(tuple(operands[0].shape), params), list):
        return tuple(results or ())
    return results[0]


def arguments_for(primitive: Primitive[Params], operands: Operands, params: Params) -> tuple[Any, ...]:
    tensors, text = written((tuple(operands), params))
    return *tensors[: primitive.changes], tensors[primitive.changes :], text


@made_once
def operator_of(primitive: Primitive[Any]) -> Any:
    """Defined when it is first needed, so that a new primitive has nothing to declare."""
    name, results = primitive.name, "()" if primitive.changes else "Tensor[]"
    changed = "".join(f"Tensor(a{number}!) changed{number}, " for number in range(primitive.changes))
    _LIBRARY.define(f"{name}({changed}Tensor[] tensors, str text) -> {results}", tags=TAGS)
    operator = getattr(torch.ops.whitecap, name).default
    for device in ("CPU", "CUDA"):
        _LIBRARY.impl(name, functools.partial(_kernel, primitive), device)
    _LIBRARY.impl(name, functools.partial(_autograd, primitive, operator), "Autograd")
    torch.library.register_fake(operator, functools.partial(_fake, primitive), lib=_LIBRARY)
    return operator


def _operands_and_params(arguments: tuple[Any, ...]) -> tuple[Operands, Any]:
    *changed, tensors, text = arguments
    return read([*changed, *tensors], text)


def _listed(primitive: Primitive[Any], result: Array) -> list[Array] | None:
    if primitive.changes:
        return None
    return list(result) if isinstance(result, tuple) else [result]


def _kernel(primitive: Primitive[Any], *arguments: Any) -> list[Array] | None:
    return _listed(primitive, run_on_memory(primitive, *_operands_and_params(arguments)))


def _fake(primitive: Primitive[Any], *arguments: Any) -> list[Array] | None:
    (data, *_), params = _operands_and_params(arguments)
    results = primitive.results(tuple(map(int, data.shape)), params)
    return _listed(primitive, tuple(data.new_empty(shape, dtype=TORCH_DTYPES[dt]) for shape, dt in results))


def _autograd(primitive: Primitive[Any], operator: Any, *arguments: Any) -> list[Array] | None:
    """With gradients, it takes the path of any other call, which comes back here with them switched off."""
    operands, params = _operands_and_params(arguments)
    if any(isinstance(each, torch.Tensor) and TORCH.tracks_gradient(each) for each in operands):
        with without_autocast():
            return _listed(primitive, run(primitive, specialised(operands), params))
    with torch._C._AutoDispatchBelowAutograd():
        return operator(*arguments)
