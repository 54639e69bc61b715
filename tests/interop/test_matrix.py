"""Producers by consumers by layouts by dtypes, on the host, against the real libraries."""

import gc
import weakref

import numpy as np
import pytest

import whitecap as wc

from .libraries import DTYPES, HOST, LAYOUTS, load, sample

PRODUCERS = [name for name, library in HOST.items() if library.layouts]


def cells(producer, consumer):
    for layout in producer.layouts:
        for dtype in DTYPES:
            values = LAYOUTS[layout](sample(dtype))
            if producer.holds(values) and consumer.holds(values):
                yield f"{layout} {dtype}", lambda layout=layout, dtype=dtype: LAYOUTS[layout](sample(dtype))


def assert_same(found, expected, cell):
    assert (found.dtype.name, found.shape) == (expected.dtype.name, expected.shape), cell
    np.testing.assert_array_equal(found, expected, err_msg=cell)


@pytest.mark.parametrize("to", HOST)
@pytest.mark.parametrize("source", PRODUCERS)
def test_values_outlive_the_source_and_copy_means_what_it_says(source, to):
    producer, consumer = HOST[source], HOST[to]
    theirs, ours = load(producer.module), load(consumer.module)
    for cell, values in cells(producer, consumer):
        expected, shared = values(), {}
        for copy in (None, True, False):
            x = producer.make(theirs, values())
            try:
                y = wc.convert(x, consumer.target(ours), copy=copy)
            except ValueError as error:
                assert copy is False, cell
                assert "copy=False, but" in str(error), cell  # noqa: PT017
                shared[copy] = False
                continue
            if producer.address and consumer.address and expected.size and source != "arrow":
                shared[copy] = producer.address(theirs, x) == consumer.address(ours, y)
                assert copy is None or shared[copy] is not copy, cell
            del x
            litter = [
                np.full(n, 0x55, np.uint8) for n in (24, 96, expected.nbytes + 64, expected.nbytes + 128) * 4
            ]
            assert_same(consumer.read(ours, y), expected, cell)
            del litter
        if None in shared:
            assert shared[None] == shared[False], f"{cell}: the default must view whatever can be viewed"


VIEWS = {
    "torch": "plain transposed gaps flipped_single_row off_by_an_element line 0-d",
    "dlpack": "plain transposed gaps flipped_single_row off_by_an_element line 0-d",
    "jax": "plain transposed line 0-d",
    "tensorflow": "plain flipped_single_row line 0-d",
    "onnxruntime": "plain flipped_single_row off_by_an_element line 0-d",
}


@pytest.mark.parametrize("to", VIEWS)
def test_exactly_the_safe_layouts_are_shared(to):
    consumer = HOST[to]
    ours, shared = load(consumer.module), set()
    for layout, arrange in LAYOUTS.items():
        x = arrange(sample("float32"))
        if x.size and consumer.address(ours, wc.convert(x, consumer.target(ours))) == x.ctypes.data:
            shared.add(layout.replace(" ", "_"))
    assert shared == {*VIEWS[to].split(), "flipped_single_row"}


@pytest.mark.parametrize("to", ["numpy", "torch", "dlpack", "onnxruntime", "tvm_ffi", "memoryview", "open3d"])
@pytest.mark.parametrize("source", [name for name in HOST if HOST[name].is_immutable])
def test_no_write_reaches_an_immutable_source(source, to):
    producer, consumer = HOST[source], HOST[to]
    theirs, ours = load(producer.module), load(consumer.module)
    x = producer.make(theirs, sample("float32", (16,)))
    y = wc.convert(x, consumer.target(ours))
    is_shared = producer.address(theirs, x) == consumer.address(ours, y)
    assert is_shared == (to in ("numpy", "memoryview"))
    assert not is_shared or not np.asarray(y).flags.writeable


@pytest.mark.parametrize("to", [name for name in HOST if name != "numpy"])
def test_source_lives_exactly_as_long_as_its_view(to):
    consumer = HOST[to]
    x = sample("uint8", (64,) * max(consumer.ranks))
    alive, y = weakref.ref(x.base), wc.convert(x, consumer.target(load(consumer.module)), copy=False)
    del x
    assert alive() is not None
    del y
    if alive() is not None:  # JAX lets go at a collection
        gc.collect()
    assert alive() is None
