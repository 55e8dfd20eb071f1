"""Where a study's results lie. The rules and the stages fill in the same patterns."""

from pathlib import Path

REPORT = "results/report.html"
FEATURES = "results/features/{name}.parquet"
SPLITS = "results/splits.parquet"
RANKINGS = "results/rankings/{method}.parquet"
PREDICTIONS = "results/predictions/{method}.parquet"
METRICS = "results/tables/metrics.csv"
BIOMARKERS = "results/tables/biomarkers.csv"
QUALITY = "results/tables/quality.csv"
FIGURE = "results/figures/{figure}.{suffix}"
LOG = "results/logs/{}.log"

# Passed between jobs.
MODEL_PIN = "results/work/models/{name}.json"
SHARD = "results/work/shards/{name}/{shard}.parquet"
COHORT = "results/work/cohort.parquet"
RANKING_BATCH = "results/work/rankings/{method}/{batch}-of-{batches}.parquet"
METHOD_METRICS = "results/work/metrics/{method}.parquet"
BIOMARKER_TABLE = "results/work/biomarkers.parquet"

# No rule declares this, so Snakemake never deletes it before a rerun.
STORE = Path("results/store")

FIGURES = ("scores_by_size", "confusion", "selection_frequency")


def at(pattern: str, **wildcards: object) -> Path:
    return Path(pattern.format(**wildcards))
