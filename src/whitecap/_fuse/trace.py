"""The operations that one call of a fused function has put off, and the memory that they work on."""

import sys
import threading
import weakref
from collections.abc import Sequence
from types import FrameType
from typing import Any, Protocol

from numpy.typing import NDArray

from .._core.arrays import Array
from .._interop.any_array import Deferred
from . import tuning
from .forms import Form
from .place import Place, form_of, share_memory
from .plan import Plan, plan_for
from .program import DTYPES
from .rules import GIVEN, Entry, NumPyDecides, Rule, Unfusable

_GIVEN = (GIVEN,)


class Block:
    """The memory of an array and its views. A new one has none until its tape has run."""

    __slots__ = ("__weakref__", "array", "is_shared", "is_written", "mirrors", "slot")

    def __init__(self, array: Array, slot: int | None) -> None:
        self.array = array
        self.slot = slot  # None unless the current tape uses it
        self.is_shared = False  # with code that is not traced, so that no use of it can be put off
        self.is_written = False
        # For views on a GPU that were lent to the host: the copy, and its bytes when it last matched.
        self.mirrors: dict[Form, tuple[NDArray[Any], bytes]] | None = None


class Traced(Deferred):
    """A view of a block. The subclass `Lazy` makes it behave as an array."""

    __slots__ = ("__weakref__", "_block", "_form", "_trace")

    def __init__(self, trace: "Trace", block: Block, form: Form) -> None:
        self._trace, self._block, self._form = trace, block, form

    @property
    def _is_open(self) -> bool:
        return self._trace.is_open


class Observer(Protocol):
    def began(self, trace: "Trace", args: Any, kwargs: dict[str, Any]) -> None:
        """Told what the function is about to get."""

    def ran(self, plan: Plan, blocks: dict[int, Block], scalars: list[Any]) -> None:
        """Told of each tape before it runs."""

    def broke(self, reason: str, frame: FrameType) -> None: ...


