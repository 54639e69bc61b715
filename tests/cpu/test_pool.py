import pytest

from whitecap._backends.cpu import pool


def test_a_failure_on_any_thread_reaches_the_caller():
    def work(first, stop):
        if stop == 100:
            raise MemoryError

    with pytest.raises(MemoryError):
        pool.over_range(work, 100, 3)
