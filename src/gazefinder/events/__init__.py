"""Smoothing, fixations, dwell and regions."""
