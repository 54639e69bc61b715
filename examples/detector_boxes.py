"""A detector's post-processing on torch tensors: decode and clip with `fuse`, then suppress with `kernel`.

    python examples/detector_boxes.py

On a GPU, the boxes never leave it. It keeps the boxes that torchvision's `nms` keeps.
"""

from typing import Any

import numpy as np
import torch

from whitecap import fuse, kernel

SIDE = 640
LARGEST_GROWTH = 4.0  # of a box's logarithmic size


@fuse
def decode(anchors: Any, deltas: Any) -> Any:
    """Anchors are (x, y, width, height), and boxes (left, top, right, bottom)."""
    centres = anchors[:, :2] + deltas[:, :2] * anchors[:, 2:]
    halves = anchors[:, 2:] * np.exp(np.minimum(deltas[:, 2:], LARGEST_GROWTH)) / 2
    boxes = np.empty_like(anchors)
    boxes[:, :2], boxes[:, 2:] = np.clip(centres - halves, 0, SIDE), np.clip(centres + halves, 0, SIDE)
    return boxes


def overlap(a: Any, b: Any) -> float:
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0.0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0.0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


@kernel
def mark_rivals(i: int, word: int, boxes: Any, threshold: float, rivals: Any) -> None:
    """A bit for each weaker box that box i would suppress."""
    bits = 0
    for j in range(max(64 * word, i + 1), min(64 * word + 64, len(boxes))):
        bits |= (overlap(boxes[i], boxes[j]) > threshold) << (j % 64)
    rivals[i, word] = bits


@kernel
def sweep(_: int, rivals: Any, suppressed: Any, is_kept: Any) -> None:
    """One thread, since a box suppresses others only if it stays itself."""
    for i in range(len(is_kept)):
        is_kept[i] = not suppressed[i // 64] >> (i % 64) & 1
        if is_kept[i]:
            for word in range(i // 64, len(suppressed)):
                suppressed[word] |= rivals[i, word]


def suppress(boxes: torch.Tensor, scores: torch.Tensor, threshold: float) -> torch.Tensor:
    """The indices of the boxes that stay, best first."""
    order, words = scores.argsort(descending=True, stable=True), -(-len(boxes) // 64)
    rivals, is_kept = order.new_empty(len(boxes), words), torch.empty_like(order, dtype=torch.bool)
    mark_rivals[rivals.shape](boxes[order], threshold, rivals)
    sweep[1](rivals, order.new_zeros(words), is_kept)
    return order[is_kept]


def network_output(count: int, device: Any) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Made-up anchors, deltas and scores."""
    random = {"generator": torch.Generator(device).manual_seed(0), "device": device}
    anchors = torch.cat([SIDE * torch.rand(count, 2, **random), 60 + 90 * torch.rand(count, 2, **random)], 1)
    return anchors, 0.2 * torch.randn(count, 4, **random), torch.rand(count, **random)


def main() -> None:
    anchors, deltas, scores = network_output(4000, "cuda" if torch.cuda.is_available() else "cpu")
    kept = suppress(decode(anchors, deltas), scores, 0.45)
    print(f"{len(kept)} of {len(scores)} boxes stay, on {kept.device}")


if __name__ == "__main__":
    main()
