"""One function in LLVM's text form. Writing text is several times faster than `llvmlite.ir`."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager

NAME = "fused"
_WEIGHTS = {None: "", True: ", !prof !0", False: ", !prof !1"}


class Function:
    def __init__(self, parameters: list[str]) -> None:
        """Each is a type and a name, such as "i64 %first"."""
        self._parameters = ", ".join(parameters)
        self._serials = itertools.count()
        self._declarations: dict[str, None] = {}
        self._stack: list[str] = []
        self._lines: list[str] = []

    def do(self, instruction: str) -> None:
        self._lines.append(f"  {instruction}")

    def value(self, instruction: str) -> str:
        name = f"%v{next(self._serials)}"
        self.do(f"{name} = {instruction}")
        return name

    def call(self, result: str, callee: str, *arguments: tuple[str, str]) -> str:
        """Each argument is a type and a value."""
        self._declarations[f"declare {result} @{callee}({', '.join(kind for kind, _ in arguments)})"] = None
        return self.value(f"call {result} @{callee}({', '.join(map(' '.join, arguments))})")

    def reserve(self, kind: str) -> str:
        """A pointer to a place on the stack."""
        name = f"%s{next(self._serials)}"
        self._stack.append(f"  {name} = alloca {kind}, align 64")
        return name

    def reserve_bytes(self, size: int) -> str:
        """The same as an integer, which any later code may use."""
        place = self.reserve(f"[{size} x i8]")
        self._stack.append(f"  {place}.address = ptrtoint ptr {place} to i64")
        return f"{place}.address"

    @contextmanager
    def branch(self, condition: str, likely: bool | None) -> Iterator[Callable[[], None]]:
        """What follows runs if the condition holds, and after a call of the yielded function, if not."""
        then, otherwise, end = self._labels("then", "else", "end")
        self.do(f"br i1 {condition}, label %{then}, label %{otherwise}{_WEIGHTS[likely]}")
        self._lines.append(f"{then}:")
        waiting = [otherwise]

        def turn() -> None:
            self._jump(end, waiting.pop())

        yield turn
        if waiting:
            turn()
        self._jump(end, end)

    @contextmanager
    def repeat(self) -> Iterator[Callable[[str], None]]:
        """What follows runs again and again. The yielded function leaves unless its condition holds."""
        top, body, end = self._labels("loop", "body", "done")
        self._jump(top, top)

        def go_on_if(condition: str) -> None:
            self.do(f"br i1 {condition}, label %{body}, label %{end}")
            self._lines.append(f"{body}:")

        yield go_on_if
        self._jump(top, end)

    def text(self) -> str:
        """As a kernel, which has no result."""
        return self._text(f"void @{NAME}({self._parameters})", "void")

    def inlined_text(self, name: str, kind: str, result: str) -> str:
        """As a part of other code, to which it returns a value of this type."""
        return self._text(f"{kind} @{name}({self._parameters}) alwaysinline", f"{kind} {result}")

    def _text(self, head: str, returned: str) -> str:
        return "\n".join(
            [
                f"define {head} nounwind {{",
                *self._stack,
                *self._lines,
                f"  ret {returned}\n}}",
                *self._declarations,
                '!0 = !{!"branch_weights", i32 100, i32 1}',
                '!1 = !{!"branch_weights", i32 1, i32 1000}\n',
            ]
        )

    def _labels(self, *names: str) -> list[str]:
        serial = next(self._serials)
        return [f"{name}{serial}" for name in names]

    def _jump(self, target: str, following: str) -> None:
        self.do(f"br label %{target}")
        self._lines.append(f"{following}:")
