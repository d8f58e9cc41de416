import base64
import csv
import io
import math
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import PIL.Image
import pytest
from study_data import SCREEN, Viewer, draw_picture, write_study

from gazefinder.errors import InputError
from gazefinder.events.regions import Region
from gazefinder.outputs.recorded import read_recording
from gazefinder.outputs.recording import RecordingWriter
from gazefinder.report.analysis import analyse
from gazefinder.report.page import write_report
from gazefinder.report.stimuli import gather_stimuli
from gazefinder.values import GazeSample, Screen, Status

LEFT, RIGHT = Region("left", 0.1, 0.3, 0.4, 0.7), Region("right", 0.6, 0.3, 0.9, 0.7, stimulus="CAT")
TINY = Region("tiny", 0.49, 0.05, 0.51, 0.3)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def table(self, name):
        (link,) = (attributes["href"] for _, attributes in self.tags if attributes.get("download") == name)
        return list(csv.DictReader(io.StringIO(base64.b64decode(link.split(",")[1]).decode("utf-8-sig"))))


def record(folder, looks, *, name="cat.png", box=(0, 0, 1, 1), screen=SCREEN, marker="go"):
    """A validation that is 48 pixels off, then one trial."""
    viewer = Viewer(noise=0.002, blinks=False)
    with RecordingWriter(folder, screen) as writer:
        for sample in viewer.look((0.525, 0.5), 2):
            writer.write(sample)
        writer.add_validation_target("before", (0.5, 0.5), 1000, viewer.t_seconds)
        writer.show_stimulus(viewer.t_seconds, name, box)
        writer.mark(viewer.t_seconds, marker)
        for point, seconds in looks:
            for sample in viewer.look(point, seconds):
                writer.write(sample)
    return folder


def test_region_measures_match_what_the_eyes_did(tmp_path):
    looks = [((0.5, 0.9), 0.5), ((0.2, 0.4), 1.0), ((0.3, 0.6), 0.5), ((0.75, 0.5), 2.0), ((0.2, 0.5), 1.0)]
    elsewhere = Region("elsewhere", 0, 0, 1, 1, stimulus="dog.png")
    report = write_report(record(tmp_path / "r", looks), tmp_path / "r.html", regions=[LEFT, RIGHT, TINY, elsewhere])
    left, right, tiny = Page(tmp_path / "r.html").table("region_measures.csv")
    figures = ("dwell_s", "visits", "fixations", "first_fixation_s", "first_fixation_duration_s")
    assert [float(left[name]) for name in figures] == pytest.approx([2.5, 2, 3, 0.5, 1.0], abs=0.15)
    assert [float(right[name]) for name in figures] == pytest.approx([2.0, 1, 1, 2.0, 2.0], abs=0.15)
    assert [tiny[name] for name in figures] == ["0.0", "0", "0", "", ""]
    assert [row["too_small"] for row in (left, right, tiny)] == ["False", "False", "True"]
    assert report.cautions == [
        "Regions too small for the measured accuracy: tiny.",
        "Regions of a stimulus that was never shown: elsewhere (dog.png).",
    ]


def test_quality_of_a_signal_whose_figures_are_known(tmp_path):
    """The point alternates 3 pixels either side of one that is 30 off the target, and every tenth sample is lost."""
    with RecordingWriter(tmp_path, Screen(1000, 1000)) as writer:
        writer.add_validation_target("after", (0.5, 0.5), 0, 20)
        for number in range(400):
            seen = GazeSample(number / 20, Status.OK, 0.5, 0.53 + 0.003 * (-1) ** number)
            writer.write(GazeSample(number / 20, Status.NO_FACE) if number % 20 in (4, 5) else seen)
    analysis = analyse(read_recording(tmp_path))
    assert analysis.unit == "px"
    assert analysis.signal == pytest.approx((6, 3, 10, 18))
    assert analysis.validations[0][2:] == pytest.approx((30, 30, 6, 3, 10))


def test_heat_gathers_on_one_part_of_a_picture_wherever_it_was_shown(tmp_path):
    analyses = [
        analyse(read_recording(record(tmp_path / "whole", [((0.25, 0.75), 2), ((0.8, 0.2), 0.5)]))),
        analyse(read_recording(record(tmp_path / "half", [((0.625, 0.375), 3)], box=(0.5, 0, 1, 0.5)))),
    ]
    (stimulus,) = gather_stimuli(analyses)
    heat = np.asarray(PIL.Image.open(io.BytesIO(stimulus.heat_png)))
    rows, columns = heat.shape
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert (column / columns, row / rows) == pytest.approx((0.25, 0.75), abs=0.015)
    assert heat[int(0.2 * rows), int(0.8 * columns)] / 255 == pytest.approx(0.1, abs=0.03)
    assert heat[int(0.375 * rows), int(0.625 * columns)] == 0


