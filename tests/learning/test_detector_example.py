import numpy as np
import pytest

from tests import kinds

torch = pytest.importorskip("torch")
from examples import detector_boxes  # noqa: E402


def decoded(kind, count):
    anchors, deltas, scores = detector_boxes.network_output(count, kind.wrap(np.zeros(1)).device)
    boxes = detector_boxes.decode(anchors, deltas)
    assert (boxes.device, boxes.dtype) == (anchors.device, torch.float32)
    expected = detector_boxes.decode.__wrapped__(kind.unwrap(anchors), kind.unwrap(deltas))
    np.testing.assert_allclose(kind.unwrap(boxes), expected, rtol=0, atol=2 * np.spacing(np.float32(640)))
    return boxes, (scores * 100).round()  # with ties


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("count", [0, 1, 64, 65, 500])
def test_it_keeps_what_a_plain_loop_keeps(kind, count):
    boxes, scores = decoded(kind, count)
    kept, on_host = [], kind.unwrap(boxes)
    for i in np.argsort(-kind.unwrap(scores), stable=True):
        if not any(detector_boxes.overlap(on_host[j], on_host[i]) > 0.3 for j in kept):
            kept.append(i)
    found = detector_boxes.suppress(boxes, scores, 0.3)
    assert (found.device, found.tolist()) == (boxes.device, kept)


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("threshold", [0.1, 0.45, 0.7])
def test_it_keeps_what_torchvision_keeps(kind, threshold):
    nms = pytest.importorskip("torchvision.ops").nms
    boxes, scores = decoded(kind, 4000)
    kept = detector_boxes.suppress(boxes, scores, threshold).tolist()
    assert 10 < len(kept) < 3900
    assert kept == nms(boxes, scores, threshold).tolist()


def test_it_runs(capsys):
    detector_boxes.main()
    assert " of 4000 boxes stay" in capsys.readouterr().out
