"""What PyTorch code expects of a GPU. It runs under `rocready mock --count 2`."""

import copy
import io
import os
import pickle

import pytest
import torch
import torch.nn.functional as F


def test_it_looks_like_rocm():
    properties = torch.cuda.get_device_properties(1)
    assert torch.version.hip and torch.version.cuda is None and torch.backends.cuda.is_built()
    assert torch.cuda.device_count() == 2 and torch.accelerator.current_accelerator().type == "cuda"
    assert properties.warp_size == (64 if properties.gcnArchName.startswith("gfx9") else 32)
    assert "mock" in torch.cuda.get_device_name() and torch.cuda.is_bf16_supported()


def test_devices_do_not_mix():
    x = torch.ones(3, device="cuda")
    for other in (torch.ones(3), torch.ones(3, device="cuda:1")):
        with pytest.raises(RuntimeError, match="same device"):
            x + other
    with pytest.raises(TypeError):
        x.numpy()
    assert (x * torch.tensor(2.0))[torch.tensor([0, 1])].tolist() == [2, 2]
    with torch.cuda.device(1):
        assert torch.arange(3, device="cuda").device.index == 1 and (x + 1).device.index == 0
    assert x.to("cuda:1").sum().device.index == 1 and torch.cuda.current_device() == 0


def test_views_and_resizes_share_and_keep_their_memory():
    x = torch.zeros(2, 3, device="cuda")
    x.t()[1].add_(5)
    x.view(-1).unfold(0, 2, 2)[0, 0] = 7
    assert x.tolist() == [[7, 5, 0], [0, 5, 0]]
    out = torch.empty(0, device="cuda")
    assert torch.add(x, 1, out=out) is out and out.shape == (2, 3) and out.is_cuda
    assert x.resize_(8)[:2].tolist() == [7, 5] and x.untyped_storage().nbytes() == 32
    assert torch.empty(0, device="cuda").set_(x.untyped_storage(), 1, (1,)).data_ptr() == x.data_ptr() + 4
    assert torch.tensor([1j], device="cuda").conj().cpu().tolist() == [-1j]


def test_a_model_trains_as_on_the_cpu():
    def trained(device):
        torch.manual_seed(0)
        layer = torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0, batch_first=True)
        model = torch.nn.Sequential(
            torch.nn.Embedding(9, 8), torch.nn.Conv1d(4, 4, 1, groups=4), torch.nn.BatchNorm1d(4), layer
        )
        optimizer = torch.optim.SGD(model.to(device).parameters(), 0.1, momentum=0.9)
        for _ in range(2):
            words = torch.arange(8, device=device)
            F.cross_entropy(model(words.view(2, 4)).flatten(0, 1), words).backward()
            optimizer.step()
        return [parameter.cpu() for parameter in model.parameters()]

    torch.testing.assert_close(trained("cuda"), trained("cpu"))


@pytest.mark.parametrize("layer", [torch.nn.LSTM, torch.nn.GRU])
def test_recurrent_layers_agree_with_the_cpu(layer):
    model, x = layer(3, 4), torch.randn(5, 2, 3, requires_grad=True)
    on_cpu = torch.autograd.grad(model(x)[0].square().sum(), x)
    on_gpu = torch.autograd.grad(model.cuda()(x.cuda())[0].square().sum(), x)
    torch.testing.assert_close(on_gpu, on_cpu)


def test_the_old_tensor_types_work():
    made = torch.cuda.FloatTensor([1, 2])
    assert isinstance(made, torch.cuda.FloatTensor) and not isinstance(made.cpu(), torch.cuda.FloatTensor)
    assert torch.cuda.LongTensor(2, 3).zero_().shape == (2, 3)
    assert made.cpu().type(torch.cuda.HalfTensor).type() == "torch.cuda.HalfTensor"


def test_generators_are_the_gpus_own():
    torch.manual_seed(1)
    host_state = torch.get_rng_state()
    drawn = [torch.rand(9, device="cuda"), F.dropout(torch.ones(99, device="cuda"))]
    assert torch.equal(host_state, torch.get_rng_state()) and not torch.equal(drawn[0].cpu(), torch.rand(9))
    torch.cuda.manual_seed(1)
    torch.testing.assert_close(drawn, [torch.rand(9, device="cuda"), F.dropout(torch.ones(99, device="cuda"))])
    assert torch.equal(torch.rand(9, device="cuda", generator=torch.Generator("cuda").manual_seed(1)), drawn[0])
    with pytest.raises(RuntimeError, match="generator"):
        torch.rand(1, device="cuda", generator=torch.Generator())


