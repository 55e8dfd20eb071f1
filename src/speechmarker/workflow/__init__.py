"""The Snakemake workflow. A study's Snakefile includes `RULES`."""

from pathlib import Path

RULES = str(Path(__file__).parent / "rules" / "main.smk")
