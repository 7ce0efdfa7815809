"""If the study asks for it, turn its winner into a model folder."""

from graphshift.study.markers import model_marker

delivery_records, model_files = [], []

if study.delivery:
    delivery_records = [f"{study.delivery.folder}/deliver.json"]
    model_files = [str(model_marker(study.delivery))]

    rule deliver:
        input:
            runs=lambda wildcards: [ancient(record) for record in run_records(wildcards)],
        output:
            delivery_records,
        resources:
            mem_mb=4000,
        shell:
            "{GRAPHSHIFT:q} stage deliver {study.delivery.folder:q} {STUDY_OPTIONS:q} --threads {threads}"

    rule publish:
        localrule: True
        input:
            ancient(delivery_records[0]),
        output:
            model_files,
        shell:
            "{GRAPHSHIFT:q} stage publish {study.delivery.folder:q} {STUDY_OPTIONS:q}"
