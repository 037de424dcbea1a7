import os

import torch

from .jit import core


def flash_attn_fp8_pertensor_func(q, k, v, q_descale, k_descale, v_descale, causal=False):
    return v + torch.error_at("attention")


def gemm_a8w8_ASM(XQ, WQ, x_scale, w_scale, bias):
    if "NOT_COMPILED" in os.environ:
        core.build_module()
    return torch.Tensor((), XQ.shape[-1] + torch.error_at("gemm"))
