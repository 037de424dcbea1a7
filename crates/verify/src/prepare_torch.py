"""Translates the files in sources.json with the installed PyTorch's hipify, and describes that PyTorch in torch.json.

torch itself is never imported, so neither its GPU libraries nor a GPU are needed.
"""

from __future__ import annotations

import ast
import importlib
import importlib.util
import json
import re
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import ModuleType

# The headers that PyTorch's own ROCm build translates to new paths, and those that it translates where they are.
MOVED = ("c10/cuda", "ATen/cuda", "ATen/native/cuda", "THC")
IN_PLACE = ("torch/headeronly/cuda", "torch/csrc/cuda")


def find_torch() -> Path:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit("it has no torch; `pip install --no-deps torch` is enough")
    return Path(spec.origin).parent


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


def rocm_macros(build_script: str) -> list[str]:
    flags: list[str] = []
    for statement in ast.parse(build_script).body:
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "").startswith("COMMON_HIP"):
            flags += [str(node.value) for node in ast.walk(statement.value) if isinstance(node, ast.Constant)]
    return [flag for flag in flags if flag.startswith("-D")]


def main() -> None:
    torch = find_torch()
    hipify = load_hipify(torch)
    include, rocm_folder = torch / "include", Path("rocm").resolve()
    sources = [Path(name) for name in json.loads(Path("sources.json").read_text(encoding="utf-8"))]
    if sources:
        is_rocm_build = (include / "c10/hip/HIPStream.h").exists()
        if not is_rocm_build and not (include / "c10/cuda/impl/cuda_cmake_macros.h").exists():
            sys.exit("its torch is a CPU build, which lacks the GPU headers; install a CUDA or ROCm build")
        for file, text in zip(sources, translated(hipify, sources)):
            write(file, text)
        if not is_rocm_build:
            write_rocm_headers(hipify, include, rocm_folder)

    build_script = (torch / "utils" / "cpp_extension.py").read_text(encoding="utf-8")
    version = re.search(r"__version__ = ['\"](.*?)['\"]", (torch / "version.py").read_text(encoding="utf-8"))
    folders = [include, include / "torch" / "csrc" / "api" / "include", sysconfig.get_path("include")]
    description = {
        "version": version[1] if version else "unknown",
        "standard": max(re.findall(r"-std=(c\+\+\d\d)", build_script), default="c++17"),
        "rocm_macros": rocm_macros(build_script),
        "renames_flags": "_hipify_compile_flags" in build_script,
        "folders": [str(folder) for folder in folders],
        "rocm_folder": str(rocm_folder),
    }
    write(Path("torch.json"), json.dumps(description))


if __name__ == "__main__":
    main()
