"""The few operators that PyTorch has for GPUs alone, written with others."""

from __future__ import annotations

import torch
from torch import Tensor

library = torch.library.Library("aten", "IMPL")


def product(a: Tensor, b: Tensor, out_dtype: torch.dtype) -> Tensor:
    return (a.float() @ b.float()).to(out_dtype)


def added_product(c: Tensor, a: Tensor, b: Tensor, out_dtype: torch.dtype, beta: float = 1, alpha: float = 1) -> Tensor:
    scaled = alpha * product(a, b, torch.float32)
    return (scaled + beta * c.float() if beta else scaled).to(out_dtype)


def added_product_into(*arguments: Tensor, out: Tensor, **scales: float) -> Tensor:
    result = added_product(*arguments, **scales)
    return out.resize_(result.shape).copy_(result)


def product_into(a: Tensor, b: Tensor, out_dtype: torch.dtype, *, out: Tensor) -> Tensor:
    result = product(a, b, out_dtype)
    return out.resize_(result.shape).copy_(result)


def register() -> None:
    for names, plain, into in (
        (("mm", "bmm"), product, product_into),
        (("addmm", "baddbmm"), added_product, added_product_into),
    ):
        for name in names:
            library.impl(f"{name}.dtype", plain, "CUDA")
            library.impl(f"{name}.dtype_out", into, "CUDA")
    library.impl("record_stream", lambda tensor, stream: None, "CUDA")
