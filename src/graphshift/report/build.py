"""Write a study's results folder."""

import shutil
from pathlib import Path

from graphshift.delivery.verdict import verdicts
from graphshift.files import remove_drafts, replacing, write_json, write_text
from graphshift.report import data_files, notes, plotting
from graphshift.report.analyses.ablation import ablation_section
from graphshift.report.analyses.bias import bias_section
from graphshift.report.analyses.generated import DEGREE_FIELDS, degree_rows, generated_section
from graphshift.report.analyses.grid import grid_section
from graphshift.report.analyses.what_shifted import shift_section
from graphshift.report.document import Chart, Section
from graphshift.report.histories import Curves, read_curves
from graphshift.report.outcomes import gather_outcomes
from graphshift.report.results import Results
from graphshift.report.score_tables import headline_table
from graphshift.report.sections.breakdowns import endpoints_section, environments_section, epoch_choice_section
from graphshift.report.sections.cost import cost_section
from graphshift.report.sections.curves import curves_section
from graphshift.report.sections.delivered import choice, comparison_of, delivered_sections
from graphshift.report.sections.explanations import explanations_section
from graphshift.report.sections.provenance import provenance_section
from graphshift.report.sections.quoted import quoted_section
from graphshift.report.sections.scores import scores_section
from graphshift.report.sections.settings import settings_section
from graphshift.report.sections.shortcuts import SHORTCUT_FIELDS, shortcut_rows, shortcuts_section
from graphshift.report.sections.trials import tuning_section
from graphshift.report.writers.latex import latex_text
from graphshift.report.writers.markdown import markdown_text
from graphshift.report.writers.page import TEMPLATES, page_text
from graphshift.spreadsheet import csv_text
from graphshift.study.manifest import MANIFEST, UNFINISHED, folder_for_unfinished, write_manifest
from graphshift.study.markers import remove_markers, report_marker, write_marker
from graphshift.study.plan import Study
from graphshift.study.records import Record

ANALYSES = {
    "bias": bias_section,
    "grid": grid_section,
    "ablation": ablation_section,
    "generated": generated_section,
    "shift": shift_section,
}


def build_report(study: Study) -> Path:
    """Report whatever has finished, and return the folder. Only a complete report gets Snakemake's marker."""
    record = Record(stage="report", name=study.folder.name, params={"study": study.name, "seeds": study.seeds})
    # All is read before anything is written, so a damaged run leaves the last report whole.
    results = Results(study, gather_outcomes(study))
    curves = read_curves(results)
    with plotting.style():
        leading = delivered_sections(study)
    sections = [*leading, *_sections(results, curves)]
    texts, summary = _texts(results, curves, sections, len(leading)), data_files.summary(results)
    is_compared = all(path.exists() for path in study.shift_records)
    is_whole = is_compared and not results.count("missing", "failed") and (not study.delivery or choice(study))
    folder = study.folder if is_whole else folder_for_unfinished(study)

    remove_markers(folder)
    for each in (folder, folder / "figures", folder / "plots"):
        remove_drafts(each)
    write_manifest(study, folder)
    for name, text in texts.items():
        write_text(folder / name, text)
    write_json(folder / "summary.json", summary)
    _replace_figures(folder / "figures", [chart for section in sections for chart in section.charts])
    record.finish(folder, summary)
    if (folder / UNFINISHED / MANIFEST).exists():
        shutil.rmtree(folder / UNFINISHED)
    if is_whole:
        write_marker(report_marker(study), texts)
    return folder


def _sections(results: Results, curves: Curves) -> list[Section]:
    with plotting.style():
        sections = [
            *(ANALYSES[name](results) for name in dict.fromkeys(results.study.report.analyses)),
            scores_section(results),
            shortcuts_section(results),
            environments_section(results),
            endpoints_section(results),
            epoch_choice_section(results),
            curves_section(results, curves),
            explanations_section(results),
            tuning_section(results),
            cost_section(results),
            quoted_section(results),
            settings_section(results),
            provenance_section(results),
        ]
    return [section for section in sections if section]


def _texts(results: Results, curves: Curves, sections: list[Section], leading: int) -> dict[str, str]:
    """The first `leading` sections stand before the table of results."""
    heading, troubles = f"Study {results.study.name}", notes.troubled_runs(results.outcomes)
    headline = heading, notes.warnings(results), headline_table(results), troubles
    is_generated = "generated" in results.study.report.analyses
    return {
        **({"degrees.csv": csv_text(degree_rows(results), DEGREE_FIELDS)} if is_generated else {}),
        "runs.csv": csv_text(data_files.run_rows(results)),
        "cells.csv": csv_text(data_files.cell_rows(results)),
        "environments.csv": csv_text(data_files.environment_rows(results), data_files.ENVIRONMENT_FIELDS),
        "shortcuts.csv": csv_text(shortcut_rows(results), SHORTCUT_FIELDS),
        "table.md": markdown_text(*headline, choice(results.study), *verdicts(comparison_of(results.study))),
        "table.tex": latex_text(*headline),
        "report.html": page_text(results, sections[leading:], sections[:leading]),
        "plots/seeds.csv": csv_text(data_files.seed_rows(results), data_files.SEED_FIELDS),
        "plots/curves.csv": csv_text(data_files.curve_rows(curves), data_files.CURVE_FIELDS),
        # DVC's own templates cannot tell methods apart, and dvc.yaml cannot name a file of an installed package.
        "plots/seeds.vega.json": (TEMPLATES / "dvc_seeds.json").read_text(encoding="utf-8"),
        "plots/curves.vega.json": (TEMPLATES / "dvc_curves.json").read_text(encoding="utf-8"),
    }


def _replace_figures(folder: Path, charts: list[Chart]) -> None:
    files = {f"{chart.name}.svg": chart.svg for chart in charts} | {f"{chart.name}.pdf": chart.pdf for chart in charts}
    folder.mkdir(exist_ok=True)
    for older in folder.iterdir():
        if older.suffix in (".svg", ".pdf") and older.name not in files:
            older.unlink()
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
