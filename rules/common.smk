import ast
import os
import re
import shlex
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

# A checkout runs its own code, even where another copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from shiftproof.errors import one_line_errors
from shiftproof.keys.code import our_modules
from shiftproof.keys.functions import UsersFunction
from shiftproof.keys.imports import SOURCE
from shiftproof.training.record import score_files
from shiftproof.training.registry import TABLE_BASELINES, build_method, built_in, code_parts
from shiftproof.workflow import resources as needs
from shiftproof.workflow import stored
from shiftproof.workflow.archive import EVIDENCE, archived_records
from shiftproof.workflow.as_typed import as_typed
from shiftproof.workflow.own_section import own_figures
from shiftproof.workflow.settings import load_settings
from shiftproof.workflow.step import Step, listed
from shiftproof.workflow.study import Study
from shiftproof.workflow.tex import require_tex

# Relative, so that Snakemake sees the same inputs after the project has moved.
ROOT = Path(os.path.relpath(workflow.basedir))
GIVEN = workflow.config_settings
with one_line_errors():
    SETTINGS = load_settings(
        as_typed(config, [ROOT / "config.yaml", *GIVEN.configfiles], GIVEN.config_args or [])
    )
    STUDY = Study(SETTINGS, ROOT)
    OWN_FIGURES = own_figures(SETTINGS)
RESULTS = STUDY.folder
TRIGGER = stored.Trigger(RESULTS)
if workflow.is_main_process:
    stored.hold_the_place_of(STUDY.data, map(STUDY.record, STUDY.jobs))
ENVIRONMENT = str(Path(workflow.basedir, "envs", "conda.yaml"))
RUNNER = "python -m shiftproof.workflow.job"
JOB = f"{RUNNER} <<< {{params.order:q}} 2>&1 | tee {{log:q}}"

# Each rule file enters its figures and sections here, with the tables that they read.
FIGURES, SECTIONS = {}, {}


def job_prefix():
    """Jobs run this code on this interpreter, or else on their conda environment's."""
    path = shlex.quote(str(SOURCE)) + '"${PYTHONPATH:+:$PYTHONPATH}"'
    lines = ["set -euo pipefail", f"export PYTHONSAFEPATH=1 PYTHONPATH={path}"]
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        lines.append(f'python() {{ {shlex.quote(sys.executable)} "$@"; }}')
    return "; ".join([*lines, ""]).replace("{", "{{").replace("}", "}}")


shell.prefix(job_prefix())


def table(name):
    return f"{RESULTS}/tables/{name}.csv"


def table_output(name):
    return report(table(name), caption="../paper/captions/table.rst", category="Tables")


def log_file(name):
    return f"{RESULTS}/logs/{name}.log"


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def rerun_unless(is_sound):
    """The input that makes a job run again. A job that a cluster was sent runs in any case."""
    if workflow.is_main_process and not is_sound():
        return TRIGGER.renewed()
    return ancient(str(TRIGGER.path))


def inputs(step_of):
    """A step's files. It runs again unless its receipt matches them, its code and its settings."""

    def files(wildcards):
        step = step_of(*wildcards)
        return [*listed(step.inputs), rerun_unless(lambda: step.is_current(RESULTS))]

    return files


def order(step_of, receipt=True, only=None):
    """What the job reads. Snakemake itself ignores a parameter that is a function of `output`."""

    def text(wildcards, output):
        outputs = {name: str(file) for name, file in output.items() if only in (None, name)}
        return step_of(*wildcards).order(outputs, RESULTS if receipt else None)

    return text


def step(*arguments, **keywords):
    """For a rule without wildcards. Its code is hashed only if the rule is needed."""
    return cache(lambda: Step(*arguments, **keywords))


def data_step():
    source = {"source": asdict(STUDY.source), "identity": STUDY.identity, "sizes": STUDY.sizes}
    return Step("data", STUDY.data_code, settings=source, code_hash=STUDY.data_hash)


def training_step(job):
    plan = STUDY.jobs[job]
    settings = {"plan": asdict(plan)}
    if plan.method not in TABLE_BASELINES:
        settings["device"] = "cuda" if asks_for_gpu() else SETTINGS.device
        settings["swept"] = plan.is_swept(STUDY.jobs.values())
    return Step(job, code_parts(plan), {"data": str(STUDY.data)}, settings, code_hash=plan.code_hash)


