"""Running a computer by eye, as state machines with no window or clock."""
