NETWORKS = {job: plan for job, plan in STUDY.jobs.items() if plan.method not in TABLE_BASELINES}
PLAN = step(
    "plan", ["workflow.plan"], {"data": str(STUDY.data)}, {"jobs": list(map(asdict, NETWORKS.values()))}
)
SUMMARY_TABLES = ["runs", "curves", "summary", "gains", "diverged", "methods", "provenance"]
SUMMARY_TABLES += ["groups", "sweeps", "levels", "comparisons"]
if STUDY.is_paper:
    SUMMARY_TABLES += ["published", "protocol"]


rule train:
    """Train one method with one seed at every size. A stopped job goes on from its checkpoints."""
    input:
        training_inputs,
    output:
        record=f"{RESULTS}/records/{{job}}.json",
        scores=f"{RESULTS}/records/{{job}}.npy",
        validation=f"{RESULTS}/records/{{job}}.validation.npz",
    wildcard_constraints:
        job=one_of(NETWORKS),
    params:
        order=order(training_step, receipt=False, only="record"),
    resources:
        mem_mb=training_need(needs.training_megabytes),
        runtime=training_need(needs.training_minutes),
    # The longest jobs start first, so that the cores finish together.
    priority: lambda wildcards: len(STUDY.jobs[wildcards.job].sizes) - 1
    log:
        log_file("train/{job}"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule baseline:
    """Fit logistic regression or gradient boosting to a table."""
    input:
        training_inputs,
    output:
        record=f"{RESULTS}/records/{{job}}.json",
        scores=f"{RESULTS}/records/{{job}}.npy",
        validation=f"{RESULTS}/records/{{job}}.validation.npz",
    wildcard_constraints:
        job=one_of(job for job in STUDY.jobs if job not in NETWORKS),
    params:
        order=order(training_step, receipt=False, only="record"),
    resources:
        mem_mb=lambda wildcards, input, attempt: attempt * round(1000 + 6 * input.size_mb),
    log:
        log_file("baseline/{job}"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule plan:
    """Write the data and every job's plan, to train on a machine without Snakemake."""
    input:
        inputs(PLAN),
    output:
        plan=f"{RESULTS}/plan.json",
    params:
        order=order(PLAN),
    localrule: True
    log:
        log_file("plan"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule summary:
    """Turn the run records into tidy tables, with intervals and paired gains."""
    input:
        inputs(summary_step),
    output:
        **{name: table_output(name) for name in SUMMARY_TABLES},
    params:
        order=order(summary_step),
    log:
        log_file("summary"),
    conda:
        ENVIRONMENT
    shell:
        JOB


FIGURES["accuracy"] = ["summary"]
FIGURES["per_class"] = ["summary"]
FIGURES["learning"] = ["curves", "summary"]
SECTIONS["comparisons"] = ["levels", "comparisons", "sweeps"]
if any(plan.is_swept(NETWORKS.values()) for plan in NETWORKS.values()):
    FIGURES["sweeps"] = ["sweeps"]
SECTIONS["provenance"] = ["provenance", "methods"]
if STUDY.is_paper:
    SECTIONS["experiment"] = ["summary", "gains", "diverged", "published", "protocol", "provenance"]
else:
    FIGURES["by_frequency"] = ["groups"]
    SECTIONS["answer"] = ["summary", "gains", "diverged", "provenance"]
