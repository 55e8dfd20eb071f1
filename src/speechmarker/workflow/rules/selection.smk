def feature_files(wildcards):
    return expand(paths.FEATURES, name=sorted(analyses[wildcards.root].set_names))


def headline_rankings(wildcards):
    return at_root(paths.RANKINGS, method=analyses[wildcards.root].methods[0])


def ranking_batches(wildcards):
    batches = plan.n_ranking_jobs(wildcards.root, wildcards.method)
    return at_root(paths.RANKING_BATCH, batch=range(batches), batches=batches)


ANALYSIS_DATA = [paths.COHORT, paths.SPLITS, feature_files]


rule cohort:
    input:
        feature_files,
        expand(paths.HEARD, shard=range(len(study.shards))) if study.listens else [],
    output:
        paths.COHORT,
        paths.SPLITS,
        paths.QUALITY,
    params:
        shaped_by=lambda wildcards: plan.cohort(wildcards.root),
    log:
        paths.LOG + "cohort.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("cohort")


rule rank:
    input:
        *ANALYSIS_DATA,
    output:
        paths.RANKING_BATCH,
    params:
        shaped_by=lambda wildcards: plan.ranking(wildcards.root, wildcards.method),
    log:
        paths.LOG + "rank/{method}-{batch}-of-{batches}.log",
    resources:
        **declared(needs.rank),
    shell:
        job("rank", "{wildcards.method} {wildcards.batch} {wildcards.batches}")


rule join_rankings:
    input:
        ranking_batches,
    output:
        paths.RANKINGS,
    params:
        batches=lambda wildcards: plan.n_ranking_jobs(wildcards.root, wildcards.method),
    log:
        paths.LOG + "join_rankings/{method}.log",
    localrule: True
    shell:
        job("join_rankings", "{wildcards.method} {params.batches}")


rule evaluate:
    input:
        *ANALYSIS_DATA,
        lambda wildcards: [] if wildcards.method == "all_features" else [paths.RANKINGS],
    output:
        paths.PREDICTIONS,
        paths.METHOD_METRICS,
    params:
        shaped_by=lambda wildcards: plan.evaluation(wildcards.root, wildcards.method),
    wildcard_constraints:
        method=r"(?!controls)\w+",
    log:
        paths.LOG + "evaluate/{method}.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("evaluate", "{wildcards.method}")
