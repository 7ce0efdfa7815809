"""Train and evaluate: a job of each for every data set, method and seed. A tuning trial is only trained."""

import re

from graphshift.cluster.resources import RUN_MEMORY_MB, data_folders, memory_mb, place_like_train
from graphshift.study.evaluations import evaluation_files
from graphshift.study.markers import MARKER_PREFIX
from graphshift.study.tuning import choice_folder, with_winners

EVALUATED = ["runs/{cell}/{seed}/evaluate.json", f"runs/{{cell}}/{{seed}}/{MARKER_PREFIX}{study.evaluation}"]


def cell_of(wildcards):
    return planned(CELLS, f"runs/{wildcards.cell}")


def run_data(wildcards):
    return [ancient(record) for record in data_of(cell_of(wildcards))]


def run_needs_gpu(wildcards):
    return cell_of(wildcards).is_network


def run_group(wildcards):
    return "run" if run_needs_gpu(wildcards) else "cpu_run"


def run_memory(wildcards, attempt):
    return memory_mb(RUN_MEMORY_MB, data_folders([cell_of(wildcards)]), attempt)


def longest_first(wildcards):
    """So that no core idles while the last long run ends. It stays below 1, the priority of the other jobs."""
    cell = cell_of(wildcards)
    return 1 - 1 / (cell.step_cost * cell.training.get("epochs", 1))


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
        run_group
    priority: longest_first
    resources:
        mem_mb=run_memory,
        gpu_seats=lambda wildcards: seats_for(run_needs_gpu(wildcards)),
    conda:
        CONDA_ENVIRONMENT
    shell:
        "{GRAPHSHIFT_WITH_TORCH:q} stage train runs/{wildcards.cell:q}/{wildcards.seed} {STUDY:q} --threads {threads} 2>> {log:q}"


rule evaluate:
    input:
        trained=ancient("runs/{cell}/{seed}/train.json"),
        data=run_data,
    output:
        EVALUATED,
    log:
        "logs/runs/{cell}/{seed}/evaluate.log",
    group:
        run_group
    priority: 1  # so that a study cut short has results
    resources:
        mem_mb=run_memory,
        gpu_seats=lambda wildcards: seats_for(run_needs_gpu(wildcards)),
    conda:
        CONDA_ENVIRONMENT
    shell:
        "{GRAPHSHIFT_WITH_TORCH:q} stage evaluate runs/{wildcards.cell:q}/{wildcards.seed} {STUDY:q} --threads {threads} 2> {log:q}"


place_like_train(workflow, "train", run_needs_gpu)
place_like_train(workflow, "evaluate", run_needs_gpu)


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
