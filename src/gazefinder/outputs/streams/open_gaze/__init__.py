"""The Open Gaze API, version 2, as Gazepoint trackers speak it."""
