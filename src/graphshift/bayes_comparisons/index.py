"""The page that shows every comparison."""

from jinja2 import Environment, StrictUndefined

from graphshift.files import write_text
from graphshift.keys.digests import PACKAGE
from graphshift.study.comparison_jobs import COMPARISONS, FOLDER, INDEX, index_marker
from graphshift.study.markers import remove_markers
from graphshift.study.records import read_record, record_path

PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>nonparametrics · graphshift</title>
<link rel="icon" href="data:,">
<style>{{ css | safe }}</style>
</head>
<body>
<p class="kicker">graphshift</p>
<h1>Parametric against nonparametric</h1>
{% for record in records %}
<h2>{{ record.details.title }}</h2>
<p>{{ record.details.caption }}</p>
<div class="figures">
<figure><img alt="{{ record.details.title }}" src="{{ record.name }}/figure.svg"></figure>
<div class="scroll"><table>
{% for name, value in record.metrics.items() %}
<tr><th scope="row" class="text">{{ name }}</th><td>{{ "%.4g" | format(value) }}</td></tr>
{% endfor %}
</table></div>
</div>
<p class="note"><a href="{{ record.name }}/figure.pdf">figure.pdf</a>
{% for table in record.details.tables %} · <a href="{{ record.name }}/{{ table }}.csv">{{ table }}.csv</a>{% endfor %}
</p>
{% endfor %}
</body>
</html>
"""


def write_index() -> None:
    records = [read_record(record_path(FOLDER / name, "compare")) for name in COMPARISONS]
    css = (PACKAGE / "report" / "templates" / "report.css").read_text(encoding="utf-8")
    page = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(PAGE)
    remove_markers(FOLDER)
    write_text(INDEX, page.render(records=records, css=css))
    write_text(index_marker(), "")
