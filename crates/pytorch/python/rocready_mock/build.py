"""Compiles the device against the installed PyTorch, once for each installation. Run as: python -m ... TORCH FOLDER"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import headers, installation

SOURCES = Path(__file__).with_name("device")
LIBRARY = "libtorch_hip.so"
# What the allocator implements itself.
IMPLEMENTED = {"raw_alloc", "raw_alloc_with_stream", "raw_delete", "recordStream", "name"}


def unsupported_methods(header: str) -> str:
    """Overrides that name themselves, for the pure methods of PyTorch's allocator, which change with each release."""
    body = re.sub(r"//.*|/\*.*?\*/", "", header[header.index("class CUDAAllocator :") :].split("\n};")[0])
    methods = re.findall(r"virtual ([^;{}()]*?(\w+)\([^;]*?\)(?: const)?) =\s+0;", body)
    return "".join(
        f'{head} override {{ unsupported("{name}"); }}\n' for head, name in methods if name not in IMPLEMENTED
    )


def compile_all(torch: Path, folder: Path) -> None:
    include, compiler = installation.include_folder(torch), os.environ.get("CXX", "c++")
    headers.write_rocm_headers(headers.load_hipify(torch), include, folder / "include")
    allocator = (folder / "include/c10/hip/HIPCachingAllocator.h").read_text(encoding="utf-8")
    headers.write(folder / "unsupported_methods.h", unsupported_methods(allocator))
    flags = ["-std=c++20", "-O1", "-fPIC", "-w", "-D__HIP_PLATFORM_AMD__=1", "-DUSE_ROCM=1", "-DHIPBLAS_V2"]
    flags += [f"-I{path}" for path in (folder, folder / "include", include, installation.rocm() / "include")]

    def compiled(source: Path) -> Path:
        subprocess.run([compiler, *flags, "-c", source, "-o", folder / f"{source.stem}.o"], check=True)
        return folder / f"{source.stem}.o"

    with ThreadPoolExecutor() as pool:
        objects = list(pool.map(compiled, sorted(SOURCES.glob("*.cpp"))))
    # The toolchain's linker would give the library another C library, which a running Python cannot take.
    plain = {name: value for name, value in os.environ.items() if name != "COMPILER_PATH"}
    libraries = [installation.hip_library(), torch / "lib/libc10.so", torch / "lib/libtorch_cpu.so"]
    link = [compiler, "-shared", f"-Wl,-soname,{LIBRARY}", f"-Wl,-rpath,{torch / 'lib'}", *objects, *libraries]
    subprocess.run([*map(str, link), "-o", str(folder / "linked")], check=True, env=plain)
    # Extensions link both, and PyTorch for ROCm keeps in two libraries what this has in one.
    headers.write(folder / "libc10_hip.so", f"INPUT({LIBRARY})\n")
    for file in objects:
        file.unlink()
    (folder / "linked").rename(folder / LIBRARY)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tempfile.tempdir = scratch
        try:
            compile_all(Path(sys.argv[1]), Path(sys.argv[2]))
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(str(error))
