"""Find fonts for text beyond the Latin script."""

import re
from functools import cache

FOREIGN = re.compile(r"[^\s\x00-\u017f\u2010-\u2027\u20ac]{1,12}")


def fonts_for(text: str) -> list[str] | None:
    """Families that together have its characters, the figures' own first; or None."""
    from matplotlib.font_manager import findfont, fontManager, get_font

    families, missing = ["STIXGeneral"], set(map(ord, text))
    missing -= get_font(findfont("STIXGeneral")).get_charmap().keys()
    for name, file in _installed() if missing else ():
        if found := missing & get_font(file).get_charmap().keys():
            if file not in {font.fname for font in fontManager.ttflist}:
                fontManager.addfont(file)
            families, missing = [*families, name], missing - found
        if not missing:
            break
    return None if missing else families


@cache
def _installed() -> list[tuple[str, str]]:
    """Looked up afresh, for matplotlib's own list misses fonts that came after it was made."""
    from matplotlib.font_manager import FontManager

    usable = (f for f in FontManager().ttflist if f.style == "normal" and f.weight == 400)
    return sorted((font.name, font.fname) for font in usable if "Last Resort" not in font.name)
