"""Plans the kernel for long windows along one axis."""

from typing import NamedTuple

from ..._core.arrays import Array
from ..._core.extremes import Axis, Extremum
from ..._core.integers import ceil_div, even_share, round_up
from . import extremum_tuning as tuning
from . import runtime
from .extremum_tiles import Tiled, cell_bytes, instance_of, tiles_struct
from .runtime import Launch, Limits
from .signal import words


class Long(NamedTuple):
    finish: Tiled
    coarsen: Tiled | None = None
    coarse_size: int = 0

    def run(self, x: Array, out: Array) -> None:
        source, coarse = runtime.address(x), out
        if self.coarsen is not None:
            coarse = runtime.empty((self.coarse_size,), out.dtype)
            runtime.launch(
                self.coarsen.launch, words(source, runtime.address(coarse), 0) + self.coarsen.fields
            )
        pointers = words(source, runtime.address(out), runtime.address(coarse))
        runtime.launch(self.finish.launch, pointers + self.finish.fields)


def long_window(outer: int, axis: Axis, lines: int, params: Extremum, limits: Limits) -> Long:
    group, cell = tuning.LONG_GROUP, cell_bytes(params)
    most_threads = tuning.LONG_ROUND_BYTES // cell
    abreast = even_share(lines, tuning.LONG_ABREAST_BYTES // cell)
    in_line, across = ceil_div(axis.length, group), ceil_div(lines, abreast)
    threads = min(most_threads, round_up(in_line * abreast, 32))
    teams = threads // abreast

    def shared_bytes(staged: int) -> int:
        return (staged + 2 * (staged // group)) * abreast * cell

    room = min(tuning.LONG_SHARED_BYTES, limits.shared_bytes)
    rounds = range(ceil_div(int(tuning.LONG_WINDOWS * axis.extent), teams * group), 0, -1)
    tiles = (group * even_share(in_line, each * teams) for each in rounds[-tuning.LONG_MOST_ROUNDS :])
    fitting = next((each for each in tiles if shared_bytes(each + axis.extent - 1) <= room), None)
    tile = fitting or group * min(teams, in_line)
    skipped = 0 if fitting else max(axis.extent - 1 - tile - teams, 0) // tile

    def stage(coarse: bool, bands: int, staged: int) -> Tiled:
        instance = instance_of(
            "extremum_long.cu", "long_window", [params.number], params.greatest, coarse, group, most_threads
        )
        launch = Launch(instance, outer * bands * across, threads, shared_bytes(staged))
        sizes = lines, axis.length * lines, 1, teams * lines, abreast, across, bands, tile
        return Tiled(launch, words(skipped) + tiles_struct(Axis(1), axis, sizes, params))

    bands = ceil_div(axis.length, tile)
    finish = stage(False, bands, tile + axis.extent - 1 - skipped * tile)
    if not skipped:
        return Long(finish)
    return Long(finish, stage(True, bands + skipped, tile), outer * (bands + skipped) * lines)
