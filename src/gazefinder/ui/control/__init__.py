"""The overlay and the running session of `gazefinder control`."""
