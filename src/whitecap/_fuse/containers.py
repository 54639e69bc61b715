"""The lists and dicts among a call's arguments, and what the function does to them."""

import operator
from collections.abc import Callable, Collection
from typing import Any

CONTAINERS = (tuple, list, dict)
_Returned = Callable[[Any], Any]  # from what the function has stored to what the caller gets


def values_of(container: Any) -> list[Any]:
    """A copy, since another thread may add to the container."""
    return list(container.values() if isinstance(container, dict) else container)


def keyed(container: Any) -> dict[Any, Any]:
    """A copy of a dict, or a list's items by position."""
    return dict(container) if isinstance(container, dict) else dict(enumerate(container))


def are_same(first: Collection[Any], second: Collection[Any]) -> bool:
    return len(first) == len(second) and all(map(operator.is_, first, second))


class Watched:
    """A list or dict, and what the function gets for it: itself, or a copy with proxies for its arrays.

    Threads may share one, to gather their results, so only what has changed is ever written to it.
    """

    def __init__(self, given: Any, passed: Any) -> None:
        self._given, self._passed = given, passed
        self._keys, self._values = list(passed) if isinstance(passed, dict) else [], values_of(passed)

    def write_back(self, returned: _Returned) -> None:
        passed, values = self._passed, values_of(self._passed)
        if are_same(values, self._values) and (not self._keys or are_same(list(passed), self._keys)):
            return
        if passed is self._given:
            self._replace_proxies(returned)
        elif isinstance(passed, dict):
            self._update_dict(returned)
        else:
            self._update_list(values, returned)

    def _replace_proxies(self, returned: _Returned) -> None:
        old = set(map(id, self._values))
        for key, value in keyed(self._given).items():
            if id(value) not in old and (real := returned(value)) is not value:
                self._given[key] = real

    def _update_dict(self, returned: _Returned) -> None:
        given, before, now = self._given, dict(zip(self._keys, self._values, strict=True)), self._passed
        for key in before.keys() - now.keys():
            given.pop(key, None)
        for key, value in now.items():
            if key not in before or before[key] is not value:
                given[key] = returned(value)
        if not are_same([key for key in {**before, **now} if key in now], list(now)):  # some have moved
            for key in filter(given.__contains__, now):
                given[key] = given.pop(key)

    def _update_list(self, values: list[Any], returned: _Returned) -> None:
        given, count = self._given, len(self._values)
        if len(values) < count:
            given[:count] = list(map(returned, values))
            return
        for at, (before, now) in enumerate(zip(self._values, values, strict=False)):
            if now is not before:
                given[at : at + 1] = [returned(now)]
        given.extend(list(map(returned, values[count:])))
