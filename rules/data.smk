rule data:
    """Fetch and verify CIFAR-10, or read your own data, into the one file that training reads."""
    input:
        lambda wildcards: rerun_unless(lambda: stored.data_is_whole(STUDY.data)),
    output:
        data=str(STUDY.data),
    params:
        order=order(data_step, receipt=False),
    resources:
        mem_mb=lambda wildcards, attempt: attempt * needs.reading_megabytes(STUDY.source),
    # Compute nodes are often offline.
    localrule: STUDY.source.is_cifar or bool(STUDY.source.backbone)
    log:
        log_file("data"),
    conda:
        ENVIRONMENT
    shell:
        JOB
