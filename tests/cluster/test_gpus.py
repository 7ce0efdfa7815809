import os
from collections import Counter
from contextlib import ExitStack

import pytest

from graphshift.cluster import gpus
from graphshift.errors import UserError


def test_jobs_are_dealt_evenly_and_a_freed_seat_is_taken_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(job, needs_gpu=True):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5,7")
        job.enter_context(gpus.seated(needs_gpu))
        return os.environ["CUDA_VISIBLE_DEVICES"]

    jobs = [ExitStack() for _ in range(6)]
    assert start(ExitStack(), needs_gpu=False) == ""
    given = [start(job) for job in jobs]
    assert Counter(given) == {"2": 2, "5": 2, "7": 2}
    jobs[4].close()
    assert start(jobs[4]) == given[4]
    for job in jobs:
        job.close()


@pytest.mark.parametrize(("has_cuda", "seats"), [(True, 6), (False, 0)])
def test_the_seats_follow_the_driver_unless_torch_has_no_cuda(has_cuda, seats, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Tesla V100, 535.1'; echo 'Tesla V100, 535.1'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(gpus, "_torch_has_cuda", lambda: has_cuda)
    monkeypatch.setenv("GRAPHSHIFT_RUNS_PER_GPU", "3")
    assert gpus.seat_count() == seats
    monkeypatch.setenv("GRAPHSHIFT_RUNS_PER_GPU", "0")
    with pytest.raises(UserError, match="above 0"):
        gpus.seat_count()
