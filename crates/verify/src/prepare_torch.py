"""Translates the files in sources.json with the installed PyTorch's hipify, and describes that PyTorch in torch.json.

torch itself is never imported, so neither its GPU libraries nor a GPU are needed.
"""

from __future__ import annotations

import ast
import importlib.util
import json
import re
import sys
import sysconfig
from pathlib import Path

from rocready_mock.headers import load_hipify, translated, write, write_rocm_headers
from rocready_mock.installation import include_folder


def find_torch() -> Path:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        sys.exit("it has no torch; `pip install --no-deps torch` is enough")
    return Path(spec.origin).parent


def rocm_macros(build_script: str) -> list[str]:
    flags: list[str] = []
    for statement in ast.parse(build_script).body:
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "").startswith("COMMON_HIP"):
            flags += [str(node.value) for node in ast.walk(statement.value) if isinstance(node, ast.Constant)]
    return [flag for flag in flags if flag.startswith("-D")]


def main() -> None:
    torch = find_torch()
    hipify = load_hipify(torch)
    include, rocm_folder = include_folder(torch), Path("rocm").resolve()
    sources = [Path(name) for name in json.loads(Path("sources.json").read_text(encoding="utf-8"))]
    if sources:
        is_rocm_build = (include / "c10/hip/HIPStream.h").exists()
        if not is_rocm_build and not (include / "c10/cuda/CUDAStream.h").exists():
            sys.exit("its torch has no GPU headers; install a CUDA or ROCm build")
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
