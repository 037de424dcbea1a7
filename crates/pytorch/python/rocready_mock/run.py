"""The folder through which this run's processes, the mock's library and `rocready mock` speak."""

from __future__ import annotations

import json
import os
from pathlib import Path

FOLDER = Path(os.environ["ROCREADY_MOCK"])
# The library lists each kernel that was launched.
KERNELS = FOLDER / "kernels"
# The configurations of Triton kernels that AMD's back end refused.
REFUSED = FOLDER / "refused"
# Exists once some process has the device, and says what runs where.
DEVICE = FOLDER / "pytorch"


def faults() -> Path:
    """While this file exists, the library adds the report of each fault to it, and the process goes on."""
    return FOLDER / f"faults-{os.getpid()}"


def captures() -> Path:
    """While this file exists, the library's messages wait until the program has ended."""
    return FOLDER / f"captures-{os.getpid()}"


def machine() -> tuple[str, int]:
    """The GPU's gfx name, and how many there are."""
    described = json.loads((FOLDER / "orders.json").read_text(encoding="utf-8"))["machine"]
    return described["target"].lower(), described["count"]


def lines(file: Path) -> list[str]:
    return sorted(set(file.read_text(encoding="utf-8", errors="replace").splitlines())) if file.exists() else []


def add_line(file: Path, line: str) -> None:
    with file.open("a", encoding="utf-8") as opened:
        opened.write(" ".join(line.split()) + "\n")
