import socket
import subprocess
from pathlib import Path

import pytest

from tests import emulator


@pytest.fixture
def refusing_port():
    with socket.socket() as bound_but_not_listening:
        bound_but_not_listening.bind(("127.0.0.1", 0))
        yield bound_but_not_listening.getsockname()[1]


@pytest.fixture(scope="session")
def soapy():
    return pytest.importorskip("SoapySDR", reason="SoapySDR's binding is absent; see docs/live-radios.md")


@pytest.fixture(scope="session")
def red_pitaya(soapy):
    if not any("redpitaya" in Path(module).name.lower() for module in soapy.listModules()):
        pytest.skip("SoapySDR's Red Pitaya module is not installed")


@pytest.fixture(scope="session")
def scripted(soapy, tmp_path_factory):
    """The start of the URLs of scripted_driver.cpp."""
    if emulator.COMPILER is None:
        pytest.skip("the scripted driver needs g++ or clang++")
    module = tmp_path_factory.mktemp("soapy") / "libscripted.so"
    source = Path(__file__).with_name("scripted_driver.cpp")
    command = [emulator.COMPILER, "-std=c++17", "-shared", "-fPIC", source, "-o", module, "-lSoapySDR"]
    built = subprocess.run(command, capture_output=True, text=True)
    if built.returncode and "SoapySDR/Device.hpp" in built.stderr.splitlines()[0]:
        pytest.skip("SoapySDR's headers are not installed")
    assert built.returncode == 0, built.stderr
    soapy.loadModules()  # loading one by name turns off the automatic loading of the rest
    assert soapy.loadModule(str(module)) == ""
    return "soapy:driver=scripted"
