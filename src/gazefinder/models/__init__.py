"""From an observation to a point on the screen."""
