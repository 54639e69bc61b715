"""Variables, branches and loops of the generated code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from .lanes import Lanes, Operand, Parts


class Variables:
    """Lanes that branches and loops may change. LLVM moves them from the stack to registers."""

    def __init__(self, initial: Sequence[Lanes]) -> None:
        self._places = [(each, each.code.reserve(each.type)) for each in initial]
        self.set(initial)

    def get(self) -> Parts:
        return tuple(
            Lanes(like.code, like.dtype, like.count, like.code.value(f"load {like.type}, ptr {place}"))
            for like, place in self._places
        )

    def set(self, values: Sequence[Lanes]) -> None:
        for value, (_, place) in zip(values, self._places, strict=True):
            value.code.do(f"store {value}, ptr {place}")


def when(condition: Lanes, likely: bool | None = None) -> AbstractContextManager[Callable[[], None]]:
    """An `if`. Calling what it yields starts the `else`."""
    return condition.code.branch(condition.name, likely)


@contextmanager
def counting(first: Operand, stop: Lanes, step: Operand = 1) -> Iterator[Lanes]:
    counter = Variables([stop.like(first)])
    with stop.code.repeat() as go_on_if:
        (index,) = counter.get()
        go_on_if((index < stop).name)
        yield index
        counter.set([index + step])
