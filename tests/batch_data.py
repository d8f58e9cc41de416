"""A table of participants who are all one simulated user."""

from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.sources.simulated import DEFAULT_SCREEN, TOUR, SimulatedSource, tour
from gazefinder.values import Frame


def film_user(folder, video_seconds):
    """Writes calibration/frames.csv and task/camera-1.mkv."""
    user = SimulatedUser(DEFAULT_SCREEN)
    with VideoRecorder(folder / "calibration") as recorder:
        for number, target in enumerate(TOUR * 3):
            recorder.write(Frame(user.frame(number, target), target=target))
    with VideoRecorder(folder / "task") as recorder:
        for frame in SimulatedSource(SimulatedUser(DEFAULT_SCREEN), tour, duration_seconds=video_seconds):
            recorder.write(frame)


def write_table(path, filmed, names, more_rows=()):
    rows = [f"{name},{filmed}/calibration/frames.csv,{filmed}/task/camera-1.mkv" for name in names]
    path.write_text("\n".join(["participant,calibration,video", *rows, *more_rows]))
    return path
