"""The --device option, and moving arrays to the chosen device and back."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from ._messages import CommandError


class DeviceChoice(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


DeviceOption = Annotated[
    DeviceChoice,
    typer.Option(
        "--device",
        envvar="WHITECAP_DEVICE",
        case_sensitive=False,
        help="Where to compute. auto takes the GPU if it is usable.",
    ),
]


class Cpu:
    name, argument = "CPU", "cpu"

    def upload(self, host_array: Any) -> Any:
        return host_array

    def download(self, array: Any) -> Any:
        return array

    def synchronise(self) -> None:
        """Work on the CPU is finished when its call returns."""


class Gpu:
    name, argument = "GPU", "cuda"

    def __init__(self) -> None:
        import cupy

        self._cupy = cupy

    def upload(self, host_array: Any) -> Any:
        return self._cupy.asarray(host_array)

    def download(self, array: Any) -> Any:
        return self._cupy.asnumpy(array)

    def synchronise(self) -> None:
        self._cupy.cuda.get_current_stream().synchronize()


Device = Cpu | Gpu


def open_device(choice: DeviceChoice) -> Device:
    from .._interop import probe

    if choice is DeviceChoice.CPU:
        return Cpu()
    problem = probe.gpu_problem()
    if problem is None:
        return Gpu()
    if choice is DeviceChoice.CUDA:
        raise CommandError(f"the GPU cannot be used: {problem}")
    return Cpu()
