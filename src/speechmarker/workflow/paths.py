"""Where a study's results lie. The rules and the stages fill in the same patterns.

`{root}` is `results` for the main analysis, and `results/analyses/<name>` for any other.
"""

from pathlib import Path

MAIN = "results"
ANALYSIS = "results/analyses/{}"

FEATURES = "results/features/{name}.parquet"
TRANSCRIPTS = Path("results/transcripts")
REPORT = "{root}/report.html"
SPLITS = "{root}/splits.parquet"
RANKINGS = "{root}/rankings/{method}.parquet"
PREDICTIONS = "{root}/predictions/{method}.parquet"
TABLE = "{root}/tables/{table}.{suffix}"
QUALITY = "{root}/tables/quality.csv"
FIGURES = "{root}/figures"
MODEL = "{root}/model/model.json"
LOG = "{root}/logs/"

# Passed between jobs.
MODEL_PIN = "results/work/models/{name}.json"
HEARD = "results/work/heard/{shard}.parquet"
SHARD = "results/work/shards/{name}/{shard}.parquet"
COHORT = "{root}/work/cohort.parquet"
RANKING_BATCH = "{root}/work/rankings/{method}/{batch}-of-{batches}.parquet"
METHOD_METRICS = "{root}/work/metrics/{method}.parquet"
PERMUTATIONS = "{root}/work/permutations.parquet"
WORK_TABLE = "{root}/work/tables/{table}.parquet"

THESIS = "results/thesis"
THESIS_DATA = "results/work/thesis/data.json"
THESIS_EXPERIMENT = "results/work/thesis/{dataset}/{experiment}.parquet"
THESIS_CHUNG = "results/work/thesis/chung.parquet"
THESIS_CORPUS = "{root}/work/thesis.parquet"
DOWNLOADS = Path("results/downloads")

# No rule declares this, so Snakemake never deletes it before a rerun.
STORE = Path("results/store")

TABLES = ("metrics", "biomarkers", "comparisons", "subgroups", "stability", "cohort")


def at(pattern: str, **wildcards: object) -> Path:
    return Path(pattern.format(**wildcards))
