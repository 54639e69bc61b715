"""The example's pipeline from TIFF files to Zarr: on a cluster, with a worker dying, and on a GPU."""

import os
import signal

import numpy as np
import pytest
import scipy.ndimage

import whitecap
from tests import kinds
from tests.chunking import dask, nothing_computed
from tests.cluster import two_workers
from tests.emulator.standin_cupy import StandInGpu

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
tifffile = pytest.importorskip("tifffile")
pytest.importorskip("zarr")
from examples import large_volume  # noqa: E402

SHAPE, NFRAMES = (46, 48, 56), 4


@pytest.fixture(scope="module")
def volume():
    return large_volume.specimen(SHAPE)


@pytest.fixture(scope="module")
def files(volume, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan")
    for number, first in enumerate(range(0, len(volume), 3)):
        pages = volume[first : first + 3]
        tifffile.imwrite(folder / f"z{number}.tif", pages, photometric="minisblack", compression="zlib")
    return folder / "*.tif"


@pytest.fixture
def check_pipeline(volume, files, tmp_path):
    mask = scipy.ndimage.gaussian_filter(volume, large_volume.SIGMA) > large_volume.THRESHOLD
    labels, count = scipy.ndimage.label(mask)
    every = np.arange(1, count + 1)
    assert sum(box[0].stop - box[0].start > 2 * NFRAMES for box in scipy.ndimage.find_objects(labels)) > 3

    def check(device="cpu", store="out.zarr"):
        found = large_volume.analyse(files, tmp_path / store, large_volume.THRESHOLD, NFRAMES, device)
        np.testing.assert_array_equal(found["labels"][:], labels, strict=True)
        np.testing.assert_array_equal(found["voxels"][:], np.bincount(labels.ravel())[1:], strict=True)
        np.testing.assert_allclose(found["brightness"][:], scipy.ndimage.mean(volume, labels, every), 1e-14)
        centres = scipy.ndimage.center_of_mass(volume, labels, every)
        np.testing.assert_allclose(found["centre"][:], centres, 1e-14)

    return check


@pytest.fixture(scope="module")
def client():
    with two_workers() as client:
        yield client


def on_threads():
    return dask.config.set(scheduler="threads")


def test_the_example_draws_its_picture(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    with on_threads():
        large_volume.main([str(tmp_path / "out.zarr"), str(tmp_path / "out.png")])
    assert " objects, of " in capsys.readouterr().out
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@kinds.on(*kinds.GPUS)
def test_chunks_stay_on_the_gpu(kind, files, check_pipeline, monkeypatch):
    if kind.name == "emulated":
        StandInGpu().install(monkeypatch).borrow_cpu_kernels(monkeypatch)
    with nothing_computed():
        volume = whitecap.io.imread(files, NFRAMES, "cuda")
        labels, _ = large_volume.segment(volume, large_volume.THRESHOLD)
        results = [labels, *large_volume.measure(volume, labels, 5).values()]
    on_gpu, hosted = type(kind.wrap(np.zeros(1))), []

    def note(key, result, *_):
        if type(result) is np.ndarray and result.size >= np.prod(SHAPE[1:]):
            hosted.append(key)

    with dask.callbacks.Callback(posttask=note):
        chunks = dask.compute(*(each.blocks[-1] for each in results), scheduler="sync", optimize_graph=False)
    assert {type(each) for each in chunks} == {type(each._meta) for each in results} == {on_gpu}
    assert hosted == []
    with dask.config.set(scheduler="sync"):
        check_pipeline("cuda")


def test_two_worker_processes_give_scipys_answer(client, check_pipeline):
    with distributed.get_task_stream(client) as stream:
        check_pipeline()
    assert len({task["worker"] for task in stream.data}) == 2
    assert len({os.getpid(), *client.run(os.getpid).values()}) == 3


@kinds.on("cupy")
def test_gpu_chunks_on_threads_and_on_two_worker_processes(kind, client, check_pipeline):
    with on_threads():
        check_pipeline("cuda", "threaded.zarr")
    with distributed.get_task_stream(client) as stream:
        check_pipeline("cuda")
    assert len({task["worker"] for task in stream.data}) == 2


class DieOnce(distributed.WorkerPlugin):
    """The first worker to finish its second task of a step kills itself, and its results are lost."""

    def __init__(self, step, mark):
        self.step, self.mark, self.finished = step, mark, 0

    def transition(self, key, start, finish, **_):
        self.finished += (start, finish) == ("executing", "memory") and self.step in dask.utils.key_split(key)
        if self.finished == 2:
            try:
                self.mark.mkdir()
            except FileExistsError:
                return
            (self.mark / str(os.getpid())).touch()
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="this system has no SIGKILL")
def test_the_answer_outlives_a_worker_that_dies_between_the_merge_and_the_last_write(
    client, check_pipeline, tmp_path
):
    workers = set(client.run(os.getpid).values())
    client.register_plugin(DieOnce("store", tmp_path / "dead"), name="die-once")
    check_pipeline()
    client.wait_for_workers(2, timeout=60)
    client.unregister_worker_plugin("die-once")
    (dead,) = (int(each.name) for each in (tmp_path / "dead").iterdir())
    assert workers - set(client.run(os.getpid).values()) == {dead}


def test_a_recording_reaches_the_workers_and_leaves_no_file_open(client, tmp_path):
    np.arange(1200, dtype="<i2").tofile(tmp_path / "a.ci16")
    with whitecap.io.open_recording(tmp_path / "a.ci16", "ci16_le") as recording:
        expected, lazy = recording.read(), recording.to_dask(10).persist()
    np.testing.assert_array_equal(lazy.compute(), expected, strict=True)
    for opened in client.run(lambda: [each.path for each in psutil.Process().open_files()]).values():
        assert str(tmp_path / "a.ci16") not in opened
