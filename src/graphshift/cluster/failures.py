"""Say why a job failed, in a few lines.

Snakemake's own account is hidden by `quiet: [rules]`, which the default profile needs against the text that would
otherwise precede each job. It also holds the whole log, a line for every epoch.
"""

import logging
import re
import signal
from collections.abc import Sequence
from pathlib import Path

LAST_LINES = 20
SHELL_FAILURE = re.compile(r"RuleException:\nCalledProcessError.*(?:exit status (\d+)|died with <\S+ (\d+))", re.S)


def explain_failures(record: logging.LogRecord) -> bool:
    """A filter for Snakemake's logger."""
    if getattr(record, "event", None) == "job_error":
        job = vars(record)
        logging.getLogger(record.name).error(explanation(job["rule_name"], job["output"], job["rule_msg"], job["log"]))
    elif ending := SHELL_FAILURE.match(str(record.msg)):  # a copy of the shell command, of which only the end tells
        number = int(ending[1]) - 128 if ending[1] else int(ending[2])
        hint = ", perhaps for lack of memory" if number == signal.SIGKILL else ""
        record.msg = f"A job was ended by signal {number}{hint}."
        return number > 0
    return True


def explanation(rule: str, outputs: Sequence[str], message: str | None, logs: Sequence[str]) -> str:
    """`logs` has the job's own first, and then Slurm's, which tells of a job that never got as far as its own."""
    lines = [f"error: {rule} failed" + (f" for {Path(outputs[0]).parent}." if outputs else ".")]
    lines[0] += f" {message.strip()}" if message else ""
    if written := [log for log in map(Path, logs) if log.is_file() and log.stat().st_size]:
        text = written[0].read_text("utf-8", errors="replace").strip().splitlines()
        worth_showing = [line for line in text[:-1] if not line.startswith("epoch ")] + text[-1:]
        lines += [f"  The end of {written[0]}:", *(f"    {line}" for line in worth_showing[-LAST_LINES:])]
        lines += [f"  See also {log}" for log in written[1:]]
    return "\n".join(lines)
