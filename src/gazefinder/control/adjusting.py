"""Changing the settings by eye."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from gazefinder.control.commands import Save
from gazefinder.control.menu import Buttons, Item, Menu, two_rows
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.settings import Settings

TRIAL_SECONDS = 15
IDLE_SECONDS = 20.0
OFF_ON = {False: "Off", True: "On"}
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "dwell_seconds": (
        "Dwell time",
        {seconds: f"{seconds:g} s" for seconds in (0.5, 0.7, 0.85, 1.0, 1.3, 1.6, 2.0, 3.0)},
    ),
    "button_scale": ("Buttons", {0.8: "Small", 1.0: "Usual", 1.25: "Large", 1.6: "Largest"}),
    "target_px": ("Magnify", {48: "Less", 24: "Usual", 12: "More"}),
    "select_by": ("Select by", {"dwell": "Dwell", "blink": "Long blink", "switch": "Switch"}),
    "bar_edge": ("Bar at the", {"top": "Top", "bottom": "Bottom"}),
    "head_tuning": ("Head tuning", OFF_ON),
    "pointer_follows": ("Pointer follows", OFF_ON),
}
NEED_A_TRIAL = ("dwell_seconds", "button_scale", "select_by", "bar_edge")


def settings_menu(context: Context) -> Mode:
    items = []
    for name, (title, labels) in CHOICES.items():
        present = getattr(context.settings, name)
        choices = [
            Item(
                f"{name}={value}",
                label,
                partial(_change, context, name, value),
                tone="on" if value == present else "plain",
            )
            for value, label in labels.items()
        ]
        items.append(Item(name, f"{title}\n{labels.get(present, present)}", children=choices))
    done = Item("done", "Done", lambda: Go.BAR, "keep", is_essential=True)
    menu = Menu(context, [*items, done], two_rows(context))
    menu.timeout_seconds = IDLE_SECONDS
    return menu


def _change(context: Context, name: str, value: Any) -> Mode:
    earlier, context.settings = context.settings, replace(context.settings, **{name: value})
    if context.settings == earlier:
        return settings_menu(context)
    if name in NEED_A_TRIAL:
        return Trial(context, earlier)
    context.send(Save(context.settings))
    return settings_menu(context)


class Trial(Buttons):
    """New settings last only if the user can work them well enough to say so. Until then nothing is saved."""

    waits_while_read = False

    def __init__(self, context: Context, earlier: Settings) -> None:
        self._fallback = earlier
        sizes, edge = context.sizes, context.settings.bar_edge
        items = [
            Item("undo", "Undo", self._undo, "back", undoes=True),
            Item("keep", "Keep", self._keep, "keep", needs_press=True),
        ]
        places = sizes.screen.width * 0.3, sizes.screen.width * 0.7
        boxes = [sizes.at_edge(edge, x, sizes.cell_px, sizes.bar_height_px) for x in places]
        super().__init__(context, list(zip(items, boxes, strict=True)))
        self.scene = replace(self.scene, notice_down=0.3 if edge == "top" else 0.7)
        self.advance(0)

    def advance(self, elapsed_seconds: float) -> Next:
        settings = self.context.settings
        how = {"dwell": "", "blink": " and blink slowly", "switch": f" and press {settings.switch_key.title()}"}
        seconds_left = math.ceil(TRIAL_SECONDS - elapsed_seconds)
        self.notice = f"Look at Keep{how[settings.select_by]}, or this is undone in {seconds_left} s"
        return None if seconds_left > 0 else self._undo()

    def leave(self) -> None:
        self.context.settings = self._fallback

    def _keep(self) -> Next:
        self._fallback = self.context.settings
        self.context.send(Save(self._fallback))
        return settings_menu(self.context)

    def _undo(self) -> Next:
        self.leave()
        return settings_menu(self.context)
