import os
import pickle
import sys

import numpy as np
import pytest

from tests import kinds
from tests.chunking import computed, nothing_computed
from tests.emulator.standin_cupy import StandInGpu
from whitecap.io import imread

tifffile = pytest.importorskip("tifffile")
imagecodecs = pytest.importorskip("imagecodecs")
Image = pytest.importorskip("PIL.Image")


def noise(shape, dtype=np.uint16, seed=0):
    most = 2 if dtype is bool else 256 if dtype is np.uint8 else 30_000
    return np.random.default_rng(seed).integers(0, most, shape).astype(dtype)


def save(path, frames, **options):
    tifffile.imwrite(path, frames, **{"photometric": "minisblack", **options})
    return path


def check(source, expected, nframes=2):
    with nothing_computed():
        lazy = imread(source, nframes)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(computed(pickle.loads(pickle.dumps(lazy))), expected, strict=True)
    return lazy


def test_numbers_in_names_and_folders_count_as_numbers(tmp_path):
    names = ["day2/Z1.tif", "day2/z2.tif", "day2/z010.tif", "day2/z11.tif", "day10/z1.tif"]
    frames = noise((5, 6, 7))
    for name, frame in zip(names, frames, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        save(tmp_path / name, frame)
    (tmp_path / "day2" / "._z1.tif").write_bytes(b"what a Mac leaves on a shared disk")
    (tmp_path / "day2" / "folder.tif").mkdir()
    check(tmp_path / "day*" / "*.tif", frames)
    check(str(tmp_path / "**" / "*.tif"), frames)
    check([tmp_path / names[4], tmp_path / "day2" / "*.tif"], frames[[4, 0, 1, 2, 3]])


def test_brackets_in_a_name_that_exists_are_no_pattern(tmp_path, monkeypatch):
    frames = noise((3, 6, 7))
    (tmp_path / "run [1]").mkdir()
    for name, frame in zip(["a1.tif", "a2.tif", "a[1].tif"], frames, strict=True):
        save(tmp_path / "run [1]" / name, frame)
    monkeypatch.chdir(tmp_path)
    check("run [1]/a[1].tif", frames[2:])
    lazy = check("run [1]/a[12].tif", frames[:2])
    monkeypatch.chdir(tmp_path.parent)
    np.testing.assert_array_equal(computed(lazy), frames[:2])


@pytest.mark.parametrize("nframes", [1, 2, 3, 5, 11, 12, 99, -1])
def test_chunks_run_across_files_and_within_them(tmp_path, nframes):
    frames = noise((12, 6, 7))
    for number, part in enumerate(np.split(frames, [1, 6, 8, 9])):
        save(tmp_path / f"{number}.tif", part)
    lengths = check(tmp_path / "*.tif", frames, nframes).chunks[0]
    assert lengths[0] == (nframes if 0 < nframes < 12 else 12)
    assert set(lengths[:-1]) <= {nframes}


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "byteorder": ">"},
        {"imagej": True, "byteorder": ">", "truncate": True},
        {"truncate": True},
        {"ome": True, "compression": "zlib"},
        {"bigtiff": True, "byteorder": ">"},
        {"compression": "lzw", "predictor": True, "byteorder": ">", "metadata": None},
        {"compression": "packbits", "rowsperstrip": 3},
        {"compression": "zstd", "tile": (16, 16)},
    ],
    ids=str,
)
@pytest.mark.parametrize("is_colour", [False, True])
def test_dialects_of_tiff(tmp_path, options, is_colour):
    frames = noise((2, 5, 18, 20, 3), np.uint8) if is_colour else noise((2, 5, 18, 20))
    path = save(tmp_path / "a.tif", frames, photometric="rgb" if is_colour else "minisblack", **options)
    check(path, frames.reshape(10, *frames.shape[2:]), 3)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint32, np.float16, np.float64, np.complex64])
def test_dtypes_of_tiff(tmp_path, dtype):
    frames = noise((3, 5, 11), dtype)
    check(save(tmp_path / "a.tif", frames, byteorder=">"), frames)


