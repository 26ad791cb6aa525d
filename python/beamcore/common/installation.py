"""What this installation is, and where its C library lies."""

from pathlib import Path

from beamcore import _core

__version__ = _core.version()

# In an editable install the built files are beside the extension, not beside this file.
_BUILT_FILES = Path(_core.__file__).parent


def get_prefix() -> str:
    """The folder with the C library's ``include`` and ``lib``, and with ``libn4m``."""
    return str(_BUILT_FILES)


def get_include() -> str:
    """The folder that holds ``beamcore.h`` and ``beamcore.hpp``."""
    return str(_BUILT_FILES / "include")


def get_cmake_dir() -> str:
    """The value of ``beamcore_DIR`` that lets CMake's ``find_package(beamcore)`` use this copy."""
    return str(_BUILT_FILES / "lib" / "cmake" / "beamcore")


def cpu_target() -> str:
    """The kernels in use: ``"baseline"``, ``"avx2"`` or ``"avx512"``."""
    return _core.cpu_target()


def cuda_device() -> str:
    """The name of the GPU that ``device="cuda"`` uses. Raises DeviceError if there is none."""
    return _core.cuda_device()
