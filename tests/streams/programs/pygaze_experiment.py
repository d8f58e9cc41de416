"""A PyGaze experiment: calibrates twice, records, and prints what it got. Runs in an environment of its own."""

import json
import os
import sys
import time
from pathlib import Path

os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")

from pygaze import settings

settings.DISPTYPE, settings.DISPSIZE, settings.DUMMYMODE, settings.FULLSCREEN = "pygame", (960, 540), False, False

from pygaze._eyetracker import libopengaze  # noqa: E402
from pygaze.display import Display  # noqa: E402
from pygaze.eyetracker import EyeTracker  # noqa: E402

# PyGaze has no setting for the port, and 4242 may be in use.
connect = libopengaze.OpenGaze
libopengaze.OpenGaze = lambda **options: connect(**options | {"port": int(sys.argv[1])})
tracker = EyeTracker(Display(), trackertype="opengaze", logfile="log")
answers = iter(["space", "r", "space"])


def press_key(keylist, timeout, flush):
    """The experimenter: starts, asks for a second calibration, and accepts that."""
    if timeout is not None:
        time.sleep(0.05)
        return None, 0
    return "q" if keylist == ["q", "space"] else next(answers), 0


tracker.kb.get_key = press_key
try:
    calibrated = tracker.calibrate()
    summary = tracker.opengaze.calibrate_result_summary()
    tracker.start_recording()
    tracker.log(sys.argv[2])
    time.sleep(5)
    position_px = tracker.sample()
    tracker.stop_recording()
finally:
    tracker.close()
header, *rows = (line.split("\t") for line in Path("log.tsv").read_text().splitlines())
records = [dict(zip(header, row, strict=True)) for row in rows]
print(json.dumps({"calibrated": calibrated, "summary": summary, "position_px": position_px, "records": records}))
