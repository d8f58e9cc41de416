"""Running a table of participants."""

import os
import subprocess
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import astuple, fields
from os import PathLike
from pathlib import Path

from gazefinder.batch.jobs import STATE_FOLDER, Job, Outcome, read_jobs
from gazefinder.batch.worker import run_in_process, start_process, wait_for_outcome
from gazefinder.calibration.methods import Method
from gazefinder.errors import InputError, SetupError
from gazefinder.extras import require_extra
from gazefinder.files import replace_atomically
from gazefinder.tables import format_rows
from gazefinder.values import Screen

SUMMARY_FILE = "summary.csv"
CONNECT_SECONDS = 10


def run_batch(
    table: str | PathLike[str],
    out: str | PathLike[str],
    screen: Screen | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    model: str = "default",
    finder: str = "landmarks",
    smoothing: bool = False,
    progress: Callable[[Outcome | None, int], None] | None = None,
) -> list[Outcome]:
    """Calibrate and track each participant that `out` does not hold yet, and write `summary.csv` there.

    `progress` gets the number of participants with None at the start, and then with each outcome as it comes.
    """
    out = Path(out)
    Method(model, finder)  # A slip in these is one error, not one for each participant.
    entries = read_jobs(Path(table), out, screen, model, finder, smoothing)
    if out.exists() and not (out / STATE_FOLDER).is_dir() and any(out.iterdir()):
        raise InputError(f"{out} holds other files; name a new folder, or that of an earlier batch")
    for folder in (STATE_FOLDER, "gaze"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    entries = [entry.earlier_outcome() or entry if isinstance(entry, Job) else entry for entry in entries]
    # The longest first, so that no core is left alone with one at the end.
    jobs = sorted((job for job in entries if isinstance(job, Job)), key=lambda job: -Path(job.video).stat().st_size)
    outcomes: dict[str, Outcome] = {}

    def note(outcome: Outcome | None) -> None:
        if outcome:
            outcomes[outcome.participant] = outcome
        if progress:
            progress(outcome, len(entries))

    for known in (None, *(entry for entry in entries if isinstance(entry, Outcome))):
        note(known)
    with closing(_on_cluster(jobs, scheduler) if scheduler else _on_cores(jobs, workers or _core_count())) as results:
        for outcome in results:
            note(outcome)
    in_order = [outcomes[entry.participant] for entry in entries]
    with replace_atomically(out / SUMMARY_FILE) as file:
        file.write(
            format_rows([[field.name for field in fields(Outcome)], *map(astuple, in_order)]).encode("utf-8-sig")
        )
    return in_order


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_cores(jobs: Sequence[Job], workers: int) -> Generator[Outcome]:
    processes: list[subprocess.Popen[bytes]] = []
    lock, stopping = threading.Lock(), threading.Event()

    def run(job: Job) -> Outcome:
        with lock:
            if stopping.is_set():
                return Outcome(job.participant, "failed", problem="the batch was stopped")
            processes.append(process := start_process(job))
        return wait_for_outcome(job, process)

    with ThreadPoolExecutor(workers) as pool:
        try:
            for future in as_completed([pool.submit(run, job) for job in jobs]):
                yield future.result()
        finally:
            with lock:
                stopping.set()
                for process in processes:
                    process.kill()


def _on_cluster(jobs: Sequence[Job], scheduler: str) -> Generator[Outcome]:
    """Dask runs a job again elsewhere when its worker dies."""
    require_extra("cluster")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, TypeError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {scheduler}; write it as tcp://HOST:8786") from error
    with client:
        submitted = {client.submit(run_in_process, job, pure=False): job for job in jobs}
        for future in distributed.as_completed(submitted, loop=client.loop):  # type: ignore[no-untyped-call]
            job = submitted[future]
            try:
                outcome: Outcome = future.result()
            except CancelledError as error:
                raise SetupError(f"lost the Dask scheduler at {scheduler}; run the same command to resume") from error
            except Exception as error:  # Whatever befell it over there, it is one participant's failure.
                outcome = Outcome(job.participant, "failed", problem=f"on the cluster: {type(error).__name__}: {error}")
            yield outcome
