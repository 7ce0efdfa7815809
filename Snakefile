"""Run the study that params.yaml names, or another: snakemake --config study=NAME [datasets=A,B methods=C seeds=0,1]"""


include: "workflow/rules/study.smk"
include: "workflow/rules/cluster.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/deliver.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/nonparametrics.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        run_records,
        model_files,
        report_files,


# The three stages of dvc.yaml each call one of these.
rule data:
    input:
        data_records,


rule runs:
    input:
        run_records,
        delivery_records,


rule report:
    input:
        model_files,
        report_files,
