"""One participant, in a process of its own, so that not even a crash in a decoder stops the others."""

import glob
import json
import os
import signal
import subprocess
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from gazefinder.batch.jobs import Job, Outcome
from gazefinder.errors import GazefinderError, InputError
from gazefinder.files import replace_atomically
from gazefinder.values import Screen, Status


def start_process(job: Job) -> subprocess.Popen[bytes]:
    # -P: the folder that the user is in must not supply modules.
    command = [sys.executable, "-P", "-m", __name__, json.dumps(job)]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=environment)


def wait_for_outcome(job: Job, process: subprocess.Popen[bytes]) -> Outcome:
    with process:
        assert process.stdout
        last_line = b"".join(process.stdout.read().strip().splitlines()[-1:]).decode(errors="replace")
        process.wait()
    try:
        return Outcome(**json.loads(last_line))
    except (TypeError, ValueError):
        problem = f"its process ended with code {process.returncode}. {last_line[:300]}"
        return Outcome(job.participant, "failed", problem=problem.strip())


def run_in_process(job: Job) -> Outcome:
    return wait_for_outcome(job, start_process(job))


def run_job(job: Job) -> Outcome:
    """Calibrate, track, and only then note that the participant is finished."""
    from gazefinder.calibration.from_frames import calibrate
    from gazefinder.calibration.store import save_profile
    from gazefinder.outputs.gaze_file import GazeWriter
    from gazefinder.sources.opening import open_source
    from gazefinder.tracker import track

    job.state_path.unlink(missing_ok=True)
    for path in (job.gaze_path, job.profile_path, job.state_path):
        for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
            partial.unlink(missing_ok=True)
    # The video is opened now, so that a bad one costs no calibration.
    with open_source(Path(job.video)) as video, open_source(Path(job.calibration), need_targets=True) as labelled:
        fingerprint = job.fingerprint([*labelled.files(), *video.files()])
        video.refuse_overwriting(job.gaze_path)
        profile = calibrate(labelled, Screen(**job.screen), model=job.model, finder=job.finder)
        save_profile(profile, job.profile_path)
        lost = 0
        with GazeWriter(job.gaze_path) as writer:
            for sample in track(video, profile, job.smoothing):
                writer.write(sample)
                lost += sample.status != Status.OK
            if lost == writer.sample_count:
                raise InputError(f"no frame of {job.video} shows a face with open eyes")
    quality, frames = profile.quality, writer.sample_count
    outcome = Outcome(
        job.participant, "done", quality.verdict, quality.error_px, quality.error_deg, frames, 100 * lost / frames
    )
    with replace_atomically(job.state_path) as file:
        file.write(json.dumps({"fingerprint": fingerprint, "outcome": asdict(outcome)}).encode())
    return outcome


def _exit_with_parent() -> None:
    os.read(0, 1)  # The parent never writes, so this returns when it is gone.
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Half a gaze file must not pass for a result.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    job = Job(*json.loads(sys.argv[1]))
    try:
        outcome = run_job(job)
    except (GazefinderError, OSError) as error:
        outcome = Outcome(job.participant, "failed", problem=str(error))
    print("\n" + json.dumps(asdict(outcome)), flush=True)
    os._exit(0)  # Nothing may print after the outcome.


if __name__ == "__main__":
    main()
