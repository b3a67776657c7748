"""One signed-in page: what it has open, and what each of its requests does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.json import encode

from bot import play
from bot.base import metrics
from bot.base.clock import MINUTE, sleep
from bot.engine import targets
from bot.engine.access import Actor
from bot.engine.budgets import Budget
from bot.play import GameOptions, state
from bot.play.act import Act
from bot.play.refusals import REFUSALS, NoGame
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import plain
from bot.web import endings, protocol, screens
from bot.web.access import Access
from bot.web.connection import Connection
from bot.web.feeds import Feed, FeedKind
from bot.web.hub import Hub
from bot.web.launch import User
from bot.web.protocol import Rejected, refusal_of
from bot.web.screens import Screen
from bot.web.views import Json, Reader
from storage.database import StorageError
from storage.schema import Game

P = ParamSpec("P")
T = TypeVar("T")

SILENCE_S = 60  # the page pings every 25
CHECK_EVERY = 2 * MINUTE  # that a viewer is still a member; within play.VIEWER_LIFE

_QUEUE_VERBS = {"join": play.join_turns, "leave": play.leave_turns, "pass": play.pass_turn}


class Session:
    def __init__(
        self, connection: Connection, user: User, say: Language, access: Access, hub: Hub
    ) -> None:
        self._connection, self._user, self._say = connection, user, say
        self._access, self._engine, self._hub = access, access.engine, hub
        self.reader = Reader(say)
        self._open: tuple[Actor, Screen] | None = None
        self._checked_at = 0
        self._saved: dict[int, int] = {}  # the revision that its slides reached, in the last game

    async def run(self) -> None:
        try:
            while True:
                request = await self._connection.receive(SILENCE_S)
                await self._pace(request)
                await self._renew_viewer()
                before = self._open
                try:
                    answer = await self._answer(request)
                except REFUSALS as refusal:
                    answer = refusal_of(self._say, refusal)
                await self._connection.send(encode({"type": "reply", "id": request.id, **answer}))
                if self._open is not before:
                    self._subscribe()
        finally:
            await self._leave()

    def show(self, kind: FeedKind, message: bytes) -> None:
        self._connection.push(kind, message)

    def check_rights(self) -> None:
        """A page that is cut off comes back, and is then shown what it may see."""

        async def check(actor: Actor, screen: Screen) -> None:
            try:
                if not await self._engine.run(actor, lambda act: screens.is_unchanged(act, screen)):
                    self._connection.abort()
            except REFUSALS as refusal:
                await self.end(refusal)
            except StorageError:
                self._connection.abort()

        if self._open:
            self._hub.tasks.start(check(*self._open))

    async def end(self, refusal: Exception) -> None:
        await self._connection.say_goodbye(self._say, refusal)

    async def _pace(self, request: protocol.Request) -> None:
        """A backlog is slowed, never refused. Slides that are merely sent again cost nothing."""
        cost = 1
        if isinstance(request, protocol.SlidesRequest):
            count = len(request.slides)
            cost = max(1, min(count, request.seen + count - self._saved.get(request.game, 0)))
        await self._wait_for(self._engine.slides, cost)

    async def _wait_for(self, budget: Budget, cost: int) -> None:
        while wait := budget.spend(self._user.id, cost):
            await sleep(wait)

    async def _renew_viewer(self) -> None:
        """Telegram need not tell a bot that someone has left. A refusal ends the session."""
        if self._open and self._engine.steady_clock() > self._checked_at + CHECK_EVERY:
            actor, screen = self._open
            self._checked_at = self._engine.steady_clock()
            if screen.game and screen.viewer_id:
                checked, game_id = await self._access.check_membership(actor), screen.game.id
                viewer_id = await self._engine.run(
                    checked, lambda act: play.note_viewer(act, game_id, screen.viewer_id)
                )
                self._open = actor, replace(screen, viewer_id=viewer_id)

    async def _answer(self, request: protocol.Request) -> Json:
        is_tap = not isinstance(
            request, protocol.PingRequest | protocol.SlidesRequest | protocol.SeenRequest
        )
        if is_tap and self._engine.taps.spend(self._user.id):
            raise Rejected("TooFast", N_("Too fast! That tap didn’t count."))
        match request:
            case protocol.PingRequest():
                pass
            case protocol.SlidesRequest():
                return await self._slide(request)
            case protocol.SeenRequest(revision=revision):
                await self._on_game(play.note_seen, revision, self.reader.player_id)
            case protocol.HintRequest(is_sure=is_sure):
                hint = await self._on_game(play.take_hint, is_sure)
                if hint:
                    return {"tile": hint.tile, "text": plain(wording.hint(self._say, hint))}
            case protocol.ReviewRequest():
                return await self._on_game(endings.review)
            case protocol.ChallengeRequest(is_sure=is_sure):
                return await self._on_game(
                    endings.challenge, is_sure, self._say, self._access.deep_link
                )
            case protocol.OpenRequest():
                actor = await self._access.actor(self._user, request.parse_target())
                actor = await self._access.check_membership(actor)
                # A page that only reconnects must not put a forgotten player on record again.
                if actor.is_present and not request.is_resumed:
                    actor = replace(actor, must_be_known=False)
                opened = await self._go(actor, lambda act: screens.find(act, self._say, request))
                self._checked_at = self._engine.steady_clock()
                return opened
            case protocol.StartRequest(
                picture=picture, size=size, level=level, replacing=replacing
            ):
                options = GameOptions(picture=picture, size=size, level=level)
                actor = await self._access.actor(self._user, targets.CurrentTarget())
                return await self._go(
                    actor, lambda act: play.start_instead(act, options, replacing)
                )
            case protocol.AgainRequest(size=size, level=level):
                actor, game_id = self._open_game()
                return await self._go(
                    await self._access.check_membership(actor),  # It may lead to a newer photo.
                    lambda act: state.running(act) or play.play_again(act, game_id, size, level),
                )
            case protocol.DoRequest(verb="restart" | "practise" as verb):
                actor, game_id = self._open_game()
                anew = play.restart if verb == "restart" else play.practise
                return await self._go(actor, lambda act: anew(act, game_id))
            case protocol.DoRequest(verb="give_up"):
                await self._on_game(play.give_up)
            case protocol.DoRequest(verb=verb):
                await self._on_game(_QUEUE_VERBS[verb])
            case protocol.HelloRequest():
                raise protocol.malformed()
        return {}

    async def _slide(self, request: protocol.SlidesRequest) -> Json:
        """Apply slides, which may be left over from a game that is not the open one."""
        feed, open_game = Feed("game", request.game), self._open[1].game if self._open else None
        is_open = open_game is not None and open_game.id == request.game
        if self._open and is_open:
            actor = self._open[0]
        else:
            # Like opening that game, this may cost a call to Telegram.
            await self._wait_for(self._engine.taps, 1)
            actor = await self._access.actor(self._user, targets.GameTarget(request.game))
            actor = await self._access.check_membership(actor)

        def slide(act: Act) -> play.Saved:
            if act.chat.is_group and not is_open:
                play.check_may_see(act, request.game)
            return play.slide_in_order(
                act, request.game, request.seen, request.slides, request.is_late
            )

        try:
            saved = await self._engine.run(actor, slide)
        except REFUSALS:
            self._hub.resend(feed, self)  # the page has mistaken the board
            raise
        known = max(request.seen, self._saved.get(request.game, 0))
        metrics.SLIDES.inc(max(0, saved.revision - known))
        self._saved = {request.game: saved.revision}
        if not actor.is_group:
            # The sender predicts its board. It lacks only the start time, and more slides to undo.
            is_known = request.seen and play.UNDO not in request.slides
            self._hub.announce(feed, but=self if is_known else None)
        wait = saved.wait and plain(wording.whose_go(self._say, saved.wait))
        return {"revision": saved.revision, "wait": wait}

    def _open_game(self) -> tuple[Actor, int]:
        if not (self._open and (game := self._open[1].game)):
            raise NoGame
        return self._open[0], game.id

    async def _on_game(
        self, function: Callable[Concatenate[Act, int, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        actor, game_id = self._open_game()
        return await self._engine.run(actor, lambda act: function(act, game_id, *args, **kwargs))

    # Going from one screen to another

    async def _go(self, actor: Actor, find: Callable[[Act], Game | Json]) -> Json:
        screen = await self._engine.run(actor, lambda act: screens.enter(act, find(act)))
        await self._leave()
        self._open = replace(actor, must_be_known=True, is_present=False), screen
        self.reader = Reader(self._say, screen.player_id, actor.topic)
        return {"target": screen.target, "player": screen.player_id}

    def _subscribe(self) -> None:
        """Only after the reply, so that the page knows its target before a state arrives."""
        if self._open:
            screen = self._open[1]
            for feed in screen.feeds:
                self._hub.subscribe(feed, self)
            if screen.message:
                self.show("game", encode(screen.message))

    async def _leave(self) -> None:
        if self._open is None:
            return
        (_, screen), has_slid = self._open, bool(self._saved)
        self._open, self._saved = None, {}
        for feed in screen.feeds:
            self._hub.unsubscribe(feed, self)
        self._connection.cancel_pushes()
        if (game := screen.game) and (screen.viewer_id or has_slid):
            # If this fails, a viewer lapses and a private board is redrawn all the same.
            with suppress(StorageError):
                await self._engine.transact(
                    lambda context: play.note_gone(context, game.id, screen.viewer_id)
                )
