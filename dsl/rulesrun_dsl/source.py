"""From bytes as people save them to the one clean form that every later stage sees.

A source's text is in NFC, ends its lines with a bare newline, and holds nothing that a terminal would
obey. So text taken from a rules file can be printed as it is.
"""

from __future__ import annotations

import codecs
import re
import unicodedata

from rulesrun_dsl import limits
from rulesrun_dsl.diagnostics import Diagnostic, RulesError, Source
from rulesrun_dsl.rendering import harmless

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile("\r+\n|[\r\x85\u2028\u2029]")
_ODD_SPACE = re.compile("[\v\f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")


def decode(content: bytes, name: str) -> Source:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark."""
    if len(content) > limits.FILE_BYTES:
        raise _too_large(name)
    text = _text_of(content)
    if "\0" in text or text.startswith(("{\\rtf", "%PDF-")):
        raise RulesError(
            Diagnostic(
                "Not a text file",
                f"`{name}` is not plain text. It may be a word processor's document.",
                hint="Save it as plain text (UTF-8).",
            )
        )
    return from_text(text, name)


def from_text(text: str, name: str) -> Source:
    if len(text) > limits.FILE_BYTES:
        raise _too_large(name)
    text = _LINE_END.sub("\n", re.sub("\r{3,}", "\r\r", text.rstrip("\x1a")))
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFC", harmless(text))
    return Source(harmless(name), text if text.endswith("\n") else text + "\n")


def _text_of(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, errors="replace")
    # Without a mark, UTF-16 shows in the zero half of its first, plain letter.
    if len(content) >= 2 and content[:2].count(0) == 1:
        return content.decode("utf-16-le" if content[0] else "utf-16-be", errors="replace")
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        return content.decode("windows-1252", errors="replace")


def _too_large(name: str) -> RulesError:
    return RulesError(
        Diagnostic(
            "File too large",
            f"`{name}` is larger than {limits.FILE_BYTES:,} bytes, the most that a rules file may hold.",
            hint="Check that this is the file you meant.",
        )
    )
