"""What a simulated frame costs, and how long the demo takes.

python benchmarks/simulation.py
"""

import subprocess
import sys
import tempfile
import time

import cv2

from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource, tour

FRAME_LIMIT_MS, DEMO_LIMIT_SECONDS = 3.0, 30.0


def frame_ms(size_px: tuple[int, int]) -> float:
    """CPU time, in the best of five runs."""
    source = SimulatedSource(SimulatedUser(DEFAULT_SCREEN, frame_size_px=size_px), tour, duration_seconds=1)
    costs_ms = []
    for _ in range(5):
        start_seconds = time.process_time()
        frames = sum(1 for _ in source)
        costs_ms.append(1000 * (time.process_time() - start_seconds) / frames)
    return min(costs_ms)


def main() -> None:
    cv2.setNumThreads(1)
    costs_ms = {size_px: frame_ms(size_px) for size_px in ((320, 240), (640, 480), (1920, 1080), (3840, 2160))}
    for (width, height), cost_ms in costs_ms.items():
        print(f"{width}x{height}: {cost_ms:.1f} ms a frame")
    with tempfile.TemporaryDirectory() as folder:
        start_seconds = time.perf_counter()
        subprocess.run([sys.executable, "-m", "gazefinder", "demo"], cwd=folder, check=True)
        demo_seconds = time.perf_counter() - start_seconds
    print(f"demo: {demo_seconds:.1f} s")
    sys.exit(costs_ms[640, 480] > FRAME_LIMIT_MS or demo_seconds > DEMO_LIMIT_SECONDS)


if __name__ == "__main__":
    main()
