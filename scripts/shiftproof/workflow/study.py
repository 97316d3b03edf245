"""Everything that follows from the settings before any job starts: folders, keys and plans."""

import re
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from shiftproof.data.sizes import Wanted
from shiftproof.errors import InputError, suggestion
from shiftproof.keys.code import Code
from shiftproof.keys.digests import key_of
from shiftproof.keys.functions import UsersFunction
from shiftproof.training.plan import Plan
from shiftproof.training.registry import (
    PAPER_METHODS,
    TABLE_BASELINES,
    build_method,
    code_parts,
    description,
    module_of,
)
from shiftproof.workflow.archive import records_of
from shiftproof.workflow.settings import Settings
from shiftproof.workflow.sources import PAPER_DATA, data_source, planned_sizes


class Study:
    def __init__(self, settings: Settings, root: Path) -> None:
        """`root` holds the Snakefile, and beside it paper/ and results/archive/."""
        self.settings = settings
        self.source = source = data_source(settings)
        self.sizes = planned_sizes(settings, source)
        self.is_paper = (source.majority, source.minority, source.ratio) == PAPER_DATA
        self.identity = source.identity()
        self.data_code = ["data.prepare", source.reader]
        self.data_hash = Code(*self.data_code).hash
        self.data_key = key_of(self.identity, self.data_hash)
        name = settings.preset if self.is_paper else f"{settings.preset}-{self.data_name()}"
        self.folder = Path(settings.results).expanduser() / name
        self.data = self.folder / "data" / f"{self.data_key}.npz"
        self.archive = root / "results" / "archive" / name
        self.jobs = {plan.name: plan for plan in self.plans()}
        self.records = [self.record(job) for job in self.jobs]
        if settings.records == "archive":
            if (settings.device, settings.protocol.precision) != ("auto", "auto"):
                raise InputError("records=archive trains nothing; leave out device and precision")
            self.records = records_of(self.jobs.values(), self.archive)

    def data_name(self) -> str:
        source = self.source
        stem = f"{source.majority}-{source.minority}" if source.ratio else Path(source.path).stem
        return "-".join([*re.findall("[a-z0-9]+", stem.lower()[:40]), self.identity[:8]])

    def record(self, job: str) -> Path:
        return self.folder / "records" / f"{job}.json"

    def shown(self) -> dict[str, object]:
        """What the report lists that run records do not hold."""
        branches = ("sweep_", "tds_") if self.is_paper else ()
        names = ("preset", "records", *branches)
        settings = {name: value for name, value in self.settings if name.startswith(names)}
        return settings | {"snakemake": version("snakemake")}

    def descriptions(self) -> dict[str, str]:
        """As they read today: a docstring is in no key, so a record may hold an older one."""
        methods = {plan.label: plan.method for plan in self.jobs.values()}
        return {label: description(method) for label, method in methods.items()}

    def methods(self) -> dict[str, list[Wanted]]:
        """Each method's sizes. A report on other data holds all against undersampling."""
        settings = self.settings
        if not self.is_paper:
            names = [*settings.methods, *settings.baselines, "undersample"]
            return dict.fromkeys(names, self.sizes)
        sizes = dict.fromkeys(settings.methods, self.sizes)
        return sizes | {name: self.sizes[:1] for name in settings.baselines if name not in sizes}

    def plans(self) -> list[Plan]:
        settings, methods = self.settings, self.methods()
        check_names(list(methods))
        if settings.protocol.network:
            UsersFunction(settings.protocol.network)
        for name in settings.options.keys() - methods.keys():
            raise InputError(f"options: {name!r} is not being run; {suggestion(name, methods)}")
        protocol = asdict(settings.protocol)
        firsts = [
            with_options(Plan(name, 0, sizes, **protocol), settings.options.get(name, {}))
            for name, sizes in methods.items()
        ]
        if self.source.kind == "own_table":
            firsts += [Plan(n, 0, self.sizes, epochs=0, learning_rate=0) for n in TABLE_BASELINES]
        hashes = [Code(*code_parts(plan)).hash for plan in firsts]
        return [
            replace(plan, seed=seed, code_hash=code_hash, data_key=self.data_key)
            for plan, code_hash in zip(firsts, hashes, strict=True)
            for seed in settings.seeds
        ]


def check_names(methods: list[str]) -> None:
    """Results go by a method's name, so a user's function cannot take one that the report uses."""
    taken = {*PAPER_METHODS, *TABLE_BASELINES, "undersample", *methods}
    for method in methods:
        _, is_users, label = method.rpartition(":")
        if not is_users:
            module_of(method)
        elif label in taken:
            raise InputError(f"two methods are named {label!r}; rename your function")
        taken.add(label)


def with_options(plan: Plan, given: dict[str, float]) -> Plan:
    """Checked, and less those that are the defaults, so that typing a default retrains nothing."""
    if not given:
        return plan  # without loading torch
    defaults = type(build_method(replace(plan, options=given)))().options()
    return replace(plan, options={n: value for n, value in given.items() if value != defaults[n]})
