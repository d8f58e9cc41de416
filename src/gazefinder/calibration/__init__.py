"""From frames with known targets to a profile."""
