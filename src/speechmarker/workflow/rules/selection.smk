def ranking_batches(wildcards):
    batches = plan.n_ranking_jobs(wildcards.method)
    return expand(paths.RANKING_BATCH, method=wildcards.method, batch=range(batches), batches=batches)


rule cohort:
    input:
        FEATURE_FILES,
    output:
        paths.COHORT,
        paths.SPLITS,
        paths.QUALITY,
    params:
        shaped_by=plan.cohort(),
    log:
        paths.LOG.format("cohort"),
    shell:
        job("cohort")


ANALYSIS_DATA = [paths.COHORT, paths.SPLITS, *FEATURE_FILES]


rule rank:
    input:
        ANALYSIS_DATA,
    output:
        paths.RANKING_BATCH,
    params:
        shaped_by=lambda wildcards: plan.ranking(wildcards.method),
    log:
        paths.LOG.format("rank/{method}-{batch}-of-{batches}"),
    shell:
        job("rank", "{wildcards.method} {wildcards.batch} {wildcards.batches}")


rule join_rankings:
    input:
        ranking_batches,
    output:
        paths.RANKINGS,
    params:
        batches=lambda wildcards: plan.n_ranking_jobs(wildcards.method),
    log:
        paths.LOG.format("join_rankings/{method}"),
    localrule: True
    shell:
        job("join_rankings", "{wildcards.method} {params.batches}")


rule evaluate:
    input:
        ANALYSIS_DATA,
        lambda wildcards: [paths.RANKINGS] if wildcards.method in study.rankers else [],
    output:
        paths.PREDICTIONS,
        paths.METHOD_METRICS,
    params:
        shaped_by=lambda wildcards: plan.evaluation(wildcards.method),
    log:
        paths.LOG.format("evaluate/{method}"),
    shell:
        job("evaluate", "{wildcards.method}")
