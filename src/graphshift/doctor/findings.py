"""What a check found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from graphshift.errors import UserError


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "problem"]  # with a problem, a study would fail
    subject: str
    text: str  # with the remedy, unless all is well

    def __str__(self) -> str:
        return f"{self.verdict:<8}{self.subject}: {self.text}".replace("\n", "\n" + " " * 8)


def or_problem(subject: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A check that is refused ends there, and the others go on."""
    try:
        yield from findings
    except (UserError, OSError, RuntimeError) as error:  # the last two: planning on a full disk, or without torch
        yield Finding("problem", subject, str(error))


def show(findings: Iterable[Finding]) -> int:
    """Print each as it comes, then the verdict. Returns the command's exit status."""
    problems = 0
    for finding in findings:
        print(finding, flush=True)
        problems += finding.verdict == "problem"
    print("\nA study would fail. Mend each problem above." if problems else "\nNothing stands in a study's way.")
    return 1 if problems else 0
