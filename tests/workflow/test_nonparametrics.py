"""The target `nonparametrics`, as Snakemake plans it."""

import pytest

from graphshift.study import comparison_jobs

DRY_RUN = ("snakemake", "--dry-run")


def jobs(output):
    return dict(words for words in map(str.split, output.splitlines()) if len(words) == 2 and words[1].isdigit())


@pytest.mark.slow
def test_only_a_comparison_with_a_stale_marker_is_planned(project):
    assert "compare" not in jobs(project.run(*DRY_RUN))
    (project.folder / "downloads").mkdir()
    for name in comparison_jobs.COMPARISONS:
        (project.folder / "downloads" / f".{name}-fetched").touch()
        marker = project.folder / comparison_jobs.comparison_marker(name)
        marker.parent.mkdir(parents=True)
        marker.touch()
    marker.rename(marker.with_name(".complete-0"))
    planned = jobs(project.run(*DRY_RUN, "nonparametrics"))
    assert planned == {"compare": "1", "index_comparisons": "1", "nonparametrics": "1", "total": "3"}