def test_names_and_markers_stay_text(tmp_path):
    text = '=1+1"><script>alert(1)</script>'
    folder = record(tmp_path / "r", [((0.2, 0.5), 1)], name=text, marker=text)
    write_report(folder, tmp_path / "r.html", regions=[Region(text, 0, 0, 1, 1)], title=text, tables=tmp_path / "t")
    page = Page(tmp_path / "r.html")
    assert "script" not in dict(page.tags) and page.text.count(text) >= 4
    (row,) = page.table("region_measures.csv")
    assert row["region"] == row["stimulus"] == page.table("markers.csv")[0]["text"] == f"'{text}"
    with (tmp_path / "t/region_measures.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file)) == [row]


def test_the_command_makes_one_self_contained_page_of_a_folder(tmp_path, run_cli):
    pictures = [draw_picture(tmp_path / name, 0, (160, 120)) for name in ("a.jpg", "b.png")]
    for seed in (1, 2):
        write_study(tmp_path / f"study/p{seed}", pictures, seed=seed, seconds_each=2)
    (tmp_path / "regions.csv").write_text("name,left,top,right,bottom,unit\nspot,400,200,800,600,px\n")
    assert run_cli("report", "study", "--regions", "regions.csv", cwd=tmp_path).returncode == 0
    page = Page(tmp_path / "report.html")
    links = [value for _, attributes in page.tags for key, value in attributes.items() if key in ("href", "src")]
    assert all(link.startswith(("#", "data:")) for link in links)
    assert sum(link.startswith("data:image/jpeg") for link in links) == 2
    assert [(row["recording"], row["unit"]) for row in page.table("quality.csv")] == [("p1", "deg"), ("p2", "deg")]
    assert len(page.table("region_measures.csv")) == 4 and len(page.table("validation.csv")) == 20


def test_a_bare_gaze_file_claims_no_more_than_it_knows(tmp_path, run_cli):
    gaze = record(tmp_path / "r", [((0.2, 0.5), 1)]) / "gaze.csv"
    report = write_report(gaze, tmp_path / "r.html", regions=[TINY])
    assert report.analyses[0].unit == "% of screen" and math.isnan(report.analyses[0].accuracy_px)
    assert Page(tmp_path / "r.html").table("region_measures.csv")[0]["too_small"] == ""
    assert all(words in " ".join(report.cautions) for words in ("Accuracy was not measured", "--no-smoothing"))

    (tmp_path / "regions.csv").write_text("name,left,top,right,bottom\ntiny,0.49,0.05,0.51,0.3\n")
    draw_picture(tmp_path / "p.png", 0, (64, 36))
    options = "--screen 1920x1080 --accuracy-px 50 --regions regions.csv --stimulus p.png"
    assert "too small" in run_cli("report", gaze, *options.split(), cwd=tmp_path).stderr
    assert Page(tmp_path / "report.html").table("trials.csv")[0]["stimulus"] == "p.png"


def test_regions_are_not_carried_silently_to_another_screen(tmp_path, run_cli):
    record(tmp_path / "study/p1.a", [((0.2, 0.5), 1)], name="Zoe\u0301.png")
    record(
        tmp_path / "study/p1.b",
        [((0.2, 0.5), 1)],
        name="Zoe\u0301.png",
        screen=Screen(1280, 1024),
        box=(0, 0.1, 1, 0.9),
    )
    (tmp_path / "regions.csv").write_text("name,left,top,right,bottom,unit\nspot,100,200,800,600,px\n")
    refused = run_cli("report", "study", "--regions", "regions.csv", cwd=tmp_path)
    assert refused.returncode and "another screen" in refused.stderr and not (tmp_path / "report.html").exists()

    report = write_report(tmp_path / "study", tmp_path / "r.html", regions=[replace(LEFT, stimulus="zo\xe9")])
    assert [analysis.label for analysis in report.analyses] == ["p1.a", "p1.b"]
    assert [caution.split(",")[0] for caution in report.cautions] == ["Shown at more than one place on the screen"]


def test_a_recording_with_no_face_still_gets_its_page(tmp_path):
    (tmp_path / "g.csv").write_text("t,x,y,status\n" + "".join(f"{n / 30},,,no_face\n" for n in range(60)))
    write_report(tmp_path / "g.csv", tmp_path / "r.html", regions=[LEFT])
    page = Page(tmp_path / "r.html")
    assert page.table("quality.csv")[0]["data_loss_percent"] == "100.0" and "nan" not in page.text.split()


@pytest.mark.parametrize(
    ("times", "message"), [(("", ""), "no time"), ((1, 2, 0), "goes back from 2 to 0"), ((1,), "too few samples")]
)
def test_gaze_that_is_not_one_timed_run_is_refused(tmp_path, times, message):
    (tmp_path / "g.csv").write_text("t,x,y,status\n" + "".join(f"{t},0.5,0.5,ok\n" for t in times))
    with pytest.raises(InputError, match=message):
        write_report(tmp_path / "g.csv", tmp_path / "r.html")
    assert not (tmp_path / "r.html").exists()


def test_no_input_is_overwritten(tmp_path):
    gaze = (record(tmp_path / "r", []) / "gaze.csv").rename(tmp_path / "quality.csv")
    with pytest.raises(InputError, match=r"end it in \.html"):
        write_report(gaze, gaze)
    with pytest.raises(InputError, match="is an input"):
        write_report(gaze, tmp_path / "r.html", tables=tmp_path)
