"""Random players, delays, duplicates, faults and restarts, against a model of the rules.

The model shares no code with the bot. It can't know just when a hold ran out, only the earliest
that it may have, so it keeps every state that the toasts so far allow. None left is a failure.
"""

import asyncio
import re
from dataclasses import dataclass, replace
from random import Random

import pytest

from storage.schema import Player, Seat, SeenUpdate, Slide
from tests.support.boards import assert_at_rest, deal, revision_in
from tests.support.telegram import faults

SEEDS = range(3)
STEPS = 110
HOLD = 5000
STANDSTILL = 20_000
STARTER = "Fox"
PLACES = [*((row, column) for row in range(3) for column in range(3)), (3, 2)]
TRAVEL = {"L": (0, -1), "R": (0, 1), "U": (-1, 0), "D": (1, 0)}
FAULTS = (
    *(faults.BAD_GATEWAY, faults.DROPPED, faults.SILENT, faults.held(7), faults.flooded(9)),
    *(faults.LANDS_THEN_BAD_GATEWAY, faults.LANDS_THEN_DROPPED, faults.LANDS_THEN_SILENT),
)


@dataclass(frozen=True)
class State:
    cells: tuple
    moves: int = 0
    movers: tuple = ()  # of each slide and undo
    undoable: tuple = ()  # for each slide: who made it, and the cells and moves before it
    moved_at: int = 0
    tapped: str | None = None
    line: tuple = ()
    used: int = 0
    since: int = 0  # the first in line has a hold that starts no sooner than this
    needs_picture: bool = True


def pushed(cells, kind, what):
    """The cells after a slide and how many tiles moved; None if it is impossible."""
    tiles, gap = dict(zip(PLACES, cells, strict=True)), PLACES[cells.index(0)]
    for arrow, (down, right) in TRAVEL.items():
        ray = [(gap[0] - down * step, gap[1] - right * step) for step in range(4)]
        ray = [place for place in ray if place in tiles]
        for length, place in enumerate(ray[1:], 1):
            if (kind, what, length) in (("arrow", arrow, 1), ("tile", str(tiles[place]), length)):
                row = [tiles[each] for each in ray[1 : length + 1]]
                tiles.update(zip(ray, [*row, 0], strict=False))
                return tuple(tiles.values()), length
    return None


def pressed(state, who, data, now):
    """The state after a press, and a pattern for its toast."""
    kind, seen, what = [*data.split(":")[2:], None][:3]
    is_mover = state.movers[-1:] == (who,)
    if kind == "tile" and is_mover and what == state.tapped and now - state.moved_at < 500:
        return state, "Double tap"
    if kind == "undo" and not (state.undoable and who in (state.undoable[-1][0], STARTER)):
        return state, "undo"
    is_stale = any(mover != who for mover in state.movers[int(seen) :])
    if is_stale or state.line[:1] not in ((), (who,)):
        state = joined(state, who, now)
        holder, ahead = state.line[0], state.line.index(who)
        return state, ["look again", f"{holder}.*next", *[f"{holder}.*{ahead}"] * 2][ahead]
    if kind == "undo":
        _, cells, moves = state.undoable[-1]
        undoable = state.undoable[:-1]
    elif slide := pushed(state.cells, kind, what):
        cells, moves = slide[0], state.moves + slide[1]
        undoable = (*state.undoable, (who, state.cells, state.moves))
    else:
        return state, "gap"
    tapped = what if kind == "tile" else None
    state = State(cells, moves, (*state.movers, who), undoable, now, tapped, state.line, state.used)
    if len(state.line) < 2:
        return replace(state, line=(), used=0), f"· {moves} moves?$"
    if state.used < 2:
        return replace(
            state, used=state.used + 1, since=now
        ), f"· {moves} moves? · {2 - state.used}"
    return replace(state, line=(*state.line[1:], who), used=0, since=now), f"· {moves} .*next"


def joined(state, who, now):
    if state.line:
        return state if who in state.line else replace(state, line=(*state.line, who))
    if state.movers[-1] != who and now < state.moved_at + HOLD:
        line = (state.movers[-1], who)
        return replace(state, line=line, since=state.moved_at, needs_picture=False)
    return replace(state, line=(who,), since=now, needs_picture=True)


