rule model:
    output:
        paths.MODEL_PIN,
    params:
        shaped_by=lambda wildcards: plan.model(wildcards.name),
    log:
        paths.LOG.format("model/{name}"),
    priority: 2
    localrule: True
    shell:
        job("model", "{wildcards.name}")


rule extract:
    input:
        lambda wildcards: [paths.MODEL_PIN] if study.model(wildcards.name) else [],
    output:
        paths.SHARD,
    params:
        shaped_by=lambda wildcards: plan.shard(wildcards.name, wildcards.shard),
    log:
        paths.LOG.format("extract/{name}-{shard}"),
    # Two jobs at a time, so that one works while the other loads.
    threads: min(8, max(1, (workflow.resource_settings.cores or 8) // 2))
    shell:
        job("extract", "{wildcards.name} {wildcards.shard}")


rule join_shards:
    input:
        lambda wildcards: expand(paths.SHARD, name=wildcards.name, shard=range(len(study.shards))),
    output:
        paths.FEATURES,
    params:
        n_shards=len(study.shards),
    wildcard_constraints:
        name="|".join(study.sets) or "none",
    log:
        paths.LOG.format("join_shards/{name}"),
    localrule: True
    shell:
        job("join_shards", "{wildcards.name} {params.n_shards}")


rule table:
    output:
        paths.FEATURES.format(name="table"),
    params:
        shaped_by=plan.table(),
    log:
        paths.LOG.format("table"),
    shell:
        job("table")
