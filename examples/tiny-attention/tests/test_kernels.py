from pathlib import Path

import torch
from tiny_attention.soft_cap import soft_cap


def test_the_triton_kernel():
    scores = 40 * torch.randn(3000, device="cuda")
    torch.testing.assert_close(soft_cap(scores.clone(), 30.0), 30 * torch.tanh(scores / 30), atol=1e-4, rtol=1e-4)


def test_the_extension():
    torch.ops.load_library(next(Path(__file__).parents[1].glob("tiny_attention/_C.*")))
    rows = torch.randn(8, 32, device="cuda")
    torch.testing.assert_close(torch.ops.tiny_attention.row_sum(rows), rows.sum(1))
