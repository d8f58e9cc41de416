"""Exports, and what the field's own programs make of them.

Those run where GAZEFINDER_ANALYSIS_PYTHON names a Python with bids-validator-deno, ETDQualitizer and pymovements.
"""

import gzip
import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from study_data import SCREEN, draw_picture, write_study

from gazefinder.errors import InputError
from gazefinder.outputs.bids import export_bids
from gazefinder.outputs.pymovements_csv import export_csv
from gazefinder.outputs.recorded import Marker, read_recording
from gazefinder.report.analysis import analyse
from gazefinder.report.quality import precision_window_samples


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    pictures = [draw_picture(folder / name, 0, (64, 48)) for name in ("a.jpg", "b, the second.png")]
    recording = read_recording(write_study(folder / "r", pictures, seconds_each=3))
    awkward = Marker(1.0, '=say\t"hi"\nthere'), Marker(2.0, "")
    return replace(recording, markers=(*awkward, *recording.markers))


@pytest.fixture(scope="module")
def analysis_python():
    variable = "GAZEFINDER_ANALYSIS_PYTHON"
    return Path(os.environ.get(variable) or pytest.skip(f"needs {variable}"))


def ask(python, code, *arguments):
    result = subprocess.run([python, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_bids_holds_every_sample_in_pixels_and_the_events_on_their_clock(recording, tmp_path):
    path = export_bids(recording, tmp_path, "sub-01", "view", session="a", run=2)
    assert path == tmp_path / "sub-01/ses-a/beh/sub-01_ses-a_task-view_run-2_recording-eye1_physio.tsv.gz"
    assert b"n/a" in gzip.decompress(path.read_bytes())
    table = np.genfromtxt(path, delimiter="\t")
    np.testing.assert_allclose(table[:, 0], recording.gaze.t_seconds, atol=1e-6)
    np.testing.assert_allclose(table[:, 1:3], recording.gaze.points * (1920, 1080), atol=0.006)
    events = [line.split("\t") for line in next(path.parent.glob("*_events.tsv")).read_text().splitlines()]
    assert {len(row) for row in events} == {5}
    onset, _, _, picture, _ = next(row for row in events if row[2] == "stimulus")
    assert float(onset) == recording.presentations[0].start_seconds and (tmp_path / "stimuli" / picture).is_file()
    shown = json.loads(next(path.parent.glob("*_events.json")).read_text())["StimulusPresentation"]
    assert (shown["ScreenSize"], shown["ScreenDistance"]) == ([0.527, 0.296], 0.6)


def test_bids_keeps_what_the_data_set_already_has(recording, tmp_path):
    export_bids(recording, tmp_path, "01", "view")
    with pytest.raises(InputError, match="--overwrite"):
        export_bids(recording, tmp_path, "01", "view")
    (tmp_path / "dataset_description.json").write_text("mine")
    (tmp_path / "participants.tsv").write_text("participant_id\tage\nsub-01\t30")
    for subject in ("01", "02"):
        export_bids(recording, tmp_path, subject, "view", overwrite=True)
    assert (tmp_path / "dataset_description.json").read_text() == "mine"
    assert (tmp_path / "participants.tsv").read_text() == "participant_id\tage\nsub-01\t30\nsub-02\tn/a\n"
    (tmp_path / "stimuli/a.jpg").write_text("another")
    with pytest.raises(InputError, match="another picture"):
        export_bids(recording, tmp_path, "03", "view")
    with pytest.raises(InputError, match="letters and digits"):
        export_bids(recording, tmp_path, "../04", "view")
    assert len(list(tmp_path.glob("sub-*"))) == 2


def test_the_command_asks_only_for_what_the_input_lacks(recording, tmp_path, run_cli):
    words = "--bids", tmp_path, "--task", "view", "--subject"
    assert run_cli("export", recording.path, *words, "01").returncode == 0
    refused = run_cli("export", recording.path / "gaze.csv", *words, "02", "--screen", "800x600", "--distance-mm", 500)
    assert refused.returncode and refused.stderr.endswith("give --screen-mm\n")


def test_the_csv_never_replaces_a_part_of_its_recording(recording):
    with pytest.raises(InputError, match="is an input"):
        export_csv(recording, recording.path / "gaze.csv")


def test_even_steps_take_the_nearest_sample_and_leave_gaps_empty(tmp_path, run_cli):
    times_ms = (0, 31, 70, 99, 300, 335)
    (tmp_path / "g.csv").write_text("t,x,y,status\n" + "".join(f"{t / 1000},{t / 1000},0,ok\n" for t in times_ms))
    run_cli("export", "g.csv", "--csv", "even.csv", "--step-ms", 40, "--screen", "1000x1000", cwd=tmp_path)
    table = np.genfromtxt(tmp_path / "even.csv", delimiter=",", skip_header=1)
    np.testing.assert_array_equal(table[:, 0], range(0, 335, 40))
    np.testing.assert_array_equal(table[:, 1], [0, 31, 70, 99, np.nan, np.nan, np.nan, 300, 335])


def test_the_bids_validator_finds_no_error(recording, tmp_path, analysis_python):
    def errors():
        result = subprocess.run(
            [analysis_python.with_name("bids-validator-deno"), tmp_path, "--format", "json", "--max-rows", "-1"],
            capture_output=True,
            env={**os.environ, "DENO_NO_UPDATE_CHECK": "1"},
        )
        return [issue for issue in json.loads(result.stdout)["issues"]["issues"] if issue["severity"] == "error"]

    export_bids(recording, tmp_path, "01", "view")
    export_bids(replace(read_recording(recording.path / "gaze.csv"), screen=SCREEN), tmp_path, "02", "view", run=1)
    assert errors() == []
    next(tmp_path.rglob("*_physio.json")).write_text("{}")
    assert errors(), "the validator must be able to fail"


PYMOVEMENTS = """
import json, sys, pymovements as pm
experiment = pm.Experiment(1920, 1080, 52.7, 29.6, 60, "upper left", 30)
gaze = pm.gaze.from_csv(sys.argv[1], experiment, auto_column_detect=True)
gaze.pix2deg()
gaze.pos2vel()
even = pm.gaze.from_csv(sys.argv[2], experiment, auto_column_detect=True)
even.pix2deg()
even.detect("idt", dispersion_threshold=3, minimum_duration=132)
print(json.dumps([len(even.events.frame), *(gaze.samples[name].to_list() for name in ("time", "pixel", "stimulus"))]))
"""


def test_pymovements_loads_the_csv_even_when_it_starts_with_no_face(recording, tmp_path, analysis_python):
    points = recording.gaze.points.copy()
    points[:150] = np.nan
    export_csv(replace(recording, gaze=replace(recording.gaze, points=points)), tmp_path / "g.csv")
    export_csv(recording, tmp_path / "even.csv", step_ms=33)
    fixations, times_ms, pixels, stimuli = ask(analysis_python, PYMOVEMENTS, tmp_path / "g.csv", tmp_path / "even.csv")
    assert fixations == pytest.approx(analyse(recording).fixation_count, rel=0.3)
    np.testing.assert_allclose(times_ms, 1000 * recording.gaze.t_seconds, atol=0.001)
    np.testing.assert_allclose(np.array(pixels, float), points * (1920, 1080), atol=0.006)
    assert list(dict.fromkeys(stimuli)) == ["none", "a.jpg", "b, the second.png"]


ETDQUALITIZER = """
import json, sys, ETDQualitizer as q, pandas as pd
gaze, targets, window = pd.read_csv(sys.argv[1]), json.loads(sys.argv[2]), int(sys.argv[3])
screen = q.ScreenConfiguration(527, 296, 1920, 1080, 600)
def measure(part):
    return q.DataQuality((part.x - 0.5) * 1920, (part.y - 0.5) * 1080, part.t, "pixels", screen)
whole = measure(gaze)
rows = [[*(whole.precision_using_moving_window(window, name) for name in ("RMS-S2S", "STD")),
         whole.data_loss_from_invalid(), whole.effective_frequency()]]
for _, (x, y), start, end in targets:
    part = measure(gaze[(gaze.t >= start) & (gaze.t < end)])
    rows.append([part.accuracy(*screen.pix_to_deg((x - 0.5) * 1920, (y - 0.5) * 1080))[0], part.precision_RMS_S2S()[0],
                 part.precision_STD()[0], part.data_loss_from_invalid(), part.effective_frequency()])
print(json.dumps(rows))
"""


def test_quality_agrees_with_etdqualitizer(recording, analysis_python):
    targets, window = json.dumps(recording.validation_targets), precision_window_samples(recording.gaze)
    whole, *theirs = ask(analysis_python, ETDQUALITIZER, recording.path / "gaze.csv", targets, window)
    analysis = analyse(recording)
    ours = [(each.accuracy, *each.signal) for validation in analysis.validations for each in validation.targets]
    assert len(ours) == 10 and any(row[3] for row in ours), "some targets must have lost samples"
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    np.testing.assert_allclose(analysis.signal, whole, rtol=1e-6)
