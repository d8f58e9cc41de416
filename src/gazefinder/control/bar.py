"""The bar of actions."""

from functools import partial

from gazefinder.control.adjusting import settings_menu
from gazefinder.control.commands import Calibrate
from gazefinder.control.keyboard import Keyboard
from gazefinder.control.menu import Item, Menu, two_rows
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.pointing import click, drag, scroll
from gazefinder.control.resting import help_item

FOLD_AFTER_SECONDS = 6.0
MIN_COLUMNS_FOR_ONE_ROW = 6


def bar(context: Context) -> Mode:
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
        Item("drag", "Drag", partial(drag, context), "drag"),
        Item("scroll", "Scroll", partial(scroll, context), "scroll"),
        Item("keyboard", "Keyboard", lambda: Keyboard(context).page(), "keyboard", is_essential=True),
        Item("pause", "Pause", pause, "pause", is_essential=True),
        Item("touch_up", "Touch-up", touch_up, "target"),
        Item("settings", "Settings", partial(settings_menu, context), "settings"),
        help_item(context),
    ]
    sizes = context.sizes
    if sizes.columns >= MIN_COLUMNS_FOR_ONE_ROW:
        cells = sizes.cells(context.settings.bar_edge, min(sizes.columns, len(items)), 1, sizes.bar_height_px)
    else:
        cells = two_rows(context)
    menu = Menu(context, items, cells)
    menu.timeout_seconds = FOLD_AFTER_SECONDS
    return menu
