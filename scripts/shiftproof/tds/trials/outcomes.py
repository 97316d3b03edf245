"""Seeded trials of a learner, with the true error beside each bound."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from shiftproof.arrays import Floats
from shiftproof.tds.base import BaseLearner, signs
from shiftproof.tds.learner import Labels, Result, Verdict
from shiftproof.tds.scenarios import SCENARIOS, Draw
from shiftproof.tds.studies import DELTA, STUDIES, Study
from shiftproof.tds.trials.concepts import Concept


@dataclass(frozen=True)
class Outcome:
    """What is kept of a result, beside the true value of what it bounds."""

    verdict: Verdict
    bound: float
    estimate: float | None
    error: float
    certified: bool
    scope: str
    excess: bool

    @property
    def violated(self) -> bool:
        return self.verdict == "accept" and self.error > self.bound

    @property
    def misled(self) -> bool:
        return self.verdict == "unproven" and self.error > (self.estimate or 0)


def stream(trial: int, purpose: str) -> np.random.Generator:
    """Not keyed by learner, so learners that share a concept see the same rows."""
    return np.random.default_rng([trial, zlib.crc32(purpose.encode())])


def _error(result: Result, concept: Concept, x: Floats) -> float:
    error = concept.error(x, result.classifier(x))
    return error - concept.error(x, signs(concept.score(x))) if result.excess else error


def _excess_on_rows(result: Result, concept: Concept, x: Floats, y: Labels) -> float:
    """Over the true halfspace. The best one on these rows is unknown, and may be better still."""
    # Counts are subtracted first: the bound is often met exactly, and rounding must not pass it.
    return int((result.classifier(x) != y).sum() - (signs(concept.score(x)) != y).sum()) / len(y)


def run_trial(study: Study, trial: int, rows: int) -> Iterator[tuple[str, Outcome]]:
    """Population errors are measured on a second test sample, which the learner never sees."""
    rows = study.rows(rows)
    concept = study.concept(stream(trial, "concept"), study.columns)
    learner: BaseLearner | None = None
    draw = Draw(stream(trial, "training"), concept, lambda x: signs(concept.score(x)))
    for name in study.scenarios:
        scenario = SCENARIOS[name]
        if learner is None or study.shifts_training:
            draw = replace(draw, rng=stream(trial, "training"))
            x = (scenario if study.shifts_training else SCENARIOS["none"]).sample(draw, rows)
            y = concept.label(draw.rng, x)
            learner = study.make().fit(x, y)
            draw = replace(draw, classifier=learner.classifier)
        draw = replace(draw, rng=stream(trial, name))
        test = scenario.sample(draw, rows)
        result = learner.test(test)
        if result.scope == "population":
            error = _error(result, concept, scenario.sample(draw, rows))
        elif result.excess:
            error = _excess_on_rows(result, concept, x, y)
        else:
            error = _error(result, concept, test)
        claim = result.certified, result.scope, result.excess
        yield name, Outcome(result.verdict, result.bound, result.estimate, error, *claim)


def summarise(name: str, trials: int, rows: int) -> Iterator[dict[str, object]]:
    """One row of tds.csv for each scenario. Means are over all trials, accepted or not."""
    study = STUDIES[name]
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for trial in range(trials):
        for scenario, outcome in run_trial(study, trial, rows):
            outcomes[scenario].append(outcome)
    for scenario, group in outcomes.items():
        estimates = [outcome.estimate for outcome in group if outcome.estimate is not None]
        yield {
            "learner": name,
            "scenario": scenario,
            "trials": trials,
            "accepted": sum(outcome.verdict == "accept" for outcome in group),
            "violations": sum(outcome.violated for outcome in group),
            "mean_bound": round(float(np.mean([outcome.bound for outcome in group])), 6),
            "mean_error": round(float(np.mean([outcome.error for outcome in group])), 6),
            "unproven": sum(outcome.verdict == "unproven" for outcome in group),
            "misled": sum(outcome.misled for outcome in group),
            "mean_estimate": round(float(np.mean(estimates)), 6) if estimates else None,
            "certified": all(outcome.certified for outcome in group),
            "scope": group[0].scope,
            "excess": group[0].excess,
            "kind": SCENARIOS[scenario].kind,
            "epsilon": study.epsilon,
            "delta": DELTA,
            "columns": study.columns,
            "rows": study.rows(rows),
        }
