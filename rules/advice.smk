ADVICE = step(
    "advice", ["advice.api"], settings={"source": asdict(STUDY.source), "identity": STUDY.identity}
)


rule advice:
    """Cross-validate simple models to say which rows are worth collecting."""
    input:
        inputs(ADVICE),
        # After the data, whose embeddings it shares.
        ancient(str(STUDY.data)),
    output:
        advice=table_output("advice"),
        advice_gains=table_output("advice_gains"),
    params:
        order=order(ADVICE),
    resources:
        mem_mb=lambda wildcards, attempt: 2 * attempt * needs.reading_megabytes(STUDY.source),
        runtime=lambda wildcards, attempt: 60 * attempt,
    log:
        log_file("advice"),
    conda:
        ENVIRONMENT
    shell:
        JOB


FIGURES["advice"] = ["advice_gains"]
SECTIONS["advice"] = ["advice"]
