"""Requests do limited database work, even with the longest game, a crowd or a long history.

The tests count the rows that the bot fetches and the steps that SQLite takes, and time nothing.
Work inside the functions in `PAID_FOR` is exempt from the limits.
"""

import asyncio
from random import Random
from typing import get_args

import msgspec
import pytest

from bot import play
from bot.chat import button_data as data
from bot.chat.features import scores
from bot.chat.routes import BUTTONS, COMMANDS
from bot.engine import budgets
from bot.play import standings, state
from bot.play.games import reviews
from bot.play.games.moves import LONGEST_GAME
from bot.play.points import payouts, wins
from bot.web import protocol, race_views, table_views
from storage import jobs, pruning, queries
from storage.schema import Contest, Game, Player, Scoreboard, Slide
from tests.support import crowds
from tests.support.meter import metered
from tests.support.world import NEAR_THE_END

pytestmark = pytest.mark.sqlite_only

# A request, with all the drawing that follows from it, may fetch this many rows.
MOST_ROWS = 1500
# A request may take this many of SQLite's steps. The higher limit is for large contests, and is
# enough to count their players in an index a few times.
MOST_STEPS, MOST_STEPS_IN_A_CROWD = 40_000, 700_000
HISTORY = 10_000
# These functions are exempt from the limits above, and may read a whole log, table or group. Each
# is rate-limited or runs at a set pace, so a player can't make it run often.
PAID_FOR = (
    wins.record_win,  # It runs once for each game, whose slides were rate-limited.
    state.counted_path,  # A replay has a rate limit.
    reviews._store_splits,  # A review has a rate limit.
    queries.known_in,  # A search by name has a rate limit.
    race_views.rivals,  # It runs twice a second at most, for all who watch.
    scores.top,  # It is drawn at its chat's pace.
    table_views.leaders,  # It has a rate limit.
    jobs.earliest,  # The scheduler calls this to find a job. The rest are steps of jobs.
    payouts.pay_places,
    pruning.remove_some_games,
    pruning.disown_some_slides,
)


async def long_game(world, room):
    """Start a 3×3 that is two slides from its win, with nearly the most slides a game may have."""
    await room.start_game("3 hard", position=NEAR_THE_END)
    await room.send("/stats", by=None if room.chat.is_private else world.owl)
    with world.database.transaction(writes=True) as tx:
        owl = tx.find(Player, name="Owl") if not room.chat.is_private else None
        game = crowds.lengthen(tx, room.game, LONGEST_GAME - 10, owl and owl.id)
    await room.send("/board")
    return game


def sample(rng, kind, numbers):
    """Return a value of a type that `msgspec.inspect` describes. A number is one of `numbers`."""
    match kind:
        case msgspec.inspect.UnionType(types):
            return sample(rng, rng.choice(types), numbers)
        case msgspec.inspect.LiteralType(values):
            return rng.choice(values)
        case msgspec.inspect.EnumType(values):
            return rng.choice(list(values))
        case msgspec.inspect.IntType():
            return rng.choice([each for each in numbers if each <= (kind.le or each)])
        case msgspec.inspect.BoolType():
            return rng.random() < 0.5
        case msgspec.inspect.ListType():
            return rng.choices(["L", "U", "D", "R", "undo"], k=rng.choice([1, 2, 5]))
        case msgspec.inspect.StrType():
            return rng.choice(["size", "4", "numbers", ""])
    return None


def fields_for(rng, form, numbers):
    fields = msgspec.inspect.type_info(form).fields
    return {each.name: sample(rng, each.type, numbers) for each in fields if each.name != "id"}


