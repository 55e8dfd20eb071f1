# A copy of this file makes any folder with a config.yaml into a study.
from speechmarker.workflow import RULES


include: RULES


rule all:
    input:
        RESULTS,
