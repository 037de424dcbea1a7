"""Which PyTorch and which ROCm this process has."""

from __future__ import annotations

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

# The releases whose private interfaces the device was written for.
OLDEST, NEWEST = (2, 12), (2, 14)


def version_field(torch: Path, name: str) -> str | None:
    found = re.search(rf"^{name}\b[^=\n]*= *['\"](.*?)['\"]", (torch / "version.py").read_text(encoding="utf-8"), re.M)
    return found[1] if found else None


def needs_device(folder: str) -> bool:
    """A ROCm build has a device of its own, and a package that is only called torch needs none."""
    torch = Path(folder)
    return (torch / "version.py").exists() and any(torch.glob("_C.*")) and not version_field(torch, "hip")


def check_supported(torch: Path) -> None:
    """The error is no ImportError, which tests would take as a reason to skip themselves."""
    version = version_field(torch, "__version__") or "0.0"
    release = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    wanted = version.split("+")[0] if release >= OLDEST else "{}.{}.*".format(*NEWEST)
    pip = f"{shlex.quote(sys.executable)} -m pip install --force-reinstall"
    way_out = f"Install one with:\n  {pip} 'torch=={wanted}' --index-url https://download.pytorch.org/whl/cpu"
    if version_field(torch, "cuda"):
        raise RuntimeError(f"rocready mock needs a CPU build of PyTorch, and {version} is built for CUDA. {way_out}")
    if release < OLDEST:
        oldest = "{}.{}".format(*OLDEST)
        raise RuntimeError(f"rocready mock needs a CPU build of PyTorch {oldest} or later, not {version}. {way_out}")


def rocm() -> Path:
    """`rocready mock` has looked for it."""
    root = os.environ.get("ROCREADY_ROCM")
    if not root:
        raise RuntimeError("PyTorch on the mock needs the HIP runtime; run `rocready toolchain install`")
    return Path(root)


def hip_library() -> Path:
    """The toolchain has a copy that loads into any program."""
    loadable = rocm() / "loadable/libamdhip64.so"
    return loadable if loadable.exists() else rocm() / "lib/libamdhip64.so"


def hip_version() -> str:
    header = (rocm() / "include/hip/hip_version.h").read_text(encoding="utf-8")
    return ".".join(re.findall(r"define HIP_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header))


def include_folder(torch: Path) -> Path:
    """conda keeps PyTorch's headers in the environment's own folder."""
    candidates = [torch / "include", Path(sysconfig.get_config_var("prefix")) / "include"]
    return next((folder for folder in candidates if (folder / "c10").is_dir()), candidates[0])
