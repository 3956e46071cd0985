"""Notices the characters that no installed font can print, which would vanish from a PDF."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from auditor._utils.text import counted, listing

#: WeasyPrint tells of such a character only in its log.
COMPLAINT = re.compile(r"\.notdef glyph.*\(U\+([0-9A-F]+)\)", re.DOTALL)
#: The first words of the names of Chinese, Japanese and Korean characters.
EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH")
EMOJI = range(0x1F000, 0x1FB00)


@contextmanager
def missing_characters() -> Iterator[set[str]]:
    """Gathers them from whatever WeasyPrint prints meanwhile."""
    missing: set[str] = set()

    def gather(record: logging.LogRecord) -> bool:
        if found := COMPLAINT.match(record.getMessage()):
            missing.add(chr(int(found[1], 16)))
        return not found

    logger = logging.getLogger("weasyprint")
    level = logger.level
    # A caller who has silenced WeasyPrint must hear of this all the same.
    logger.setLevel(min(logger.getEffectiveLevel(), logging.WARNING))
    logger.addFilter(gather)
    try:
        yield missing
    finally:
        logger.removeFilter(gather)
        logger.setLevel(level)


def font_notice(missing: Collection[str]) -> str:
    fonts, packages = zip(*sorted({_font(character) for character in missing}), strict=True)
    return (
        f"No installed font has {counted(len(missing), 'character')} of this report, so the PDF "
        f"shows codes such as {_code(min(missing))} instead. Install {listing(fonts)} (on Debian "
        f"or Ubuntu, {listing(dict.fromkeys(packages))}), and write it again."
    )


def spelt_out(page: str, missing: Collection[str]) -> str:
    return page.translate({ord(character): _code(character) for character in missing})


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _font(character: str) -> tuple[str, str]:
    """A free font that has the character, and Debian's package of it."""
    script = re.split("[ -]", unicodedata.name(character, ""))[0]
    if script in EAST_ASIAN:
        return "Noto Sans CJK", "fonts-noto-cjk"
    if ord(character) in EMOJI:
        return "Noto Color Emoji", "fonts-noto-color-emoji"
    if unicodedata.category(character)[0] in "LM":
        return f"Noto Sans {script.title()}".strip(), "fonts-noto-core"
    return "the Noto fonts", "fonts-noto-core"
