"""report.html: one file, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from graphshift.delivery.verdict import verdicts, worst_grade
from graphshift.report import notes
from graphshift.report.document import VERDICT_MARKS, Section
from graphshift.report.results import Results
from graphshift.report.score_tables import overview_table
from graphshift.report.sections.delivered import comparison_of
from graphshift.report.sections.scores import finding
from graphshift.report.units import plural

TEMPLATES = Path(__file__).parents[1] / "templates"


def template(name: str) -> Template:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"base64": lambda content: b64encode(content).decode(), "plural": plural}
    return environment.get_template(name)


def page_text(results: Results, sections: list[Section], leading: Sequence[Section] = ()) -> str:
    delivered = comparison_of(results.study)
    return template("report.html").render(
        verdicts=verdicts(delivered),
        grade=worst_grade(delivered) if "end_points" in delivered else "",
        leading=leading,
        study=results.study,
        finished=results.count("finished"),
        planned=len(results.outcomes),
        warnings=notes.warnings(results),
        findings=[(notes.dataset_label(column.dataset), finding(column)) for column in results.columns],
        overview=overview_table(results),
        troubles=notes.troubled_runs(results.outcomes),
        sections=sections,
        marks=VERDICT_MARKS,
    )
