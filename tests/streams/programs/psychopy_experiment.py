"""A PsychoPy experiment: calibrates, records, and prints what it got. Runs in an environment of its own."""

import json
import sys
import time

from psychopy import visual
from psychopy.hardware.eyetracker import EyetrackerCalibration
from psychopy.iohub import launchHubServer
from psychopy.iohub.constants import EventConstants

window = visual.Window((960, 540), units="pix", fullscr=False, checkTiming=False)
network = {"ip_address": "127.0.0.1", "port": int(sys.argv[1])}
devices = {"eyetracker.hw.gazepoint.gp3.EyeTracker": {"name": "tracker", "network_settings": network}}
hub = launchHubServer(window=window, **devices)
try:
    tracker = hub.getDevice("tracker")
    target = visual.TargetStim(window, radius=20, innerRadius=5, units="pix")
    calibration = EyetrackerCalibration(window, tracker, target, units="pix", targetLayout="FIVE_POINTS")
    calibration.run()
    print("calibrated", flush=True)
    tracker.setRecordingState(True)
    time.sleep(6)
    position_px, events = tracker.getPosition(), tracker.getEvents()
    tracker.setRecordingState(False)
finally:
    hub.quit()
samples = [event._asdict() for event in events if event.type == EventConstants.GAZEPOINT_SAMPLE]
fixations = [event._asdict() for event in events if event.type == EventConstants.FIXATION_END]
report = {"result": calibration.last, "position_px": position_px}
print(json.dumps({**report, "samples": samples, "fixations": fixations}))
