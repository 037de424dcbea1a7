"""Small pieces of real GPU work. Each runs in a process of its own, and an exception is its result."""

from __future__ import annotations

import glob
import inspect
import os
from typing import Any, Callable

from .installed import folder_of


class Skip(BaseException):
    """It cannot be tried here. No `except Exception` of a library's may swallow that."""


def run(step: str, emit: Callable[..., None]) -> None:
    import torch

    try:
        if step == "devices":
            gpus = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
            emit(devices=[str(getattr(torch.cuda.get_device_properties(gpu), "gcnArchName", "")) for gpu in gpus])
            if gpus:
                expect(torch.ones(256, device="cuda") + 1, 2)
        else:
            STEPS[step](torch)
    except Skip as reason:
        emit(skipped=str(reason))


def expect(result: Any, value: float) -> None:
    error = (result.cpu().float() - value).abs().max().item()
    if not error <= value / 50:
        raise RuntimeError(f"the result is wrong: it is off by {error}, where every number should be {value}")


def multiply(torch: Any, library: str) -> None:
    choose = getattr(torch.backends.cuda, "preferred_blas_library", None)
    if choose:
        # ROCm builds take NVIDIA's names too, and fall back where hipBLASLt does not support the GPU.
        choose(library)
        if library == "cublaslt" and not str(choose()).lower().endswith("lt"):
            raise Skip("PyTorch does not use hipBLASLt on this GPU")
    elif library == "cublaslt":
        raise Skip("this PyTorch cannot be told to use hipBLASLt")
    ones = torch.ones(64, 64, device="cuda", dtype=torch.float16)
    expect(ones @ ones, 64)


def prebuilt_aiter() -> Any:
    """AITER compiles what it lacks on first use, for minutes and into its own folder. A probe must not start that."""
    folder = os.path.join(folder_of("aiter") or "", "jit")
    if not os.access(folder, os.W_OK):
        folder = os.path.expanduser("~/.aiter/jit")
    if not glob.glob(os.path.join(glob.escape(os.environ.get("AITER_JIT_DIR", folder)), "module_aiter_*.so")):
        raise Skip("AITER has not compiled its modules yet")
    import aiter.jit.core

    def refuse(*_arguments: object, **_options: object) -> None:
        raise Skip("AITER would have to compile this kernel first")

    aiter.jit.core.build_module = refuse
    return aiter


def function_of(aiter: Any, name: str) -> Any:
    if not hasattr(aiter, name):
        raise Skip(f"this AITER has no {name}")
    return getattr(aiter, name)


def fp8_attention(torch: Any) -> None:
    aiter = prebuilt_aiter()
    attend = function_of(aiter, "flash_attn_fp8_pertensor_func")
    ones = torch.ones(1, 128, 8, 128, device="cuda").to(aiter.dtypes.fp8)
    scales = [name for name in inspect.signature(attend).parameters if name.endswith("_descale")]
    # Attention is a weighted mean of the values, and they are all 1.
    expect(attend(ones, ones, ones, **{name: torch.ones(1, device="cuda") for name in scales}), 1)


def assembly_gemm(torch: Any) -> None:
    gemm = function_of(prebuilt_aiter(), "gemm_a8w8_ASM")
    # A shape that AITER's tables list. Weights that are all 1 need none of the shuffling that the kernel expects.
    m, n, k = 128, 1280, 8192
    inputs, weights = (torch.ones(rows, k, device="cuda", dtype=torch.int8) for rows in (m, n))
    scales = (torch.ones(rows, 1, device="cuda") for rows in (m, n))
    result = gemm(inputs, weights, *scales, torch.zeros(1, n, device="cuda"))
    if result is None:
        raise Skip("this AITER has no assembly kernel for the shape that was tried")
    expect(result, k)


STEPS: dict[str, Callable[[Any], None]] = {
    "rocblas": lambda torch: multiply(torch, "cublas"),
    "hipblaslt": lambda torch: multiply(torch, "cublaslt"),
    "fp8-attention": fp8_attention,
    "aiter-gemm": assembly_gemm,
}
