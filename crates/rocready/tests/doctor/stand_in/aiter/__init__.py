"""Stands in for AITER, with the signatures of its release 0.1.10."""

from types import SimpleNamespace

from .ops import *  # noqa: F403

dtypes = SimpleNamespace(fp8=None)
