"""Stands in for a ROCm build of PyTorch with one GPU. A tensor is its shape and the one number that fills it.

FAULTS, such as "cublas=abort", says what goes wrong where.
"""

import os
import sys
import time
from types import SimpleNamespace as Namespace

__version__ = "2.9.1+rocm6.4"
float16 = int8 = None
blas = ["cublas"]


def error_at(place):
    fault = dict(entry.split("=") for entry in os.environ.get("FAULTS", "").split()).get(place)
    if fault == "hang":
        with open(os.environ["HUNG"], "w") as file:
            file.write(str(os.getpid()))
        time.sleep(600)
    if fault == "abort":
        print("rocBLAS error: Cannot read TensileLibrary.dat\nList of available files:", file=sys.stderr, flush=True)
        os.abort()
    if fault == "raise":
        raise RuntimeError("CUDA error: HIPBLAS_STATUS_NOT_INITIALIZED\nFor debugging, set a variable")
    return 7 if fault == "wrong" else 0


class Tensor:
    def __init__(self, shape, number):
        self.shape, self.number = shape, number

    def __add__(self, other):
        return Tensor(self.shape, self.number + other)

    def __sub__(self, other):
        return self + -other

    def __matmul__(self, other):
        return Tensor(self.shape, self.shape[-1] * self.number * other.number + error_at(blas[0]))

    def item(self):
        return abs(self.number)

    def same(self, *_):
        return self

    cpu = float = abs = max = to = same


def ones(*shape, **_):
    return Tensor(shape, 1)


def zeros(*shape, **_):
    return Tensor(shape, 0)


def preferred_blas_library(name=None):
    blas[0] = name or blas[0]
    return blas[0]


error_at("import")
version = Namespace(hip="6.4.43484", cuda=None)
_C = Namespace(_cuda_getArchFlags=lambda: "gfx90a gfx942")
cuda = Namespace(
    is_available=lambda: True,
    device_count=lambda: 1,
    get_device_properties=lambda _: Namespace(gcnArchName="gfx942:sramecc+:xnack-"),
)
backends = Namespace(cuda=Namespace(preferred_blas_library=preferred_blas_library), cudnn=Namespace(benchmark=False))
sys.modules["torch.backends"] = backends
