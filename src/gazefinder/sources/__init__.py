"""Timed frames from a camera, a video, a frame list or the simulated user."""
