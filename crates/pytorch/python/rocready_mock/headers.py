"""The headers of PyTorch for ROCm, translated from those of another build by its own hipify. torch is not imported."""

from __future__ import annotations

import importlib
import sys
import tempfile
from pathlib import Path
from types import ModuleType

# The headers that PyTorch's own ROCm build translates to new paths, and those that it translates where they are.
MOVED = ("c10/cuda", "ATen/cuda", "ATen/native/cuda", "THC")
IN_PLACE = ("torch/headeronly/cuda", "torch/csrc/cuda")
# Those that only the configuration of a GPU build writes.
CONFIGURED = {
    "c10/hip/impl/hip_cmake_macros.h": "#pragma once\n",
    "ATen/hip/HIPConfig.h": "".join(
        f"#define AT_{name}_ENABLED() {int(name == 'ROCM')}\n"
        for name in ("ROCM", "CUDNN", "CUSPARSELT", "HIPSPARSELT", "MAGMA")
    ),
}


def load_hipify(torch: Path) -> ModuleType:
    package = ModuleType("torch_hipify")
    package.__path__ = [str(torch / "utils" / "hipify")]
    sys.modules[package.__name__] = package
    return importlib.import_module("torch_hipify.hipify_python")


def translated(hipify: ModuleType, files: list[Path]) -> list[str]:
    """Numbered copies are translated, so that hipify renames none of the headers that they include."""
    folder = Path(tempfile.mkdtemp()).resolve()
    copies = [folder / f"{number}-source{file.suffix}" for number, file in enumerate(files)]
    for file, copy in zip(files, copies):
        copy.write_text(file.read_text(encoding="utf-8-sig", errors="replace"), encoding="utf-8")
    results = hipify.hipify(
        project_directory=str(folder),
        output_directory=str(folder),
        extra_files=[str(copy) for copy in copies],
        is_pytorch_extension=True,
        hipify_extra_files_only=True,
        show_progress=False,
    )
    texts = []
    for copy in copies:
        result = results[str(copy)]
        path = result["hipified_path"] if isinstance(result, dict) else result.hipified_path
        texts.append(Path(path or copy).read_text(encoding="utf-8").replace(hipify.HIPIFY_C_BREADCRUMB, "", 1))
    return texts


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def write_rocm_headers(hipify: ModuleType, include: Path, into: Path) -> None:
    files = [file for part in MOVED + IN_PLACE for file in sorted((include / part).rglob("*.*h"))]
    for file, text in zip(files, translated(hipify, files)):
        old = file.relative_to(include).as_posix()
        new = hipify.get_hip_file_path(old, is_pytorch_extension=True)
        write(into / new, text.replace("define AT_ROCM_ENABLED() 0", "define AT_ROCM_ENABLED() 1"))
        write(into / old, f"#include <{new}>\n")
    for name, text in CONFIGURED.items():
        if not (into / name).exists():
            write(into / name, text)