def test_half_precision_is_summed_in_float():
    x = torch.ones(2, 3000, device="cuda", requires_grad=True)
    with torch.autocast("cuda"):
        product = x @ x.t()
        assert product.dtype == torch.float16 and product.softmax(0).dtype == torch.float32
        torch.amp.GradScaler(init_scale=2).scale(product.softmax(0).square().sum()).backward()
    assert product[0, 0] == 3000 and x.grad.dtype == torch.float32
    assert torch.mm(x.detach().bfloat16(), x.detach().bfloat16().t(), out_dtype=torch.float32)[0, 0] == 3000
    with pytest.raises(RuntimeError, match="dtype"):
        x.half() @ x.t()


def test_half_precision_has_operators_that_the_cpu_lacks():
    x = torch.randn(1, 2, 2, 2, device="cuda", dtype=torch.half)
    torch.testing.assert_close(torch.nn.functional.avg_pool3d(x, 2).flatten(), x.float().mean().half().flatten())


def test_streams_and_events():
    stream, events = torch.cuda.Stream(), [torch.cuda.Event(enable_timing=True) for _ in range(2)]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        assert torch.cuda.current_stream() == stream != torch.cuda.default_stream()
        events[0].record()
        x = torch.ones(4).pin_memory().to("cuda", non_blocking=True)
        x.record_stream(stream)
        events[1].record()
    events[1].synchronize()
    assert events[0].elapsed_time(events[1]) >= 0 and stream.query()
    assert x.to("cpu", non_blocking=True).sum() == 4 and torch.empty(1, pin_memory=True).is_pinned()


def test_memory_is_counted_and_runs_out():
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    torch.empty(1000, device="cuda")
    assert torch.cuda.memory_allocated() == before and torch.cuda.max_memory_allocated() == before + 4000
    with pytest.raises(torch.cuda.OutOfMemoryError):
        torch.empty(torch.cuda.mem_get_info()[1] + 1, dtype=torch.uint8, device="cuda")


def test_tensors_are_saved_and_loaded():
    file, x = io.BytesIO(), torch.arange(3, device="cuda:1")
    torch.save(x, file)
    for again in (copy.deepcopy(x), torch.load(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(x))):
        assert again.device == x.device and again.tolist() == [0, 1, 2]


def test_what_is_not_supported_fails_by_name():
    with pytest.raises(NotImplementedError, match="CUDA graphs"):
        torch.cuda.CUDAGraph()
    library = torch.library.Library("project", "DEF")
    library.define("twice(Tensor x) -> Tensor")
    library.impl("twice", lambda x: 2 * x, "CPU")
    with pytest.raises(NotImplementedError, match="project::twice"):
        torch.ops.project.twice(torch.ones(1, device="cuda"))


def test_the_users_own_path_is_kept():
    assert "own" in os.environ["PYTHONPATH"].split(":")


def rows(x: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    return x[index]


def test_torchscript_indexes_with_a_tensor():
    x, scripted = torch.arange(4.0, device="cuda"), torch.jit.script(rows)
    for _ in range(3):
        assert scripted(x, torch.tensor([3, 1], device="cuda")).tolist() == [3, 1]


def test_dynamo_resets_as_pytorchs_test_case_asks():
    assert torch.ones(1, device="cuda").item() == 1
    assert torch._dynamo.reset() is None


def test_data_parallel_gives_the_gradients_of_one_device():
    layer, x = torch.nn.Linear(3, 1).cuda(), torch.ones(4, 3, device="cuda")
    torch.nn.DataParallel(layer)(x).sum().backward()
    assert layer.weight.grad.tolist() == [[4, 4, 4]]


def test_gloo_reduces_gradients_on_the_gpu():
    torch.distributed.init_process_group("gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    layer, x = torch.nn.Linear(3, 1).cuda(), torch.ones(4, 3, device="cuda")
    parallel = torch.nn.parallel.DistributedDataParallel(layer)
    parallel(x).sum().backward()
    share = torch.zeros(3, device="cuda")
    torch.distributed.reduce_scatter(share, [x[0]])
    torch.distributed.destroy_process_group()
    assert share.tolist() == [1, 1, 1]
    assert layer.weight.grad.tolist() == [[4, 4, 4]]


def test_a_batch_norm_of_halves_keeps_its_statistics_in_float():
    x, norm = torch.randn(4, 50, device="cuda").half().requires_grad_(), torch.nn.BatchNorm1d(50)
    narrow = copy.deepcopy(norm).cuda().half()
    result = narrow(x)
    result.sum().backward()
    assert torch.equal(result.cpu(), norm(x.cpu().float()).half())
    assert torch.equal(narrow.running_mean.cpu(), norm.running_mean.half())
    assert narrow.bias.grad.tolist() == [4] * 50


def test_operators_that_ask_a_gpu_build_for_more():
    scores, labels = torch.randn(5, 1, 3).log_softmax(2), torch.tensor([[1, 2]])
    loss = torch.nn.functional.ctc_loss
    assert loss(scores.cuda(), labels.cuda(), [5], [2]).item() == loss(scores, labels, [5], [2]).item()
    x = torch.ones(2, device="cuda", requires_grad=True)
    x.sgn().sum().backward()
    assert x.grad.tolist() == [0, 0]
