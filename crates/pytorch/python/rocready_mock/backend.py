"""Loads the device's C++ library, and builds it first if need be."""

from __future__ import annotations

import atexit
import ctypes
import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

from . import installation, run

# These are set by `load`.
library: ctypes.CDLL
hip: ctypes.CDLL
folder: Path
# The process in which the device was started.
started_in: int | None = None


def cache_folder(torch: Path) -> Path:
    here = Path(__file__).parent
    sources = [*sorted((here / "device").iterdir()), here / "build.py", here / "headers.py"]
    installed = [torch, (torch / "version.py").read_bytes(), installation.rocm(), installation.hip_version()]
    key = hashlib.sha256(repr([installed, [file.read_bytes() for file in sources]]).encode()).hexdigest()[:16]
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rocready/pytorch" / key


def build(torch: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    built = folder / "libtorch_hip.so"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            print("rocready mock: compiling the GPU device for this PyTorch, which is done once", file=sys.stderr)
            command = [sys.executable, "-m", f"{__package__}.build", str(torch), str(folder)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=folder)
            if done.returncode:
                errors = [line for line in done.stderr.splitlines() if "error" in line.lower()] or [done.stderr]
                newest = "{}.{}".format(*installation.NEWEST)
                raise RuntimeError(
                    f"rocready mock cannot compile its device for the PyTorch in {torch}. It needs a C++20 compiler, "
                    f"and knows PyTorch up to {newest}.\n" + "\n".join(errors[:5])
                )
    return built


def load(torch_folder: str) -> None:
    global library, hip, folder
    torch = Path(torch_folder)
    installation.check_supported(torch)
    folder = cache_folder(torch)
    os.environ["TRITON_LIBHIP_PATH"] = str(installation.hip_library())
    hip = ctypes.CDLL(str(installation.hip_library()))
    library = ctypes.CDLL(str(build(torch)))
    library.rocready_settle.restype = library.rocready_properties.restype = ctypes.c_char_p


def start() -> None:
    """From here on, a fault in a kernel becomes an exception."""
    global started_in
    started_in = os.getpid()
    run.faults().touch()
    library.rocready_watch(os.fsencode(run.faults()))
    atexit.register(fail_on_unseen_fault)


def settle() -> None:
    """Waits for the current GPU, and raises the fault of any kernel that ran since the last look."""
    report = library.rocready_settle()
    if report:
        raise RuntimeError(report.decode(errors="replace"))


def fail_on_unseen_fault() -> None:
    try:
        if os.getpid() == started_in:
            settle()
    except RuntimeError as fault:
        sys.stdout.flush()
        print(fault, file=sys.stderr, flush=True)
        os.abort()


def call(function: str, *arguments: object) -> None:
    """One of HIP's functions."""
    status = getattr(hip, function)(*arguments)
    if status:
        hip.hipGetLastError()
        hip.hipGetErrorString.restype = ctypes.c_char_p
        raise RuntimeError(f"HIP error: {hip.hipGetErrorString(status).decode()}")


def ask(function: str) -> int:
    """One of HIP's functions that gives an integer."""
    answer = ctypes.c_int()
    call(function, ctypes.byref(answer))
    return answer.value
