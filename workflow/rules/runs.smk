"""Train and evaluate: a job of each for every data set, method and seed. A tuning trial is only trained."""

import re

import snakemake_executor_plugin_slurm as slurm_executor

from graphshift.study.evaluations import evaluation_files
from graphshift.study.markers import MARKER_PREFIX
from graphshift.study.tuning import choice_folder, with_winners

# Otherwise a Slurm job is not told of `group-components`, and starts the runs that share its GPU one after another.
slurm_executor.common_settings.pass_group_args = True

EVALUATED = ["runs/{cell}/{seed}/evaluate.json", f"runs/{{cell}}/{{seed}}/{MARKER_PREFIX}{study.evaluation}"]


def run_data(wildcards):
    return [ancient(record) for record in data_of(planned(CELLS, f"runs/{wildcards.cell}"))]


def run_records(wildcards):
    chosen = study
    if study.trials:
        checkpoints.choose.get()  # the job list grows here, once the trials have ended
        chosen = with_winners(study)
    return [str(file) for run in chosen.runs for file in evaluation_files(run)]


wildcard_constraints:
    cell="[^/]+/[^/]+/[0-9a-f]+",
    seed=r"\d+",


# The checkpoint is not a declared output, because Snakemake deletes those before it tries again.
rule train:
    input:
        data=run_data,
    output:
        "runs/{cell}/{seed}/train.json",
    log:
        "logs/runs/{cell}/{seed}/train.log",
    group:
        "run"
    resources:
        mem_mb=3000,
    shell:
        "{GRAPHSHIFT:q} stage train runs/{wildcards.cell:q}/{wildcards.seed} {STUDY:q} --threads {threads} 2>> {log:q}"


rule evaluate:
    input:
        trained=ancient("runs/{cell}/{seed}/train.json"),
        data=run_data,
    output:
        EVALUATED,
    log:
        "logs/runs/{cell}/{seed}/evaluate.log",
    group:
        "run"
    priority: 1  # so that a study cut short has results
    resources:
        mem_mb=3000,
    shell:
        "{GRAPHSHIFT:q} stage evaluate runs/{wildcards.cell:q}/{wildcards.seed} {STUDY:q} --threads {threads} 2> {log:q}"


if ensembles := [cell for cell in study.cells if cell.members]:

    rule blend:
        localrule: True
        wildcard_constraints:
            cell="|".join(re.escape(str(cell.folder.relative_to("runs"))) for cell in ensembles),
        input:
            members=lambda wildcards: [
                ancient(str(file))
                for member in CELLS[f"runs/{wildcards.cell}"].members
                for file in evaluation_files(member.run(int(wildcards.seed)))
            ],
        output:
            "runs/{cell}/{seed}/train.json",
            EVALUATED,
        shell:
            "{GRAPHSHIFT:q} stage blend runs/{wildcards.cell:q}/{wildcards.seed} {STUDY:q}"

    ruleorder: blend > train
    ruleorder: blend > evaluate


if study.trials:
    CHOICE = str(choice_folder(study))

    checkpoint choose:
        localrule: True
        input:
            trials=[ancient(f"{trial.folder}/train.json") for trial in study.trials],
        output:
            f"{CHOICE}/choose.json",
        shell:
            "{GRAPHSHIFT:q} stage choose {CHOICE:q} {STUDY_OPTIONS:q}"
