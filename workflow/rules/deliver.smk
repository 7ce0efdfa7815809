"""If the study asks for it, turn its winner into a model folder."""

from graphshift.cluster.resources import BUILD_MEMORY_MB, data_folders, memory_mb, place_like_train
from graphshift.study.markers import model_marker

delivery_records, model_files = [], []

if study.delivery:
    delivery_records = [f"{study.delivery.folder}/deliver.json"]
    model_files = [str(model_marker(study.delivery))]
    MAY_REFIT_A_NETWORK = any(cell.is_network for cell in study.all_cells)

    rule deliver:
        input:
            runs=lambda wildcards: [ancient(record) for record in run_records(wildcards)],
            data=lambda wildcards: [ancient(record) for record in data_records(wildcards)],
        output:
            delivery_records,
        log:
            f"logs/{study.delivery.folder}/deliver.log",
        resources:
            mem_mb=lambda wildcards, attempt: memory_mb(BUILD_MEMORY_MB, data_folders(study.all_cells), attempt),
            gpu_seats=lambda wildcards: seats_for(MAY_REFIT_A_NETWORK),
        conda:
            CONDA_ENVIRONMENT
        shell:
            "{GRAPHSHIFT_WITH_TORCH:q} stage deliver {study.delivery.folder:q} {STUDY_OPTIONS:q} --threads {threads} "
            "2>&1 | tee {log:q}"

    place_like_train(workflow, "deliver", lambda wildcards: MAY_REFIT_A_NETWORK)

    rule publish:
        localrule: True
        input:
            ancient(delivery_records[0]),
        output:
            model_files,
        shell:
            "{GRAPHSHIFT:q} stage publish {study.delivery.folder:q} {STUDY_OPTIONS:q}"
