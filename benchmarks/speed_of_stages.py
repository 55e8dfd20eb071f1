"""Starting up, and the stages that follow extraction."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scale import watched_run
from synthetic import cohort
from timing import CHECKOUT, command_seconds, make_study, print_header, print_row, ratio, script_seconds


def start():
    print_header("Command", "Seconds")
    for command in (["python", "-c", "import speechmarker"], ["speechmarker", "--help"], ["snakemake", "-n"]):
        print_row(f"`{' '.join(command)}`", f"{min(command_seconds(*command, cwd=CHECKOUT) for _ in range(3)):.2f}")


def stages():
    """A table study by mutual information. The script only selects and scores, with no intervals, tests or report."""
    print_header("Table", "Script, s", "Workflow to the scores", "Whole workflow", "`predict`, s", "CPU s by stage")
    for speakers, width in ((40, 100), (250, 4_000)):
        X, y, groups = cohort((speakers // 2,) * 2, takes=2, d=width, n_valid=10)
        with TemporaryDirectory() as scratch:
            config = {"selection": {"rankers": ["mutual_info"]}, "evaluation": {"folds": 10, "repeats": 1}}
            part, whole = (make_study(Path(scratch) / name, corpus={"table": "../t.csv"}, **config) for name in "ab")
            table = Path(scratch) / "t.csv"
            pd.DataFrame(X.round(5)).add_prefix("f").assign(speaker=groups, label=y).to_csv(table, index=False)
            script = script_seconds("study", table)
            scores = command_seconds("snakemake", "results/predictions/mutual_info.parquet", "--cores", "2", cwd=part)
            jobs, seconds, _ = watched_run(whole)
            predicting = command_seconds("speechmarker", "predict", "results/model", "--table", table, cwd=whole)
        by_stage = Counter({stage: sum(cpu for cpu, _ in own.values()) for stage, own in jobs.items()})
        listed = ", ".join(f"{stage} {cpu:.0f}" for stage, cpu in by_stage.most_common())
        ratios = ratio(script, scores), ratio(script, seconds)
        print_row(f"{len(y)} × {width:,}", f"{script:.1f}", *ratios, f"{predicting:.1f}", listed)
