"""From upstream files to graph stores, their splits and their derived features.

Inputs are `ancient`, because a path already says what its content is: a file's age, which a checkout resets, does not.
These jobs go before any training, because other jobs wait for them.
"""

from graphshift.cluster.resources import BUILD_MEMORY_MB, memory_mb

CELLS = {str(cell.folder): cell for cell in study.all_cells}
DATASETS = {str(dataset.folder): dataset for dataset in study.datasets}
DERIVED = {str(derived.folder): (dataset, derived) for dataset, derived in study.derived}
SHIFT_RECORDS = [str(record) for record in study.shift_records]


def data_of(cell):
    folders = {"prepare": [cell.dataset.folder], "split": [cell.dataset.split_folder]}
    folders["derive"] = [derived.folder for derived in cell.derived]
    return [f"{folder}/{stage}.json" for stage in folders for folder in folders[stage]]


def data_records(wildcards):
    return sorted({record for cell in CELLS.values() for record in data_of(cell)}) + SHIFT_RECORDS


def upstream_files(wildcards):
    dataset = planned(DATASETS, f"data/{wildcards.store}")
    files = [f"downloads/.{dataset.source}-checked"] if dataset.is_downloaded else []
    files += [f"downloads/.encoders/{wildcards.store}"] if "encoder" in dataset.settings else []
    return [ancient(file) for file in files]


def split_if_read(wildcards):
    dataset, derived = planned(DERIVED, f"data/{wildcards.store}/features/{wildcards.key}")
    return [ancient(f"{dataset.split_folder}/split.json")] if derived.reads_split else []


def smiles_if_read(wildcards):
    dataset, derived = planned(DERIVED, f"data/{wildcards.store}/features/{wildcards.key}")
    markers = [f"downloads/.{dataset.source}-{what}" for what in ("checked", "smiles")]
    return [ancient(marker) for marker in markers if derived.reads_smiles and dataset.is_downloaded]


def all_cores_if(is_parallel):
    """On a cluster, the profile's `set-threads` decides."""
    return workflow.cores if is_parallel and workflow.local_exec else 1


wildcard_constraints:
    store="[^/]+/[0-9a-f]+",
    key="[^/]+",


rule download:
    localrule: True  # compute nodes are often offline
    output:
        touch("downloads/.{source}-checked"),
    priority: 1
    shell:
        "{GRAPHSHIFT:q} stage download {wildcards.source:q}"


rule download_smiles:
    localrule: True
    output:
        touch("downloads/.{source}-smiles"),
    priority: 1
    shell:
        "{GRAPHSHIFT:q} stage download {wildcards.source:q} --smiles"


rule download_encoder:
    localrule: True
    output:
        temp(touch("downloads/.encoders/{store}")),  # the model lies in a cache that may be emptied before a next build
    priority: 1
    params:
        encoder=lambda wildcards: planned(DATASETS, f"data/{wildcards.store}").settings["encoder"],
    shell:
        "{GRAPHSHIFT:q} stage download-encoder -- {params.encoder:q}"


rule prepare:
    input:
        upstream_files,
    output:
        "data/{store}/prepare.json",
    log:
        "logs/data/{store}/prepare.log",
    threads: lambda wildcards: all_cores_if(planned(DATASETS, f"data/{wildcards.store}").source == "file")
    priority: 1
    resources:
        mem_mb=lambda wildcards, attempt: BUILD_MEMORY_MB * attempt,
    shell:
        "HF_HUB_OFFLINE=1 GRAPHSHIFT_CORES={threads} {GRAPHSHIFT:q} stage prepare data/{wildcards.store:q} {STUDY:q} "
        "2>&1 | tee {log:q}"


rule split:
    localrule: True  # over in a moment
    input:
        store=ancient("data/{store}/prepare.json"),
    output:
        "data/{store}/splits/{key}/split.json",
    priority: 1
    shell:
        "{GRAPHSHIFT:q} stage split data/{wildcards.store:q}/splits/{wildcards.key:q} {STUDY:q}"


rule derive:
    input:
        store=ancient("data/{store}/prepare.json"),
        split=split_if_read,
        smiles=smiles_if_read,
    output:
        "data/{store}/features/{key}/derive.json",
    log:
        "logs/data/{store}/{key}.log",
    threads: lambda wildcards: all_cores_if(wildcards.key.startswith("descriptors-"))
    priority: 1
    resources:
        mem_mb=lambda wildcards, attempt: memory_mb(BUILD_MEMORY_MB, [Path("data", wildcards.store)], attempt),
    shell:
        "GRAPHSHIFT_CORES={threads} {GRAPHSHIFT:q} stage derive data/{wildcards.store:q}/features/{wildcards.key:q} "
        "{STUDY:q} 2>&1 | tee {log:q}"
