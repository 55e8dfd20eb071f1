def control_features(wildcards):
    return expand(paths.FEATURES, name="controls") if analyses[wildcards.root].has_audio_controls else []


def scored(wildcards):
    analysis = analyses[wildcards.root]
    rankings = at_root(paths.RANKINGS, method=list(analysis.rankers))
    return rankings + at_root([paths.PREDICTIONS, paths.METHOD_METRICS], method=analysis.scored)


def metrics_beside(wildcards):
    name = analyses[wildcards.root].config.report.beside
    return expand(paths.WORK_TABLE, root=paths.ANALYSIS.format(name), table="metrics") if name else []


def n_permutations(wildcards):
    return analyses[wildcards.root].config.evaluation.permutations


rule controls:
    input:
        *ANALYSIS_DATA,
        headline_rankings,
        control_features,
    output:
        at_root([paths.PREDICTIONS, paths.METHOD_METRICS], method="controls"),
    params:
        shaped_by=lambda wildcards: plan.headline(wildcards.root, "controls"),
    log:
        paths.LOG + "controls.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("controls")


rule permute:
    input:
        *ANALYSIS_DATA,
    output:
        paths.PERMUTATIONS,
    params:
        shaped_by=lambda wildcards: plan.headline(wildcards.root, "permute", n_permutations(wildcards)),
    log:
        paths.LOG + "permute.log",
    threads: lambda wildcards, input: needs.permutation_threads(input, CORES)
    resources:
        **declared(needs.analyse),
    shell:
        job("permute")


rule tables:
    input:
        *ANALYSIS_DATA,
        scored,
    output:
        at_root(paths.TABLE, table=paths.TABLES, suffix=["csv", "tex"]),
        at_root(paths.WORK_TABLE, table=paths.TABLES),
    params:
        shaped_by=lambda wildcards: plan.whole_config(wildcards.root, "tables"),
    log:
        paths.LOG + "tables.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("tables")


rule train:
    input:
        *ANALYSIS_DATA,
        headline_rankings,
        at_root(paths.WORK_TABLE, table="metrics"),
    output:
        paths.MODEL,
    params:
        shaped_by=lambda wildcards: plan.whole_config(wildcards.root, "train"),
    log:
        paths.LOG + "train.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("train")


rule report:
    input:
        *ANALYSIS_DATA,
        scored,
        at_root(paths.WORK_TABLE, table=paths.TABLES),
        lambda wildcards: [paths.PERMUTATIONS] if n_permutations(wildcards) else [],
        metrics_beside,
    output:
        paths.REPORT,
        directory(paths.FIGURES),
    params:
        shaped_by=lambda wildcards: plan.whole_config(wildcards.root, "report"),
    log:
        paths.LOG + "report.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("report")
