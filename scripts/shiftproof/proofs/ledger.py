"""Find the claims, check them and describe each as a row of the ledger."""

import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib import import_module

import sympy as sp

from shiftproof.errors import InputError, suggestion
from shiftproof.proofs import claims as package
from shiftproof.proofs.checkers import counterexample, exact
from shiftproof.proofs.claim import Claim, Erratum
from shiftproof.proofs.statement import UndecidedError, names_in
from shiftproof.proofs.typeset import definition_latex, set_latex, statement_latex

COLUMNS = (
    "id",
    "source",
    "place",
    "statement",
    "evidence",
    "verdict",
    "premises",
    "reason",
    "title",
    "latex",
    "scope",
    "note",
    "printed",
    "witness",
    "left",
    "right",
)


def discover(modules: Sequence[str] = ()) -> list[Claim]:
    """The `CLAIMS` of the named modules of `proofs/claims`, or of all in alphabetical order."""
    known = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    claims: list[Claim] = []
    for name in modules or known:
        if name not in known:
            raise InputError(f"no module of claims is named {name!r}; {suggestion(name, known)}")
        module = import_module(f"{package.__name__}.{name}")
        if not hasattr(module, "CLAIMS"):
            raise InputError(f"{module.__name__} has no list named CLAIMS")
        claims += module.CLAIMS
    for name, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise InputError(f"{count} claims have the id {name!r}")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", name):
            raise InputError(f"the claim id {name!r} may hold only letters, digits, . and -")
    return claims


def check(claim: Claim) -> dict[str, object]:
    """An erratum fails if its repair is refused, and also if its printed form is not refuted."""
    reason = claim.check.refusal(claim.statement)
    refutation = _refutation(claim.erratum) if claim.erratum else {}
    if claim.erratum and not refutation:
        reason = reason or "the printed form is not shown to be false at the witness"
    return {
        "id": claim.id,
        "source": claim.source,
        "place": claim.place,
        "statement": str(claim.statement),
        "evidence": claim.check.evidence,
        "verdict": "failed" if reason else "erratum" if claim.erratum else "holds",
        "premises": "; ".join(claim.premises),
        "reason": reason,
        "title": claim.title,
        "latex": statement_latex(claim.statement),
        "scope": _maths(claim.check.scope(claim.statement)),
        **refutation,
    }


def definitions(claims: Iterable[Claim]) -> list[dict[str, str]]:
    """Each formula that the claims name, so that the paper prints the definition that was used."""
    names = names_in(sp.Tuple(*(claim.statement.sides for claim in claims)))
    formulas = sorted(
        {(name.__name__, definition_latex(name)) for name in names if name.definition}
    )
    for name, count in Counter(name for name, _ in formulas).items():
        if count > 1:
            raise InputError(f"{count} different formulas have the name {name!r}")
    return [{"name": name, "latex": latex} for name, latex in formulas]


def _refutation(erratum: Erratum) -> dict[str, object]:
    try:
        found = counterexample(erratum.printed, erratum.witness)
    except UndecidedError:
        found = None
    if found is None:
        return {}
    return {
        "note": erratum.note,
        "printed": statement_latex(erratum.printed),
        "witness": _maths(set_latex(name, [exact(at)]) for name, at in erratum.witness.items()),
        "left": float(found[0]),
        "right": float(found[2]),
    }


def _maths(formulas: Iterable[str]) -> str:
    return ", ".join(f"${formula}$" for formula in formulas)
