"""Gives a CPU build of PyTorch a "cuda" device on the mock GPU. See docs/pytorch.md.

Every Python process under `rocready mock` imports this, so the other modules are imported only once PyTorch is.
"""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

PLUGIN = "rocready_mock.pytest_plugin"
# What to call once a module has been run, as "our module:function".
AFTER_IMPORT = {
    "torch.version": "bindings:claim_rocm",
    "torch._C": "bindings:add_to",
    "torch": "bindings:finish",
    "torch.utils.cpp_extension": "extensions:adapt",
    "torch._inductor.runtime.benchmarking": "compilers:adapt_inductor",
    "triton.backends.amd.driver": "compilers:adapt_driver",
    "triton.runtime.autotuner": "compilers:adapt_autotuner",
}


class Finder:
    """Finds nothing by itself. It wraps the loaders that the other finders give for the modules above."""

    def __init__(self) -> None:
        self.is_left_alone = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in AFTER_IMPORT or self.is_left_alone:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or spec.loader is None or spec.origin is None:
            return spec
        if name == "torch":
            self.is_left_alone = not ours("installation:needs_device")(os.path.dirname(spec.origin))
        if not self.is_left_alone:
            spec.loader = Loader(spec.loader, name)  # type: ignore[assignment]
        return spec


class Loader:
    def __init__(self, inner: object, name: str) -> None:
        self.inner, self.name = inner, name

    def __getattr__(self, attribute: str) -> object:
        return getattr(self.inner, attribute)

    def create_module(self, spec: ModuleSpec) -> object:
        # PyTorch asks for its CUDA hooks once, as this module starts.
        if self.name == "torch._C":
            ours("backend:load")(os.path.dirname(spec.origin or ""))
        return self.inner.create_module(spec)  # type: ignore[attr-defined]

    def exec_module(self, module: ModuleType) -> None:
        self.inner.exec_module(module)  # type: ignore[attr-defined]
        ours(AFTER_IMPORT[self.name])(module)


def ours(name: str) -> Callable[..., object]:
    module, function = name.split(":")
    found: Callable[..., object] = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    return found


def install() -> None:
    if os.environ.get("ROCREADY_MOCK_PYTORCH") == "0":
        return
    sys.meta_path.insert(0, Finder())
    plugins = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name and name != PLUGIN]
    os.environ["PYTEST_PLUGINS"] = ",".join([*plugins, PLUGIN])
