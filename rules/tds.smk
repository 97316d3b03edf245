EFFORT = {"trials": SETTINGS.tds_trials, "rows": SETTINGS.tds_rows}
TDS = step("tds", ["tds.trials.tables"], settings={"table": "learners", **EFFORT})
TDS_CERTIFY = step(
    "tds_certify",
    ["tds.trials.tables"],
    settings={"table": "certify", **EFFORT, "rows": SETTINGS.certify_rows},
)
TDS_DRIFT = step("tds_drift", ["tds.trials.tables"], settings={"table": "drift", **EFFORT})
TDS_REGIONS = step("tds_regions", ["tds.trials.tables"], settings={"table": "regions"})


rule tds:
    """Try every learner under every shift; a bound that fails stops the build."""
    input:
        inputs(TDS),
    output:
        output=table_output("tds"),
    params:
        order=order(TDS),
    log:
        log_file("tds"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule tds_certify:
    """Try `certify` where its assumption holds; a bound that fails too often stops the build."""
    input:
        inputs(TDS_CERTIFY),
    output:
        output=table_output("tds_certify"),
    params:
        order=order(TDS_CERTIFY),
    log:
        log_file("tds_certify"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule tds_drift:
    """Count the alarms of drift tests and of the certificate on the same rows."""
    input:
        inputs(TDS_DRIFT),
    output:
        output=table_output("tds_drift"),
    params:
        order=order(TDS_DRIFT),
    log:
        log_file("tds_drift"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule tds_regions:
    """Map where a few training rows in the plane decide the label."""
    input:
        inputs(TDS_REGIONS),
    output:
        output=table_output("tds_regions"),
    params:
        order=order(TDS_REGIONS),
    log:
        log_file("tds_regions"),
    conda:
        ENVIRONMENT
    shell:
        JOB


FIGURES["undecided"] = ["tds_regions"]
FIGURES["tds_bounds"] = ["tds"]
SECTIONS["tds"] = ["tds", "tds_drift", "tds_certify"]
