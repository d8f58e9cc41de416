"""What the bar's pointer actions do."""

from gazefinder.control.aiming import Aim, Place
from gazefinder.control.commands import Click, Hold, Move, Scroll
from gazefinder.control.menu import Buttons, Item
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.values import Point

GRAB_SECONDS, GLIDE_SECONDS, DROP_SECONDS = 0.1, 0.35, 0.1


def click(context: Context, button: str = "left", count: int = 1) -> Mode:
    def then(point: Point) -> Next:
        context.send(Click(point, button, count))
        return _after_acting_at(context, point)

    kind = "double-click" if count == 2 else "right-click" if button == "right" else "click"
    return Aim(context, f"Look at what to {kind}", then)


def drag(context: Context) -> Mode:
    """Both ends are chosen before the button goes down, so it is never held while waiting for the eyes."""

    def then(start: Point) -> Next:
        return Aim(context, "Look at where to drop it", lambda end: Glide(context, start, end), pin=start)

    return Aim(context, "Look at what to drag", then)


def scroll(context: Context) -> Mode:
    def then(point: Point) -> Next:
        context.send(Move(point))
        return Scrolling(context)

    return Place(context, "Look at what to scroll", then)


class Glide(Mode):
    """The drag itself. Programs know one by a press, several moves and a rest before the release."""

    def __init__(self, context: Context, start: Point, end: Point) -> None:
        self._context, self._start, self._end = context, start, end
        self._has_arrived = False
        context.send(Move(start), Hold(down=True))

    def advance(self, elapsed_seconds: float) -> Next:
        if self._has_arrived and elapsed_seconds >= GRAB_SECONDS + GLIDE_SECONDS + DROP_SECONDS:
            return _after_acting_at(self._context, self._end)
        share = min((elapsed_seconds - GRAB_SECONDS) / GLIDE_SECONDS, 1.0)
        if share > 0:
            x, y = (start + share * (end - start) for start, end in zip(self._start, self._end, strict=True))
            self._context.send(Move((x, y)))
            self._has_arrived = share == 1
        return None

    def leave(self) -> None:
        self._context.send(Hold(down=False))


class Scrolling(Buttons):
    """Buttons at the edges that scroll while they are looked at, with the page free to read between them."""

    timeout_seconds = 300.0
    spare_dwells = 1.0
    survives_an_offer = True

    def __init__(self, context: Context) -> None:
        sizes = context.sizes
        width, height, middle = sizes.cell_px, sizes.cell_px / 2, sizes.screen.centre[0]
        up = Item("up", "Up", lambda: context.send(Scroll(1)), "up", again="steadily", is_amid_text=True)
        down = Item("down", "Down", lambda: context.send(Scroll(-1)), "down", again="steadily", is_amid_text=True)
        done = Item("done", "Done", lambda: Go.BAR, "close", is_amid_text=True)
        places = [("top", middle), ("bottom", middle), ("top", sizes.screen.right - width / 2)]
        boxes = [sizes.at_edge(edge, x, width, height) for edge, x in places]
        super().__init__(context, list(zip([up, down, done], boxes, strict=True)))


def _after_acting_at(context: Context, point: Point) -> Go:
    """The bar stays at hand for the next action, unless it would hide what this one did."""
    sizes = context.sizes
    from_edge_px = point[1] if context.settings.bar_edge == "top" else sizes.screen.height - point[1]
    return Go.HOME if from_edge_px < sizes.bar_height_px else Go.BAR
