"""Whatever is done to a file, its reader gives a result or one InputError, and so does all that is built on it."""

import shutil
from contextlib import suppress

import pytest
from damage import AWKWARD, edited
from hypothesis import given, settings
from hypothesis import strategies as st
from numbered_videos import write_video
from study_data import SCREEN, Viewer, draw_picture

from gazefinder.batch.jobs import read_jobs
from gazefinder.errors import InputError
from gazefinder.events.regions import Region
from gazefinder.outputs.bids import export_bids
from gazefinder.outputs.gaze_file import GazeWriter
from gazefinder.outputs.pymovements_csv import export_csv
from gazefinder.outputs.recorded import read_recording
from gazefinder.outputs.recording import RecordingWriter
from gazefinder.report.page import write_report
from gazefinder.sources.opening import open_source

edits = st.lists(
    st.tuples(st.integers(0, 2000), st.sampled_from(AWKWARD) | st.binary(max_size=4)), min_size=1, max_size=3
)
EXAMPLES = settings(max_examples=60)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    write_video(folder / "v.mp4", range(5))
    picture = draw_picture(folder / "p.png", 0, (32, 24))
    with RecordingWriter(folder / "clean", SCREEN) as writer, GazeWriter(folder / "clean.jsonl") as lines:
        for sample in Viewer().look((0.5, 0.5), 0.3):
            writer.write(sample)
            lines.write(sample)
        writer.add_validation_target("before", (0.5, 0.5), 1000, 1000.1)
        writer.show_stimulus(1000.1, writer.add_stimulus(picture))
        writer.mark(1000.2, "go")
    return folder


@EXAMPLES
@given(changes=edits)
def test_frame_lists(folder, changes):
    clean = b"file,frame,t,x,y\nv.mp4,3,0.1,0.5,0.5\nv.mp4,1,0.2,,\np.png,,,0.1,0.9\n"
    (folder / "frames.csv").write_bytes(edited(clean, changes))
    with suppress(InputError), open_source(folder / "frames.csv") as source:
        assert len([frame for frame in source if frame.image.size]) == source.frame_count


@EXAMPLES
@given(changes=edits)
def test_participant_tables(folder, changes):
    clean = b"participant,calibration,video,width_px,distance_mm\na,p.png,v.mp4,800,500\nb,p.png,v.mp4,,\n"
    (folder / "people.csv").write_bytes(edited(clean, changes))
    with suppress(InputError):
        jobs = read_jobs(folder / "people.csv", folder, SCREEN, "default", "landmarks", True)
        assert not any("/" in job.participant for job in jobs)


@EXAMPLES
@given(changes=edits)
def test_json_lines(folder, changes):
    (folder / "g.jsonl").write_bytes(edited((folder / "clean.jsonl").read_bytes(), changes))
    with suppress(InputError):
        assert all(
            (sample.point is None) == (sample.status != "ok") for sample in read_recording(folder / "g.jsonl").gaze
        )


@EXAMPLES
@pytest.mark.parametrize("name", ["recording.json", "gaze.csv", "events.jsonl"])
@given(changes=edits)
def test_recordings(folder, name, changes):
    shutil.copytree(folder / "clean", folder / "r", dirs_exist_ok=True)
    (folder / "r" / name).write_bytes(edited((folder / "clean" / name).read_bytes(), changes))
    with suppress(InputError):
        recording = read_recording(folder / "r")
        write_report([recording], folder / "r.html", regions=[Region("all", 0, 0, 1, 1)])
        assert (folder / "r.html").stat().st_size < 200_000
        export_csv(recording, folder / "r.csv")
        export_bids(recording, folder / "bids", "01", "fuzz", overwrite=True)
