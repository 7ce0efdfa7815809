"""Gather the runs into results/STUDY."""

from graphshift.study.markers import report_marker

MARKER = report_marker(study)
REPORT_FILES = ["runs.csv", "cells.csv", "table.md", "table.tex", "summary.json", "report.html"]
REPORT_FILES += [f"plots/{plot}.{kind}" for plot in ("seeds", "curves") for kind in ("csv", "vega.json")]
report_files = [str(MARKER), *(f"{study.folder}/{name}" for name in REPORT_FILES)]


rule aggregate:
    localrule: True
    input:
        runs=run_records,
        shifts=SHIFT_RECORDS,
        delivery=delivery_records,
    output:
        report_files[0],
        [update(file) for file in report_files[1:]],  # so that a report that fails leaves the last one
    shell:
        "{GRAPHSHIFT:q} report {STUDY_OPTIONS:q} > /dev/null"
