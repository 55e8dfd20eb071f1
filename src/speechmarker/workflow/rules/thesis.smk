from speechmarker.workflow import thesis_plan


def thesis_results(wildcards):
    checkpoints.thesis_data.get()
    files = [
        paths.THESIS_EXPERIMENT.format(dataset=each.dataset, experiment=each.name)
        for each in thesis_plan.possible_experiments(study)
    ]
    if plan.config.thesis.corpus:
        files += expand(paths.THESIS_CORPUS, root=[each.root for each in study.draws])
    return files + ([paths.THESIS_CHUNG] if thesis_plan.has_own_chung(study) else [])


checkpoint thesis_data:
    output:
        paths.THESIS_DATA,
    params:
        shaped_by=lambda wildcards: thesis_plan.data_digest(study),
    log:
        SHARED_LOG + "thesis/data.log",
    priority: 3
    localrule: True
    shell:
        job("thesis_data", root=paths.MAIN)


rule thesis_experiment:
    output:
        paths.THESIS_EXPERIMENT,
    params:
        shaped_by=lambda wildcards: plan.experiment(wildcards.dataset, wildcards.experiment),
    log:
        SHARED_LOG + "thesis/{dataset}-{experiment}.log",
    resources:
        **declared(needs.experiment),
    shell:
        job("thesis_experiment", "{wildcards.dataset} {wildcards.experiment}", paths.MAIN)


if plan.config.has_corpus:

    rule thesis_corpus:
        input:
            *ANALYSIS_DATA,
            lambda wildcards: at_root(paths.RANKINGS, method=list(analyses[wildcards.root].rankers)),
            expand(paths.FEATURES, name=plan.config.thesis.baselines),
        output:
            paths.THESIS_CORPUS,
        params:
            shaped_by=lambda wildcards: plan.thesis(wildcards.root, "thesis_corpus"),
        log:
            paths.LOG + "thesis/corpus.log",
        resources:
            **declared(needs.thesis_corpus),
        shell:
            job("thesis_corpus")

    rule thesis_chung:
        input:
            paths.COHORT.format(root=paths.MAIN),
            expand(paths.FEATURES, name=study.set_names),
        output:
            paths.THESIS_CHUNG,
        params:
            shaped_by=lambda wildcards: plan.thesis(paths.MAIN, "thesis_chung"),
        log:
            SHARED_LOG + "thesis/chung.log",
        resources:
            **declared(needs.thesis_corpus),
        shell:
            job("thesis_chung", root=paths.MAIN)


rule thesis_page:
    input:
        paths.THESIS_DATA,
        thesis_results,
    output:
        directory(paths.THESIS),
    params:
        shaped_by=lambda wildcards: plan.thesis(paths.MAIN, "thesis_page"),
    log:
        SHARED_LOG + "thesis/page.log",
    resources:
        **declared(needs.analyse),
    shell:
        job("thesis_page", root=paths.MAIN)


rule thesis:
    input:
        paths.THESIS,
        RESULTS if plan.config.thesis.corpus else [],
