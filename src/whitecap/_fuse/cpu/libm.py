"""The C library's functions, called lane by lane."""

from .control import Variables, counting, when
from .lanes import SINGLE, Lanes, where
from .memory import load, reserve, store


def by_lane(name: str, *arguments: Lanes) -> Lanes:
    code, dtype, count = arguments[0].code, arguments[0].dtype, arguments[0].count
    places = [reserve(code, count * dtype.itemsize) for _ in arguments]
    for place, argument in zip(places, arguments, strict=True):
        store(place, argument)
    with counting(0, places[0].like(count * dtype.itemsize), dtype.itemsize) as offset:
        scalars = [load(place + offset, dtype) for place in places]
        callee = name + "f" if dtype == SINGLE else name
        result = code.call(scalars[0].type, callee, *((each.type, each.name) for each in scalars))
        store(places[0] + offset, Lanes(code, dtype, 1, result))
    return load(places[0], dtype, count)


def mended(result: Lanes, is_rare: Lanes, name: str, *arguments: Lanes) -> Lanes:
    """Only the rare lanes change, so that no result depends on its neighbours."""
    held = Variables([result])
    with when(is_rare.any(), likely=False):
        held.set([where(is_rare, by_lane(name, *arguments), result)])
    return held.get()[0]
