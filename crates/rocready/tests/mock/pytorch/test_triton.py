"""A project's tests, of which one fails and one skips itself. Nothing here knows of the mock."""

import pytest
import torch
import triton
import triton.language as tl


@triton.jit
def unmasked(x, out, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i), mask=i < n)  # reads too much


@triton.autotune([triton.Config({}, num_warps=64), triton.Config({}, num_warps=2)], key=[])
@triton.jit
def product(a, b, c):
    at = 32 * tl.arange(0, 32)[:, None] + tl.arange(0, 32)
    tl.store(c + at, tl.dot(tl.load(a + at), tl.load(b + at)))


@triton.jit
def idle(x):
    tl.store(x, 1)


def test_overrun():
    x = torch.ones(100, device="cuda")
    unmasked[(1,)](x, torch.empty_like(x), 100, 128)


def test_product():
    a, b = torch.randn(2, 32, 32, device="cuda").half()
    c = torch.empty(32, 32, device="cuda")
    product[(1,)](a, b, c)
    torch.testing.assert_close(c, a.float() @ b.float(), atol=1e-4, rtol=1e-4)


def test_compile():
    x = torch.randn(5, 40, device="cuda")
    torch.testing.assert_close(torch.compile(lambda it: torch.relu(it).sum(1))(x), x.relu().sum(1))


@pytest.mark.skipif(torch.version.hip is not None, reason="not yet")
def test_idle():
    x = torch.zeros(1, device="cuda")
    idle[(1,)](x)
    assert x.item() == 1
