"""Calibration in front of a screen, as state machines that are given frames and times, and need no window or clock."""