def test_planes_of_colour_go_last(tmp_path):
    planes = noise((2, 3, 6, 7))
    path = save(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate", metadata=None)
    check(path, np.moveaxis(planes, 1, -1))


@pytest.mark.parametrize("nframes", [1, 2, 3, 5])
def test_pages_that_hold_several_frames(tmp_path, nframes):
    frames = noise((11, 16, 16))
    save(tmp_path / "1.tif", frames[:3], photometric="rgb", planarconfig="separate")  # tifffile's guess
    save(tmp_path / "2.tif", frames[3:].reshape(2, 4, 16, 16), volumetric=True, tile=(2, 16, 16))
    check(tmp_path / "*.tif", frames, nframes)


def test_pages_appended_one_by_one_keep_their_order_without_thumbnails(tmp_path):
    frames = noise((4, 8, 10))
    for frame, compression in zip(frames, [None, "zlib"] * 2, strict=True):
        save(tmp_path / "a.tif", frame, append=True, compression=compression)
        save(tmp_path / "a.tif", frame[::2, ::2], append=True, subfiletype=1)
    check(tmp_path / "a.tif", frames)


def test_each_file_of_an_ome_set_gives_only_its_own_pages(tmp_path):
    frames = noise((2, 6, 7))
    planes = "".join(
        f'<TiffData FirstZ="{z}" IFD="0" PlaneCount="1"><UUID FileName="z{z}.ome.tif">u{z}</UUID></TiffData>'
        for z in range(2)
    )
    sizes = 'DimensionOrder="XYZCT" Type="uint16" SizeX="7" SizeY="6" SizeZ="2" SizeC="1" SizeT="1"'
    for z, frame in enumerate(frames):
        xml = f'<?xml version="1.0"?><OME UUID="u{z}"><Image><Pixels {sizes}>{planes}</Pixels></Image></OME>'
        save(tmp_path / f"z{z}.ome.tif", frame, description=xml, metadata=None, ome=False)
    assert tifffile.imread(tmp_path / "z0.ome.tif").shape == frames.shape
    check(tmp_path / "*.tif", frames)


@pytest.mark.parametrize("colours", [(), (2,), (3,), (4,)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_keeps_every_bit(tmp_path, dtype, colours):
    frames = noise((3, 6, 7, *colours), dtype)
    for number, frame in enumerate(frames):
        (tmp_path / f"{number}.png").write_bytes(imagecodecs.png_encode(frame))
    check(tmp_path / "*.png", frames)


def test_a_mask_is_zeros_and_ones(tmp_path):
    mask = noise((6, 11), bool)
    Image.fromarray(mask).save(tmp_path / "a.png")
    assert computed(check(tmp_path / "a.png", mask[None])).view(np.uint8).max() == 1


def test_jpeg_palettes_and_animations(tmp_path):
    frames = noise((3, 16, 24, 3), np.uint8)
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "a.jpg")
    first.save(tmp_path / "camera.jpg", "MPO", save_all=True, append_images=[first.resize((6, 4))])
    first.quantize(16).save(tmp_path / "palette.png")
    for name in ("a.jpg", "camera.jpg", "palette.png"):
        with Image.open(tmp_path / name) as picture:
            check(tmp_path / name, np.array(picture.convert("RGB"))[None])
    first.save(tmp_path / "moving.png", save_all=True, append_images=rest)
    check(tmp_path / "moving.png", frames)


@pytest.mark.parametrize("odd", [noise((7, 6)), noise((6, 7), np.uint8)], ids=["shape", "dtype"])
def test_an_odd_file_or_page_is_named(tmp_path, odd):
    for number in range(3):
        save(tmp_path / f"{number}.tif", odd if number == 2 else noise((6, 7)))
    with pytest.raises(ValueError, match=r"2\.tif: its frames have shape .*0\.tif has shape \(6, 7\)"):
        imread(tmp_path / "*.tif")
    with pytest.raises(ValueError, match=r"0\.tif: page 1 has shape"):
        imread(save(tmp_path / "0.tif", odd, append=True))


@pytest.mark.parametrize(
    "options",
    [{}, {"imagej": True}, {"imagej": True, "truncate": True}, {"truncate": True}, {"compression": "zlib"}],
    ids=str,
)
def test_a_file_that_is_cut_short_never_passes_for_a_shorter_stack(tmp_path, options):
    path = save(tmp_path / "cut.tif", noise((5, 12, 14)), **options)
    for size in range(path.stat().st_size - 40, 1100, -37):
        os.truncate(path, size)
        with pytest.raises(ValueError, match=r"cut\.tif: "):
            imread(path)


def test_a_page_with_its_old_stacks_description_is_read_with_a_warning(tmp_path):
    frames = noise((5, 30, 40))
    with Image.open(save(tmp_path / "stack.tif", frames, imagej=True)) as stack:
        stack.save(tmp_path / "page.tif", description=stack.tag_v2[270])
    with pytest.warns(UserWarning, match=r"page\.tif: .* 5 frames"):
        check(tmp_path / "page.tif", frames[:1])


def test_damage_that_only_decoding_shows_names_the_file(tmp_path):
    path = tmp_path / "cut.png"
    path.write_bytes(imagecodecs.png_encode(noise((60, 70)))[:2000])
    lazy = imread(path)
    with pytest.raises(ValueError, match=r"cut\.png: "):
        computed(lazy)


def test_task_names_follow_the_files_and_the_arguments(tmp_path):
    path = save(tmp_path / "a.tif", noise((2, 6, 7)))
    os.utime(path, (0, 0))
    before = imread(path)
    assert before.name == imread(tmp_path / "*.tif").name != imread(path, 2).name
    assert imread(save(path, noise((2, 6, 7), seed=1))).name != before.name
    for shape in [(2, 7, 6), (3, 6, 7)]:
        save(path, noise(shape))
        with pytest.raises(ValueError, match=r"a\.tif: the file has changed"):
            computed(before)
    path.unlink()
    with pytest.raises(FileNotFoundError, match=r"a\.tif"):
        computed(before)


def test_bad_arguments(tmp_path):
    (tmp_path / "notes.tif").write_text("no image")
    for arguments, error, cause in [
        ((tmp_path / "*.png",), FileNotFoundError, r"\*\.png"),
        ((tmp_path,), IsADirectoryError, "name its images"),
        (([],), ValueError, "empty"),
        ((7,), TypeError, "not by a int"),
        ((tmp_path / "notes.tif",), ValueError, r"notes\.tif: this is not an image"),
        (("a.tif", 0), ValueError, "nframes"),
        (("a.tif", 1.5), TypeError, "nframes"),
        (("a.tif", 1, "tpu"), ValueError, "device"),
    ]:
        with pytest.raises(error, match=cause):
            imread(*arguments)


@pytest.mark.parametrize(
    ("module", "name"), [("dask.array", "a.tif"), ("tifffile", "a.tif"), ("imageio.v3", "a.png")]
)
def test_a_missing_extra_gives_its_command(tmp_path, monkeypatch, module, name):
    Image.fromarray(noise((6, 7))).save(tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r'pip install "\.\[images\]"'):
        imread(tmp_path / name)


@kinds.on(*kinds.GPUS)
def test_chunks_go_straight_to_the_gpu(tmp_path, kind, monkeypatch):
    if kind.name == "emulated":
        StandInGpu().install(monkeypatch)
    frames = noise((3, 6, 7))
    path = save(tmp_path / "a.tif", frames, byteorder=">")
    lazy = imread(path, 2, "cuda")
    chunk = computed(lazy.to_delayed()[1, 0, 0])
    assert type(lazy._meta) is type(chunk) is type(kind.wrap(frames))
    assert lazy.name != imread(path, 2).name
    np.testing.assert_array_equal(chunk.get(), frames[2:], strict=True)
