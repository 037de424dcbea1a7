"""`torch.cuda.FloatTensor` and its kin, which a CPU build refuses to call."""

from __future__ import annotations

import torch

NAMES = ("Double", "Float", "Half", "BFloat16", "Long", "Int", "Short", "Char", "Byte", "Bool")


class TensorType(type):
    on_cpu: type
    original: type

    def __call__(cls, *arguments: object, device: object = "cuda") -> torch.Tensor:
        given = [it.cpu() if isinstance(it, torch.Tensor) else it for it in arguments]
        return cls.on_cpu(*given).cuda(device)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.original)

    def __getattr__(cls, name: str) -> object:
        return getattr(cls.original, name)


def replace() -> None:
    for name in (f"{name}Tensor" for name in NAMES):
        parts = {"on_cpu": getattr(torch, name), "original": getattr(torch.cuda, name)}
        # `Tensor.type` goes by this name.
        setattr(torch.cuda, name, TensorType(f"torch.cuda.{name}", (), parts))
