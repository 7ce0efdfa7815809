"""The comparisons that `snakemake nonparametrics` draws, one file each. `base.py` holds their contract."""
