"""The buttons under a board. Only a tile's label holds a digit, and the rows keep their height."""

from dataclasses import dataclass

from bot.chat import button_data as data
from bot.chat.buttons import Button, Keyboard, Style, button, in_rows
from bot.puzzle.board import GAP, Arrow, Board
from bot.texts import wording
from bot.texts.language import Language
from storage.schema import Game, Panel

LARGEST_FULL_GRID = 4  # beyond this the grid would push the picture off a small phone
ARROW_KEYS = {"L": "⬅️", "U": "⬆️", "D": "⬇️", "R": "➡️"}
BLANK, FACE_DOWN = "·", "▫️"


@dataclass(frozen=True)
class BoardKeyboard:
    say: Language
    game: Game
    board: Board
    hinted: int | None
    app: list[Button]  # the way into the app, if there is one
    is_shared: bool
    shows_numbers: bool

    def keyboard(self, panel: Panel | None) -> Keyboard:
        if panel and self.is_shared:  # the others go on playing, so the arrows stay
            row = self._short_menu() if panel == "menu" else self._confirmation(panel)[0]
            return [*self._tiles(), row, [*self._arrows()[:-1], self._key("✖️", data.Back)]]
        if panel == "menu":
            return self._tiles() + self._menu()
        if panel is not None:
            return self._tiles() + self._confirmation(panel)
        return [*self._tiles(), self._tools(), self._arrows()]

    def _tiles(self) -> Keyboard:
        board, size = self.board, self.board.size
        if size <= LARGEST_FULL_GRID or self.game.shows_grid:
            return in_rows([self._cell(index) for index in range(size**2)], size)
        row, column = board.place(board.gap)
        across = [self._cell(min(row, size - 1) * size + x) for x in range(size)]
        return [across, [self._cell(y * size + column) for y in range(size)]]

    def _tools(self) -> list[Button]:
        game = self.game
        undo = button("↩️", data.Undo(game.id, game.revision))
        aid = self._key("🖼", data.Goal) if self.game.contest_id else self._key("💡", data.Hint)
        grid = button("🔢", data.Grid(game.id, int(not game.shows_grid)))
        return [
            undo,
            aid,
            *[grid] * (self.board.size > LARGEST_FULL_GRID),
            *self.app,
            *self._pocket(),
        ]

    def _arrows(self) -> list[Button]:
        game = self.game
        arrows = [
            button(key, data.ArrowKey(game.id, game.revision, Arrow(way)))
            for way, key in ARROW_KEYS.items()
        ]
        return [
            *arrows,
            *[self._key("🙋", data.Seat), self._key("⏭", data.Pass)] * self.game.has_roster,
            self._key("⋯", data.Menu),
        ]

    def _menu(self) -> Keyboard:
        say = self.say
        goal, back = self._key(say("🖼 Goal"), data.Goal), self._key(say("◀️ Back"), data.Back)
        give_up = self._key(say("🏳 Give up"), data.AskGiveUp)
        if self.game.contest_id:
            return [[goal, *self._pocket()], [give_up, back]]
        return [
            [goal, self._key(say("🔀 Watch"), data.Shuffle), *self._pocket()],
            [self._key(say("🔄 Restart"), data.AskRestart), give_up, back],
        ]

    def _short_menu(self) -> list[Button]:
        keys = {"🖼": data.Goal, "🔀": data.Shuffle, "🔄": data.AskRestart, "🏳": data.AskGiveUp}
        return [*(self._key(label, press) for label, press in keys.items()), *self._pocket()]

    def _confirmation(self, panel: Panel) -> Keyboard:
        say = self.say
        verb: type[data.OnBoard]
        if panel == "restart":
            label, verb = say("🔄 Start over, for no points"), data.Restart
        elif self.game.contest_id:
            label, verb = say("🏳 Give up and lose my place"), data.GiveUp
        else:
            label, verb = say("🏳 Give up and see the solution"), data.GiveUp
        return [
            [self._key(label, verb, style="danger")],
            [self._key(say("Keep playing"), data.Back)],
        ]

    def _pocket(self) -> list[Button]:
        if not self.board.has_pocket:
            return []
        tile = self.board.cells[self.board.pocket]
        is_compact = self.board.size > LARGEST_FULL_GRID and not self.game.shows_grid
        is_stuck = tile != GAP and not self.board.path_of(tile)
        return [self._blank() if is_compact and is_stuck else self._cell(self.board.pocket)]

    def _cell(self, index: int) -> Button:
        if (tile := self.board.cells[index]) == GAP:
            return self._blank()
        press = data.Tile(self.game.id, self.game.revision, tile)
        number = str(tile) if self.shows_numbers else ""
        if tile == self.hinted:
            return button(
                f"💡{number or wording.ARROWS[self.board.path_of(tile)[0]]}", press, style="success"
            )
        if path := self.board.path_of(tile):
            return button(f"{number}{wording.ARROWS[path[0]]}", press, style="primary")
        return button(number or FACE_DOWN, press)

    def _blank(self) -> Button:
        return self._key(BLANK, data.Gap)

    def _key(self, label: str, press: type[data.OnBoard], style: Style | None = None) -> Button:
        return button(label, press(self.game.id), style)
