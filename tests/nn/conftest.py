import pytest

from graphshift.nn.fused import kernel


@pytest.fixture
def all_fused(monkeypatch):
    """Kernels run on tensors of any size."""
    monkeypatch.setattr(kernel, "LEAST_SIZE", 0)
