import pytest
import torch


@pytest.mark.skipif(torch.version.hip, reason="hangs")
def test_device():
    assert torch.cuda.current_device() == 0
