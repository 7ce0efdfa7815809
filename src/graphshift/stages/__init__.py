"""One function a Snakemake rule."""
