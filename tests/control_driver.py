"""Runs the real control session on a virtual desktop, with the simulated user working another program's window.

The user's face is drawn and tracked as a camera's picture would be, and an error is added to each estimate.
"""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import reading_traces
from control_rig import SENTENCE, GazeError

from gazefinder.calibration.store import load_profile, save_profile
from gazefinder.control.rehearsal import Operator
from gazefinder.simulation.user import SimulatedUser
from gazefinder.values import Status


def drive(desktop, profile, task, *, error=None, is_error_measured=True, is_tracked=True, monitor=None, **details):
    """What a task of `Driver` reports. Where the error is not measured, the profile knows nothing of it.

    Unless `is_tracked`, the error is added to the true gaze, and the tracker gives only the status.
    """
    error = {"offset_deg": 2.5, "jitter_deg": 1.0} | (error or {})
    if is_error_measured:
        error_px = float(np.hypot(GazeError(**error).mean_px(), is_tracked * profile.quality.error_px))
        quality = replace(profile.quality, error_px=error_px, error_fraction=error_px / profile.screen.diagonal_px)
        profile = replace(profile, quality=quality)
    save_profile(profile, "driven")
    job = json.dumps({"task": task, "error": error, "is_tracked": is_tracked, "monitor": monitor, "details": details})
    process = desktop.start(sys.executable, __file__, job, stdout=subprocess.PIPE)
    output = process.communicate(timeout=details.get("seconds", 0) * 4 + 600)[0]
    assert process.returncode == 0
    return json.loads(output)


