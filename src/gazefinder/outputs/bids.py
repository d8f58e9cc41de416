"""Export to BIDS 1.11: eye tracking as a physiological recording."""

import filecmp
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from os import PathLike, fsencode
from pathlib import Path

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.events.movements import detect_movements
from gazefinder.files import replace_atomically
from gazefinder.outputs.recorded import Recording
from gazefinder.tables import format_rows, read_lines
from gazefinder.values import Screen

BIDS_VERSION = "1.11.0"
MISSING = "n/a"
README = """\
Webcam eye tracking, recorded with gazefinder.

Samples keep their true capture times, which are not evenly spaced: use the timestamp column. SamplingFrequency is the
mean rate. Positions are pixels from the screen's top left, for the two eyes together.
"""


def export_bids(
    recording: Recording,
    root: str | PathLike[str],
    subject: str,
    task: str,
    *,
    session: str | None = None,
    run: int | None = None,
    overwrite: bool = False,
) -> Path:
    """Add a recording to the data set at `root`, which is started if need be. Returns the file of samples."""
    root, screen = Path(root), _whole_screen(recording)
    recording.check_times()
    folders = [f"sub-{_label('sub', subject)}", *([f"ses-{_label('ses', session)}"] if session else [])]
    task = _label("task", task)
    stem = "_".join([*folders, f"task-{task}", *([] if run is None else [f"run-{_label('run', str(run))}"])])
    folder = root.joinpath(*folders, "beh")
    if not overwrite and (taken := [*folder.glob(f"{stem}_events.*"), *folder.glob(f"{stem}_recording-eye1_*")]):
        raise InputError(f"{taken[0]} exists; give another --subject, --session or --run, or --overwrite")
    pictures = {
        shown.name: picture for shown in recording.presentations if (picture := recording.picture_of(shown.name))
    }
    for picture in pictures.values():
        copy = root / "stimuli" / _stimulus_name(picture)
        if copy.exists() and not filecmp.cmp(picture, copy, shallow=False):
            raise InputError(f"{copy} is another picture than this recording's {picture.name}; export to a new folder")

    samples_name = f"{stem}_recording-eye1_physio.tsv.gz"
    files = {
        samples_name: gzip.compress(b"".join(_sample_lines(recording, screen)), 4, mtime=0),
        f"{stem}_recording-eye1_physio.json": _json(_samples_sidecar(recording, task)),
        f"{stem}_events.tsv": _tsv(_events(recording, pictures)),
        f"{stem}_events.json": _json(_events_sidecar(screen, task)),
    }
    if movements := _tsv(_movements(recording)):
        files[f"{stem}_recording-eye1_physioevents.tsv.gz"] = gzip.compress(movements, 4, mtime=0)
        files[f"{stem}_recording-eye1_physioevents.json"] = _json(_movements_sidecar(task))
    _write_data_set_files(root, folders[0], pictures.values())
    for name, content in files.items():
        _write(folder / name, content)
    for stale in folder.glob(f"{stem}_recording-eye1_physioevents.*"):
        if stale.name not in files:
            stale.unlink()
    return folder / samples_name


def _whole_screen(recording: Recording) -> Screen:
    screen = recording.screen
    known = {
        "--screen": screen,
        "--screen-mm": screen and screen.size_mm,
        "--distance-mm": screen and screen.distance_mm,
    }
    if screen is None or not all(known.values()):
        options = ", ".join(option for option, value in known.items() if not value)
        raise InputError(f"BIDS needs the screen's geometry, and {recording.path} lacks some of it; give {options}")
    return screen


def _label(entity: str, text: str) -> str:
    label = text.removeprefix(f"{entity}-")
    if not re.fullmatch("[0-9A-Za-z]{1,60}", label):
        raise InputError(f"{text!r} cannot follow '{entity}-' in BIDS; use letters and digits only")
    return label


def _stimulus_name(picture: Path) -> str:
    """BIDS allows few characters in a name. A checksum keeps apart the names that lose some."""
    plain = Path(re.sub(r"^\W|[^\w.-]", "_", picture.name, flags=re.ASCII))
    return (
        plain.name
        if plain.name == picture.name
        else f"{plain.stem}-{zlib.crc32(fsencode(picture.name)):08x}{plain.suffix}"
    )


def _sample_lines(recording: Recording, screen: Screen) -> Iterator[bytes]:
    gaze = recording.gaze
    for t_seconds, (x, y), confidence in zip(gaze.t_seconds, screen.to_px(gaze.points), gaze.confidence, strict=True):
        yield f"{t_seconds:.6f}\t{x:.2f}\t{y:.2f}\t{confidence:.3f}\n".replace("nan", MISSING).encode()


