"""The base classes of `torch.cuda.Stream` and `torch.cuda.Event`. A stream's id is HIP's handle for it."""

from __future__ import annotations

import ctypes
import os
from typing import Any

import torch
from torch import _C

from . import backend

# The number of the device type.
CUDA = 1
DISABLE_TIMING = 2


class StreamBase(_C.Stream):
    def __new__(cls, priority: int = 0, stream_ptr: int | None = None, **known: int) -> Any:
        torch.cuda._lazy_init()
        if stream_ptr is not None:
            known = {"stream_id": stream_ptr, "device_index": torch.cuda.current_device(), "device_type": CUDA}
        return super().__new__(cls, **known) if known else super().__new__(cls, "cuda", priority=priority)

    @property
    def cuda_stream(self) -> int:
        return int(self.stream_id)

    @property
    def priority(self) -> int:
        priority = ctypes.c_int()
        backend.call("hipStreamGetPriority", ctypes.c_void_p(self.cuda_stream), ctypes.byref(priority))
        return priority.value

    @staticmethod
    def priority_range() -> tuple[int, int]:
        return 0, -1

    def synchronize(self) -> None:
        super().synchronize()
        backend.settle()


class EventBase:
    """HIP's event is made when it is first recorded, on that stream's device."""

    cuda_event = 0
    device: Any = None
    flags: int

    def __new__(cls, enable_timing: bool, blocking: bool, interprocess: bool, external: bool = False) -> Any:
        if interprocess:
            raise NotImplementedError("rocready mock does not share events between processes")
        event = super().__new__(cls)
        event.flags = 0 if enable_timing else DISABLE_TIMING
        return event

    def __del__(self) -> None:
        if self.cuda_event and backend.started_in == os.getpid():
            backend.hip.hipEventDestroy(self.handle())

    def handle(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.cuda_event)

    def record(self, stream: Any) -> None:
        with torch.cuda.device(stream.device):
            if not self.cuda_event:
                made = ctypes.c_void_p()
                backend.call("hipEventCreateWithFlags", ctypes.byref(made), self.flags)
                self.cuda_event, self.device = made.value or 0, stream.device
            backend.call("hipEventRecord", self.handle(), ctypes.c_void_p(stream.stream_id))

    def wait(self, stream: Any) -> None:
        if self.cuda_event:
            backend.call("hipStreamWaitEvent", ctypes.c_void_p(stream.stream_id), self.handle(), 0)

    def query(self) -> bool:
        is_pending = self.cuda_event and backend.hip.hipEventQuery(self.handle())
        if is_pending:
            backend.hip.hipGetLastError()
        return not is_pending

    def synchronize(self) -> None:
        if self.cuda_event:
            backend.call("hipEventSynchronize", self.handle())
            backend.settle()

    def elapsed_time(self, end: EventBase) -> float:
        if self.flags or end.flags:
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        milliseconds = ctypes.c_float()
        backend.call("hipEventElapsedTime", ctypes.byref(milliseconds), self.handle(), end.handle())
        return milliseconds.value
