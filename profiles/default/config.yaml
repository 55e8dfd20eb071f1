# Snakemake reads this by itself. No finished work is lost by running an interrupted job again.
rerun-incomplete: true
