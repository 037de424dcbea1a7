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


def biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def lstm_cell(
    inputs: Tensor, hidden: Tensor, cell: Tensor, input_bias: Tensor | None = None, hidden_bias: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    gates = biased(inputs, input_bias) + biased(hidden, hidden_bias)
    admit, forget, candidate, emit = gates.chunk(4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell, gates


def gru_cell(
    inputs: Tensor, hidden: Tensor, state: Tensor, input_bias: Tensor | None = None, hidden_bias: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    given, kept = biased(inputs, input_bias).chunk(3, 1), biased(hidden, hidden_bias).chunk(3, 1)
    reset, update = (given[0] + kept[0]).sigmoid(), (given[1] + kept[1]).sigmoid()
    candidate = (given[2] + reset * kept[2]).tanh()
    return candidate + update * (state - candidate), candidate


def register() -> None:
    for names, plain, into in (
        (("mm", "bmm"), product, product_into),
        (("addmm", "baddbmm"), added_product, added_product_into),
    ):
        for name in names:
            library.impl(f"{name}.dtype", plain, "CUDA")
            library.impl(f"{name}.dtype_out", into, "CUDA")
    # Their gradients come from the operators that they are written with.
    for key in ("CUDA", "AutogradCUDA"):
        library.impl("_thnn_fused_lstm_cell", lstm_cell, key)
        library.impl("_thnn_fused_gru_cell", gru_cell, key)
    library.impl("record_stream", lambda tensor, stream: None, "CUDA")
    library.impl("_efficientzerotensor", torch.zeros, "CUDA")
    for name in ("_use_cudnn_ctc_loss", "_use_miopen_ctc_loss"):
        for overload in (name, f"{name}.Tensor"):
            library.impl(overload, lambda *arguments: False, "CUDA")
