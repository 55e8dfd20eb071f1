CORES = 8 if plan.on_cluster else workflow.resource_settings.cores or 8


rule model:
    output:
        paths.MODEL_PIN,
    params:
        shaped_by=lambda wildcards: plan.model(wildcards.name),
    log:
        SHARED_LOG + "model/{name}.log",
    priority: 2
    localrule: True
    shell:
        job("model", "{wildcards.name}", paths.MAIN)


rule listen:
    output:
        paths.HEARD,
    params:
        shaped_by=lambda wildcards: plan.listening(wildcards.shard),
    log:
        SHARED_LOG + "listen/{shard}.log",
    threads: min(16, CORES if len(study.shards) == 1 else max(1, CORES // 2))
    resources:
        **declared(needs.listen),
    shell:
        job("listen", "{wildcards.shard}", paths.MAIN)


rule extract:
    input:
        [paths.HEARD] if study.listens else [],
        lambda wildcards: [paths.MODEL_PIN] if study.model(wildcards.name) else [],
    output:
        paths.SHARD,
    params:
        shaped_by=lambda wildcards: plan.shard(wildcards.name, wildcards.shard),
    log:
        SHARED_LOG + "extract/{name}-{shard}.log",
    threads: lambda wildcards: needs.extraction_threads(wildcards, CORES)
    resources:
        **declared(needs.extract),
    shell:
        job("extract", "{wildcards.name} {wildcards.shard}", paths.MAIN)


rule join_shards:
    input:
        lambda wildcards: expand(paths.SHARD, name=wildcards.name, shard=range(len(study.shards))),
    output:
        paths.FEATURES,
    params:
        n_shards=len(study.shards),
    wildcard_constraints:
        name="|".join(study.extracted) or "none",
    log:
        SHARED_LOG + "join_shards/{name}.log",
    localrule: True
    shell:
        job("join_shards", "{wildcards.name} {params.n_shards}", paths.MAIN)


rule table:
    output:
        paths.FEATURES.format(name="table"),
    params:
        shaped_by=plan.table(),
    log:
        SHARED_LOG + "table.log",
    localrule: True
    shell:
        job("table", root=paths.MAIN)
