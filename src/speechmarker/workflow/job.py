"""Runs one stage for a rule: `python -m speechmarker.workflow.job STAGE THREADS LOG ROOT [WILDCARD ...]`."""

import errno
import gc
import logging
import os
import sys
from importlib import import_module

from speechmarker.config import Config
from speechmarker.errors import InputError
from speechmarker.progress import log
from speechmarker.workflow.study import Study

CONFIG_VARIABLE = "SPEECHMARKER_CONFIG"


def main(stage: str, threads: str, log_file: str, root: str, *wildcards: str) -> int:
    # Snakemake limits OpenMP and BLAS, and through them torch and Arrow. These two have variables of their own.
    os.environ |= dict.fromkeys(("NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"), threads)
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.addHandler(logging.FileHandler(log_file, "w", encoding="utf-8"))
    study = Study(Config.model_validate_json(os.environ[CONFIG_VARIABLE]), int(threads)).analyses[root]
    try:
        # Collecting garbage among the libraries' own objects, on import and at exit, is a fifth of a short job.
        gc.disable()
        module = import_module(f"speechmarker.workflow.stages.{stage}")
        gc.freeze()
        gc.enable()
        module.run(study, *wildcards)
        gc.freeze()
    except InputError as error:
        log.error("\n%s\n", error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            log.error("\nThe disk is full. Make room and run again: finished work is kept.\n")
            return 1
        log.exception("The stage '%s' failed.", stage)
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
