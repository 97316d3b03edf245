"""The advice in words, for the command and for the report alike."""

from shiftproof.advice.answer import Advice, Estimate, Worth
from shiftproof.tables import Row

GAIN_COLUMNS = ("name", "rows", "doubling", "value", "low", "high")
VERDICTS = {"gain": "It helps.", "loss": "It harms.", "cannot tell": "The data cannot tell."}


def _points(found: Estimate) -> str:
    return f"{100 * found.value:+z.1f} points [{100 * found.low:z.1f}, {100 * found.high:z.1f}]"


def _worth(worth: Worth) -> str:
    most = f" The data allow up to {100 * max(worth.gain.high, 0):.1f}."
    return (
        f"{VERDICTS[worth.verdict]} Doubling {worth.name!r} to its {worth.rows:,} rows gained "
        f"{_points(worth.gain)}.{most if worth.verdict == 'cannot tell' else ''} "
        f"Doubling again should gain {_points(worth.forecast)}."
    )


def _model(advice: Advice) -> str:
    found = advice.balanced_accuracy
    cut = "" if advice.threshold is None else f" (a chance of {advice.threshold:.3g})"
    useless = "" if advice.beats_guessing else " That cannot be told from guessing one class."
    return (
        f"Use {advice.model}{cut}. Its balanced accuracy is {found.value:.1%} "
        f"[{100 * found.low:.1f}, {100 * found.high:.1f}].{useless}"
    )


def _undersampling(loss: Estimate) -> str:
    if loss.low > 0:
        return f"It loses. With the same kind of model, weighting gains {_points(loss)} over it."
    most = f"The data allow a loss of up to {100 * loss.high:.1f}."
    verdict = "It loses nothing." if loss.high <= 0 else f"No loss can be told. {most}"
    return f"{verdict} With the same kind of model, weighting gains {_points(loss)} over it."


def _budget(advice: Advice) -> str:
    if not advice.purchases:
        return "Keep it: no kind of row is forecast to gain anything."
    items = ", ".join(f"{p.rows:,} rows of {p.name!r} for {p.cost:,.6g}" for p in advice.purchases)
    gain = sum(purchase.gain for purchase in advice.purchases)
    return f"Buy {items}. The forecast is {100 * gain:+.1f} points, and as unsure as those above."


def lines(advice: Advice) -> list[tuple[str, str]]:
    """Each with its topic."""
    each = [
        f"{w.name!r}, {w.rows:,} rows: gained {_points(w.gain)} ({w.verdict}); "
        f"forecast {_points(w.forecast)}"
        for w in advice.each
    ]
    return [
        ("Model", _model(advice)),
        ("More minority data", _worth(advice.minority)),
        ("More majority data", _worth(advice.majority)),
        *(("One by one", text) for text in each),
        ("Undersampling", _undersampling(advice.undersampling_loss)),
        *([("Budget", _budget(advice))] if advice.purchases is not None else []),
        *(("Note", note) for note in advice.notes),
    ]


def gain_rows(advice: Advice) -> list[Row]:
    """The tidy table behind the plot."""
    return [
        {"name": worth.name, "rows": worth.rows, "doubling": doubling} | vars(found)
        for worth in (advice.minority, advice.majority, *advice.each)
        for doubling, found in (("last", worth.gain), ("next", worth.forecast))
    ]
