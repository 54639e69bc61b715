from tests.cuda.compiling import assert_compiles
from whitecap._backends.cuda.compiler import Instance


def test_kernels_compile():
    kernels = {
        "marks.cu": [
            "mark_peaks<float>", "mark_within<bool>", "mark_extrema<short, 1, 0>", "list_peaks<double>",
            "gather_marked<true>",
        ],
        "peak_walks.cu": ["build_levels<double>", "prominences<float, 2, 8>", "widths<double>"],
        "peak_spacing.cu": ["space_peaks<false>", "space_peaks<true>"],
    }  # fmt: skip
    instances = [Instance(file, name) for file, names in kernels.items() for name in names]
    assert_compiles(instances, *kernels)
