"""`gazefinder cameras`."""

import sys


def cameras() -> None:
    """List the cameras, by the index and name that --from takes."""
    from gazefinder.sources.camera_devices import list_cameras

    found = list_cameras()
    for camera in found:
        print(f"{camera.number}  {camera.name}")
    if not found:
        print("No camera is connected. --from also takes a video, a frame list or 'simulated'.", file=sys.stderr)