class Driver:
    def __init__(self, session, error, is_tracked):
        self.session, self.feed, self.error, self.is_tracked = session, session.feed, error, is_tracked
        self.user = session.operator = Operator(session.controller.context.measured)
        self.events, self.results = [], {}
        self.update, session.update = session.update, self.add_error
        program = Path(__file__).with_name("other_program.py")
        self.other = subprocess.Popen(
            [sys.executable, program, self.feed.monitor.name()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        )
        threading.Thread(target=lambda: self.events.extend(map(json.loads, self.other.stdout)), daemon=True).start()

    def add_error(self, sample):
        if sample and sample.point:
            x, y = self.error.add_to(sample.point if self.is_tracked else self.feed.viewer.user.gaze)
            sample = replace(sample, x=x, y=y)
        self.update(sample)

    def run(self, task, details):
        from gazefinder.ui.desktop import application

        while not self.seen("focus"):
            yield self.user.screen.centre
        yield from getattr(self, task)(**details)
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
        self.results["target"] = target.tolist()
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
        """Every kind of input, then a touch-up, and text, which needs the focus back, and a call for help."""
        target = self.place_target()
        yield from self.act("right_click", target)
        yield from self.act("double_click", target)
        yield from self.act("drag", target, self.user.screen.centre)
        yield from self.user.press("scroll")
        yield from self.user.aim(self.user.screen.centre)
        while not self.seen("wheel"):
            yield from self.user.press("down")
        self.results["focus_changes"] = len(self.seen("focus")) - 1
        while all(event["has"] for event in self.seen("focus")):
            yield from self.user.press("touch_up")
        yield from self.sentence("Hi")
        while not self.session.controller.context.is_calling:
            yield from self.user.press("help")

    def click_then_hand(self):
        """A click, and then a real mouse moves in the middle of aiming."""
        yield from self.targets(1)
        self.results["pointer"] = self.session.injector.pointer
        while not self.user.view.scene.doubt_px:
            yield from self.user.press("click")
        subprocess.run(["xdotool", "mousemove_relative", "--polar", "135", "30"], check=True)
        yield self.user.screen.centre
        self.results["buttons"] = [button.label for button in self.user.view.scene.buttons]

    def reading(self, seconds, seed=0, shared_data=None):
        """The drawn user reads, or follows the real traces, and the other program notes whatever reaches it."""
        trace = reading_traces.simulated_reading(seconds, seed)
        if shared_data:
            trace = reading_traces.real_viewing(Path(shared_data))[: round(seconds * reading_traces.RATE_HZ)]
        person, gaze, started = self.feed.viewer.user, self.user.screen.centre, time.perf_counter()
        frames = openings = 0
        while (index := int((time.perf_counter() - started) * reading_traces.RATE_HZ)) < len(trace):
            item, was_open = trace[index], self.user.view.scene.panel
            person.leave() if item is Status.NO_FACE else person.come_back()
            person.close_eyes() if item is Status.BLINK else person.open_eyes()
            gaze = gaze if isinstance(item, Status) else self.session.controller.context.measured.to_px(item)
            yield gaze
            frames, openings = frames + 1, openings + bool(self.user.view.scene.panel and not was_open)
        self.results |= {"seconds": time.perf_counter() - started, "frames": frames, "openings": openings}

    def cost(self, seconds):
        """CPU time, less that of drawing the user, and the time from a finished frame until its work is done."""
        person, injector, context = self.feed.viewer.user, self.session.injector, self.session.controller.context
        draw, send, update = person.frame, injector.send, self.session.update
        drawn_at, drawing_seconds, handled_ms, pointer_ms = {}, [], [], []
        frame_at = None
        cv2.setNumThreads(0)  # Only the drawing wakes them, and their time would count as the program's.

        def timed_draw(t_seconds, target):
            started = time.thread_time()
            image = draw(t_seconds, target)
            drawing_seconds.append(time.thread_time() - started)
            drawn_at[t_seconds] = time.perf_counter()
            return image

        def timed_update(sample):
            nonlocal frame_at
            frame_at = sample and drawn_at.get(sample.t_seconds)
            update(sample)
            if frame_at:
                handled_ms.append(1000 * (time.perf_counter() - frame_at))

        def timed_send(command):
            send(command)  # It returns once the X server has answered.
            if frame_at:
                pointer_ms.append(1000 * (time.perf_counter() - frame_at))

        def work():
            yield from self.act("click", self.place_target())
            yield from self.act("click", self.place_target())
            yield from self.user.type(self.written() + "we ", self.written)
            yield from self.user.press("close")

        def read():
            for x in np.linspace(0.2, 0.8, 12):
                yield from self.user.rest(0.25, (x * self.user.screen.width, 0.5 * self.user.screen.height))

        person.frame, injector.send, self.session.update = timed_draw, timed_send, timed_update
        yield from self.user.rest(1)
        for name, activity in (("reading", read), ("pointer follows", read), ("clicking and typing", work)):
            context.settings = replace(context.settings, pointer_follows=name == "pointer follows")
            for series in (drawing_seconds, handled_ms, pointer_ms):
                series.clear()
            started, cpu_before = time.perf_counter(), time.process_time()
            while time.perf_counter() - started < seconds:
                yield from activity()
            self.results[name] = {
                "seconds": time.perf_counter() - started,
                "cpu_seconds": time.process_time() - cpu_before - sum(drawing_seconds),
                "handled_ms": list(handled_ms),
                "pointer_ms": list(pointer_ms),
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
        yield from user.rest(0.5, user.view.scene.line.centre)
        for page in ("editing", "punctuation", "shortcuts"):
            yield from user.press(page)
            shoot(page)
        for name in ("scroll", None, "settings", "dwell_seconds", "dwell_seconds=1.0", "undo", "pause", "tab", "help"):
            yield from user.press(name) if name else user.aim(target)
            shoot(name or "scrolling")
        for name in ("stop", "resume"):
            yield from user.press(name)
        self.feed.viewer.user.leave()
        yield from user.rest(3, user.screen.centre)
        shoot("no-face")
        self.feed.viewer.user.come_back()
        yield from user.rest(1)
        self.feed.viewer.user.close_eyes(3.5)
        yield from user.rest(4)
        shoot("offer")


def main():
    from gazefinder.ui import viewer
    from gazefinder.ui.control.launch import open_session
    from gazefinder.ui.control.session import Options
    from gazefinder.ui.desktop import run_application

    job = json.loads(sys.argv[1])
    viewer.SimulatedUser = partial(SimulatedUser, frame_size_px=load_profile("driven").frame_size_px)
    with open_session(Options("simulated", "driven", job["monitor"])) as session:
        driver = Driver(session, GazeError(**job["error"]), job["is_tracked"])
        driver.user.script = driver.run(job["task"], job["details"])
        run_application()
    print(json.dumps(driver.results))


if __name__ == "__main__":
    main()
