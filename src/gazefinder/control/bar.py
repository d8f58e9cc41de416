"""The bar of actions."""

from functools import partial

from gazefinder.control.adjusting import settings_menu
from gazefinder.control.commands import Calibrate
from gazefinder.control.geometry import MIN_COLUMNS
from gazefinder.control.keyboard import Keyboard
from gazefinder.control.menu import SLOTS_LOST_ON_A_SUBPAGE, Item, Menu, two_rows
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.pointing import click, drag, scroll
from gazefinder.control.resting import help_item

FOLD_AFTER_SECONDS = 6.0
FOLD_UNUSED_AFTER_SECONDS = 2.0
"""Whoever means to open the bar looks at it next. One that opened by chance should be gone before a second chance."""


def bar(context: Context, *, is_from_rest: bool) -> Mode:
    """One low row, however large the buttons: it stays up after a click, and must not hide the result."""
    sizes = context.sizes

    def pause() -> Next:
        context.is_paused = True
        return Go.HOME

    def touch_up() -> Next:
        context.send(Calibrate(touch_up=True))
        return Go.HOME

    items = [
        Item("click", "Click", partial(click, context), "click", is_essential=True),
        Item("double_click", "Double", partial(click, context, count=2), "double_click"),
        Item("right_click", "Right", partial(click, context, "right"), "right_click"),
        Item("scroll", "Scroll", partial(scroll, context), "scroll"),
        Item("drag", "Drag", partial(drag, context), "drag"),
        Item("keyboard", "Keyboard", lambda: Keyboard(context).page(), "keyboard", is_essential=True),
        Item("pause", "Pause", pause, "pause", is_essential=sizes.columns > MIN_COLUMNS),
        Item("touch_up", "Touch-up", touch_up, "target"),
        Item("settings", "Settings", partial(settings_menu, context), "settings"),
        help_item(context),
    ]
    cells = sizes.cells(context.settings.bar_edge, min(sizes.columns, len(items)), 1, sizes.bar_height_px)
    menu = Menu(context, items, cells)
    menu.timeout_seconds = FOLD_UNUSED_AFTER_SECONDS if is_from_rest else FOLD_AFTER_SECONDS
    if len(items) - len(cells) + 1 > len(cells) - SLOTS_LOST_ON_A_SUBPAGE:
        menu.further_cells = two_rows(context)
    return menu
