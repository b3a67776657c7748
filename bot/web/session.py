"""The code that answers a signed-in Mini App page's requests, and tracks its open screen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, TypeVar

from msgspec.json import encode

from bot import play
from bot.base import metrics
from bot.base.clock import MINUTE
from bot.engine import targets
from bot.engine.access import Actor
from bot.engine.budgets import Budget
from bot.play import GameOptions, state
from bot.play.act import Act
from bot.play.refusals import REFUSALS, MemberUnknown, NoGame, NoRace, PlayerUnknown
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import plain
from bot.web import course, endings, offers, protocol, screens, settings_view, sharing
from bot.web.access import Access
from bot.web.connection import Connection
from bot.web.feeds import Feed, FeedKind
from bot.web.hub import Hub
from bot.web.launch import User
from bot.web.protocol import EmptyReply, OpenReply, Rejected
from bot.web.readers import Reader
from bot.web.screens import Screen
from storage.database import StorageError
from storage.schema import Game, Player

P = ParamSpec("P")
T = TypeVar("T")

# A socket is closed after this long without a request. The page pings every 25 seconds, but a
# browser may run a hidden page's timers only once a minute.
SILENCE_S = 90
# Telegram is asked this often whether the viewer of a shared board is still in its group. The
# check waits for a request, and also renews the viewer, so this and SILENCE_S together must be less
# than play.VIEWER_LIFE.
CHECK_EVERY = 2 * MINUTE

# The page sends these requests without any tap on a button, so the limit on taps leaves them out.
_NOT_TAPS = (protocol.PingRequest, protocol.SlidesRequest, protocol.SeenRequest)


@dataclass(frozen=True)
class _Opened:
    """The screen that a Mini App page has open, and the user and chat that the page acts for."""

    actor: Actor
    screen: Screen


class Session:
    """The server's side of a signed-in Mini App page: it answers requests and sends updates."""

    def __init__(
        self, connection: Connection, user: User, say: Language, access: Access, hub: Hub
    ) -> None:
        self._connection, self._user, self._say = connection, user, say
        self._access, self._engine, self._hub = access, access.engine, hub
        self.reader = Reader(say)
        self._opened: _Opened | None = None
        self._membership_checked_at = 0
        # This maps a game's id to the revision that the page's slides have reached in it. Only the
        # game of the latest slides is kept.
        self._saved_revision: dict[int, int] = {}

    async def run(self) -> None:
        """Answer the page's requests one at a time, until its connection ends."""
        try:
            while True:
                request = await self._connection.receive(SILENCE_S)
                await self._pace(request)
                await self._renew_viewer()
                opened_before = self._opened
                try:
                    reply = await self._answer(request)
                except REFUSALS as refusal:
                    reply = protocol.refusal_reply(request, self._say, refusal)
                await self._connection.send(encode(reply))
                # The reply goes first, so that the page knows its target before a view arrives.
                if self._opened is not opened_before:
                    self._subscribe()
        finally:
            await self._leave_screen()

    async def show(self, kind: FeedKind, message: bytes) -> None:
        """Send the page a JSON state update, without ever waiting for a page that is slow."""
        await self._connection.show(kind, message)

    def check_rights(self) -> None:
        """Check in the background that the player may still see the screen, and disconnect if not.

        If the player may see the screen but its feeds have changed, or if the database fails, the
        connection is only dropped. The page then reconnects, and is shown what it may see.
        """

        async def check(actor: Actor, screen: Screen) -> None:
            try:
                # Check first that the player's record still exists. In a group, the engine would
                # treat a deleted player as someone whose membership is unconfirmed.
                if not await self._engine.database.read(
                    lambda tx: tx.find(Player, id=screen.player_id)
                ):
                    raise PlayerUnknown
                if not await self._engine.run(actor, lambda act: screens.is_unchanged(act, screen)):
                    self._connection.abort()
            except REFUSALS as refusal:
                await self.end(refusal)
            except StorageError:
                self._connection.abort()

        if self._opened:
            self._hub.tasks.start(check(self._opened.actor, self._opened.screen))

    async def end(self, refusal: Exception) -> None:
        """Close the page's connection for good, and tell the player why."""
        await self._connection.say_goodbye(self._say, refusal)

    # What comes before each answer

    async def _pace(self, request: protocol.Request) -> None:
        """Delay a request until the player's rate limit on slides allows it.

        A backlog of slides is slowed, but never refused. Every request costs at least 1, and a
        slide that is merely sent again adds nothing to that.
        """
        cost = 1
        if isinstance(request, protocol.SlidesRequest):
            sent = len(request.slides)
            unsaved = request.seen + sent - self._saved_revision.get(request.game, 0)
            cost = max(1, min(sent, unsaved))
        await self._wait_to_spend(self._engine.slides, cost)

    async def _wait_to_spend(self, budget: Budget, cost: int) -> None:
        """Wait until the rate limit `budget` lets the player spend `cost` units, and spend them.

        The session ends if the page disconnects during the wait, so that its socket stops counting
        towards the limit on sockets.
        """
        while wait := budget.spend(self._user.id, cost):
            await self._connection.hold(wait)

    async def _renew_viewer(self) -> None:
        """Keep the player listed as watching a group's board, if they are still in the group.

        This asks Telegram once every CHECK_EVERY, because Telegram need not tell a bot that
        someone has left. A refusal ends the session.
        """
        if self._opened is None:
            return
        now = self._engine.steady_clock()
        if now <= self._membership_checked_at + CHECK_EVERY:
            return
        self._membership_checked_at = now
        actor, screen = self._opened.actor, self._opened.screen
        if screen.game and screen.viewer_id:
            checked, game_id = await self._access.check_membership(actor), screen.game.id
            viewer_id = await self._engine.run(
                checked, lambda act: play.note_viewer(act, game_id, screen.viewer_id)
            )
            self._opened = _Opened(actor, replace(screen, viewer_id=viewer_id))

    # The handlers. A test compares their signatures with `Replies` in static/types.js.

    async def _answer(self, request: protocol.Request) -> protocol.Reply:
        """Run a request's handler and return its reply, or refuse if the player taps too fast."""
        if not isinstance(request, _NOT_TAPS) and self._engine.taps.spend(self._user.id):
            raise Rejected("TooFast", N_("Too fast! That tap didn’t count."))
        match request:
            case protocol.SlidesRequest():
                return await self._on_slides(request)
            case protocol.PingRequest():
                return self._on_ping(request)
            case protocol.SeenRequest():
                return await self._on_seen(request)
            case protocol.HintRequest():
                return await self._on_hint(request)
            case protocol.LessonRequest():
                return await self._on_lesson(request)
            case protocol.ReviewRequest():
                return await self._on_review(request)
            case protocol.ShareRequest():
                return await self._on_share(request)
            case protocol.CardsRequest():
                return await self._on_cards(request)
            case protocol.OpenRequest():
                return await self._on_open(request)
            case protocol.StartRequest():
                return await self._on_start(request)
            case protocol.AgainRequest():
                return await self._on_again(request)
            case protocol.NextRequest():
                return await self._on_next(request)
            case protocol.SetRequest():
                return await self._on_set(request)
            case protocol.RemindRequest():
                return await self._on_remind(request)
            case protocol.DoRequest():
                return await self._on_do(request)
            case protocol.LeaveMatchRequest():
                return await self._on_leave_match(request)
            case protocol.OffersRequest():
                return self._on_offers(request)
            case protocol.OpenRaceRequest():
                return await self._on_open_race(request)
            case protocol.HelloRequest():
                # The page has signed in already.
                raise protocol.malformed()

    async def _on_slides(self, request: protocol.SlidesRequest) -> protocol.SlidesReply:
        """Save the tile slides in a request, and reply with the game's new count of slides.

        The slides may be left over from a game that is not the open one.
        """
        feed, opened = Feed("game", request.game), self._opened
        if opened and opened.screen.shows_game(request.game):
            actor, is_open = opened.actor, True
        else:
            # This counts as a tap because, like opening the game, it may cost a call to Telegram.
            await self._wait_to_spend(self._engine.taps, 1)
            actor, is_open = await self._checked_actor(targets.GameTarget(request.game)), False

        def slide(act: Act) -> play.Saved:
            if act.chat.is_group and not is_open:
                play.check_may_see(act, request.game)
            return play.slide_in_order(
                act, request.game, request.seen, request.slides, request.is_late
            )

        # The page that sent the slides already shows their result. It needs a new view only after
        # the first slide, to learn the start time, and after an undo, to learn which earlier slides
        # can be undone next.
        needs_view = request.seen == 0 or play.UNDO in request.slides
        try:
            with self._hub.sparing(None if needs_view else self):
                saved = await self._engine.run(actor, slide)
        except REFUSALS:
            # The page's prediction was wrong, so it needs the true board.
            self._hub.resend(feed, self)
            raise
        revision_before = max(request.seen, self._saved_revision.get(request.game, 0))
        metrics.SLIDES.inc(max(0, saved.revision - revision_before))
        self._saved_revision = {request.game: saved.revision}
        wait = plain(wording.whose_go(self._say, saved.wait)) if saved.wait else None
        reply = protocol.SlidesReply(request.id, revision=saved.revision, wait=wait)
        if saved.refusal or saved.offers_coach:
            self._hub.resend(feed, self)
        if saved.refusal:
            _, reply.reason = protocol.explain(self._say, saved.refusal)
        return reply

    def _on_ping(self, request: protocol.PingRequest) -> EmptyReply:
        return EmptyReply(request.id)

    async def _on_seen(self, request: protocol.SeenRequest) -> EmptyReply:
        """Start timing the player's turn on a shared board, once the page has shown the board.

        Nothing happens if it is not this player's turn.
        """
        await self._run_on_game(play.note_seen, request.revision, self.reader.player_id)
        return EmptyReply(request.id)

    async def _on_hint(self, request: protocol.HintRequest) -> protocol.HintReply:
        return await self._run_on_game(course.hint, request, self._say)

    async def _on_lesson(self, request: protocol.LessonRequest) -> protocol.LessonReply:
        """Judge a lesson's moves, and mark it done if they solve any position but the first."""
        reply = course.judge(self._say, request)
        if reply.step is None and request.position:
            await self._engine.run(
                await self._private_actor(),
                lambda act: play.finish_lesson(act, request.name, request.position, request.path),
            )
        return reply

    async def _on_review(self, request: protocol.ReviewRequest) -> protocol.ReviewReply:
        review = await self._run_on_game(endings.review, self._say)
        return protocol.ReviewReply(request.id, review=review)

    async def _on_share(self, request: protocol.ShareRequest) -> protocol.ShareReply:
        return await sharing.share(self._access, await self._private_actor(), self._say, request)

    async def _on_cards(self, request: protocol.CardsRequest) -> protocol.CardsReply:
        actor = await self._private_actor()
        return await self._engine.run(actor, lambda act: sharing.cards(act, self._say, request))

    async def _on_open(self, request: protocol.OpenRequest) -> OpenReply:
        """Open the screen that a request names, and register the user as a player if needed."""
        actor = await self._checked_actor(request.parse_target())
        # A page that only reconnects must not put a forgotten player on record again.
        if actor.is_present and not request.is_resumed:
            actor = replace(actor, must_be_known=False)
        reply = await self._go_to(request, actor, lambda act: screens.find(act, self._say, request))
        self._membership_checked_at = self._engine.steady_clock()
        return reply

    async def _on_start(self, request: protocol.StartRequest) -> OpenReply:
        """Start a game in the player's private chat, and open it."""

        def start(act: Act) -> Game:
            if request.upload:
                return play.play_upload(act, request.upload, request.replacing)
            options = GameOptions(picture=request.picture, size=act.chat.size)
            return play.start_instead(act, options, request.replacing)

        return await self._go_to(request, await self._private_actor(), start)

    async def _on_again(self, request: protocol.AgainRequest) -> OpenReply:
        return await self._follow_game(request, play.play_again)

    async def _on_next(self, request: protocol.NextRequest) -> OpenReply:
        return await self._follow_game(request, play.play_next)

    async def _on_set(self, request: protocol.SetRequest) -> EmptyReply:
        """Change a setting of the private chat. A new language applies from the next view on."""
        actor = await self._private_actor()
        self._say = await self._engine.run(actor, lambda act: settings_view.change(act, request))
        return EmptyReply(request.id)

    async def _on_remind(self, request: protocol.RemindRequest) -> protocol.RemindReply:
        text = await self._engine.run(
            await self._private_actor(), lambda act: settings_view.remind(act, self._say, request)
        )
        return protocol.RemindReply(request.id, text)

    async def _on_do(self, request: protocol.DoRequest) -> OpenReply | EmptyReply:
        """Carry out a simple action on the open game, such as restarting it or passing a turn."""
        actor, game_id = self._actor_and_game_id()
        match request.verb:
            case "restart":
                return await self._go_to(request, actor, lambda act: play.restart(act, game_id))
            case "practise":
                return await self._go_to(request, actor, lambda act: play.practise(act, game_id))
            case "give_up":
                await self._run_on_game(play.give_up)
            case "join":
                await self._run_on_game(play.join_turns)
            case "leave":
                await self._run_on_game(play.leave_turns)
            case "pass":
                await self._run_on_game(play.pass_turn)
            case "show_in_chat":
                await self._run_on_game(play.show_in_chat)
            case "stop_coach":
                await self._run_on_game(play.stop_coach)
            case "end_race":
                await self._run_on_race(play.end_race)
            case "rematch":
                link = targets.ScoreboardTarget((await self._run_on_race(endings.rematch)).token)
                return await self._on_open(protocol.OpenRequest(request.id, targets.write(link)))
        return EmptyReply(request.id)

    async def _on_leave_match(self, request: protocol.LeaveMatchRequest) -> EmptyReply:
        actor = await self._private_actor()
        await self._engine.run(actor, lambda act: play.leave_match(act, request.match))
        return EmptyReply(request.id)

    def _on_offers(self, request: protocol.OffersRequest) -> EmptyReply:
        self._hub.resend(Feed("player", self.reader.player_id), self)
        return EmptyReply(request.id)

    async def _on_open_race(self, request: protocol.OpenRaceRequest) -> OpenReply:
        """Open a group's race as its link would, if Telegram confirms the player is a member."""
        try:
            actor = await self._access.actor_in_race(self._user, request.race)
        except MemberUnknown:
            text = N_(
                "I can’t check that you’re in the group. Close the app, and tap the race’s button."
            )
            raise Rejected("MemberUnknown", text) from None
        found = await self._engine.run(
            actor, lambda act: offers.scoreboard_of_race(act, request.race)
        )
        link = targets.write(targets.ScoreboardTarget(found.token))
        return await self._on_open(protocol.OpenRequest(request.id, link))

    # What the handlers share

    async def _private_actor(self) -> Actor:
        return await self._access.actor(self._user, targets.HOME)

    async def _checked_actor(self, target: targets.Target) -> Actor:
        """Return the player's identity and chat as an `Actor`, after checking group membership.

        The chat is the one that the screen named by `target` belongs to.
        A player who has left the group is refused.
        """
        return await self._access.check_membership(await self._access.actor(self._user, target))

    def _actor_and_game_id(self) -> tuple[Actor, int]:
        """Return who is playing and the id of the open game, or refuse if no game is open."""
        if self._opened is None or self._opened.screen.game is None:
            raise NoGame
        return self._opened.actor, self._opened.screen.game.id

    async def _run_on_game(
        self, function: Callable[Concatenate[Act, int, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call `function` with the open game's id in one transaction, and return its result."""
        actor, game_id = self._actor_and_game_id()
        return await self._engine.run(actor, lambda act: function(act, game_id, *args, **kwargs))

    async def _run_on_race(self, function: Callable[[Act, int], T]) -> T:
        """Call `function` with the id of the open game's race, in the race's own chat."""
        game = self._opened.screen.game if self._opened else None
        if game is None or (race_id := game.contest_id) is None:
            raise NoRace
        actor = await self._access.actor_in_race(self._user, race_id)
        return await self._engine.run(actor, lambda act: function(act, race_id))

    # Going from one screen to another

    async def _follow_game(
        self, request: protocol.Request, start: Callable[[Act, int], Game]
    ) -> OpenReply:
        """Open the chat's running game, or else the new game that `start` deals."""
        actor, game_id = self._actor_and_game_id()
        # The next game may be on a newer photo, which someone who has left the group must not see.
        actor = await self._access.check_membership(actor)
        return await self._go_to(
            request, actor, lambda act: state.running(act) or start(act, game_id)
        )

    async def _go_to(
        self, request: protocol.Request, actor: Actor, find: Callable[[Act], screens.Destination]
    ) -> OpenReply:
        """Switch the page to the screen that `find` picks, and return the reply that says so.

        If the new screen is refused, the old one stays open.
        """

        def enter(act: Act) -> tuple[Screen, bool]:
            screen = screens.enter(act, find(act))
            return screen, screens.offers_course(act, screen)

        screen, offers_course = await self._engine.run(actor, enter)
        await self._leave_screen()
        # Later requests can't put the player on record, and are no proof of being in the group.
        self._opened = _Opened(replace(actor, must_be_known=True, is_present=False), screen)
        game_id = screen.game.id if screen.game else 0
        self.reader = Reader(self._say, screen.player_id, actor.topic, screen.target, game_id)
        return OpenReply(request.id, screen.target, screen.player_id, offers_course)

    def _subscribe(self) -> None:
        """Subscribe the page to the updates that its open screen needs.

        A fixed view gets no updates, so it is sent here, once.
        """
        if self._opened is None:
            return
        screen = self._opened.screen
        for feed in screen.feeds:
            self._hub.subscribe(feed, self)
        if screen.fixed_view:
            # A fixed view takes the place of a game's, so it is sent as that kind.
            self._connection.push("game", encode(screen.fixed_view))

    async def _leave_screen(self) -> None:
        """Stop the updates for the open screen, and record that the player has left its game."""
        if self._opened is None:
            return
        screen, has_slid = self._opened.screen, bool(self._saved_revision)
        self._opened, self._saved_revision = None, {}
        for feed in screen.feeds:
            self._hub.unsubscribe(feed, self)
        self._connection.cancel_pushes()
        if (game := screen.game) and (screen.viewer_id or has_slid):
            # If this fails, a viewer lapses and a private board is redrawn all the same.
            with suppress(StorageError):
                await self._engine.transact(
                    lambda context: play.note_gone(context, game.id, screen.viewer_id)
                )
