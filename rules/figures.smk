FIGURES |= dict.fromkeys(OWN_FIGURES, SUMMARY_TABLES)
if SETTINGS.section:
    SECTIONS["own"] = SUMMARY_TABLES
FIGURE = report_step("figure", FIGURES)


rule figure:
    """Draw one figure from tidy tables."""
    input:
        inputs(FIGURE),
    output:
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
        png=report(
            f"{RESULTS}/figures/{{name}}.png",
            caption="../paper/captions/figure.rst",
            category="Figures",
        ),
    wildcard_constraints:
        name=one_of(FIGURES),
    params:
        order=order(FIGURE),
        caption=caption,
    log:
        log_file("figures/{name}"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule figures:
    """Every figure. Needs no TeX."""
    input:
        [f"{RESULTS}/figures/{name}.{kind}" for name in FIGURES for kind in ("pdf", "png")],


rule tables:
    """Every table. Needs no TeX."""
    input:
        table("runs"),
        sorted({table(name) for names in [*FIGURES.values(), *SECTIONS.values()] for name in names}),
