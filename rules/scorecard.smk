RECORDED = step("recorded", ["analysis.recorded"], {origin: archived(origin) for origin in EVIDENCE})
SCORED = ["claims", "rate_checks", "gaussian_lines", "tds", "gains", "published", "protocol", "recorded_gains"]
SCORECARD = step(
    "scorecard",
    ["analysis.scorecard.table"],
    {"tables": list(map(table, SCORED))},
    {"trained": SETTINGS.records == "fresh"},
)


rule recorded:
    """Summarise the archived runs: the whole of Figure 2, its swap, and the published protocol."""
    input:
        inputs(RECORDED),
    output:
        summary=table_output("recorded"),
        gains=table_output("recorded_gains"),
    params:
        order=order(RECORDED),
    log:
        log_file("recorded"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule scorecard:
    """Judge each claim of the two sources by a stated rule."""
    input:
        inputs(SCORECARD),
    output:
        scorecard=table_output("scorecard"),
    params:
        order=order(SCORECARD),
    log:
        log_file("scorecard"),
    conda:
        ENVIRONMENT
    shell:
        JOB


FIGURES["figure2"] = ["recorded", "published"]
SECTIONS["recorded"] = ["recorded", "recorded_gains", "published"]
SECTIONS["scorecard"] = ["scorecard"]
