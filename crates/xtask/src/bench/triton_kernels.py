"""Prints the CPU seconds of an addition, a softmax and a matrix product, on the device that the argument names.

On "cpu" the first two run in Triton's interpreter, and the product is PyTorch's own, in f32 on one thread.
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
import triton
import triton.language as tl

DEVICE = sys.argv[1]
N = 1024


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i) + tl.load(y + i))


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row = tl.load(x + i)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + i, powers / tl.sum(powers, 0))


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, SIZE: tl.constexpr, BLOCK: tl.constexpr) -> None:
    k = tl.arange(0, BLOCK)
    rows, columns = (tl.program_id(0) * BLOCK + k)[:, None] * SIZE, (tl.program_id(1) * BLOCK + k)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, SIZE, BLOCK):
        left, right = tl.load(a + rows + start + k[None, :]), tl.load(b + (start + k[:, None]) * SIZE + columns)
        total = tl.dot(left, right, total)
    tl.store(out + rows + columns, total)


def seconds(work: Callable[[], object], out: torch.Tensor, wanted: torch.Tensor) -> float:
    times = []
    for _ in range(4):
        start = time.process_time()
        work()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append(time.process_time() - start)
    torch.testing.assert_close(out, wanted, atol=1e-2, rtol=1e-2)
    # The first run compiles.
    return statistics.median(times[1:])


def main() -> None:
    torch.set_num_threads(1)
    x, y, total = torch.rand(3, 4 * N * N, device=DEVICE).unbind()
    a, b, out = torch.randn(3, N, N, device=DEVICE).half().float().unbind()
    halves = a.half(), b.half()

    def product() -> object:
        return matmul[(N // 64, N // 64)](*halves, out, N, 64) if DEVICE == "cuda" else torch.mm(a, b, out=out)

    print(
        seconds(lambda: add[(4 * N,)](x, y, total, N), total, x + y),
        seconds(lambda: softmax[(N,)](a, out, N), out, a.softmax(1)),
        seconds(product, out, a @ b),
    )


if __name__ == "__main__":
    main()
