"""Keeps message rows in step with play, and with what becomes of their chats."""

from bot import play
from bot.base.clock import HOUR, SECOND
from bot.chat.messages import kinds
from bot.play import changes, contest_state, rules
from bot.play.act import Context
from storage import outbox
from storage.schema import (
    Chat,
    Clearing,
    Contest,
    Entrant,
    FrontEnd,
    Game,
    OutboxMessage,
    PhotoCopy,
    Player,
    Question,
    Scoreboard,
)
from storage.transaction import NULL, Transaction

PAUSE = 5 * SECOND  # a board that is played in the app is redrawn after this long without a slide
APP_OPENS_IN = 8 * SECOND  # whoever has no board in the app by then is called to it
SPARE_LIFE = 12 * HOUR  # of a reminder or a pin, which may wait behind thousands


def follow_changes(tx: Transaction, now: int) -> None:
    """Runs before the commit, so that no crash can part a change from its message."""
    for change in dict.fromkeys(tx.changes):
        match change:
            case changes.GameStarted(game_id):
                game = tx.get(Game, game_id)
                if tx.get(Chat, game.chat_id).may_write:
                    outbox.post_at_bottom(tx, game.chat_id, game.topic, "board", game_id, now)
            case changes.GameReplaced(game_id):
                announce_end(tx, tx.get(Game, game_id), now)
            case changes.GameStopped(game_id):
                outbox.withdraw(tx, "board", game_id, now)
            case changes.SlidInApp(game_id):
                outbox.postpone(tx, "board", game_id, now + PAUSE)
            case changes.GameChanged(game_id):
                outbox.mark_stale(tx, "board", game_id, now)
            case changes.ChallengeMet(game_id):
                game = tx.get(Game, game_id)
                if tx.find(OutboxMessage, kind="challenge", subject=game_id):
                    outbox.mark_stale(tx, "challenge", game_id, now)
                elif tx.get(Chat, game.chat_id).may_write:
                    outbox.post_at_bottom(tx, game.chat_id, game.topic, "challenge", game_id, now)
            case changes.TurnRunningOut(game_id):
                game = tx.get(Game, game_id)
                nudge = outbox.post_at_bottom(tx, game.chat_id, game.topic, "nudge", game_id, now)
                tx.change(nudge, args={})
            case changes.TurnMissed(game_id, player_id, is_dropped):
                for nudge in tx.all(OutboxMessage, kind="nudge", subject=game_id):
                    tx.change(nudge, args={"missed": player_id, "is_dropped": is_dropped})
                    outbox.mark_stale(tx, "nudge", game_id, now)
            case changes.TurnTaken(game_id):
                if any(
                    not each.args for each in tx.all(OutboxMessage, kind="nudge", subject=game_id)
                ):
                    outbox.withdraw(tx, "nudge", game_id, now)
            case changes.QueueCrowded(game_id):
                game = tx.get(Game, game_id)
                outbox.reply(tx, game.chat_id, game.topic, "crowded", now)
            case changes.ScoreboardOpened(scoreboard_id):
                scoreboard = tx.get(Scoreboard, scoreboard_id)
                outbox.post_at_bottom(
                    tx, scoreboard.chat_id, scoreboard.topic, "card", scoreboard_id, now
                )
            case changes.ScoreboardChanged(scoreboard_id):
                outbox.mark_stale(tx, "card", scoreboard_id, now)
            case changes.RaceClosed(race_id):
                _follow_race(tx, tx.get(Contest, race_id), now)
            case changes.MatchCalled(race_id):
                for scoreboard in tx.all(Scoreboard, contest_id=race_id):
                    if tx.get(Chat, scoreboard.chat_id).is_group:
                        outbox.reply(
                            tx, scoreboard.chat_id, scoreboard.topic, "call", now, subject=race_id
                        )
                _call_entrants(tx, tx.get(Contest, race_id), now, "chat", "app")
            case changes.RoundOpened(race_id):
                _call_entrants(tx, tx.get(Contest, race_id), now + APP_OPENS_IN, "app")
            case changes.DailyDue():
                _post_daily(tx, change, now)
            case changes.DailyTimeChanged(chat_id):
                if (chat := tx.find(Chat, id=chat_id)) and chat.removed_at is None:
                    outbox.mark_stale(tx, "settings", chat_id, now)
                    if not chat.posts_daily:
                        unpin(tx, chat, now)
            case changes.PhotoRemoved(picture_hash):
                for message in tx.all(OutboxMessage, photo=picture_hash):
                    outbox.redraw(tx, message, now)
            case changes.OwnPictureRemoved(chat_id):
                for sheet in tx.all(OutboxMessage, kind="sheet", subject=0, chat_id=chat_id):
                    outbox.redraw(tx, sheet, now)
            case changes.QuestionAsked(question_id):
                for asked in tx.all(Question, id=question_id):
                    outbox.post_at_bottom(tx, asked.chat_id, asked.topic, "question", asked.id, now)
            case changes.QuestionClosed(question_id):
                outbox.withdraw(tx, "question", question_id, now)
            case _:
                pass