class Sweep:
    """Sends every command, button and request of the app, and keeps those that cost too much."""

    def __init__(self, world, app, meter, most_steps, seed):
        self.world, self.app, self.meter, self.most_steps = world, app, meter, most_steps
        self.pages = ["gallery", "settings", "me_0_0", f"me_5_{HISTORY}"]
        for each in world.rows(Scoreboard)[:1]:
            self.pages += [f"table_{each.token}_9000", f"top_{each.chat_id}_all_0"]
        self.rng, self.costly, self.refusals = Random(seed), [], set()

    async def settle(self, what):
        await asyncio.sleep(4)
        meter = self.meter
        if meter.rows > MOST_ROWS or meter.steps > self.most_steps:
            self.costly.append((what, meter.rows, meter.steps, meter.heaviest))
        meter.reset()

    async def commands(self, room):
        extras = [
            "bar Owl",
            "bar Hare",
            "unbar Hare",
            "top all",
            "daily yesterday",
            "race 2 rounds",
        ]
        for command in [*COMMANDS, *extras, f"newgame {NEAR_THE_END}"]:
            room.write(f"/{command}")
            await self.settle(f"/{command}")

    async def buttons(self, room, games):
        """Press each kind of button with likely data, as a client that forges presses could."""
        for form, _ in self.rng.sample(list(BUTTONS.values()), len(BUTTONS)):
            for game in games if form is not data.Forget else ():
                numbers = [0, 1, 8, game.revision, game.contest_id or 0, game.scoreboard_id or 0]
                fields = fields_for(self.rng, form, numbers)
                press = str(form(**fields | ({"game_id": game.id} if "game_id" in fields else {})))
                self.world.telegram.press(room.user, room.last, press, inaccessible=True)
                await self.settle(press)

    async def requests(self, target):
        page = await self.app.open(self.world.fox, target, is_ready=True)
        await self.settle(f"open {target}")
        for other in self.pages:
            await self.app.open(self.world.fox, other)
            await self.settle(f"open {other}")
            await self.app.pages[-1].close()
        game, forms = page.game, list(get_args(protocol.Request))
        forms += [protocol.SlidesRequest] * 3 + [protocol.DoRequest] * 10
        for form in self.rng.sample(forms, len(forms)):
            fields = fields_for(self.rng, form, [0, 1, game["id"], game["revision"]])
            if form is protocol.SlidesRequest:
                fields |= {"game": game["id"], "seen": page.game["revision"]}
            if form is protocol.OpenRequest:
                fields["target"] = self.rng.choice(["", "daily", "past_1", *self.pages])
            reply = await page.ask(form.__struct_config__.tag, **fields)
            self.refusals.add(reply.get("refusal"))
            await self.settle(f"{form.__name__} {fields}")
            await page.ask("open", target=game["target"])
            await self.settle(f"open {game['target']}")
        await page.close()


@pytest.mark.slow
@pytest.mark.parametrize("is_won", [False, True])
@pytest.mark.parametrize("place", ["chat", "group"])
async def test_nothing_reads_all_of_a_long_game_or_history(world, app, chat, group, place, is_won):
    room = group if place == "group" else chat
    await chat.start_game()
    game = await long_game(world, room)
    if is_won:
        await room.solve()
        assert room.game.status == "won"
    with world.database.transaction(writes=True) as tx:
        for each in {chat.game, room.game}:
            crowds.add_history(tx, each, HISTORY)
    with metered(*PAID_FOR) as meter:
        sweep = Sweep(world, app, meter, MOST_STEPS, seed=is_won)
        await sweep.requests(f"g{game.id}")
        await sweep.buttons(room, [game])
        await sweep.commands(room)
    assert not sweep.costly
    assert None in sweep.refusals and len(sweep.refusals) > 3


@pytest.mark.slow
@pytest.mark.parametrize("is_won", [False, True])
@pytest.mark.parametrize("command", ["/race 24h", "/daily"])
async def test_nothing_reads_all_of_a_crowd(world, app, chat, group, command, is_won):
    await group.send(command)
    (scoreboard,) = world.rows(Scoreboard)
    await group.follow_link("on buttons")
    game = chat.game
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, scoreboard, won=play.MOST_RACERS - 501, playing=500)
    rival = world.rows(Game, id=game.id + 1)[0]
    with metered(*PAID_FOR) as meter:
        sweep = Sweep(world, app, meter, MOST_STEPS_IN_A_CROWD, seed=is_won)
        if is_won:
            page = await app.open(world.fox, game)
            *path, last = chat.solution
            await page.slide(*path)
            await asyncio.sleep(5)
            meter.reset()
            await page.slide(last)
            await sweep.settle("the win")
            await page.close()
            await sweep.requests(f"g{rival.id}")
        await app.open(world.hare, scoreboard.token, is_ready=True)
        await sweep.settle("one more player")
        await sweep.requests(scoreboard.token)
        # Get a new message to press buttons on, since play in the app may have left none.
        await chat.send("/help")
        for room in (chat, group):
            await sweep.buttons(room, [game])
            await sweep.commands(room)
    assert not sweep.costly
    assert None in sweep.refusals and len(sweep.refusals) > 3


