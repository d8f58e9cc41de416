"""Pages of buttons. Whatever does not fit a page goes onto a further one, so every size of button works."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gazefinder.control.mode import Context, Mode, Next
from gazefinder.control.view import Button, Scene, Tone
from gazefinder.rectangles import Box

SLOTS_LOST_ON_A_SUBPAGE = 2
"""Back takes one. The one that opened the page stays empty, so that a lingering gaze rests on nothing."""


@dataclass(frozen=True, slots=True)
class Item:
    """A button that has no place yet. It either acts or opens a page of `children`."""

    name: str
    label: str
    act: Callable[[], Next] = lambda: None
    icon: str = ""
    children: Sequence[Item] = ()
    tone: Tone = "plain"
    again: Literal["never", "slowly", "always", "steadily"] = "never"
    undoes: bool = False
    needs_press: bool = False
    dwells: float = 1.0
    is_amid_text: bool = False
    is_essential: bool = False
    """It is among the last to be moved to a further page."""

    @property
    def names_below(self) -> frozenset[str]:
        return frozenset(name for child in self.children for name in (child.name, *child.names_below))

    def placed(self, box: Box, reach: Box) -> Button:
        again = "always" if self.children else self.again
        behaviour = again, self.undoes, self.needs_press, self.dwells, self.is_amid_text, self.names_below
        return Button(self.name, self.label, box, reach, self.icon, self.tone, *behaviour)


class Buttons(Mode):
    """Items at places of their own."""

    stand_apart = True

    def __init__(self, context: Context, placed: Sequence[tuple[Item, Box]]) -> None:
        self.context = context
        self._items = {item.name: item for item, _ in placed}
        sizes = context.sizes
        self.scene = Scene(tuple(item.placed(box, sizes.reach(box, self.stand_apart)) for item, box in placed))

    def take(self, button: Button) -> Next:
        return self._items[button.name].act()


class Menu(Buttons):
    """Items on a panel of cells."""

    stand_apart = False
    survives_an_offer = True

    def __init__(
        self, context: Context, items: Sequence[Item], cells: Sequence[Box], opened_at: tuple[Menu, Box] | None = None
    ) -> None:
        self.further_cells = cells
        """For the pages that this one opens."""
        free = [cell for cell in cells if not (opened_at and cell.contains(opened_at[1].centre))]
        placed = []
        if opened_at:
            placed.append((Item("back", "Back", lambda: opened_at[0], "back", tone="quiet", undoes=True), free.pop()))
        super().__init__(context, [*zip(_fit(items, len(free)), free, strict=False), *placed])
        panel = Box.between(cells[0].left, cells[0].top, cells[-1].right, cells[-1].bottom)
        self.scene = replace(self.scene, panel=panel)

    def take(self, button: Button) -> Next:
        item = self._items[button.name]
        if not item.children:
            return item.act()
        page = Menu(self.context, item.children, self.further_cells, (self, button.box))
        page.timeout_seconds = self.timeout_seconds
        page.scene = replace(page.scene, line=self.scene.line, notice_down=self.scene.notice_down)
        return page


def two_rows(context: Context) -> list[Box]:
    sizes = context.sizes
    return sizes.cells(context.settings.bar_edge, min(sizes.columns, 8), 2, sizes.cell_px)


def _fit(items: Sequence[Item], slots: int) -> list[Item]:
    if len(items) <= slots:
        return list(items)
    kept = {item.name for item in sorted(items, key=lambda item: not item.is_essential)[: slots - 1]}
    rest = [item for item in items if item.name not in kept]
    return [*(item for item in items if item.name in kept), Item("more", "More", icon="more", children=rest)]