def announce_end(tx: Transaction, game: Game, now: int) -> None:
    """Each game with moves gets a message of its own, since that is how it is brought back."""
    subject, args = game.id if game.revision else 0, {"game": game.id}
    outbox.reply(tx, game.chat_id, game.topic, "ended", now, subject=subject, args=args)


def unpin(tx: Transaction, chat: Chat, now: int) -> None:
    if chat.pinned_id:
        outbox.reply(
            tx, chat.id, 0, "unpin", now, editing=chat.pinned_id, life=SPARE_LIFE, is_spare=True
        )
        tx.change(chat, pinned_id=None)


def _follow_race(tx: Transaction, race: Contest, now: int) -> None:
    """A round's scoreboard gives way to the next round's, and only the last has a podium."""
    for scoreboard in tx.all(Scoreboard, contest_id=race.id):
        if contest_state.latest_round(tx, race).id == race.id:
            outbox.reply(tx, scoreboard.chat_id, scoreboard.topic, "podium", now, subject=race.id)
        else:
            outbox.withdraw(tx, "card", scoreboard.id, now)
    if rules.is_called_off(race):
        _call_entrants(tx, race, now, "chat", "app")


def _call_entrants(tx: Transaction, race: Contest, when: int, *front_ends: FrontEnd) -> None:
    for entrant in tx.all(Entrant, match_id=race.match_id):
        if entrant.front_end in front_ends:
            user_id = tx.get(Player, entrant.player_id).telegram_id
            if chat := tx.find(Chat, telegram_id=user_id, may_write=True, removed_at=NULL):
                outbox.reply(tx, chat.id, 0, "call", when, subject=race.id)


def _post_daily(tx: Transaction, due: changes.DailyDue, now: int) -> None:
    if due.scoreboard_id is None:
        outbox.reply(tx, due.chat_id, 0, "reminder", now, life=SPARE_LIFE, is_spare=True)
    else:
        scoreboard = tx.get(Scoreboard, due.scoreboard_id)
        posted = outbox.post_at_bottom(
            tx, scoreboard.chat_id, scoreboard.topic, "card", scoreboard.id, now
        )
        tx.change(posted, due_at=None, spare_at=now, args={"since": due.last_at, "posted_at": now})


def retry_stalled(context: Context, chat: Chat, topic: int | None = None) -> Chat:
    """We have heard from a chat, or one topic, so what could not be sent there gets another try.

    Other topics are left alone: a deleted one would eat the calls of the one that is played in.
    """
    if not chat.is_stalled and chat.removed_at is None:
        return chat
    stalled = outbox.stalled(context.tx, chat.id)
    here = [message for message in stalled if topic in (None, message.topic)]
    for message in here:
        outbox.mark_stale(context.tx, message.kind, message.subject, context.now)
    return context.tx.change(chat, is_stalled=len(here) < len(stalled), removed_at=None)


def follow_upgrade(context: Context, old_id: int, new_id: int) -> None:
    """Carry a group's messages, and then its games, over to its supergroup."""
    tx = context.tx
    if chat := tx.lock(Chat, telegram_id=old_id):
        for message in tx.all(OutboxMessage, chat_id=chat.id):
            _carry_over(tx, message, context.now)
        # Whatever the old group's messages show is beyond our reach from now on.
        for copy in tx.all(PhotoCopy, chat_id=chat.id):
            tx.change(copy, telegram_id=None)
        for clearing in tx.all(Clearing, chat_id=chat.id):
            tx.change(clearing, message_id=None)
        if newcomer := tx.lock(Chat, telegram_id=new_id):
            _take_over_messages(tx, chat, newcomer)
        retry_stalled(context, tx.change(chat, is_stalled=True))
        tx.emit(outbox.MessageDue(chat.id))
    play.upgrade_group(context, old_id, new_id)


def _carry_over(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Message ids mean nothing in the new chat, so whatever is still in play is posted anew."""
    is_in_play = kinds.of(message).is_in_play
    is_wanted = is_in_play(tx, message.subject, now) if is_in_play else not message.is_sent
    if is_wanted or (message.is_live and message.wanted > message.drawn):
        outbox.repost(tx, message, now, is_gone=True)
    else:
        tx.remove(OutboxMessage, id=message.id)


def _take_over_messages(tx: Transaction, chat: Chat, newcomer: Chat) -> None:
    """The supergroup was used before we heard of the upgrade."""
    for message in outbox.pending(tx, newcomer.id):
        # A waiting reply would greet, or turn away, a chat that we know.
        if message.is_reply and not kinds.of(message).is_cleanup:
            tx.remove(OutboxMessage, id=message.id)
    for message in tx.all(OutboxMessage, chat_id=newcomer.id):
        tx.change(message, chat_id=chat.id)
    tx.change(chat, paused_until=max(chat.paused_until, newcomer.paused_until))