async def test_a_win_stands_though_the_slide_after_it_is_refused(world, app, chat):
    game = await long_game(world, chat)
    page = await app.open(world.fox, game)
    with metered() as meter:
        assert (await page.slide("L", "U", "undo"))["revision"] == game.revision + 2
        assert (await page.slide("U", "undo"))["refusal"] == "GameOver"
    assert chat.game.status == "won" and meter.rows < MOST_ROWS


async def test_a_won_group_game_is_shown_and_refused_without_its_log(world, app, group):
    game = await long_game(world, group)
    await group.solve()
    with metered() as meter:
        page = await app.open(world.fox, game)
        assert (await page.slide("D"))["refusal"] == "GameOver"
    assert page.game["result"]["notes"][0] == f"Fox: {game.moves} (+20) · Owl: 2"
    assert meter.rows < MOST_ROWS


async def test_a_review_over_its_limit_is_refused_without_its_log(world, app, chat, monkeypatch):
    monkeypatch.setitem(budgets.LIMITS, "reviews", (0, 1000))
    await app.start()
    game = await long_game(world, chat)
    await chat.solve()
    page = await app.open(world.fox, game)
    with metered() as meter:
        assert (await page.ask("review"))["refusal"] == "OverBudget"
    assert meter.rows < 20


async def test_a_table_is_read_once_for_all_and_shows_each_their_neighbours(world, app, group):
    await group.send("/race 1h")
    (scoreboard,) = world.rows(Scoreboard)
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, scoreboard, won=1000, playing=50)
    users = [world.fox, world.owl, world.bear, world.hare]
    pages = [await app.open(user, scoreboard.token, is_ready=True) for user in users]
    await asyncio.sleep(2)
    with metered(race_views.rivals) as meter:
        await pages[0].slide("D")
        await asyncio.sleep(2)
    assert 1054 < meter.rows_in["rivals"] < 1200
    for page in pages:
        table = page.latest["rivals"]
        indexes = {row["game"]: row["index"] for row in table["rows"]}
        own = indexes[page.game["id"]]
        near = range(own - 2, min(own + 3, 1054))
        assert table["count"] == 1054
        assert set(indexes.values()) == {*range(8), *range(1000, 1008), *near}
        assert [row["place"] for row in table["rows"][:8]] == [1] * 4 + [5] * 3 + [8]


async def test_every_watcher_gets_the_table_though_it_is_read_for_a_few_at_a_time(
    world, app, group, monkeypatch
):
    monkeypatch.setattr("bot.web.hub.READ_FOR", 2)
    await group.send("/race 1h")
    (scoreboard,) = world.rows(Scoreboard)
    users = [world.telegram.add_user(f"P{number}") for number in range(5)]
    pages = [await app.open(user, scoreboard.token, is_ready=True) for user in users]
    for slide in "DUD":
        await pages[0].slide(slide)
        await asyncio.sleep(0.3)
    await asyncio.sleep(3)
    assert [max(row["moves"] for row in each.latest["rivals"]["rows"]) for each in pages] == [3] * 5


async def test_a_crowded_race_leaves_telegrams_calls_to_other_chats(world, app, group, chat):
    await group.send("/race 1h")
    (scoreboard,) = world.rows(Scoreboard)
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, scoreboard, won=standings.CROWD)
    await chat.send("/help")
    page = await app.open(world.fox, scoreboard.token, is_ready=True)
    await page.slide("D")
    await asyncio.sleep(10)
    assert not chat.boards
    await chat.send("/board")
    assert chat.game.id == page.game["id"]
    await group.confirm("End")
    await asyncio.sleep(10)
    assert world.rows(Contest)[0].is_closed and "won’t rank" in chat.board.text
    assert page.game["contest"]["has_hints"]


async def test_a_long_history_is_forgotten_in_steps_that_survive_a_restart(world, chat, group):
    await long_game(world, group)
    game = await long_game(world, chat)
    with world.database.transaction(writes=True) as tx:
        crowds.add_history(tx, game, 300)
    await chat.send("/forgetme")
    delete, cancel = chat.press("Delete"), chat.press("Cancel")
    await asyncio.sleep(0.25)
    assert delete.answer.text == "Deleting…" and "too late" in cancel.answer.text
    assert world.rows(Player, name="Fox")
    await world.restart()
    await asyncio.sleep(30)
    assert chat.last.text == "Deleted." and not world.rows(Player, name="Fox")
    assert not world.rows(Game, chat_id=game.chat_id)
    assert len(world.rows(Slide)) == group.game.revision
