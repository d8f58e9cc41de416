"""Ways to damage a text file, for the fuzz tests and benchmark."""

import re

AWKWARD = [
    *(b"", b"0", b"-1", b"1e14", b"-1e14", b"1e-300", b"1e999", b"9" * 400, b"NaN", b"Infinity", b"null", b"true"),
    *(b"[]", b"{}", b"[" * 3000, b'"', b'"\\ud800"', b"\0", b"\xff", b"\n", b"\r", b",", b";", b"..", b"/", b"ok"),
]


def edited(content, changes):
    """Replaces whole values and marks, which reaches deeper than replacing bytes does."""
    pieces = re.findall(rb"[\w.-]+|[^\w.-]", content)
    for place, replacement in changes:
        pieces[place * 7919 % len(pieces)] = replacement
    return b"".join(pieces)
