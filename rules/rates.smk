RATES = step(
    "rates",
    ["minimax.tables"],
    settings={
        "max_minority": SETTINGS.sweep_max_minority,
        "runs": SETTINGS.sweep_runs,
        "knn_max_minority": SETTINGS.sweep_knn_max_minority,
    },
)
RATE_CHECKS = step(
    "rate_checks", ["analysis.rate_checks"], {"rates": table("rates"), "slopes": table("slopes")}
)
GAUSSIANS = step("gaussians", ["minimax.gaussians"])


rule rates:
    """Sweep the exact and simulated excess risk of each estimator, and fit slopes."""
    input:
        inputs(RATES),
    output:
        rates=table_output("rates"),
        slopes=table_output("slopes"),
    params:
        order=order(RATES),
    log:
        log_file("rates"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule rate_checks:
    """Hold the rates to the theorems and to Monte Carlo; a failed check stops the build."""
    input:
        inputs(RATE_CHECKS),
    output:
        checks=table_output("rate_checks"),
        bounds=table_output("rate_bounds"),
    params:
        order=order(RATE_CHECKS),
    log:
        log_file("rate_checks"),
    conda:
        ENVIRONMENT
    shell:
        JOB


rule gaussians:
    """Train linear classifiers between two Gaussians, with and without undersampling."""
    input:
        inputs(GAUSSIANS),
    output:
        points=table_output("gaussian_points"),
        lines=table_output("gaussian_lines"),
    params:
        order=order(GAUSSIANS),
    log:
        log_file("gaussians"),
    conda:
        ENVIRONMENT
    shell:
        JOB


FIGURES["hat"] = []
FIGURES["gaussians"] = ["gaussian_points", "gaussian_lines"]
FIGURES["rates"] = ["rates", "rate_bounds"]
FIGURES["rates_majority"] = ["rates", "rate_bounds"]
FIGURES["rates_controls"] = ["rates"]
SECTIONS["rates"] = ["rates", "slopes", "rate_checks", "rate_bounds", "gaussian_lines"]
