CLAIMS = step("claims", ["proofs.tables", "proofs.claims"])


rule claims:
    """Check every lemma, theorem and constant; a failed check stops the build."""
    input:
        inputs(CLAIMS),
    output:
        claims=table_output("claims"),
        definitions=table_output("definitions"),
    params:
        order=order(CLAIMS),
    log:
        log_file("claims"),
    conda:
        ENVIRONMENT
    shell:
        JOB


SECTIONS["proofs"] = ["claims", "definitions"]
