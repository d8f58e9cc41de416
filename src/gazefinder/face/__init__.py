"""Finding and following a face: head pose, eye patches and blinks."""
