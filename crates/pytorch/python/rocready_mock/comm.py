"""The transfers between GPUs that `DataParallel` and Gloo need, which a CPU build lacks."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

# In a CPU build, Gloo crashes when these get a GPU's tensors.
REDUCTIONS = "allreduce_ allreduce_coalesced_ reduce_scatter_ _reduce_scatter_base_ reduce_scatter_tensor_coalesced_"
library = torch.library.Library("c10d", "IMPL")


def scatter(
    tensor: Tensor, devices: Sequence[int], sizes: Sequence[int] | None, dim: int, streams: object
) -> list[Tensor]:
    chunks = tensor.split(list(sizes), dim) if sizes else tensor.chunk(len(devices), dim)
    return [chunk.cuda(device) for chunk, device in zip(chunks, devices, strict=False)]


def gather(tensors: Sequence[Tensor], dim: int, device: int | None) -> Tensor:
    return torch.cat([tensor.cpu() if device == -1 else tensor.cuda(device) for tensor in tensors], dim)


def broadcast(tensor: Tensor, devices: Sequence[int]) -> list[Tensor]:
    return [tensor.cuda(device) for device in devices]


def broadcast_all(tensors: Sequence[Tensor], devices: Sequence[int], buffer_size: int) -> list[list[Tensor]]:
    return [[tensor.cuda(device) for tensor in tensors] for device in devices]


def through_host(name: str, *arguments: object, **options: object) -> object:
    """Runs a collective on copies, and waits for it."""
    pairs: list[tuple[Tensor, Tensor]] = []

    def copied(tensor: Tensor) -> Tensor:
        pairs.append((tensor, tensor.detach().cpu()))
        return pairs[-1][1]

    result = getattr(torch.ops.c10d, name)(*tree_map_only(Tensor, copied, arguments), **options)
    work = result[-1] if isinstance(result, tuple) else result
    work.wait()
    for tensor, copy in pairs:
        tensor.data.copy_(copy)
    return (arguments[0], work) if isinstance(result, tuple) else work


def register() -> None:
    vars(torch._C).update(_scatter=scatter, _gather=gather, _broadcast=broadcast, _broadcast_coalesced=broadcast_all)
    if torch.distributed.is_available():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in REDUCTIONS.split():
                library.impl(name, functools.partial(through_host, name), "CUDA", allow_override=True)
