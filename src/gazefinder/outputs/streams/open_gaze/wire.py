"""Open Gaze lines. They look like XML, but clients do not escape what they send, so no XML parser can read them."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias
from xml.sax.saxutils import escape, unescape

MAX_LINE_BYTES = 4096
Fields: TypeAlias = Mapping[str, str | int | float]

_COMMAND = re.compile(r"<(GET|SET)\s(.*)/>", re.DOTALL)
_NEXT_NAME = re.compile(r'"\s{0,16}(\w{1,32})\s{0,16}=\s{0,16}"', re.ASCII)
_ID = re.compile(r"\w{1,64}", re.ASCII)
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Command(NamedTuple):
    is_set: bool
    id: str
    values: dict[str, str]


def parse_command(line: bytes) -> Command | None:
    """The command in a line, or None where it holds none."""
    match = _COMMAND.fullmatch(line.decode("utf-8-sig", "replace").strip())
    if not match or not (body := match[2].strip()).endswith('"'):
        return None
    # A value may hold quotes, so it ends only where the next name starts.
    before, *parts = _NEXT_NAME.split(f'"{body[:-1]}')
    values: dict[str, str] = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        values.setdefault(name.upper(), unescape(value, {"&quot;": '"', "&apos;": "'"}))
    command_id = values.pop("ID", "").strip().upper()
    return Command(match[1] == "SET", command_id, values) if not before and _ID.fullmatch(command_id) else None


def format_fields(fields: Fields, *, keep_spaces: bool = False) -> str:
    """Attributes in ASCII, each followed by a space.

    PsychoPy's parser stops for good at a space or an equals sign in a value, and PyGaze's at an empty value.
    """
    entities = {'"': "&quot;"} if keep_spaces else {'"': "&quot;", " ": "&#32;", "=": "&#61;"}
    parts = []
    for name, value in fields.items():
        if isinstance(value, str):
            text = escape(_NOT_XML.sub(" ", value) or "0", entities).encode("ascii", "xmlcharrefreplace").decode()
        else:
            text = f"{value:.5f}" if isinstance(value, float) else f"{value:d}"
        parts.append(f'{name}="{text}" ')
    return "".join(parts)


def format_line(tag: str, attributes: str) -> bytes:
    return f"<{tag} {attributes}/>\r\n".encode()


def format_message(tag: str, message_id: str, fields: Fields) -> bytes:
    return format_line(tag, format_fields({"ID": message_id, **fields}))
