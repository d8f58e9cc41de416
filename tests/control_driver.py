"""Runs the real control session on a virtual desktop, with the simulated user working another program's window.

The user's face is drawn and tracked as a camera's picture would be, and an error is added to each estimate.
"""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from control_rig import GazeError

SENTENCE = "Please open the window, it is warm."


def drive(desktop, profile, task, *, error=None, is_error_measured=True, timeout_seconds=600, **arguments):
    """What a task of `Driver` reports. Where the error is not measured, the profile knows nothing of it."""
    from gazefinder.calibration.store import save_profile

    error = {"offset_deg": 2.5, "jitter_deg": 1.0} | (error or {})
    if is_error_measured:
        error_px = float(np.hypot(GazeError(**error).mean_px(), profile.quality.error_px))
        quality = replace(profile.quality, error_px=error_px, error_fraction=error_px / profile.screen.diagonal_px)
        profile = replace(profile, quality=quality)
    save_profile(profile, "driven")
    job = json.dumps({"task": task, "error": error, "arguments": arguments})
    process = desktop.start(sys.executable, __file__, job, stdout=subprocess.PIPE)
    output = process.communicate(timeout=timeout_seconds)[0]
    assert process.returncode == 0
    return json.loads(output)


class Driver:
    def __init__(self, session, error):
        from gazefinder.control.rehearsal import Operator

        self.session, self.feed, self.error = session, session.feed, error
        self.user = session.operator = Operator(session.controller.context.measured)
        self.events, self.results = [], {}
        self.feed.sample_ready.disconnect()
        self.feed.sample_ready.connect(self.add_error)
        program = Path(__file__).with_name("other_program.py")
        self.other = subprocess.Popen(
            [sys.executable, program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        threading.Thread(target=lambda: self.events.extend(map(json.loads, self.other.stdout)), daemon=True).start()

    def add_error(self, sample):
        if sample.point:
            x, y = self.error.add_to(sample.point)
            sample = replace(sample, x=x, y=y)
        self.session.update(sample)

    def run(self, task, arguments):
        from gazefinder.ui.desktop import application

        while not self.seen("focus"):
            yield self.user.screen.centre
        yield from getattr(self, task)(**arguments)
        yield from self.user.rest(0.5)
        self.results["events"] = self.events
        self.other.stdin.close()
        application().exit(0)

    def seen(self, kind):
        return [event for event in self.events if event["kind"] == kind]

    def written(self):
        return ["", *(event["text"] for event in self.seen("text"))][-1]

    def find_on_screen(self, target, lens):
        """Where the monitor's pixels show the target, wherever the lens means to."""
        from other_program import TARGET_COLOUR

        picture = self.feed.monitor.grabWindow(0).toImage()
        pixels = np.frombuffer(picture.constBits(), np.uint32).reshape(picture.height(), picture.width())[::3, ::3]
        rows, columns = np.nonzero(pixels & 0xFFFFFF == int(TARGET_COLOUR[1:], 16))
        if not len(rows):
            return None
        scale = 3 * self.user.screen.width / picture.width()
        return scale * (columns.min() + columns.max()) / 2, scale * (rows.min() + rows.max()) / 2

    def place_target(self):
        target = self.error.random.integers(12, (self.user.screen.width - 12, self.user.screen.height - 12))
        print(*target, file=self.other.stdin)
        return tuple(target.tolist())

    def act(self, action, *targets):
        """Try until the other program gets a press, as it may not if the user had to cancel."""
        presses = len(self.seen("press"))
        while len(self.seen("press")) == presses:
            yield from self.user.press(action)
            for target in targets:
                yield from self.user.aim(target)

    def targets(self, count, from_rest=False):
        """Each time runs from the target's appearing, through choosing Click on the bar, to the press."""
        self.user.find, trials = self.find_on_screen, []
        for _ in range(count):
            while from_rest and self.user.view.scene.panel:
                yield self.user.screen.centre
            target, started, first = self.place_target(), time.perf_counter(), len(self.seen("press"))
            yield from self.act("click", target)
            # The time includes the user's reaction to the click, which stands in for the one to the target.
            press = self.seen("press")[first]
            trials.append((press["hit"] and press["button"] == "LeftButton", time.perf_counter() - started))
        self.results["trials"] = trials

    def sentence(self, text=SENTENCE):
        started = time.perf_counter()
        yield from self.user.type(text, self.written)
        self.results |= {"written": self.written(), "seconds": time.perf_counter() - started}

    def every_action(self):
        target = self.place_target()
        yield from self.act("right_click", target)
        yield from self.act("double_click", target)
        yield from self.user.press("drag")
        yield from self.user.aim(target)
        yield from self.user.aim(self.user.screen.centre)
        yield from self.user.press("scroll")
        yield from self.user.aim(self.user.screen.centre)
        while len(self.seen("wheel")) < 3:
            yield next(button.box.centre for button in self.user.view.scene.buttons if button.name == "down")

    def click_and_type(self, count, text):
        yield from self.targets(count)
        yield from self.sentence(text)

    def cost(self, seconds):
        """Latency and CPU time while clicking and typing without a break, and then while reading."""
        from gazefinder.values import Frame

        sim, draw, drawn_at, drawing_seconds = self.feed.viewer.user, self.feed.viewer.user.frame, {}, [0.0]
        latencies, pointer_latencies, current = [], [], [Frame(None)]

        def timed_draw(t_seconds, target):
            started = time.thread_time()
            image = draw(t_seconds, target)
            drawing_seconds[0] += time.thread_time() - started
            drawn_at[t_seconds] = time.perf_counter()
            return image

        def timed_send(command, send=self.session.injector.send):
            send(command)
            if arrived := drawn_at.get(current[0].t_seconds):
                pointer_latencies.append(time.perf_counter() - arrived)

        sim.frame, self.session.injector.send = timed_draw, timed_send
        self.feed.sample_ready.disconnect()
        self.feed.sample_ready.connect(lambda sample: (current.__setitem__(0, sample), self.add_error(sample)))
        self.feed.frame_arrived.connect(
            lambda frame: (
                frame.t_seconds in drawn_at and latencies.append(time.perf_counter() - drawn_at[frame.t_seconds])
            )
        )

        def work():
            yield from self.act("click", self.place_target())
            yield from self.act("click", self.place_target())
            yield from self.user.type(self.written() + "we ", self.written)

        def read():
            for x in np.linspace(0.2, 0.8, 12):
                yield from self.user.rest(0.25, (x * self.user.screen.width, 0.4 * self.user.screen.height))

        context = self.session.controller.context
        for name, activity, follows in (("working", work, False), ("reading", read, False), ("following", read, True)):
            context.settings = replace(context.settings, pointer_follows=follows)
            yield from self.user.press("close") if self.user.view.scene.line else ()
            latencies.clear(), pointer_latencies.clear()
            started, cpu_before, drawing_before = time.perf_counter(), time.process_time(), drawing_seconds[0]
            while time.perf_counter() - started < seconds:
                yield from activity()
            wall, drawing = time.perf_counter() - started, drawing_seconds[0] - drawing_before
            cpu = time.process_time() - cpu_before - drawing
            self.results[name] = {
                "frames_per_second": len(latencies) / wall,
                "core_share_at_30_fps": cpu / len(latencies) * 30,
                "drawing_share": drawing / wall,
                "latencies_ms": [1000 * one for one in latencies],
                "pointer_latencies_ms": [1000 * one for one in pointer_latencies],
            }

    def pictures(self, folder):
        """A screenshot of each window, part of the way through a dwell."""

        def snap(name, script):
            """Follow the script until a dwell is past its middle."""
            for gaze in script:
                if 0.55 < self.user.view.progress < 1:
                    break
                yield gaze
            shoot(name)

        def shoot(name):
            self.session.overlay.repaint()
            time.sleep(0.15)
            self.feed.monitor.grabWindow(0).save(str(Path(folder, f"{name}.png")))

        user, target = self.user, (int(0.62 * self.user.screen.width), int(0.56 * self.user.screen.height))
        print(*target, file=self.other.stdin)
        yield from user.rest(8)
        shoot("rest")
        yield from user.press("tab")
        yield from snap("bar", user.press("click"))
        yield from user.press("click")
        yield from snap("aim", user.rest(3, target))
        while not user.view.scene.lens:
            yield target
        yield from user.rest(0.3)
        yield from snap("magnifier", user.rest(3, user.view.scene.lens.show(target)))
        yield from user.press("cancel")
        yield from user.type("Tea", self.written)
        yield from snap("keyboard", user.press("speak"))
        for page in ("a to m", "editing", "shortcuts"):
            if any(button.name == page for button in user.view.scene.buttons):
                yield from user.press(page)
                shoot(page)
        for name in ("scroll", None, "settings", "dwell_seconds", "dwell_seconds=1.0", "undo", "pause", "tab", "help"):
            yield from user.press(name) if name else user.aim(target)
            shoot(name or "scrolling")
        self.feed.viewer.user.close_eyes(3.5)
        yield from user.rest(4, user.screen.centre)
        shoot("offer")
        self.feed.viewer.user.leave()
        yield from user.rest(2)
        shoot("no-face")


def main():
    from gazefinder.ui.control.launch import open_session
    from gazefinder.ui.control.session import Options
    from gazefinder.ui.desktop import run_application

    job = json.loads(sys.argv[1])
    with open_session(Options("simulated", "driven")) as session:
        driver = Driver(session, GazeError(**job["error"]))
        driver.user.script = driver.run(job["task"], job["arguments"])
        run_application()
    print(json.dumps(driver.results))


if __name__ == "__main__":
    main()
