"""Runs one stage for a rule: `python -m speechmarker.workflow.job STAGE THREADS LOG [WILDCARD ...]`."""

import logging
import os
import sys
from importlib import import_module

from speechmarker.config import Config
from speechmarker.errors import InputError
from speechmarker.progress import log
from speechmarker.workflow.study import Study

CONFIG_VARIABLE = "SPEECHMARKER_CONFIG"


def main(stage: str, threads: str, log_file: str, *wildcards: str) -> int:
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.addHandler(logging.FileHandler(log_file, "w", encoding="utf-8"))
    study = Study(Config.model_validate_json(os.environ[CONFIG_VARIABLE]), int(threads))
    try:
        import_module(f"speechmarker.workflow.stages.{stage}").run(study, *wildcards)
    except InputError as error:
        log.error("\n%s\n", error)
    except Exception:
        log.exception("The stage '%s' failed.", stage)
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
