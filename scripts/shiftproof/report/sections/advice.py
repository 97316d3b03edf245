"""The answer of `shiftproof advise`, with which a report on a user's data opens."""

from shiftproof.report.latex import escape, flag, prose
from shiftproof.tables import Tables


def results(tables: Tables) -> dict[str, str]:
    lines = tables["advice"].groupby("topic", sort=False)["text"]
    items = (
        rf"\item[{escape(topic)}.] " + r"\\ ".join(map(prose, texts)) for topic, texts in lines
    )
    return {"items": "\n".join(items), "answered": flag("Model" in lines.groups)}
