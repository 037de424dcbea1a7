"""Triton and `torch.compile`. Both use their real AMD back ends, without their timing, as the mock has none."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

from . import backend, run


def run_once(call: Callable[[], object], quantiles: Sequence[float] | None = None, **options: object) -> object:
    """Every configuration is compiled and run, and all tie, so the first that works is chosen."""
    call()
    return [1.0] * len(quantiles) if quantiles else 1.0


def adapt_driver(driver: Any) -> None:
    launch = driver.HIPLauncher.__call__

    @functools.wraps(launch)
    def checked_launch(*arguments: object, **options: object) -> None:
        __tracebackhide__ = True
        launch(*arguments, **options)
        if backend.started_in:
            backend.settle()

    driver.HIPLauncher.__call__ = checked_launch
    driver.HIPDriver.get_benchmarker = lambda self: run_once


def adapt_autotuner(autotuner: Any) -> None:
    """Triton passes over a configuration that cannot run, in silence."""
    bench = autotuner.Autotuner._bench

    @functools.wraps(bench)
    def reporting_bench(self: Any, *arguments: object, config: object, **meta: object) -> object:
        def measure(call: Callable[[], object], **options: Any) -> object:
            try:
                return run_once(call, **options)
            except Exception as refusal:
                if not str(refusal).startswith("rocready mock"):
                    reason = str(refusal).strip().splitlines()[-1:] or [type(refusal).__name__]
                    run.add_line(run.REFUSED, f"{self.base_fn.__name__} ({config}): {reason[0]}")
                raise

        self.do_bench = measure
        return bench(self, *arguments, config=config, **meta)

    autotuner.Autotuner._bench = reporting_bench


def adapt_inductor(benchmarking: Any) -> None:
    type(benchmarking.benchmarker).benchmark_gpu = lambda self, call, *rest, **options: run_once(call)


def adapt_torch(torch: Any) -> None:
    """Inductor's shortcuts for launches and allocations are C++ that a CPU build lacks."""
    os.environ["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"] = "0"

    def empty_strided(sizes: Sequence[int], strides: Sequence[int], dtype: object) -> object:
        return torch.empty_strided(sizes, strides, dtype=dtype, device="cuda")

    torch._C._dynamo.guards._empty_strided_cuda = empty_strided
