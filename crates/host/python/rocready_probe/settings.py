"""PyTorch's live settings, and the values that its releases have."""

from __future__ import annotations

import contextlib
import functools
import importlib
import re
from typing import Any

INDUCTOR = "torch._inductor.config"
DYNAMO = "torch._dynamo.config"
BACKENDS = "torch.backends"


def stock_values() -> dict[tuple[str, str], object]:
    """By module and name. A setting that a release lacks is left out when it is read."""
    import torch

    release = tuple(int(number) for number in re.findall(r"\d+", str(torch.__version__))[:2])
    stock: dict[tuple[str, str], object] = {
        (BACKENDS, "cudnn.benchmark"): False,
        (BACKENDS, "cudnn.allow_tf32"): True,
        (BACKENDS, "cuda.matmul.allow_tf32"): False,
    }
    if release < (2, 0):
        return stock
    for name in ("max_autotune", "max_autotune_gemm", "max_autotune_pointwise", "coordinate_descent_tuning"):
        stock[INDUCTOR, name] = False
    stock[INDUCTOR, "max_autotune_gemm_backends"] = "ATEN,TRITON,CPP" if release >= (2, 4) else "ATEN,TRITON"
    stock[INDUCTOR, "triton.cudagraphs"] = False
    stock[INDUCTOR, "triton.cudagraph_trees"] = True
    stock[INDUCTOR, "memory_planning"] = False
    stock[DYNAMO, "recompile_limit"] = stock[DYNAMO, "cache_size_limit"] = 8 if release >= (2, 2) else 64
    stock[DYNAMO, "suppress_errors"] = False
    return stock


def value_of(module: str, name: str) -> object:
    root: Any = importlib.import_module(module)
    *path, last = name.split(".")
    owner = functools.reduce(getattr, path, root)
    try:
        return getattr(owner, last)
    except RuntimeError:
        # Since 2.9, reading allow_tf32 is an error once the newer fp32_precision was set.
        if last != "allow_tf32":
            raise
        return bool(getattr(owner, "conv", owner).fp32_precision == "tf32")


def read() -> dict[str, dict[str, Any]]:
    found = {}
    for (module, name), stock in stock_values().items():
        with contextlib.suppress(AttributeError, ModuleNotFoundError):
            value = value_of(module, name)
            found[f"{module}.{name}"] = {"value": bool(value) if isinstance(stock, bool) else value, "stock": stock}
    return found


def values() -> dict[str, object]:
    return {name: setting["value"] for name, setting in read().items()}
