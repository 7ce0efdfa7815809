"""Around the jobs: keep MLflow and DVC up to date, and show the table."""

import logging
import re
import subprocess

from graphshift.cluster.failures import explain_failures
from graphshift.progress import clear_line
from graphshift.study.attempts import record_kills, require_no_local_job
from graphshift.study.fit_lock import guard_workflow
from graphshift.study.manifest import folder_for_unfinished
from graphshift.study.progress_bar import ProgressBar
from graphshift.tracking.dvc_context import dvc_stage, dvc_warnings, other_metrics_note
from graphshift.tracking.dvc_record import record_after_workflow
from graphshift.tracking.watcher import Watcher

watcher, progress_bar = Watcher(), ProgressBar(study)


def finish():
    watcher.finish()
    record_after_workflow()


def has_results():
    return is_only_nonparametrics() or MARKER.exists()


def show_results(folder=study.folder):
    if is_only_nonparametrics():
        print(f"\nThe comparisons are in {comparison_jobs.INDEX}", flush=True)
    elif dvc_stage() in (None, "report") and (folder / "table.md").exists():
        print(f"\n{(folder / 'table.md').read_text(encoding='utf-8')}\nThe results are in {folder}/", flush=True)
        if note := other_metrics_note(folder):
            print(note, flush=True)


def is_worth_showing(record):
    """Drop the scheduler's chatter. When there is nothing to do, Snakemake calls no hook, so the table is shown here."""
    message = str(record.msg)
    if message.startswith("Nothing to be done") and has_results() and not workflow.output_settings.dryrun:
        show_results()
    is_chatter = re.match(r"Select jobs to execute|Execute \d+ jobs|Finished jobid|--keep-incomplete|Cleaning up", message)
    if is_chatter or getattr(record, "event", None) == "progress" and not is_only_nonparametrics():
        return False
    clear_line(sys.stderr)
    return True


if workflow.is_main_process:
    try:
        FIT_LOCK = None if workflow.output_settings.dryrun else guard_workflow()
    except UserError as error:
        refuse(error)
    logging.getLogger("snakemake.logging").addFilter(is_worth_showing)
    logging.getLogger("snakemake.logging").addFilter(explain_failures)
    for warning in dvc_warnings():
        print(f"warning: {warning}", file=sys.stderr)


onstart:
    try:
        require_no_local_job(study)
        require_cluster_ready()
    except UserError as error:
        refuse(error)
    drop_default_rate_limit()
    if not is_only_nonparametrics():
        progress_bar.start()
    if plan.mlflow:
        watcher.start(plan.study)


onsuccess:
    progress_bar.finish()
    finish()
    if has_results():
        show_results()


onerror:
    progress_bar.finish()
    record_kills(study)
    # What did finish is still worth a table; it names the runs that are missing.
    command = [*GRAPHSHIFT, "report", *STUDY_OPTIONS]
    reported = not is_only_nonparametrics() and subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
    finish()
    if reported:
        show_results(folder_for_unfinished(study))
