SECTION = report_step("section", SECTIONS)
APPENDIX = step(
    "appendix",
    ["report.pdf"],
    {
        "main": str(ROOT / "paper" / ("appendix.tex" if STUDY.is_paper else "own_data.tex")),
        "prose": sorted(str(file) for kind in ("tex", "bib") for file in ROOT.glob(f"paper/**/*.{kind}")),
        "generated": [f"{RESULTS}/generated/{name}.tex" for name in SECTIONS],
        "figures": [f"{RESULTS}/figures/{name}.pdf" for name in FIGURES],
        **({"section": SETTINGS.section} if SETTINGS.section else {}),
    },
)
ARXIV = step("arxiv", ["report.pdf"], {"latex": f"{RESULTS}/latex"}, function="pack")

# Archived runs would only be compared with themselves.
COMPARED = ["runs"] if SETTINGS.records == "fresh" else []
if STUDY.is_paper:
    COMPARED += ["rates", "slopes", "claims", "tds", "scorecard"]
VERIFY = step(
    "verify", ["analysis.verify"], {"tables": list(map(table, COMPARED))}, {"archive": str(STUDY.archive)}
)


rule section:
    """Write one section's numbers, tables and findings as LaTeX."""
    input:
        inputs(SECTION),
    output:
        tex=f"{RESULTS}/generated/{{name}}.tex",
    wildcard_constraints:
        name=one_of(SECTIONS),
    params:
        order=order(SECTION),
    log:
        log_file("sections/{name}"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule appendix:
    """Typeset the PDF. An undefined reference or result stops the build."""
    input:
        inputs(APPENDIX),
    output:
        pdf=report(
            f"{RESULTS}/appendix.pdf", caption="../paper/captions/appendix.rst", category="Paper"
        ),
        latex=directory(f"{RESULTS}/latex"),
    params:
        order=order(APPENDIX),
    log:
        log_file("appendix"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule arxiv:
    """A tarball of the PDF's sources that compiles alone."""
    input:
        inputs(ARXIV),
    output:
        tarball=f"{RESULTS}/arxiv.tar.gz",
    params:
        order=order(ARXIV),
    log:
        log_file("arxiv"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule verify:
    """Compare this build's tables with the archived ones, and list what differs."""
    input:
        inputs(VERIFY),
    params:
        order=order(VERIFY, receipt=False),
    log:
        log_file("verify"),
    conda:
        ENVIRONMENT
    shell:
        JOB
