"""A benchmark of other players' delays while one person loads the bot up to its limits."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from socket import SHUT_RDWR
from typing import Any

import aiohttp
import msgspec

from benchmarks.audit import audit
from benchmarks.pages import Page, Phones, count_lost, phones_on, slide_at_random
from benchmarks.players import Player, deal, start_slidebot, tap_at_random, toast_delays
from benchmarks.report import MOST_MEGABYTES, Report, percentile, spread
from benchmarks.stage import Stage, staged
from bot.demo.model import User
from bot.engine.budgets import TAP_WINDOW
from bot.play.games.moves import LONGEST_GAME
from bot.puzzle.board import SIZES, Board
from storage.schema import Deal, Game, Review, Status
from tests.support.crowds import lengthen

# The other players use this many chats and as many pages. Together they send this many taps and
# this many slides a second.
OTHERS, TAP_RATE, SLIDE_RATE = 48, 10, 100
# The abusive player has this many very long games to win, and as many to review.
LONG_GAMES = 25
SIGN_INS_A_SECOND = 9
SLIDES = LONGEST_GAME - 12


@dataclass(frozen=True)
class Pest:
    """The abusive player, with the ids of the long games that were prepared for them."""

    user: User
    phones: Phones
    nearly_won: list[int]
    given_up: list[int]
    shared: int


async def run(report: Report) -> None:
    """Report the others' delays with nobody misbehaving, and then under each kind of abuse."""
    seconds = report.scaled(60, 3)
    async with staged(has_app=True) as stage:
        sizes = SIZES * (OTHERS // len(SIZES))
        tappers, sliders = deal(stage, sizes, groups=OTHERS // 4), deal(stage, sizes)
        group, private = deal(stage, [6, 6], groups=1)
        nearly_won, given_up = (
            _long_games(stage, private, each) for each in ("stopped", "given_up")
        )
        (shared,) = _long_games(stage, group, "stopped", 1)
        await start_slidebot(stage, [*tappers, *sliders])
        stage.slow_down_edits()
        async with phones_on(stage) as phones:
            pages = [await phones.open(each.user, f"g{each.game_id}") for each in sliders]
            for page in pages:
                page.send_gap_s = 0
            pest = Pest(private.user, phones, nearly_won, given_up, shared)
            quiet, _ = await _others(stage, phones, tappers, pages, seconds)
            for title, route in _ROUTES.items():
                abuse = asyncio.create_task(route(pest))
                felt, is_met = await _others(stage, phones, tappers, pages, seconds)
                if not abuse.cancel():
                    abuse.result()
                target = "toasts' and slides' p99 under 150 ms; everyone signs in"
                report.row(f"Beside someone who {title}", target, felt, f"alone: {quiet}", is_met)
                await asyncio.sleep(TAP_WINDOW / 1000)
            report.require(not await count_lost(stage, pages), "worst: a page lacks a slide")
        await audit(report, "worst", stage, tappers)
        peak = stage.bot.peak_megabytes
        with stage.database.transaction(writes=False) as tx:
            is_won = all(tx.get(Game, each).status == "won" for each in (nearly_won[0], shared))
            report.require(is_won and bool(tx.all(Review)), "worst: the abuse missed its games")
    report.require(peak < MOST_MEGABYTES, f"worst: memory reached {peak:.0f} MB")


async def _others(
    stage: Stage, phones: Phones, tappers: list[Player], pages: list[Page], seconds: int
) -> tuple[str, bool]:
    """Have the other players tap, slide and sign in.

    Return a summary of their delays and sign-ins, and whether these meet the target.
    """

    async def gets_in(delay_s: float) -> bool:
        await asyncio.sleep(delay_s)
        with suppress(TimeoutError, aiohttp.ClientError):
            await (await phones.open(stage.telegram.add_user("Owl"), "daily")).close()
            return True
        return False

    earlier = [len(page.delays) for page in pages]
    taps, _, got_in = await asyncio.gather(
        tap_at_random(stage, tappers, TAP_RATE, seconds),
        slide_at_random(pages, SLIDE_RATE, seconds),
        asyncio.gather(*map(gets_in, range(seconds))),
    )
    toasts = await toast_delays(taps)
    await count_lost(stage, pages)
    slides = [
        delay for page, skip in zip(pages, earlier, strict=True) for delay in page.delays[skip:]
    ]
    felt = f"toasts {spread(toasts)}; slides {spread(slides)}; {sum(got_in)} of {seconds} got in"
    return felt, all(got_in) and max(percentile(each, 0.99) for each in (toasts, slides)) < 150


def _long_games(stage: Stage, owner: Player, status: Status, count: int = LONG_GAMES) -> list[int]:
    """Store long 6×6 games in a player's chat, each one move from its win, and return their ids."""
    board, ids = str(Board.solved(6).play("D")), []
    with stage.database.transaction(writes=True) as tx:
        model = tx.get(Game, owner.game_id)
        for _ in range(count):
            dealt = tx.add(replace(tx.get(Deal, model.deal_id), board=board, par=1, solution="U"))
            game = tx.add(replace(model, deal_id=dealt.id, board=board, status=status))
            ids.append(lengthen(tx, tx.change(game, may_return=True), SLIDES).id)
    return ids


async def _ask(page: Page, kind: str, **fields: object) -> None:
    """Send a request and wait for its reply. No other task may be reading the page's socket."""
    number = await page.ask(kind, **fields)
    async for frame in page.socket:
        if msgspec.json.decode(frame.data)[2].get("id") == number:
            return
    raise ConnectionError("The bot closed the socket.")


async def _hang_up(pest: Pest) -> None:
    while True:
        page = await pest.phones.sign_in(pest.user)
        await page.ask("slides", game=pest.given_up[0], seen=SLIDES, slides=["R", "L"] * 50)
        await asyncio.sleep(1 / SIGN_INS_A_SECOND)
        page.socket.get_extra_info("socket").shutdown(SHUT_RDWR)


async def _win_and_undo(pest: Pest) -> None:
    page = await pest.phones.sign_in(pest.user)
    for game_id in cycle(pest.nearly_won):
        await _ask(page, "open", target=f"g{game_id}")
        for _ in range(10):
            await _ask(page, "slides", game=game_id, seen=SLIDES, slides=["U", "undo"])


async def _review(pest: Pest) -> None:
    page = await pest.phones.sign_in(pest.user)
    for game_id in cycle(pest.given_up):
        await _ask(page, "open", target=f"g{game_id}")
        await _ask(page, "review")
        await asyncio.sleep(0.2)


async def _slide_after_the_win(pest: Pest) -> None:
    page = await pest.phones.sign_in(pest.user)
    await _ask(page, "open", target=f"g{pest.shared}")
    await _ask(page, "slides", game=pest.shared, seen=SLIDES, slides=["U"])
    while True:
        await _ask(page, "slides", game=pest.shared, seen=SLIDES + 1, slides=["D"])


_ROUTES: dict[str, Callable[[Pest], Coroutine[Any, Any, None]]] = {
    "signs in, sends 100 slides and hangs up": _hang_up,
    "wins and undoes games of 10,000 slides": _win_and_undo,
    "asks for reviews of such games": _review,
    "slides on such a game that their group has won": _slide_after_the_win,
}
