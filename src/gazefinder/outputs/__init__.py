"""Files and streams of gaze."""
