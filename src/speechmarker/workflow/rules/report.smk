rule tables:
    input:
        ANALYSIS_DATA,
        expand(paths.RANKINGS, method=study.rankers),
        expand(paths.METHOD_METRICS, method=study.methods),
    output:
        paths.METRICS,
        paths.BIOMARKERS,
        paths.BIOMARKER_TABLE,
    params:
        shaped_by=plan.tables(),
    log:
        paths.LOG.format("tables"),
    shell:
        job("tables")


rule report:
    input:
        ANALYSIS_DATA,
        paths.BIOMARKER_TABLE,
        expand([paths.PREDICTIONS, paths.METHOD_METRICS], method=study.methods),
    output:
        paths.REPORT,
        expand(paths.FIGURE, figure=paths.FIGURES, suffix=["svg", "png"]),
    params:
        shaped_by=plan.report(),
    log:
        paths.LOG.format("report"),
    shell:
        job("report")
