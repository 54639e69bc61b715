"""A pytest plugin for compute-sanitizer, which sees an overrun only if each array is its own allocation."""


def pytest_configure():
    import cupy

    cupy.cuda.set_allocator(None)