def training_inputs(wildcards):
    """A job's name holds a key of its settings, data and code, so only damage reruns it."""
    record = STUDY.record(wildcards.job)
    return [ancient(str(STUDY.data)), rerun_unless(lambda: stored.record_is_whole(record))]


def asks_for_gpu():
    """Whether the profile or the command line has set the resource `gpu` for training."""
    gpu = workflow.resource_settings.overwrite_resources.get("train", {}).get("gpu")
    return bool(gpu and gpu.value)


def training_need(estimate):
    return lambda wildcards, input, attempt: estimate(
        STUDY.jobs[wildcards.job], Path(input[0]), attempt, gpu=asks_for_gpu()
    )


def archived(origin):
    return list(map(str, archived_records(ROOT / "results" / "archive" / EVIDENCE[origin])))


@cache
def summary_step():
    files = {"records": list(map(str, STUDY.records))}
    settings = {"shown": STUDY.shown(), "descriptions": STUDY.descriptions()}
    if SETTINGS.records == "fresh":
        files["scores"] = [str(file) for record in STUDY.records for file in score_files(record)]
    elif STUDY.source.ratio:
        plans = STUDY.jobs.values()
        settings["wanted"] = [[plan.label, *size, plan.seed] for plan in plans for size in plan.sizes]
    if SETTINGS.records == "fresh":
        files["data"] = str(STUDY.data)
    files["against"] = list(map(str, STUDY.against))
    if STUDY.is_paper:
        files |= {"points": str(ROOT / "paper" / "published.csv"), "recorded": archived("paper")}
    return Step("summary", ["analysis.tables"], files, settings)


def own_step(kind, name):
    """A user's figure, or the numbers of their section."""
    if kind == "figure":
        functions, settings = [OWN_FIGURES[name]], {"reference": OWN_FIGURES[name]}
    else:
        functions = [SETTINGS.numbers] if SETTINGS.numbers else []
        settings = {"numbers": SETTINGS.numbers, "figures": SETTINGS.figures}
    files = {"tables": list(map(table, SUMMARY_TABLES))}
    return Step(f"{kind}-{name}", ["report.own", *functions], files, settings, function=kind)


def report_step(kind, tables):
    """For the rules `figure` and `section`, whose wildcard is a key of `tables`."""

    @cache
    def step_of(name):
        if name in OWN_FIGURES or (kind, name) == ("section", "own"):
            return own_step(kind, name)
        code = ["report.parts", f"report.{kind}s.{name}"]
        files = {"tables": list(map(table, tables[name]))}
        return Step(f"{kind}-{name}", code, files, {"name": name}, function=kind)

    return step_of


def caption(wildcards, output):
    if wildcards.name in OWN_FIGURES:
        return UsersFunction(OWN_FIGURES[wildcards.name]).docstring or ""
    (module,) = our_modules(f"report.figures.{wildcards.name}")
    return ast.get_docstring(module.tree).partition("\n\n")[0]


def check_before_starting():
    """Returns the lock on the results, which holds while it is kept."""
    jobs = list(workflow.dag.needrun_jobs())
    plans = [STUDY.jobs[job.wildcards.job] for job in jobs if job.rule.name == "train"]
    with one_line_errors():
        if any(job.rule.name == "appendix" for job in jobs):
            require_tex()
        for plan in {plan.method: plan for plan in plans if plan.method in built_in()}.values():
            build_method(plan)
        lock = stored.lock(RESULTS)
    images = sum(needs.images(plan, STUDY.data) for plan in plans)
    if STUDY.source.ratio and images > needs.MANY_IMAGES and not workflow.non_local_exec:
        work = {"plan": asdict(plans[0]), "images": images, "device": SETTINGS.device}
        work["cores"] = min(workflow.cores, len(plans))
        estimate = Step("estimate", ["training.estimate", *code_parts(plans[0])], settings=work)
        text = estimate.order({}, None)
        shell(f"{RUNNER} <<< {{text:q}}")
    return lock
