"""Points `torch.utils.cpp_extension` at the headers and the library that a ROCm build of PyTorch would have."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

from . import backend, installation, run


def add_to_path(variable: str, folder: object) -> None:
    folders = [name for name in os.environ.get(variable, "").split(os.pathsep) if name and name != str(folder)]
    os.environ[variable] = os.pathsep.join([*folders, str(folder)])


def prepare() -> None:
    """What the module reads as it is imported."""
    os.environ.setdefault("ROCM_PATH", str(installation.rocm()))
    os.environ.setdefault("PYTORCH_ROCM_ARCH", run.machine()[0])


def adapt(cpp_extension: Any) -> None:
    include_paths = cpp_extension.include_paths

    @functools.wraps(include_paths)
    def with_rocm_headers(*arguments: object, **options: object) -> list[str]:
        return [str(backend.folder / "include"), *include_paths(*arguments, **options)]

    cpp_extension.include_paths = with_rocm_headers
    # A fault then names its line.
    cpp_extension.COMMON_HIPCC_FLAGS.append("-gline-tables-only")
    add_to_path("LIBRARY_PATH", backend.folder)
    # ninja is there, and the environment need not be active.
    add_to_path("PATH", os.path.dirname(sys.executable))
