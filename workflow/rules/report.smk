"""Gather the runs into results/STUDY."""

from graphshift.study.markers import forget_if_cut_short, report_marker
from graphshift.study.records import end_of, record_path

MARKER = report_marker(study)
REPORT_FILES = ["runs.csv", "cells.csv", "table.md", "table.tex", "summary.json", "report.html"]
REPORT_FILES += [f"plots/{plot}.{kind}" for plot in ("seeds", "curves") for kind in ("csv", "vega.json")]
report_files = [str(MARKER), *(f"{study.folder}/{name}" for name in REPORT_FILES)]
if workflow.is_main_process:
    forget_if_cut_short(MARKER)


def reported_files(wildcards):
    """`dvc pull` resets the age of files. So a file can make the report stale only if it was really made later."""
    files = [*run_records(wildcards), *SHIFT_RECORDS, *delivery_records]
    reported = end_of(record_path(study.folder, "report"))
    return [file if end_of(Path(file)) > reported else ancient(file) for file in files]


rule aggregate:
    localrule: True
    input:
        reported_files,
    output:
        report_files[0],
        [update(file) for file in report_files[1:]],  # so that a report that fails leaves the last one
    shell:
        "{GRAPHSHIFT:q} report {STUDY_OPTIONS:q} > /dev/null"
