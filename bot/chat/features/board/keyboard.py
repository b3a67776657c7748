"""Lays out the buttons under a board.

No label but a tile's holds a digit. Opening a panel doesn't change the number of rows, so the
message keeps its height.
"""

from dataclasses import dataclass

from bot.chat import button_data as data
from bot.chat.buttons import Button, Keyboard, Style, button, in_rows
from bot.puzzle.board import GAP, Arrow, Board
from bot.texts import wording
from bot.texts.language import Language
from storage.schema import Game, Panel

# On a larger board, a button for every tile would push the picture off a small phone's screen.
LARGEST_FULL_GRID = 4
ARROW_KEYS = {"L": "⬅️", "U": "⬆️", "D": "⬇️", "R": "➡️"}
# This labels the gap.
BLANK = "·"
# This labels a tile that can't move, in a chat that has turned numbers off.
FACE_DOWN = "▫️"


@dataclass(frozen=True)
class BoardKeyboard:
    """A builder of the buttons under a board that is in play."""

    say: Language
    game: Game
    board: Board
    # This is the tile that a hint says to move.
    hinted: int | None
    # This holds the button that opens the app, or nothing if there is no app.
    app: list[Button]
    is_shared: bool
    has_hints: bool
    is_coached: bool
    shows_numbers: bool
    # This is True on a Together card, in whose chat the bot can't post other messages.
    is_inline: bool = False
    # Without a picture, the buttons are all there is to see of the board.
    has_picture: bool = True
    hides_goal: bool = False
    # The player may send the board's photo as a surprise.
    offers_surprise: bool = False

    def keyboard(self, panel: Panel | None) -> Keyboard:
        """Return the whole keyboard for the board, with the tiles' buttons above the controls.

        `panel` names a menu or a confirmation to show in place of the usual controls.
        """
        if panel and self.is_shared:
            # The other players go on playing, so the panel takes one row and the arrows stay.
            row = self._short_menu() if panel == "menu" else self._confirmation(panel)[0]
            return [*self._tiles(), row, [*self._arrows(), self._key("✖️", data.Back)]]
        if panel == "menu":
            return self._tiles() + self._menu()
        if panel is not None:
            return self._tiles() + self._confirmation(panel)
        return [*self._tiles(), self._tools(), [*self._arrows(), self._key("⋯", data.Menu)]]

    @property
    def _is_compact(self) -> bool:
        """Tell whether only the tiles in the gap's row and column have buttons.

        That is the default on a large board.
        """
        return self.board.size > LARGEST_FULL_GRID and self.has_picture and not self.game.shows_grid

    def _tiles(self) -> Keyboard:
        """Return the rows of buttons for the board's tiles.

        A compact keyboard has just two rows: the tiles in the gap's row, and those in its column.
        """
        board, size = self.board, self.board.size
        if not self._is_compact:
            return in_rows([self._cell(index) for index in range(size**2)], size)
        row, column = board.place(board.gap)
        # The pocket is below the grid. While the gap is there, the bottom row is shown.
        row = min(row, size - 1)
        across = [self._cell(row * size + x) for x in range(size)]
        down = [self._cell(y * size + column) for y in range(size)]
        return [across, down]

    def _tools(self) -> list[Button]:
        """Return the row of helper buttons under the tiles, such as undo and hint.

        A board that has no hints has the goal button instead. The buttons for 🔕, 🎁, 🔢, the app
        and the pocket follow where they apply.
        """
        game = self.game
        undo = button("↩️", data.Undo(game.id, game.revision))
        row = [undo, *([self._key("💡", data.Hint)] if self.has_hints else self._goal("🖼"))]
        if self.is_coached:
            row.append(self._key("🔕", data.StopCoach))
        if self.offers_surprise:
            row.append(self._key("🎁", data.SendGame))
        if self.board.size > LARGEST_FULL_GRID and self.has_picture:
            row.append(button("🔢", data.Grid(game.id, is_full=0 if game.shows_grid else 1)))
        return [*row, *self.app, *self._pocket()]

    def _arrows(self) -> list[Button]:
        """Return the row of four arrow buttons.

        If the players take turns, the row also has the buttons to join and to pass.
        """
        game = self.game
        row = [
            button(key, data.ArrowKey(game.id, game.revision, Arrow(way)))
            for way, key in ARROW_KEYS.items()
        ]
        if game.has_roster:
            row += [self._key("🙋", data.Seat), self._key("⏭", data.Pass)]
        return row

    def _menu(self) -> Keyboard:
        """Return the two rows of buttons that make up a board's menu in a private chat."""
        say = self.say
        goal = self._goal(say("🖼 Goal"))
        back = self._key(say("◀️ Back"), data.Back)
        give_up = self._key(say("🏳 Give up"), data.AskGiveUp)
        if self.game.contest_id:
            return [[*goal, *self._pocket()], [give_up, back]]
        return [
            [*goal, self._key(say("🔀 Watch"), data.Shuffle), *self._pocket()],
            [self._key(say("🔄 Restart"), data.AskRestart), give_up, back],
        ]

    def _short_menu(self) -> list[Button]:
        """Return the one row of icon buttons that makes up a board's menu in a group."""
        say = self.say
        if self.is_inline:
            return [self._key(say("🔄 Restart"), data.AskRestart), *self._pocket()]
        keys = {"🖼": data.Goal, "🔀": data.Shuffle, "🔄": data.AskRestart, "🏳": data.AskGiveUp}
        return [*(self._key(label, press) for label, press in keys.items()), *self._pocket()]

    def _confirmation(self, panel: Panel) -> Keyboard:
        """Return two rows of buttons: one to confirm restarting or giving up, and one to cancel."""
        say = self.say
        if panel == "restart" and self.is_shared:
            confirm = self._key(say("🔄 Start over, for no points"), data.Restart, "danger")
        elif panel == "restart":
            confirm = self._key(say("🔄 Start over, as practice"), data.Restart, "danger")
        elif self.game.is_first_attempt and not self.has_hints:
            confirm = self._key(say("🏳 Give up and lose my place"), data.GiveUp, "danger")
        elif self.game.contest_id:
            confirm = self._key(say("🏳 Give up"), data.GiveUp, "danger")
        else:
            confirm = self._key(say("🏳 Give up and see the solution"), data.GiveUp, "danger")
        return [[confirm], [self._key(say("Keep playing"), data.Back)]]

    def _pocket(self) -> list[Button]:
        """Return a list with the button for the pocket, the extra cell below the grid.

        The list is empty if the board has no pocket. A compact keyboard shows only tiles that can
        move, so there a stuck tile's button is blank.
        """
        if not self.board.has_pocket:
            return []
        tile = self.board.cells[self.board.pocket]
        is_stuck = tile != GAP and not self.board.path_of(tile)
        return [self._blank() if self._is_compact and is_stuck else self._cell(self.board.pocket)]

    def _cell(self, index: int) -> Button:
        """Return the button for one cell. A tile that can slide is labelled with its direction."""
        if (tile := self.board.cells[index]) == GAP:
            return self._blank()
        press = data.Tile(self.game.id, self.game.revision, tile)
        number = str(tile) if self.shows_numbers else ""
        if tile == self.hinted:
            label = number or wording.ARROWS[self.board.path_of(tile)[0]]
            return button(f"💡{label}", press, style="success")
        if path := self.board.path_of(tile):
            return button(f"{number}{wording.ARROWS[path[0]]}", press, style="primary")
        return button(number or FACE_DOWN, press)

    def _goal(self, label: str) -> list[Button]:
        return [] if self.hides_goal else [self._key(label, data.Goal)]

    def _blank(self) -> Button:
        return self._key(BLANK, data.Gap)

    def _key(self, label: str, press: type[data.OnBoard], style: Style | None = None) -> Button:
        """Return a button for an action that needs only the game's id, such as opening the menu."""
        return button(label, press(self.game.id), style)
