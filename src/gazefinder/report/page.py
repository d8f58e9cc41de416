"""One self-contained HTML page from any number of recordings and gaze files."""

import base64
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import jinja2
import numpy as np

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.events.regions import Region
from gazefinder.files import replace_atomically
from gazefinder.outputs.recorded import Recording, find_recordings, read_recording
from gazefinder.report.analysis import MIN_SIDE_IN_OFFSETS, WHOLE_RECORDING, Analysis, analyse
from gazefinder.report.cautions import list_cautions
from gazefinder.report.quality import PRECISION_WINDOW_SECONDS
from gazefinder.report.sheets import make_sheets
from gazefinder.report.stimuli import HEAT_RAMP, HEAT_SIGMA_DEG, gather_stimuli
from gazefinder.sources.pictures import read_picture
from gazefinder.sources.source import refuse_overwriting
from gazefinder.values import Floats

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200)
_MAX_TICKS = 12


@dataclass(frozen=True)
class Report:
    analyses: list[Analysis]
    cautions: list[str]


def write_report(
    recordings: str | PathLike[str] | Iterable[str | PathLike[str] | Recording],
    out: str | PathLike[str],
    *,
    regions: Sequence[Region] = (),
    tables: str | PathLike[str] | None = None,
    stimulus: str | PathLike[str] | None = None,
    accuracy_px: float | None = None,
    title: str = "Gaze report",
) -> Report:
    """Write the page, and its tables into the folder `tables` if that is given.

    `recordings` are recordings, gaze files or folders of them. For those that log no stimulus, `stimulus` is a
    picture that filled the screen; for those with no validation, `accuracy_px` is the offset to judge regions by.
    """
    out, backdrop = Path(out), Path(stimulus) if stimulus else None
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} is not a name for a page; end it in .html")
    if backdrop:
        read_picture(backdrop)
    stimulus_name = backdrop.name if backdrop else WHOLE_RECORDING
    analyses = [
        analyse(recording, regions, accuracy_px=accuracy_px, stimulus=stimulus_name)
        for recording in _read_each([recordings] if isinstance(recordings, str | PathLike) else recordings)
    ]
    if not analyses:
        raise InputError("a report needs at least one recording or gaze file")
    analyses = _with_distinct_labels(analyses)
    stimuli, sheets = gather_stimuli(analyses, backdrop), make_sheets(analyses)
    cautions = list(list_cautions(analyses, stimuli, regions))
    page = _template().render(title=title, analyses=analyses, stimuli=stimuli, sheets=sheets, cautions=cautions)

    outputs = {out: page.encode(errors="replace")}
    if tables:
        outputs |= {Path(tables, sheet.file_name): sheet.csv for sheet in sheets}
    inputs = [analysis.recording.path for analysis in analyses]
    for path in outputs:
        refuse_overwriting(path, inputs)
    for path, content in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(path) as file:
            file.write(content)
    return Report(analyses, cautions)


def _read_each(recordings: Iterable[str | PathLike[str] | Recording]) -> Iterator[Recording]:
    for each in recordings:
        yield from [each] if isinstance(each, Recording) else map(read_recording, find_recordings([each]))


def _with_distinct_labels(analyses: list[Analysis]) -> list[Analysis]:
    counts = Counter(analysis.label for analysis in analyses)
    return [
        replace(analysis, label=analysis.recording.path.as_posix()) if counts[analysis.label] > 1 else analysis
        for analysis in analyses
    ]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gazefinder.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figure=_figure, counted=_counted, clock=_clock, data_uri=_data_uri)
    environment.globals.update(
        version=__version__,
        line_path=_line_path,
        bar_path=_bar_path,
        ticks=_ticks,
        isnan=math.isnan,
        heat_ramp=HEAT_RAMP.tolist(),
        heat_sigma_deg=HEAT_SIGMA_DEG,
        window_seconds=PRECISION_WINDOW_SECONDS,
        min_side_in_offsets=MIN_SIDE_IN_OFFSETS,
    )
    return environment.get_template("page.html")


def _figure(value: float | None, digits: int = 2, unit: str = "") -> str:
    if value is None or math.isnan(value):
        return "\N{EN DASH}"
    suffix = {"": "", "deg": "°", "%": "%"}.get(unit, f"\N{NO-BREAK SPACE}{unit}")
    return f"{value:,.{0 if unit == 'px' else digits}f}{suffix}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 1), 60)
    hours, minutes = divmod(int(minutes), 60)
    text = (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{rest:04.1f}".removesuffix(".0")
    return f"-{text}" if seconds <= -0.05 else text


def _data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _ticks(start_seconds: float, end_seconds: float) -> list[float]:
    least = (end_seconds - start_seconds) / _MAX_TICKS
    step = next((step for step in _TICK_SECONDS if step >= least), 3600 * math.ceil(least / 3600))
    return [count * step for count in range(math.ceil(start_seconds / step), math.floor(end_seconds / step) + 1)]


def _line_path(values: Floats, width: float, height: float) -> str:
    """An SVG path through values from 0 to 1, evenly spaced, and broken at each NaN."""
    parts, command = [], "M"
    for number, value in enumerate(values.tolist()):
        if not math.isnan(value):
            parts.append(f"{command}{(number + 0.5) / len(values) * width:.1f} {value * height:.1f}h0")
        command = "M" if math.isnan(value) else "L"
    return "".join(parts)


def _bar_path(shares: Floats, width: float, height: float) -> str:
    """An SVG path of bars that stand on the bottom of a strip."""
    step = width / len(shares)
    return "".join(
        f"M{number * step:.1f} {height}v{-shares[number] * height:.1f}h{step:.2f}V{height}z"
        for number in np.flatnonzero(shares > 0)
    )