class Trace:
    def __init__(self, place: Place, proxy: type[Traced], observer: Observer | None) -> None:
        self.place, self.emitter, self.proxy, self.observer = place, place.emitter, proxy, observer
        self.is_open = True  # until the function has returned
        self.has_peeked = False  # at single elements, which needs no break
        self.arguments: list[Block] = []
        self.lock = threading.RLock()  # the function may start threads of its own
        self._mirrored: weakref.WeakSet[Block] | None = None
        self._cut: tuple[Any, int] | None = None  # where the last long tape ended
        self._start_tape()

    def _start_tape(self) -> None:
        self._tape: list[Entry] = []
        self._scalars: list[Any] = []
        self._blocks: dict[int, weakref.ref[Block]] = {}  # by slot; what nobody holds need not be stored
        self._arrays: dict[int, Array] = {}  # by slot, those that are in memory
        self._written: dict[Block, Array] = {}
        self._captured_bytes = 0

    def holding(self, array: Array, form: Form) -> Traced:
        """A proxy for an array that nothing else will touch."""
        return self.proxy(self, Block(array, None), form)

    def captured(self, array: Array) -> Traced:
        """A proxy for the present values of an array that plain code may change before the tape runs."""
        if array.dtype.newbyteorder("=") not in DTYPES:
            raise NumPyDecides(f"no kernel has {array.dtype}")
        if self._captured_bytes > tuning.MOST_CAPTURED_BYTES:
            self.run("the copies of arrays that are not arguments have grown large")
        elif any(share_memory(array, written) for written in self._written.values()):
            self.run("an array that is not an argument overlaps one that was written to")
        copy = self.place.snapshot(array)
        self._captured_bytes += copy.nbytes
        return self.holding(copy, form_of(copy))

    def record(self, rule: Rule, operands: Sequence[Any]) -> Any:
        """Puts off an operation on this trace's proxies and on scalars. Gives its result, if it has one."""
        with self.lock:
            if not self.is_open:
                raise Unfusable("the fused function has returned")
            tape, is_urgent = self._tape, False
            entry: Entry = (rule,)
            for position, scalar_type in rule.scalar_types:
                if scalar_type:
                    entry += (len(self._scalars),)
                    try:
                        self._scalars.append(scalar_type(operands[position]))
                    except OverflowError:
                        raise NumPyDecides("a Python integer is out of range") from None
                    continue
                block = operands[position]._block
                if block.slot is None:
                    is_urgent |= self._enter(block)
                entry += (block.slot,)
            slot, result = len(tape), None
            tape.append(entry)
            if rule.result:
                result = self.proxy(self, block := Block(None, slot), rule.result)
                self._blocks[slot] = weakref.ref(block)
            if is_urgent:
                self.run("an operand shares memory with an array that is not traced")
            elif slot >= tuning.LONG_TAPE:
                self._cut_if_due()
            return result

    def _enter(self, block: Block) -> bool:
        """Gives a slot to a block that is in memory, and says whether other code can see it."""
        if block.mirrors:
            self.take_back(block)
        slot = len(self._tape)
        self._arrays[slot], self._blocks[slot], block.slot = _memory(block), weakref.ref(block), slot
        self._tape.append(_GIVEN)
        return block.is_shared or bool(block.mirrors)

    def _cut_if_due(self) -> None:
        """A loop is cut at the same point of its body each time, so that its tapes share one plan."""
        frame = _users_frame()
        here = frame.f_code, frame.f_lasti
        if self._cut in (None, here) or len(self._tape) >= tuning.LONGEST_TAPE:
            self._cut = here
            self.run("so many operations are pending")

    def claim(self, block: Block) -> None:
        """Comes before any write. Plans know nothing of arguments that overlap, so those are not put off."""
        if not block.is_written and block in self.arguments:
            others = [each for each in self.arguments if each is not block]
            if aliases := [each for each in others if share_memory(each.array, block.array)]:
                self.run("an argument that overlaps another is written to")
                for each in (block, *aliases):
                    each.is_shared = True
        block.is_written = True

    def write(self, rule: Rule, target: Traced, source: Any) -> None:
        block = target._block
        with self.lock:
            if block.array is not None:
                self._written[block] = block.array
            self.record(rule, (target, source))
            self.lend_again(block)

    def is_readable(self, block: Block) -> bool:
        """Whether a block is in host memory, and up to date."""
        return self.place.is_host and block.array is not None and block not in self._written

    def run(self, reason: str | None) -> None:
        """Evaluates all that is pending and still needed."""
        with self.lock:
            tape, scalars, arrays, references = self._tape, self._scalars, self._arrays, self._blocks
            if tape:
                self._start_tape()
                live = {}
                for slot, reference in references.items():
                    if block := reference():
                        block.slot = None
                        if block.array is None:
                            live[slot] = block
                plan = plan_for(self.place, tuple(tape), tuple(live))
                if self.observer:
                    held = {slot: block for slot, each in references.items() if (block := each())}
                    self.observer.ran(plan, held, scalars)
                plan.run(arrays, scalars)
                for slot, block in live.items():
                    block.array = arrays[slot]
            if self.observer and reason:
                self.observer.broke(reason, _users_frame())

    def close(self) -> None:
        with self.lock:
            try:
                self.run(None)
            finally:
                self.is_open = False  # only now, since other threads then read its values
            for block in self._mirrored or ():
                self.take_back(block)
                block.mirrors = None
            self.arguments, self.observer = [], None

    def array(self, proxy: Traced) -> Array:
        """The real array, once its tape has run."""
        return self.place.shown(_memory(proxy._block), proxy._form)

    def values(self, proxy: Traced, reason: str | None) -> Any:
        """A proxy's values on the host, to be read at once."""
        self.run(reason)
        if self.place.is_host:
            return self.array(proxy)
        with self.place.current():
            self.take_back(proxy._block)
            host = self.place.library.to_numpy(self.array(proxy))
        return host[()] if proxy._form.is_scalar else host

    def lent(self, proxy: Traced, reason: str | None) -> Any:
        """A proxy's values on the host, for code that may keep them and write to them."""
        values, block, view = self.values(proxy, reason), proxy._block, proxy._form
        if view.is_scalar:
            return values
        if self.place.is_host:
            block.is_shared = True
            return values
        block.mirrors = block.mirrors or {}
        if view not in block.mirrors:
            mirror = values.copy(order="K")
            mirror.flags.writeable = view.is_writable
            block.mirrors[view] = mirror, mirror.tobytes()
            if self._mirrored is None:
                self._mirrored = weakref.WeakSet()
            self._mirrored.add(block)
        return block.mirrors[view][0]

    def take_back(self, block: Block) -> None:
        """Uploads what the host has written to a block's mirrors, and drops those that it has let go."""
        if not block.mirrors:
            return
        has_changed = False
        for view, (mirror, known) in list(block.mirrors.items()):
            if mirror.tobytes() != known:
                self.place.library.store(self.place.view(block.array, view), self.place.brought(mirror))
                has_changed = block.is_written = True
        del mirror
        block.mirrors = {view: pair for view, pair in block.mirrors.items() if sys.getrefcount(pair[0]) > 2}
        if has_changed:
            self.lend_again(block)

    def lend_again(self, block: Block) -> None:
        """Brings a block's mirrors up to date."""
        for view, (mirror, _) in (mirrors := block.mirrors or {}).items():
            mirror.flags.writeable = True
            mirror[...] = self.place.library.to_numpy(self.place.view(block.array, view))
            mirror.flags.writeable = view.is_writable
            mirrors[view] = mirror, mirror.tobytes()


def _memory(block: Block) -> Array:
    if block.array is None:
        raise RuntimeError("this array has no values, because an error stopped the kernels that compute it")
    return block.array


def _users_frame() -> FrameType:
    """The innermost frame that is neither whitecap's nor NumPy's."""
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in ("whitecap", "numpy"):
        frame = frame.f_back
    return frame
