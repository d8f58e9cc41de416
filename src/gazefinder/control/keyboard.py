"""The keyboard: one dwell a letter where forty keys fit 60% of the screen, else one for a group and one for a key."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from string import ascii_lowercase, digits

from gazefinder.control.commands import Say, Stroke
from gazefinder.control.menu import SLOTS_LOST_ON_A_SUBPAGE, Item, Menu
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.resting import help_item
from gazefinder.rectangles import Box

PUNCTUATION = ".,?!'\"-:;()@"
SYMBOLS = "/\\_#&%$+=*<>[]{}|~^`"
EDITING_KEYS = {
    **{"left": "Left", "right": "Right", "up": "Up", "down": "Down", "home": "Home", "end": "End"},
    **{"page_up": "Page up", "page_down": "Page down", "tab": "Tab", "delete": "Delete", "esc": "Escape"},
}
SHORTCUTS = {
    **{"Copy": "c", "Paste": "v", "Cut": "x", "Undo": "z", "Select all": "a", "Find": "f", "Save": "s"},
    **{"New tab": "t", "Close tab": "w", "Address bar": "l"},
}
MAX_LINE_CHARACTERS = 500
IDLE_SECONDS = 90.0


class Keyboard:
    """What was typed and which modifiers wait for the next key. None is ever held down between strokes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._context.typed = ""
        self._modifiers: set[str] = set()
        self._is_talk_only = False
        self._edge = "bottom"

    def page(self) -> Mode:
        sizes = self._context.sizes
        is_whole = sizes.columns >= 10 and 4 * sizes.cell_px <= 0.6 * sizes.screen.height
        columns, rows = (10, 4) if is_whole else (min(sizes.columns, 10), 2)
        cells = sizes.cells(self._edge, columns, rows, sizes.cell_px)
        menu = Menu(self._context, self._whole() if is_whole else self._grouped(len(cells)), cells)
        menu.timeout_seconds = IDLE_SECONDS
        height = sizes.screen.height / 12
        # As far from the keys as one is from the next, so that reading it types nothing.
        y = cells[0].top - sizes.cell_px / 2 if self._edge == "bottom" else cells[-1].bottom + sizes.cell_px / 2
        line = Box.around((sizes.screen.centre[0], y), cells[-1].right - cells[0].left, height)
        menu.scene = replace(menu.scene, line=line, notice_down=0.05 if self._edge == "bottom" else 0.92)
        return menu

    def _whole(self) -> list[Item]:
        key = self._controls()
        tools = Item("tools", "More", icon="more", children=[key["talk"], key["clear"], key["move"]])
        return [
            *self._characters("qwertyuiopasdfghjkl"),
            *(key["backspace"], key["shift"], *self._characters("zxcvbnm."), key["enter"]),
            *(key[name] for name in ("help", "speak", "digits", "punctuation", "space")),
            *(*self._characters(","), key["editing"], key["shortcuts"], tools, key["close"]),
        ]

    def _grouped(self, slots: int) -> list[Item]:
        size = math.ceil(26 / math.ceil(26 / (slots - SLOTS_LOST_ON_A_SUBPAGE)))
        groups = [self._characters(ascii_lowercase[start : start + size]) for start in range(0, 26, size)]
        labels = [f"{keys[0].label} to {keys[-1].label}" for keys in groups]
        return [
            *(Item(label, label, children=keys, is_essential=True) for label, keys in zip(labels, groups, strict=True)),
            *self._controls().values(),
        ]

    def _controls(self) -> dict[str, Item]:
        editing = [self._named(name, label, stays=True) for name, label in EDITING_KEYS.items()]
        shortcuts = [
            *(
                Item(label, label, partial(self._strike, key, "primary"), needs_press=True)
                for label, key in SHORTCUTS.items()
            ),
            Item("Switch window", "Switch window", partial(self._strike, "tab", "switcher"), needs_press=True),
            *(self._modifier(name) for name in ("ctrl", "alt", "cmd")),
        ]
        symbols = Item("symbols", "# & /", children=self._characters(SYMBOLS))
        items = [
            replace(self._named("space", "Space"), is_essential=True),
            replace(self._named("backspace", "Backspace"), is_essential=True, undoes=True),
            replace(self._modifier("shift"), icon="shift"),
            Item("punctuation", ". , ?", children=[*self._characters(PUNCTUATION), symbols]),
            Item("digits", "1 2 3", children=self._characters(digits + ".,", stays=True)),
            replace(self._named("enter", "Enter"), again="never"),
            Item("editing", "Edit keys", icon="arrows", children=editing),
            Item("shortcuts", "Shortcuts", icon="shortcuts", children=shortcuts),
            Item("speak", "Speak", lambda: self._context.send(Say(self._context.typed)), "speak", is_essential=True),
            Item("clear", "Clear line", self._then_page(self._clear), "clear"),
            Item(
                "talk",
                "Talk only",
                self._then_page(self._toggle_talk),
                "talk",
                tone="on" if self._is_talk_only else "plain",
            ),
            Item("move", "Move", self._then_page(self._move), "up" if self._edge == "bottom" else "down"),
            help_item(self._context),
            Item("close", "Close", lambda: Go.BAR, "close", is_essential=True),
        ]
        return {item.name: item for item in items}

    def _characters(self, characters: str, *, stays: bool = False) -> list[Item]:
        shown = characters.upper() if "shift" in self._modifiers else characters
        return [
            Item(name, label, partial(self._strike, label, stays=stays), again="slowly", needs_press=True)
            for name, label in zip(characters, shown, strict=True)
        ]

    def _named(self, name: str, label: str, *, stays: bool = False) -> Item:
        return Item(name, label, partial(self._strike, name, stays=stays), name, again="slowly", needs_press=True)

    def _modifier(self, name: str) -> Item:
        label = "Super" if name == "cmd" else name.title()
        toggle = self._then_page(lambda: self._modifiers.symmetric_difference_update({name}))
        return Item(name, label, toggle, tone="on" if name in self._modifiers else "plain")

    def _strike(self, key: str, *modifiers: str, stays: bool = False) -> Next:
        held, self._modifiers = self._modifiers | set(modifiers), set()
        if len(key) == 1 and held <= {"shift"}:
            held = set()  # The character is already the shifted one.
        elif len(key) == 1:
            key = key.lower()
        if not self._is_talk_only:
            self._context.send(Stroke(key, tuple(sorted(held))))
        if not held - {"shift"}:
            self._echo(key)
        return None if stays and not held else self.page()

    def _echo(self, key: str) -> None:
        if key == "backspace":
            self._context.typed = self._context.typed[:-1]
        elif key == "enter":
            if self._is_talk_only:
                self._context.send(Say(self._context.typed))
            self._clear()
        elif key == "space" or len(key) == 1:
            self._context.typed = (self._context.typed + (" " if key == "space" else key))[-MAX_LINE_CHARACTERS:]

    def _then_page(self, change: Callable[[], None]) -> Callable[[], Next]:
        def act() -> Next:
            change()
            return self.page()

        return act

    def _clear(self) -> None:
        self._context.typed = ""

    def _toggle_talk(self) -> None:
        self._is_talk_only = not self._is_talk_only

    def _move(self) -> None:
        self._edge = "top" if self._edge == "bottom" else "bottom"
