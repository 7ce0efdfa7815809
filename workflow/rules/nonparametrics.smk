"""`snakemake nonparametrics`: parametric models against nonparametric ones. It is no part of the default target."""

from graphshift.study import comparison_jobs


def is_only_nonparametrics():
    return set(workflow.dag_settings.targets) == {"nonparametrics"}


# A function, so that other targets do not pay for hashing this code.
def comparison_markers(wildcards):
    return [str(comparison_jobs.comparison_marker(name)) for name in comparison_jobs.COMPARISONS]


wildcard_constraints:
    comparison="|".join(comparison_jobs.COMPARISONS),


rule download_for_comparison:
    localrule: True  # compute nodes are often offline
    output:
        touch("downloads/.{comparison}-fetched"),
    shell:
        "{GRAPHSHIFT:q} stage download-for-comparison {wildcards.comparison:q}"


rule compare:
    input:
        ancient("downloads/.{comparison}-fetched"),
    output:
        marker=f"{comparison_jobs.FOLDER}/{{comparison}}/.complete-{{key}}",
    log:
        "logs/nonparametrics/{comparison}/{key}.log",
    resources:
        mem_mb=2000,
    shell:
        "{GRAPHSHIFT:q} stage compare {output.marker:q} 2> {log:q}"


rule index_comparisons:
    localrule: True
    input:
        comparison_markers,
    output:
        f"{comparison_jobs.FOLDER}/.complete-{{key}}",
    shell:
        "{GRAPHSHIFT:q} stage index-comparisons"


rule nonparametrics:
    input:
        comparison_markers,
        lambda wildcards: str(comparison_jobs.index_marker()),
