"""One module a family of functions.

Each has `HEADLINE` and `FAMILIES`, lists of rows, and `NAMESAKES`, which gives one ordinary call for each
function: `lambda signal, data: ...`, where `data(dtype, *shape)` is noise on the device, made once for each
distinct request, and a length of -1 fills up the size. `data.fixed(array)` puts coefficients there.
The keys for image functions start with "ndimage.", and those for radar with "radar.".
"""

import importlib
import pkgutil

_MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
HEADLINE = [row for module in _MODULES for row in module.HEADLINE]
FAMILIES = [row for module in _MODULES for row in module.FAMILIES]
NAMESAKES = {name: call for module in _MODULES for name, call in module.NAMESAKES.items()}
# Their calls ignore the size, because they read no data or because the namesake could not finish a large one.
OF_ONE_SIZE = {
    "find_peaks_cwt",
    "firfilter_zi",
    "ndimage.distance_transform_bf",
    "ndimage.generate_binary_structure",
    "ndimage.generic_filter",
    "ndimage.geometric_transform",
    "ndimage.iterate_structure",
    "radar.ambgfun",
}
