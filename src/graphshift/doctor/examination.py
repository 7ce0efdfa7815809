"""Every check, in the order in which a study would meet the faults."""

from collections.abc import Iterator

from graphshift.doctor.copies import check_copies
from graphshift.doctor.findings import Finding, or_problem
from graphshift.doctor.machine import check_disk, check_python, check_torch


def examine(profile: str | None, study: str | None) -> Iterator[Finding]:
    yield from (python := list(check_python()))
    if any(finding.verdict == "problem" for finding in python):
        return  # the other checks import those packages

    from graphshift.cluster.slurm import asks_for_gpu
    from graphshift.doctor.data import check_study
    from graphshift.doctor.profile import check_requests, slurm_requests

    requests = slurm_requests(profile) if profile else []
    yield from or_problem("torch", check_torch(is_login_node=any(map(asks_for_gpu, requests))))
    yield from check_disk()
    yield from or_problem("study", check_study(study))
    yield from check_copies()
    yield from check_requests(requests)
