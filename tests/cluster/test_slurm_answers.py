"""Answers that the sandbox cannot give, such as those of a cluster with accounting."""

import asyncio
import logging

import pytest

from graphshift.cluster import executor, queue, slurm
from graphshift.cluster.failures import explain_failures, explanation
from graphshift.cluster.resources import memory_mb
from graphshift.errors import UserError

PARTITIONS = [
    "cpu*|2-00:00:00|64000|(null)",
    "cpu*|2-00:00:00|128000|(null)",
    "gpu|45:00|8000|gpu:4",
    "long|infinite|1|",
]


@pytest.fixture
def sbatch_says(tmp_path, monkeypatch):
    monkeypatch.setattr(slurm, "ask", lambda *command: PARTITIONS)
    monkeypatch.setenv("PATH", str(tmp_path))
    slurm.partitions.cache_clear()

    def answer(words):
        (tmp_path / "sbatch").write_text(f"#!/bin/sh\necho '{words}' >&2; exit 1")
        (tmp_path / "sbatch").chmod(0o755)

    yield answer
    slurm.partitions.cache_clear()


@pytest.mark.usefixtures("sbatch_says")
@pytest.mark.parametrize(
    ("partition", "runtime", "memory"),
    [(None, 2880, 100_000), ("gpu", 45, 8000), ("long,cpu", 2880, 100_000), ("long", 5000, 1)],
)
def test_a_request_is_cut_to_what_its_partition_allows(partition, runtime, memory):
    granted = slurm.within_limits({"slurm_partition": partition, "runtime": 5000, "mem_mb": 100_000})
    assert (granted["runtime"], granted["mem_mb"]) == (runtime, memory)


def test_an_account_is_asked_for_and_a_drained_partition_is_waited_for(sbatch_says):
    sbatch_says("allocation failure: Invalid account or account/partition combination specified")
    with pytest.raises(UserError, match=r"(?s)Invalid account or.*Set `slurm_account`.*cpu, gpu \(with GPUs\), long"):
        slurm.require_accepted({"runtime": 10})
    sbatch_says("allocation failure: Requested partition configuration not available now")
    slurm.require_accepted({"runtime": 10})


def test_every_end_of_a_job_reaches_the_plugin_as_one_that_it_knows():
    answer = r"printf '1|CANCELLED by 1000\n2|PREEMPTED\n3|RUNNING\n4|TIMEOUT\n'"
    states, _ = asyncio.run(executor._query_states(answer, logging.getLogger()))
    assert states == {"1": "FAILED", "2": "FAILED", "3": "RUNNING", "4": "TIMEOUT"}


def test_only_jobs_that_make_the_same_files_stop_a_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    queue.note_submission("first", ["runs/a/train.json"])
    queue.note_submission("second", ["runs/b/train.json"])
    live = {"first": ["11", "12"], "second": ["13"]}
    queue.require_none_shared(live, {"runs/c/train.json"})
    with pytest.raises(UserError, match="scancel 11 12\n"):
        queue.require_none_shared(live, {"runs/a/train.json"})


def test_memory_follows_the_data_and_the_attempt(tmp_path):
    with (tmp_path / "x.bin").open("wb") as file:
        file.truncate(900 * 10**6)
    assert [memory_mb(3000, [tmp_path], attempt) for attempt in (1, 2)] == [4800, 9600]


def test_a_job_that_never_wrote_its_log_is_explained_by_slurms(tmp_path):
    (tmp_path / "slurm.log").write_text("epoch 1, loss 2\nepoch 2, loss 1\npython: not found\n")
    text = explanation(
        "train", ["runs/a/train.json"], "It ended.", [str(tmp_path / name) for name in ("own", "slurm.log")]
    )
    assert text.splitlines()[::2] == ["error: train failed for runs/a. It ended.", "    python: not found"]


@pytest.mark.parametrize(
    ("ending", "is_shown"),
    [("exit status 137.", True), ("died with <Signals.SIGSEGV: 11>.", True), ("exit status 1.", False)],
)
def test_of_a_failed_command_only_a_kill_is_worth_a_line(ending, is_shown):
    record = logging.makeLogRecord({"msg": f"RuleException:\nCalledProcessError in file x:\nCommand 'y' {ending}"})
    assert explain_failures(record) == is_shown
