"""A simulated user's mind: it decides where to look from what the view shows, as a person would.

It does not know the tracker's error, and so never makes up for it.
"""

from collections.abc import Callable, Iterator

from gazefinder.control.geometry import Sizes
from gazefinder.control.view import Button, Lens, View
from gazefinder.values import Point

Script = Iterator[Point]
"""Where to look, in logical pixels, frame by frame."""

REACTION_SECONDS = 0.3
"""From a change on the screen until the eyes are on the next thing."""
STUCK_SECONDS = 0.7
WAYS_OUT = ("back", "cancel", "tab", "close", "done", "not_now", "stop", "resume", "undo")


class Operator:
    """Call `look` once a frame. It follows the script, and then rests its eyes on the middle of the screen."""

    def __init__(self, sizes: Sizes) -> None:
        self.screen = sizes.screen
        self.view = View()
        self.t_seconds = 0.0
        self.gaze = self.screen.centre
        self.script: Script | None = None

    def look(self, t_seconds: float, view: View) -> Point:
        self.t_seconds, self.view = t_seconds, view
        gaze = next(self.script, None) if self.script else None
        if gaze is None:
            self.script = None
        self.gaze = gaze or self.screen.centre
        return self.gaze

    def rest(self, seconds: float, point: Point | None = None) -> Script:
        until_seconds, point = self.t_seconds + seconds, point or self.gaze
        while self.t_seconds < until_seconds:
            yield point

    def press(self, name: str) -> Script:
        """Take a button, through whatever pages lead to it. A neighbour may be taken in its place."""
        while True:
            buttons = self.view.scene.buttons
            ways = [one for one in buttons if one.name == name] or [one for one in buttons if name in one.leads_to]
            ways += [one for way_out in WAYS_OUT for one in buttons if one.name == way_out]
            if not ways and self.view.scene.panel:  # Back at the bar, with the page that held it closed by a slip.
                return
            if not ways:
                yield self.screen.centre
                continue
            yield from self._dwell_on(ways[0])
            if ways[0].name == name:
                return

    def aim(self, target: Point) -> Script:
        """Follow a point through the magnifier, and cancel if it drops out of view."""
        yield from self._until_change(target)
        while lens := self.view.scene.lens:
            if shown := self.find(target, lens):
                yield from self._until_change(shown)
            else:
                yield from self.press("cancel")

    def find(self, target: Point, lens: Lens) -> Point | None:
        return lens.show(target) if lens.source.contains(target) else None

    def click(self, target: Point, action: str = "click") -> Script:
        yield from self.press(action)
        yield from self.aim(target)

    def type(self, wanted: str, written: Callable[[], str]) -> Script:
        """Type until the text that `written` reads is right, deleting mistakes."""
        while (text := written()) != wanted:
            if not self.view.scene.line:
                yield from self.press("keyboard")
                continue
            character = wanted[len(text)] if wanted.startswith(text) else "\b"
            name = {" ": "space", "\b": "backspace"}.get(character, character.lower())
            buttons = {button.name: button for button in self.view.scene.buttons}
            is_shifted = any(button.label.isupper() or button.label[:2] == "A " for button in buttons.values())
            yield from self.press("shift" if character.isalpha() and character.isupper() != is_shifted else name)

    def tour(self) -> Script:
        """Show the main windows, and send nothing to any other program."""
        yield from self.rest(1)
        yield from self.press("click")
        yield from self._until_change(self.screen.centre)
        yield from self.press("cancel")
        yield from self.press("keyboard")
        yield from self.press("talk")
        if any(button.name == "talk" and button.tone == "on" for button in self.view.scene.buttons):
            yield from self.type("hello", lambda: self.view.typed)
        yield from self.press("close")

    def _dwell_on(self, button: Button) -> Script:
        before, started_seconds = self.view, self.t_seconds
        progress = 0.0
        while self.view.scene is before.scene and self.view.typed == before.typed:
            if self.view.hovered and self.view.progress >= 1 and progress < 1 and self.t_seconds > started_seconds:
                break
            progress = self.view.progress
            if self.view.hovered and not progress and self.t_seconds - started_seconds > STUCK_SECONDS:
                yield from self.rest(REACTION_SECONDS, (self.screen.centre[0], 0.4 * self.screen.height))
                started_seconds = self.t_seconds
            yield button.box.centre
        yield from self.rest(REACTION_SECONDS)

    def _until_change(self, point: Point) -> Script:
        scene = self.view.scene
        while self.view.scene is scene:
            yield point
        yield from self.rest(REACTION_SECONDS)
