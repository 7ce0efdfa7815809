"""`doctor --gpu`: proof that every method trains on a GPU as it does on a CPU.

It also runs as `python -m graphshift.doctor.gpu`, which needs no project, no network, no Snakemake and no RDKit.
"""
