"""The interpreter, its packages and its PyTorch."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

PACKAGES = {
    *("torch", "torchvision", "torchaudio", "xformers", "vllm", "sglang", "numpy", "transformers"),
    *("triton", "triton-rocm", "pytorch-triton", "pytorch-triton-rocm"),
    *("aiter", "amd-aiter", "flash-attn", "rocm-composable-kernel", "ck4inductor", "rocm", "rocm-sdk-core", "amdsmi"),
}
# The names of a library's dependencies are at its start, or at its end once patchelf has moved them.
SEARCHED_BYTES = 32 << 20


def describe(emit: Callable[..., None], given_variables: set[str]) -> None:
    aiter = folder_of("aiter")
    emit(
        executable=sys.executable,
        version=sys.version.split()[0],
        packages=packages(),
        triton_backends=triton_backends(),
        flash_attn_build=flash_attn_build(),
        # An unrelated package on PyPI has the same name.
        has_aiter=bool(aiter and os.path.isdir(os.path.join(aiter, "jit"))),
        has_torch=bool(folder_of("torch")),
    )
    if not folder_of("torch"):
        return
    emit(**torch_build())

    from . import origins, settings

    found = settings.read()
    emit(settings=found)
    origins.attribute(found, given_variables)
    emit(settings=found)


def folder_of(package: str) -> str | None:
    """Where a package is, without importing it. A bare folder of that name, as uninstalling leaves, is none."""
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):
        return None
    return os.path.dirname(spec.origin) if spec and spec.origin and spec.submodule_search_locations else None


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def packages() -> dict[str, str]:
    """From the names of their metadata folders, which takes a tenth of the time of importing importlib.metadata."""
    found: dict[str, str] = {}
    for folder in sys.path:
        for entry in names_in(folder):
            stem, extension = os.path.splitext(entry)
            if extension in (".dist-info", ".egg-info", ".egg"):
                name, version, *_ = [*stem.split("-"), ""]
                name = name.lower().replace("_", "-").replace(".", "-")
                if name in PACKAGES or name.startswith("amd-torch-device-"):
                    found.setdefault(name, version or "unknown")
    return found


def triton_backends() -> list[str] | None:
    folder = os.path.join(folder_of("triton") or os.devnull, "backends")
    return [name for name in names_in(folder) if os.path.isfile(os.path.join(folder, name, "compiler.py"))] or None


def flash_attn_build() -> str | None:
    try:
        spec = find_spec("flash_attn_2_cuda")
        if not spec or not spec.origin:
            return None
        with open(spec.origin, "rb") as file:
            ends = file.read(SEARCHED_BYTES)
            file.seek(max(file.tell(), os.path.getsize(spec.origin) - SEARCHED_BYTES))
            ends += file.read()
    except (ImportError, OSError, ValueError):
        return None
    return "rocm" if b"libamdhip64.so" in ends else "cuda" if b"libcudart.so" in ends else None


def loaded(library: str) -> list[str]:
    """The files of that name that this process has mapped."""
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            paths = {line[line.index("/") :].rstrip("\n") for line in maps if "/" in line}
    except OSError:
        return []
    return sorted(path for path in paths if os.path.basename(path).startswith(library))


def torch_build() -> dict[str, object]:
    import torch

    folder = os.path.dirname(torch.__file__)
    try:
        # get_arch_list() gives nothing without a GPU in most releases, and starts the runtime to find that out.
        targets = (torch._C._cuda_getArchFlags() or "").replace(";", " ").split()
    except AttributeError:
        targets = []
    version = getattr(torch, "version", None)
    facts = {
        "version": str(torch.__version__),
        "folder": folder,
        "hip": getattr(version, "hip", None),
        "cuda": getattr(version, "cuda", None),
        "targets": targets,
        "hip_runtimes": loaded("libamdhip64"),
    }
    libraries = [os.path.dirname(path) for path in loaded("librocblas") + loaded("libhipblaslt")]
    return {"torch": facts, "library_folder": [*libraries, os.path.join(folder, "lib")][0]}
