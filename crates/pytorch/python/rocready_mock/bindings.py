"""The functions of `torch._C` that a GPU build has, so that `torch.cuda` runs as it is."""

from __future__ import annotations

import ctypes
import json
import os
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from . import backend, installation, run

# What only tunes or annotates a real GPU.
WITHOUT_EFFECT = """_cuda_emptyCache _cuda_ipc_collect _cuda_sleep _cuda_clearCublasWorkspaces _cuda_setMemoryFraction
    _cuda_set_sync_debug_mode _cuda_resetPeakHostMemoryStats _cuda_resetAccumulatedHostMemoryStats _host_emptyCache
    _set_cached_tensors_enabled _cuda_cudaCachingAllocator_enable _accelerator_emptyHostCache"""
UNSUPPORTED = {
    "_CUDAGraph": "CUDA graphs",
    "_graph_pool_handle": "CUDA graphs",
    "_cuda_CUDAAllocator_AllocatorState": "CUDA graphs",
    "_cuda_memorySnapshot": "memory snapshots",
    "_cuda_record_memory_history": "memory snapshots",
    "_cuda_customAllocator": "other allocators",
    "_cuda_hostMemoryStats": "statistics of pinned memory",
    "_cuda_getCurrentSolverHandle": "PyTorch's solver handle",
    "_cuda_getCurrentBlasHandle": "PyTorch's BLAS handle",
}
generators: list[Any] = []


class Properties(SimpleNamespace):
    pass


def claim_rocm(version: ModuleType) -> None:
    hip = installation.hip_version()
    vars(version).update(hip=hip, rocm=hip.rsplit(".", 1)[0] + ".0")


def refusing(feature: str) -> type:
    def refuse(*arguments: object, **options: object) -> None:
        raise NotImplementedError(f"rocready mock does not support {feature}")

    return type("Unsupported", (), {"__new__": refuse})


def device_count() -> int:
    return int(backend.library.rocready_device_count())


def exchange_device(device: int) -> int:
    if device < 0:
        return -1
    sys.modules["torch.cuda"]._lazy_init()
    earlier = backend.ask("hipGetDevice")
    backend.call("hipSetDevice", device)
    return earlier


def current_device() -> int:
    return backend.ask("hipGetDevice")


def memory_info(device: int) -> tuple[int, int]:
    free, total, earlier = ctypes.c_size_t(), ctypes.c_size_t(), exchange_device(device)
    backend.call("hipMemGetInfo", ctypes.byref(free), ctypes.byref(total))
    exchange_device(earlier)
    return free.value, total.value


def start() -> None:
    if not device_count():
        raise RuntimeError("No HIP GPUs are available")
    backend.start()
    properties = [
        Properties(**json.loads(backend.library.rocready_properties(index))) for index in range(device_count())
    ]
    cuda = sys.modules["torch.cuda"]
    vars(cuda).update(
        _get_device_properties=properties.__getitem__, default_generators=tuple(generators[: len(properties)])
    )


def add_to(c: Any) -> None:
    from . import streams

    def packed(stream: Any) -> tuple[int, int, int]:
        return stream.stream_id, stream.device_index, stream.device_type

    functions: dict[str, Callable[..., object]] = {
        "init": start,
        "isInBadFork": lambda: backend.started_in not in (None, os.getpid()),
        "getDeviceCount": device_count,
        "getDevice": current_device,
        # Dynamo needs each to be a function of its own.
        "setDevice": lambda device: exchange_device(device),
        "exchangeDevice": exchange_device,
        "maybeExchangeDevice": lambda device: exchange_device(device),
        "getArchFlags": lambda: run.machine()[0],
        "getCompiledVersion": lambda: backend.ask("hipRuntimeGetVersion"),
        "hasPrimaryContext": lambda device: backend.started_in is not None,
        "canDeviceAccessPeer": lambda device, peer: device != peer,
        "synchronize": backend.settle,
        "getCurrentStream": lambda device: packed(c._accelerator_getStream(device)),
        "getCurrentRawStream": lambda device: c._accelerator_getStream(device).stream_id,
        "getDefaultStream": lambda device: (0, device, streams.CUDA),
        "getStreamFromExternal": lambda handle, device: (handle, device, streams.CUDA),
        "setStream": lambda **known: c._accelerator_setStream(c.Stream(**known)),
        "isCurrentStreamCapturing": lambda: False,
        "get_sync_debug_mode": lambda: 0,
        # Inductor then does without CUDA graphs.
        "cudaCachingAllocator_is_enabled": lambda: False,
        "getMemoryFraction": lambda device: 1.0,
        "getAllocatorBackend": lambda: "rocready",
        "memoryStats": c._accelerator_getDeviceStats,
        "resetPeakMemoryStats": c._accelerator_resetPeakStats,
        "resetAccumulatedMemoryStats": c._accelerator_resetAccumulatedStats,
    }
    names = vars(c)
    names.update({f"_cuda_{name}": function for name, function in functions.items()})
    names.update({name: lambda *arguments: None for name in WITHOUT_EFFECT.split()})
    names.update({name: refusing(feature) for name, feature in UNSUPPORTED.items()})
    marks = ("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA")
    names.update(
        _has_cuda=True,
        _CudaStreamBase=streams.StreamBase,
        _CudaEventBase=streams.EventBase,
        _CudaDeviceProperties=Properties,
        _cudart=SimpleNamespace(
            cudaMemGetInfo=memory_info,
            cudaProfilerStart=lambda: 0,
            cudaProfilerStop=lambda: 0,
            cudaError=SimpleNamespace(success=0),
        ),
        _nvtx=SimpleNamespace(**{name: lambda *arguments: 0 for name in marks}),
    )


def allow_storages(torch: Any) -> None:
    """A CPU build refuses to make a storage on a GPU, other than through a tensor."""
    on_host = torch.UntypedStorage.__new__

    def new(cls: type, *arguments: Any, **options: Any) -> Any:
        device = options.get("device")
        if device is None or torch.device(device).type != "cuda":
            return on_host(cls, *arguments, **options)
        make = torch.empty if not arguments or isinstance(arguments[0], int) else torch.tensor
        return make(*arguments or [0], dtype=torch.uint8, device=device).untyped_storage()

    torch.UntypedStorage.__new__ = staticmethod(new)


def finish(torch: Any) -> None:
    from . import comm, compilers, extensions, operators, tensor_types

    gfx, count = run.machine()
    # The library takes the first generator of each device as its default one.
    generators.extend(torch.Generator(f"cuda:{index}") for index in range(count))
    allow_storages(torch)
    operators.register()
    comm.register()
    tensor_types.replace()
    extensions.prepare()
    compilers.adapt_torch(torch)
    where = (
        f"The project's own kernels ran as {gfx} machine code on the mock GPU. "
        f"PyTorch {torch.__version__}'s operators ran on the CPU, and are not AMD's."
    )
    if not run.DEVICE.exists() and "_pytest" not in sys.modules:
        print("rocready mock:", where.replace(" ran ", " run "), file=sys.stderr)
    run.DEVICE.write_text(where, encoding="utf-8")
