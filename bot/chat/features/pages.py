"""Cuts a table of standings into pages, each of which also shows the requester's own row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from bot.chat.button_data import LAST_START, ButtonData
from bot.chat.buttons import Button, Keyboard, button
from bot.chat.messages.content import ViewContext
from bot.play import Place
from bot.texts import wording
from storage.schema import Player

# A page has this many rows, where they fit.
MOST_ROWS = 20
_ELLIPSIS = Markup("…")


@dataclass(frozen=True)
class Row:
    """One player's line in a table."""

    player_id: int | None
    place: int
    text: Markup


@dataclass(frozen=True)
class Page:
    """One page of a table, which begins after the table's first `start` rows."""

    start: int
    # These are the table's rows from `start` on. If there are more than `size`, another page
    # follows.
    rows: list[Row]
    # This is the requester's row, wherever in the table it is, or None if they have none.
    own: Row | None
    size: int = MOST_ROWS

    @property
    def shown(self) -> list[Row]:
        return self.rows[: self.size]

    def lines(self) -> list[Markup]:
        """Return the page's lines. If the requester is on another page, their row is added too."""
        found = [row.text for row in self.shown]
        if own := self._own_above():
            return [own.text, _ELLIPSIS, *found]
        if own := self._own_below():
            return [*found, _ELLIPSIS, own.text]
        return found

    def count_rest(self, total: int) -> int:
        """Count the rows after this page that it does not show, in a table of `total` rows."""
        return total - self.start - len(self.shown) - bool(self._own_below())

    def keyboard(
        self, turn_to: Callable[[int], ButtonData], whole: Sequence[Button] = ()
    ) -> Keyboard:
        """Return the arrows that lead to the other pages, if there are any.

        `turn_to` takes the start of a page, and returns the data of a button that leads to it. The
        button in `whole` opens the full table, and is placed after the arrows.
        """
        arrows = []
        if self.start:
            arrows.append(button("◀️", turn_to(max(0, self.start - MOST_ROWS))))
        if len(self.rows) > self.size and self.start + self.size <= LAST_START:
            arrows.append(button("▶️", turn_to(self.start + self.size)))
        return [[*arrows, *whole]] if arrows else []

    def _own_above(self) -> Row | None:
        is_elsewhere = self.start and self.own not in self.shown
        is_above = is_elsewhere and self.own and self.own.place <= self.rows[0].place
        return self.own if is_above else None

    def _own_below(self) -> Row | None:
        return None if self.own in self.shown or self._own_above() else self.own


def of_places(
    context: ViewContext,
    places: list[Place],
    start: int,
    requester: int | None,
    size: int = MOST_ROWS,
) -> Page:
    """Return a page of a table of points, or its first page if the table has shrunk below `start`.

    `places` must begin with the leaders, and include the requester's place if they have one.
    """

    def row(place: Place) -> Row:
        return Row(place.player_id, place.place, wording.place_row(context.tx, context.say, place))

    start = start if start < len(places) else 0
    own = next((row(place) for place in places if place.player_id == requester), None)
    return Page(start, [row(place) for place in places[start : start + size + 1]], own, size)


def requester_of(context: ViewContext) -> int | None:
    """Return the id of the player who last asked for a message, or whose private chat it is in."""
    if context.chat.is_group:
        return context.message.player_id
    player = context.tx.find(Player, telegram_id=context.chat.telegram_id)
    return player.id if player else None