def with_jumps(states, who, now):
    """Yield each state and, if it is at a standstill, a copy with `who` first in line."""
    for state in states:
        yield state
        if state.line[:1] not in ((), (who,)) and now >= state.moved_at + STANDSTILL:
            line = (who, *(each for each in state.line if each != who))
            yield replace(state, line=line, used=0, since=now, needs_picture=True)


def waited(state, now, pictures):
    """The state, and each that may follow from holds running out by `now`."""
    yield state
    if not state.line:
        return
    shown = [
        max(start, state.since)
        for start, end, content in pictures
        if end >= state.since
        and revision_in(content) == len(state.movers)
        and f"👉 {state.line[0]}" in content.text
    ]
    over_at = min(shown if state.needs_picture else [state.since], default=now) + HOLD
    if over_at <= now:
        line = state.line[1:] + state.line[:1] * bool(state.used)
        after = replace(state, line=line, used=0, since=over_at, needs_picture=True)
        yield from waited(after, now, pictures)


async def play_wildly(world, group, rng):
    telegram, players = world.telegram, [world.fox, world.owl, world.bear, world.hare]
    views, user = dict.fromkeys(players, (group.board, group.board.content)), world.fox
    history = []
    for _ in range(STEPS):
        if group.boards and rng.random() < 0.5:
            is_up = [each for each in players if f"👉 {each.first_name}" in group.board.text]
            user = rng.choice(players + is_up * 8)
            if rng.random() < 0.8:  # else their phone is behind
                views[user] = (board := rng.choice(group.boards[-2:])), board.content
        message, content = views[user]
        if rng.random() < 0.15:  # a press that was long on its way
            message, content = rng.choice(history[-20:] or [views[user]])
        history.append(views[user])
        keys = [key for row in content.keyboard for key in row]
        keys = [key for key in keys if re.search("tile|arrow|undo", key["callback_data"])]
        weights = [6 if "style" in key or key["text"] == "↩️" else 1 for key in keys]
        press = telegram.tap(user, message, *rng.choices(keys, weights))
        await asyncio.sleep(rng.choice([0, 0.1, 0.3, 0.6, 1, 2, 4]))
        await cause_trouble(world, group, press, rng)


async def cause_trouble(world, group, press, rng):
    telegram = world.telegram
    match rng.randrange(50):
        case 0 | 1 | 2 if press.update.deliveries:
            telegram.deliver_again(press)
        case 3 | 4 | 5:
            method = rng.choice([faults.WRITES, faults.SENDS, "answerCallbackQuery", "getUpdates"])
            telegram.inject(rng.choice(FAULTS), on=method)
        case 6:
            await world.restart(down_for=rng.choice([0, 3, 20]))
        case 7:
            async with telegram.unreachable():
                await asyncio.sleep(rng.choice([1, 8]))
        case 8 if group.boards:
            telegram.delete(group.board)
        case 9:
            group.write("/board")


def pictures_in(world):
    """What each copy of the board showed, from when until when."""
    calls = sorted((c for c in world.telegram.writes() if c.content), key=lambda c: c.landed_at)
    for index, call in enumerate(calls):
        ends = (later.landed_at for later in calls[index + 1 :] if later.message is call.message)
        yield call.landed_at, next(ends, world.clock()), call.content


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
async def test_the_bot_follows_the_rules_whatever_happens(world, group, seed):
    await deal(group)
    states = {State(group.position.cells)}
    await play_wildly(world, group, Random(seed))
    for injection in world.telegram.injections:
        injection.stop()
    await asyncio.sleep(120)

    pictures = list(pictures_in(world))
    heard_at = {seen.key.partition(":")[2]: seen.at for seen in world.rows(SeenUpdate)}
    for press in world.telegram.presses.values():
        now, toast = heard_at[press.id], press.answer and press.answer.text
        before = {later for state in states for later in waited(state, now, pictures)}
        who = press.user.first_name
        after = {pressed(state, who, press.data, now) for state in with_jumps(before, who, now)}
        states = {state for state, pattern in after if not toast or re.search(pattern, toast)}
        assert states, f"{press} got {toast!r}, not one of {[pattern for _, pattern in after]}"

    names = {player.id: player.name for player in world.rows(Player)}
    movers = tuple(names[slide.player_id] for slide in world.rows(Slide))
    ends = {(state.cells, state.movers): state.moves for state in states}
    assert len(movers) >= 5
    assert_at_rest(group, moves=ends[group.position.cells, movers])
    assert not world.rows(Seat)