def _samples_sidecar(recording: Recording, task: str) -> dict[str, object]:
    t_seconds = recording.gaze.t_seconds
    known = {
        "RawDataFilters": {True: "adaptive smoothing", False: "none", None: None}[recording.smoothed],
        "SoftwareVersions": recording.software_version and f"gazefinder {recording.software_version}",
        "GazefinderProfile": recording.profile_identity,
        "GazefinderLagSeconds": recording.lag_seconds,
    }
    return {
        "TaskName": task,
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "EyeTrackingMethod": "webcam",
        "SamplingFrequency": (len(t_seconds) - 1) / float(t_seconds[-1] - t_seconds[0]),
        "StartTime": float(t_seconds[0]),
        "Columns": ["timestamp", "x_coordinate", "y_coordinate", "confidence"],
        "timestamp": {"Description": "Capture time, on the clock of the events. Not evenly spaced.", "Units": "s"},
        "x_coordinate": {"Description": "Gaze, from the screen's left edge.", "Units": "pixel"},
        "y_coordinate": {"Description": "Gaze, from the screen's top edge.", "Units": "pixel"},
        "confidence": {"Description": "The tracker's confidence in the point, from 0 to 1."},
        **{key: value for key, value in known.items() if value is not None},
    }


def _events(recording: Recording, pictures: dict[str, Path]) -> list[tuple[object, ...]]:
    rows: list[tuple[float, float, str, str | None, str | None]] = []
    for name, start, end, _ in recording.presentations:
        rows.append(
            (start, end - start, "stimulus", _stimulus_name(pictures[name]) if name in pictures else None, name)
        )
    for phase, (x, y), start, end in recording.validation_targets:
        rows.append((start, end - start, "validation", None, f"{phase} {x:g} {y:g}"))
    rows += [(t_seconds, 0.0, "marker", None, text) for t_seconds, text in recording.markers]
    first, last = map(float, recording.gaze.t_seconds[[0, -1]])
    rows = sorted(rows, key=lambda row: row[0]) or [(first, last - first, "recording", None, None)]
    return [("onset", "duration", "trial_type", "stim_file", "message"), *rows]


def _events_sidecar(screen: Screen, task: str) -> dict[str, object]:
    return {
        "TaskName": task,
        "StimulusPresentation": {
            "ScreenDistance": (screen.distance_mm or 0) / 1000,
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": list(screen.size_px),
            "ScreenSize": (screen.to_mm((1, 1)) / 1000).tolist(),
        },
        "trial_type": {
            "Description": "The kind of event.",
            "Levels": {
                "stimulus": "A stimulus was on the screen.",
                "validation": "The eyes were to rest on a validation target.",
                "marker": "A marker was set.",
                "recording": "The whole of a recording that has no other event.",
            },
        },
        "message": {
            "Description": "A stimulus's name, a marker's text, or a validation's phase and its target's x and y in "
            "fractions of the screen."
        },
    }


def _movements(recording: Recording) -> Iterator[tuple[object, ...]]:
    for movement in detect_movements(recording.gaze, recording.screen):
        yield movement.start_seconds, movement.duration_seconds, type(movement).__name__.lower()


def _movements_sidecar(task: str) -> dict[str, object]:
    return {
        "TaskName": task,
        "Description": f"Fixations, saccades and blinks, as detected by gazefinder {__version__}.",
        "Columns": ["onset", "duration", "trial_type"],
        "OnsetSource": "timestamp",
    }


def _write_data_set_files(root: Path, participant: str, pictures: Iterable[Path]) -> None:
    """Add what the data set lacks, and leave what its owner wrote."""
    if not (root / "dataset_description.json").exists():
        description = {
            "Name": root.resolve().name,
            "BIDSVersion": BIDS_VERSION,
            "DatasetType": "raw",
            "GeneratedBy": [{"Name": "gazefinder", "Version": __version__}],
        }
        _write(root / "dataset_description.json", _json(description))
    if not any(root.glob("README*")):
        _write(root / "README", README.encode())
    for picture in pictures:
        if not (root / "stimuli" / _stimulus_name(picture)).exists():
            _write(root / "stimuli" / _stimulus_name(picture), picture.read_bytes())
    participants = root / "participants.tsv"
    if participants.exists():  # It is optional, but where there is one it must name everyone.
        rows = [line.rstrip("\r\n").split("\t") for line in read_lines(participants) if line.strip()]
        if rows and all(row[0] != participant for row in rows):
            rows.append([participant] + [MISSING] * (len(rows[0]) - 1))
            _write(participants, "".join("\t".join(row) + "\n" for row in rows).encode())


def _tsv(rows: Iterable[Iterable[object]]) -> bytes:
    def cell(value: object) -> object:
        return re.sub(r"[\t\r\n]+", " ", value).strip() or MISSING if isinstance(value, str) else value

    cells = ((MISSING if value is None else cell(value) for value in row) for row in rows)
    return format_rows(cells, "\t").replace("\r\n", "\n").encode(errors="replace")


def _json(fields: object) -> bytes:
    return (json.dumps(fields, indent=2) + "\n").encode()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as file:
        file.write(content)
