"""The commands of docs/cluster.md. A test takes each from here, and test_cluster.py holds that none is left out."""

SNAKEMAKE = "snakemake --cores 8 --profile slurm --config study=paper"
COMMANDS = {
    "set up text": "./run setup --text",
    "set up CUDA 12": "./run setup --torch cu126",
    "set up site": "./run setup --torch site",
    "activate": "source .venv/bin/activate",
    "doctor": "graphshift doctor --profile slurm --study paper",
    "doctor on a GPU": "srun --gres=gpu:1 graphshift doctor",
    "start": SNAKEMAKE,
    "start through DVC": "SNAKEMAKE_PROFILE=slurm dvc repro",
    "start detached": f"nohup {SNAKEMAKE} > snakemake.log 2>&1 &",
    "status": "graphshift status paper",
    "unlock": "snakemake --unlock --config study=paper",
    "share a GPU": f"{SNAKEMAKE} --group-components run=4",
    "workstation": "GRAPHSHIFT_RUNS_PER_GPU=2 snakemake --cores 8 --config study=paper",
    "conda": "snakemake --cores 8 --software-deployment-method conda --config study=paper",
}


def typed(name, more=""):
    return "bash", "-c", f"{COMMANDS[name].replace('paper', 'smoke')} {more}"


def smoke(**changes):
    """Changes to the tiny params.yaml: the shipped study `smoke`, on still fewer graphs."""
    return {"study": "smoke", "studies/smoke": {"base": "smoke", "datasets": ["motifs"], **changes}}
