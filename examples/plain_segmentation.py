"""Counts the cells in a synthetic micrograph with nothing but SciPy and scikit-image. Try each of:

python examples/plain_segmentation.py [SIDE]
whitecap run --report examples/plain_segmentation.py
"""

import sys
import zlib

import numpy as np
from scipy import ndimage as ndi
from skimage import draw, feature, filters, measure, morphology, segmentation

side = int(sys.argv[1]) if len(sys.argv) > 1 else 4096

# Round cells with dim nuclei, some of them touching, under uneven light and shot noise.
rng = np.random.default_rng(0)
cells = np.zeros((side, side))
for centre in rng.uniform(0, side, (side**2 // 6000, 2)):
    radius = rng.uniform(10, 17)
    cells[draw.disk(centre, radius, shape=cells.shape)] = rng.uniform(70, 110)
    cells[draw.disk(centre, radius / 3, shape=cells.shape)] = 15
image = rng.poisson(cells + np.linspace(20, 70, side)).astype(np.uint8)

denoised = filters.median(image, morphology.disk(2))
flat = morphology.white_tophat(denoised, morphology.footprint_rectangle((61, 61)))
smooth = filters.gaussian(flat, sigma=2)
mask = smooth > filters.threshold_otsu(smooth)
mask = ndi.binary_fill_holes(morphology.opening(mask, morphology.disk(3)))

# A cell's centre is a peak of the distance to the background, and a watershed parts those that touch.
distance = ndi.distance_transform_edt(mask)
peaks = feature.peak_local_max(distance, min_distance=9, threshold_abs=5)
seeds = np.zeros_like(mask)
seeds[tuple(peaks.T)] = True
labels = segmentation.watershed(-distance, measure.label(seeds), mask=mask)

index = np.arange(1, labels.max() + 1)
areas = ndi.sum_labels(mask, labels, index)
brightness = ndi.mean(image, labels, index)
print(f"{len(index)} cells, median area {np.median(areas):.0f}, mean brightness {brightness.mean():.6f}")
print(f"checksum of the labels {zlib.crc32(labels.tobytes()):08x}")
