"""`f[shape](...)`: whole arrays, atomic addition, local arrays and the checked mode."""

import collections

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.kinds import on
from whitecap import kernel

rng = np.random.default_rng(1)
Weights = collections.namedtuple("Weights", "centre sides")


@kernel
def laplacian(i, j, image, out, weights):
    height, width = image.shape
    sides = image[i - 1, j] + image[(i + 1) % height, j] + image[i][j - 1] + image[i][(j + 1) % width]
    out[i, j] = weights.centre * image[i, j] + weights.sides * sides


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ">f4"])
def test_neighbours_into_a_strided_output(kind, dtype):
    image = rng.integers(0, 99, (41, 33)).astype(np.float32)
    whole = kind.wrap(np.zeros((41, 66), dtype))
    laplacian[image.shape](kind.wrap(image), whole[:, ::2], weights=Weights(-4, 1.0))
    sides = sum(np.roll(image, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    assert_array_equal(kind.unwrap(whole)[:, ::2], sides - 4 * image)
    assert not kind.unwrap(whole)[:, 1::2].any()


def test_atomic_additions_lose_nothing(kind):
    @kernel
    def tally(i, bins, counts, singles, doubles, tickets):
        tickets[i] = kernel.atomic_add(counts, bins[i], 1)
        kernel.atomic_add(singles, (0, bins[i]), 0.5)
        kernel.atomic_add(doubles, -1, i)

    bins = rng.integers(0, 3, 2_000_000)
    outs = [np.zeros(3, np.int32), np.zeros((1, 3), np.float32), np.zeros(2), np.zeros_like(bins)]
    outs = list(map(kind.wrap, outs))
    tally[len(bins)](kind.wrap(bins), *outs)
    counts, singles, doubles, tickets = map(kind.unwrap, outs)
    assert_array_equal(counts, np.bincount(bins))
    assert_array_equal(singles[0], counts / 2)
    assert_array_equal(doubles, [0, np.arange(len(bins)).sum()])
    assert_array_equal(np.sort(tickets[bins == 1]), np.arange(counts[1]))


RADIUS = 2


def test_local_arrays(kind):
    @kernel
    def running_median(i, x, out):
        window, sums = np.empty(2 * RADIUS + 1, x.dtype), np.zeros((2, 2), int)
        for k in range(len(window)):
            window[k] = x[i + k]
            sums[k % 2, 1] += k
        window.sort()
        out[i] = window[RADIUS] + sums[1, 1] + sums[0, 0]

    x, out = rng.integers(-99, 99, 1004).astype(np.int16), kind.wrap(np.zeros(1000))
    running_median[1000](kind.wrap(x), out)
    assert_array_equal(
        kind.unwrap(out), np.median(np.lib.stride_tricks.sliding_window_view(x, 5), axis=1) + 4
    )


def overlap(a, b):
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def test_non_maximum_suppression(kind):
    @kernel
    def mark_overlaps(i, word, boxes, threshold, masks):
        bits = 0
        for j in range(max(64 * word, i + 1), min(64 * word + 64, len(boxes))):
            bits |= (overlap(boxes[i], boxes[j]) > threshold) << (j % 64)
        masks[i, word] = bits

    @kernel
    def sweep(_, masks, removed, keep):
        for i in range(len(keep)):
            keep[i] = not removed[i // 64] >> (i % 64) & 1
            if keep[i]:
                for word in range(len(removed)):
                    removed[word] |= masks[i, word]

    corners = rng.uniform(0, 40, (150, 2))
    boxes = np.hstack([corners, corners + rng.uniform(5, 30, (150, 2))]).astype(np.float32)
    masks, removed, keep = map(kind.wrap, (np.zeros((150, 3), int), np.zeros(3, int), np.zeros(150, bool)))
    mark_overlaps[masks.shape](kind.wrap(boxes), 0.4, masks)
    sweep[1](masks, removed, keep)
    kept = []
    for i, box in enumerate(boxes):
        if not any(overlap(boxes[j], box) > 0.4 for j in kept):
            kept.append(i)
    assert 10 < len(kept) < 140
    assert np.flatnonzero(kind.unwrap(keep)).tolist() == kept


@on("numpy", "cupy")
def test_indices_have_64_bits(kind):
    @kernel
    def note_last(i, size, found):
        if i == size - 1:
            found[0] = i

    found = kind.wrap(np.zeros(1, int))
    note_last[2**32 + 3](2**32 + 3, found)
    assert kind.unwrap(found)[0] == 2**32 + 2


TABLE = np.arange(5.0)


def reached(x, where):
    return x[..., where][0]


@kernel(checked=True)
def risky(i, x, which, where):
    if i == 700:
        if which == 0:
            x[1, where] = 1
        elif which == 1:
            x[0, 0] = reached(x, where)
        elif which == 2:
            kernel.atomic_add(x, (where, 0), 1)
        elif which == 3:
            x[0, 0] = TABLE[where]
        elif which == 4:
            np.zeros(4)[where] = 1
        else:
            while x[0, 1:][where] < 9:  # it would never end if it went on after the fault
                where += 1


@pytest.mark.parametrize(
    ("which", "where", "message", "line"),
    [
        (0, 3, "index 3 .* axis 1 with size 3", "x[1, where] = 1"),
        (0, -4, "index -4 .* axis 1 with size 3", "x[1, where] = 1"),
        (1, 2**40, f"index {2**40} .* axis 1 with size 3", "return x[..., where][0]"),
        (2, 2, "index 2 .* axis 0 with size 2", "kernel.atomic_add(x, (where, 0), 1)"),
        (3, 5, "index 5 .* size 5", "x[0, 0] = TABLE[where]"),
        (4, 4, "index 4 .* size 4", "np.zeros(4)[where] = 1"),
        (5, 0, "index 2 .* size 2", "while x[0, 1:][where]"),
    ],
)
def test_checked_mode_stops_at_a_bad_index(kind, which, where, message, line):
    memory = kind.wrap(np.zeros((4, 3)))
    with pytest.raises(IndexError, match=f"kernel risky: {message}") as caught:
        risky[1000](memory[1:3], which, where)
    assert __file__ in str(caught.value)
    assert line in str(caught.value)
    assert not kind.unwrap(memory).any()
    risky[1000](memory[1:3], 0, -1)
    assert kind.unwrap(memory)[2, 2] == 1


@kernel
def copy(i, source, target):
    target[i] = source[i]


def test_read_only_arrays_are_not_written(kind):
    source, frozen = kind.wrap(np.ones(3)), np.zeros(3)
    frozen.flags.writeable = False
    for target in (frozen, [0.0, 0.0, 0.0]):
        with pytest.raises(ValueError, match=r"(?s)read-only.*target\[i\] = source\[i\].*target is"):
            copy[3](source, target)


def test_jax_arrays_are_read_but_not_written():
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        x, out = jax.numpy.arange(3.0), np.zeros(3)
    copy[3](x, out)
    assert_array_equal(out, [0, 1, 2])
    with pytest.raises(ValueError, match="target belongs to JAX"):
        copy[3](np.ones(3), x)


@on("emulated", "cupy", "torch_cuda")
def test_only_small_host_arrays_go_to_the_gpu_and_only_to_be_read(kind):
    on_gpu = kind.wrap(np.zeros(3))
    copy[3]([4.0, 5, 6], on_gpu)
    assert_array_equal(kind.unwrap(on_gpu), [4, 5, 6])
    with pytest.raises(ValueError, match="target is on the host"):
        copy[3](on_gpu, np.zeros(3))
    with pytest.raises(ValueError, match="target is on a GPU, but source is on the host and too large"):
        copy[3](np.zeros(2**20), on_gpu)


@on("cupy", "torch_cuda")
def test_kernels_run_in_the_current_stream(kind):
    import cupy
    import torch

    source, target = kind.wrap(np.zeros(1 << 24)), kind.wrap(np.zeros(1 << 24))
    copy[1](source, target)
    cupy.cuda.Device().synchronize()
    with (
        cupy.cuda.Stream(non_blocking=True) if kind.name == "cupy" else torch.cuda.stream(torch.cuda.Stream())
    ):
        for _ in range(200):
            source += 1
        copy[len(source)](source, target)
        assert (kind.unwrap(target) == 200).all()


@on("torch", "torch_cuda")
def test_gradients_are_refused(kind):
    x = kind.wrap(np.ones(3))
    with pytest.raises(NotImplementedError, match="no gradient flows through a kernel to source"):
        copy[3](x.clone().requires_grad_(), x)
