"""The code that queues new messages and edits in the outbox when a game or a chat changes."""

from bot import play
from bot.base.clock import HOUR, SECOND
from bot.chat.messages import kinds
from bot.play import changes, contest_state, race_state, rules, sources
from bot.play.act import Context
from storage import jobs, outbox, queries
from storage.schema import (
    Card,
    Chat,
    Clearing,
    Contest,
    Deal,
    Entrant,
    Game,
    Match,
    MessageKind,
    OutboxMessage,
    PhotoCopy,
    Player,
    Question,
    Scoreboard,
    Upload,
)
from storage.transaction import NULL, Change, Transaction

# The message of a board that is played in the app is redrawn after this long without a slide.
PAUSE = 5 * SECOND
# An entrant who plays in the app gets a private message about a round, if they have no board this
# long after it opens.
APP_OPENS_IN = 8 * SECOND
# A reminder, a pin or an unpin expires after this long. The time is generous because thousands of
# other messages may be sent first.
SPARE_LIFE = 12 * HOUR
# When all the games on a deal change, their messages are redrawn at once if there are at most this
# many games.
FEW_GAMES = 30


def follow_changes(tx: Transaction, now: int) -> None:
    """Queue the new messages, edits and deletions that a transaction's game events call for.

    This runs before the commit, so that no crash can part a change from its message.
    """
    followed = list(dict.fromkeys(tx.changes))
    outbox.lock_in_order(
        tx,
        {each.game_id for each in followed if isinstance(each, changes.GameChanged)},
        {each.scoreboard_id for each in followed if isinstance(each, changes.ScoreboardChanged)},
    )
    shown_deals = _deals_of_stopped_boards(tx, followed)
    # When a photo's board is stopped, withdraw the offer of the photo's other crops too.
    for deal_id in shown_deals:
        outbox.withdraw(tx, "crop", deal_id, now)
    for change in followed:
        match change:
            case changes.StartedInApp(game_id):
                # After a restart in the app, post the new game's board if the old game had one in
                # the chat.
                if shown_deals and (game := tx.get(Game, game_id)).deal_id in shown_deals:
                    _post_board(tx, game, now)
            case changes.DealChanged(deal_id):
                _follow_deal(tx, deal_id, now)
                if (deal := tx.find(Deal, id=deal_id)) and not sources.has_photo(deal):
                    outbox.withdraw(tx, "crop", deal_id, now)
            case changes.GameStarted(game_id):
                _post_board(tx, tx.get(Game, game_id), now)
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
                _post_nudge(tx, tx.get(Game, game_id), now)
            case changes.TurnMissed(game_id, player_id, is_dropped):
                for nudge in tx.all(OutboxMessage, kind="nudge", subject=game_id):
                    tx.change(nudge, args={"missed": player_id, "is_dropped": is_dropped})
                    outbox.mark_stale(tx, "nudge", game_id, now)
            case changes.TurnTaken(game_id):
                # A nudge that tells of a missed turn has args, and is left in the chat.
                nudge_rows = tx.all(OutboxMessage, kind="nudge", subject=game_id)
                if any(not each.args for each in nudge_rows):
                    outbox.withdraw(tx, "nudge", game_id, now)
            case changes.QueueCrowded(game_id):
                game = tx.get(Game, game_id)
                outbox.reply(tx, game.chat_id, game.topic, "crowded", now)
            case changes.ScoreboardOpened(scoreboard_id):
                _post_race(tx, tx.get(Scoreboard, scoreboard_id), now)
            case changes.ScoreboardChanged(scoreboard_id):
                outbox.mark_stale(tx, "card", scoreboard_id, now)
                _follow_scoreboard(tx, scoreboard_id, now)
            case changes.CardEnded(card_id):
                _follow_withdrawal(tx, tx.get(Card, card_id), now)
            case changes.CardFinished(card_id, game_id):
                if chat := _chat_to_call(tx, tx.get(Card, card_id).sender_id):
                    args = {"game": game_id}
                    outbox.reply(tx, chat.id, 0, "finisher", now, subject=card_id, args=args)
            case changes.CropOffered(upload_id):
                _offer_crops(tx, tx.get(Upload, upload_id), now)
            case changes.PhotoBegun(deal_id):
                outbox.withdraw(tx, "crop", deal_id, now)
            case changes.RaceClosed(race_id):
                _follow_race(tx, race_id, now)
            case changes.EntrantChanged():
                _follow_entrant(tx, change, now)
            case changes.MatchCalled(race_id):
                for scoreboard in tx.all(Scoreboard, contest_id=race_id):
                    if tx.get(Chat, scoreboard.chat_id).is_group:
                        outbox.reply(
                            tx, scoreboard.chat_id, scoreboard.topic, "call", now, subject=race_id
                        )
            case changes.RoundOpened(race_id):
                _call_to_app(tx, tx.get(Contest, race_id), now + APP_OPENS_IN)
            case changes.DailyDue():
                _post_daily(tx, change, now)
            case changes.SettingsChanged(chat_id):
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


def _deals_of_stopped_boards(tx: Transaction, followed: list[Change]) -> set[int]:
    """Return the deals of the games that these changes stop, and that have a board in the chat."""
    return {
        game.deal_id
        for each in followed
        if isinstance(each, changes.GameStopped)
        and tx.find(OutboxMessage, kind="board", subject=each.game_id)
        for game in tx.all(Game, id=each.game_id)
    }


def announce_end(tx: Transaction, game: Game, now: int) -> None:
    """Queue the message which says that a game was stopped or replaced.

    Each game that has had a slide gets a message of its own, since its button is how the game is
    brought back. The messages for other games merge while they wait.
    """
    if game.contest_id:
        outbox.post_at_bottom(tx, game.chat_id, game.topic, "quit", game.id, now)
        return
    subject = game.id if game.revision else 0
    outbox.reply(
        tx, game.chat_id, game.topic, "ended", now, subject=subject, args={"game": game.id}
    )


def unpin(tx: Transaction, chat: Chat, now: int) -> None:
    """Queue the unpinning of the message that the bot has pinned in a chat, if there is one."""
    if chat.pinned_id:
        outbox.reply(
            tx, chat.id, 0, "unpin", now, editing=chat.pinned_id, life=SPARE_LIFE, is_spare=True
        )
        tx.change(chat, pinned_id=None)


def _post_board(tx: Transaction, game: Game, now: int) -> None:
    """Queue the board of a game that has started or come back, if the bot may write in its chat.

    A stopped game can still be won by slides that arrive late from the app. Its board is then
    posted only in a group. A private player sees the win in the app, and may never have had that
    board in the chat.
    """
    chat = tx.get(Chat, game.chat_id)
    if game.status == "won" and not chat.is_group:
        return
    if chat.is_venue:
        _show_on_card(tx, tx.get(Card, game.topic), "board", game.id, now)
    elif chat.may_write:
        race = tx.find(Contest, id=game.contest_id) if game.is_first_attempt else None
        is_round = race is not None and race.match_id is not None
        outbox.post_at_bottom(tx, game.chat_id, game.topic, "board", game.id, now, is_news=is_round)


def _show_on_card(tx: Transaction, card: Card, kind: MessageKind, subject: int, now: int) -> None:
    """Replace a Together card's outbox rows with one new row, which edits its inline message."""
    tx.remove(OutboxMessage, chat_id=card.chat_id, topic=card.id)
    posted = outbox.post_at_bottom(tx, card.chat_id, card.id, kind, subject, now)
    tx.change(posted, inline_id=card.inline_id)


def _follow_withdrawal(tx: Transaction, card: Card, now: int) -> None:
    if card.inline_id:
        _show_on_card(tx, card, "sent_card", card.id, now)
    else:
        outbox.mark_stale(tx, "sent_card", card.id, now)


def _offer_crops(tx: Transaction, upload: Upload, now: int) -> None:
    """Queue the message that offers a photo's other parts, or bring it up to date."""
    assert upload.deal_id is not None
    if tx.find(OutboxMessage, kind="crop", subject=upload.deal_id):
        outbox.mark_stale(tx, "crop", upload.deal_id, now)
    else:
        offer = outbox.post_at_bottom(tx, upload.chat_id, upload.topic, "crop", upload.deal_id, now)
        tx.change(offer, args={"upload": upload.id})


def _follow_deal(tx: Transaction, deal_id: int, now: int) -> None:
    """Queue a redraw of the messages of a deal's games.

    If there are many games, the edits are made only when the bot has calls to spare. Thousands of
    edits take minutes, and other chats must not wait behind them.
    """
    game_ids = queries.games_on_deal(tx, deal_id, FEW_GAMES + 1)
    if len(game_ids) > FEW_GAMES:
        outbox.mark_all_on_deal(tx, deal_id, now)
        return
    outbox.lock_in_order(tx, game_ids, ())
    for game_id in game_ids:
        outbox.mark_stale(tx, "board", game_id, now)
        outbox.mark_stale(tx, "quit", game_id, now)


def _post_nudge(tx: Transaction, game: Game, now: int) -> None:
    """Queue the message which tells a shared board's holder that it is their turn.

    Outside turns mode, a nudge that follows an unanswered one is sent silently. Otherwise, each
    onlooker who taps once and looks away would make the whole group's phones ring.
    """
    is_news = game.has_roster or tx.find(OutboxMessage, kind="nudge", subject=game.id) is None
    nudge = outbox.post_at_bottom(
        tx, game.chat_id, game.topic, "nudge", game.id, now, is_news=is_news
    )
    tx.change(nudge, args={})


def _post_race(tx: Transaction, scoreboard: Scoreboard, now: int) -> None:
    """Queue the scoreboard of a race or a round that has been set up, or has opened.

    It is posted silently after the first round, or once a match has entrants, since each entrant is
    called to the round separately.
    """
    race = tx.get(Contest, scoreboard.contest_id)
    is_news = race.round == 1 and not contest_state.entrants_taking_part(tx, race)
    post_scoreboard(tx, scoreboard, now, is_news=is_news)


def post_scoreboard(
    tx: Transaction, scoreboard: Scoreboard, now: int, *, is_news: bool = False
) -> OutboxMessage:
    """Queue a scoreboard at the bottom of its chat, in place of its message and of any pointer."""
    outbox.withdraw(tx, "pointer", scoreboard.id, now)
    return outbox.post_at_bottom(
        tx, scoreboard.chat_id, scoreboard.topic, "card", scoreboard.id, now, is_news=is_news
    )


def _follow_race(tx: Transaction, race_id: int, now: int) -> None:
    """Queue the messages that announce the end of a race, in the chat that started it.

    A single race's scoreboard moves down the chat with the result, and a match gets a podium. An
    earlier round's scoreboard is withdrawn, since the next round has its own.
    """
    outbox.withdraw(tx, "all_done", race_id, now)
    for scoreboard in tx.all(Scoreboard, contest_id=race_id):
        outbox.withdraw(tx, "pointer", scoreboard.id, now)
        race = tx.get(Contest, race_id)
        outbox.withdraw(tx, "crop", race.deal_id, now)
        if rules.kind_of(race) == "sent":
            # A card's copies give the result, and nothing can be posted beside them.
            continue
        if race_state.is_ended_single_race(tx, race):
            posted = post_scoreboard(tx, scoreboard, now)
            # A player's photo is not posted again, since someone may have deleted it on purpose.
            tx.change(posted, args={"omits_picture": sources.has_photo(tx.get(Deal, race.deal_id))})
        elif contest_state.latest_round(tx, race).id == race_id:
            outbox.reply(tx, scoreboard.chat_id, scoreboard.topic, "podium", now, subject=race_id)
        else:
            outbox.withdraw(tx, "card", scoreboard.id, now)


def _follow_scoreboard(tx: Transaction, scoreboard_id: int, now: int) -> None:
    """Bring up to date what depends on a scoreboard in a venue or a private chat."""
    if scoreboard := tx.find(Scoreboard, id=scoreboard_id):
        chat = tx.get(Chat, scoreboard.chat_id)
        if chat.is_venue:
            outbox.mark_stale(tx, "sent_card", scoreboard.topic, now)
        elif not chat.is_group:
            _offer_to_finish(tx, scoreboard, now)


def _offer_to_finish(tx: Transaction, scoreboard: Scoreboard, now: int) -> None:
    """Offer to end a private chat's race if all its racers are done, or else withdraw the offer."""
    race = tx.get(Contest, scoreboard.contest_id)
    if not race_state.are_all_done(tx, race):
        outbox.withdraw(tx, "all_done", race.id, now)
    elif not tx.find(OutboxMessage, kind="all_done", subject=race.id):
        outbox.post_at_bottom(tx, scoreboard.chat_id, scoreboard.topic, "all_done", race.id, now)


def _follow_entrant(tx: Transaction, change: changes.EntrantChanged, now: int) -> None:
    """Bring up to date the private message that tells a player of their part in a match.

    The message is posted anew if the player must not miss the change, and is otherwise edited.
    """
    chat = _chat_to_call(tx, change.player_id)
    is_called = isinstance(change, changes.EntrantCalled)
    is_urgent = is_called or _has_had_no_welcome(tx, change)
    if chat is None or not is_urgent:
        outbox.mark_stale(tx, "entrant", change.entrant_id, now)
        return
    match = tx.find(Match, id=change.match_id)
    is_own_match = match is not None and match.chat_id == chat.id
    is_going = tx.find(Contest, match_id=change.match_id, is_closed=False) is not None
    if is_own_match and not is_going:
        # The match's own message gives the result in this very chat.
        outbox.withdraw(tx, "entrant", change.entrant_id, now)
    else:
        # The message is silent until the match's players have been called, since before then it
        # only answers the player's own tap.
        is_on = is_going and match is not None and match.was_called
        message = outbox.post_at_bottom(
            tx, chat.id, 0, "entrant", change.entrant_id, now, is_news=is_called and is_on
        )
        tx.change(message, args={"match": change.match_id})


def _has_had_no_welcome(tx: Transaction, change: changes.EntrantChanged) -> bool:
    """Tell whether a player waits in the chat for a round, but has no message with a Leave button.

    A player who joins during a round gets their board at once, so they get that message only when
    they next wait for a round.
    """
    entrant = tx.find(Entrant, id=change.entrant_id, front_end="chat")
    if entrant is None or tx.find(OutboxMessage, kind="entrant", subject=entrant.id):
        return False
    latest = tx.find(Contest, match_id=entrant.match_id)
    return latest is not None and race_state.part_of(entrant, latest) == "waiting"


def _call_to_app(tx: Transaction, race: Contest, when: int) -> None:
    """Queue a private message about an open round for each player who waits for it in the app."""
    for entrant in tx.all(Entrant, match_id=race.match_id, front_end="app"):
        if chat := _chat_to_call(tx, entrant.player_id):
            outbox.reply(tx, chat.id, 0, "call", when, subject=race.id)


def _chat_to_call(tx: Transaction, player_id: int | None) -> Chat | None:
    """Return a player's private chat, or None if the bot may not write there."""
    if (player := tx.find(Player, id=player_id)) is None:
        return None
    return tx.find(Chat, telegram_id=player.telegram_id, may_write=True, removed_at=NULL)


def _post_daily(tx: Transaction, due: changes.DailyDue, now: int) -> None:
    """Queue the scheduled message about the daily puzzle for one chat.

    A group gets the puzzle's scoreboard, and a private chat gets a reminder. Neither is urgent, so
    it waits until the bot has a call to spare.
    """
    if due.scoreboard_id is None:
        if tx.get(Chat, due.chat_id).may_write:
            outbox.reply(tx, due.chat_id, 0, "reminder", now, life=SPARE_LIFE, is_spare=True)
    else:
        posted = post_scoreboard(tx, tx.get(Scoreboard, due.scoreboard_id), now, is_news=True)
        # The post waits for a call to spare, since thousands of chats may choose the same minute.
        tx.change(posted, due_at=None, spare_at=now, args={"since": due.last_at, "posted_at": now})


def retry_stalled(context: Context, chat: Chat, topic: int | None = None) -> Chat:
    """Retry the messages that the bot gave up sending or editing in a chat, and return the chat.

    This is called when we hear from the chat, so it also stops counting as one that has removed the
    bot. If `topic` is given, the other topics are left alone: retries in a deleted topic would use
    up the calls that the topic in play needs.
    """
    if not chat.is_stalled and chat.removed_at is None:
        return chat
    stalled = outbox.stalled(context.tx, chat.id)
    here = [message for message in stalled if topic is None or message.topic == topic]
    for message in here:
        outbox.mark_stale(context.tx, message.kind, message.subject, context.now)
    return context.tx.change(chat, is_stalled=len(here) < len(stalled), removed_at=None)


def follow_upgrade(context: Context, old_id: int, new_id: int) -> None:
    """Move a group's messages and games to the supergroup that Telegram has upgraded it to."""
    tx = context.tx
    if chat := tx.lock(Chat, telegram_id=old_id):
        for message in tx.all(OutboxMessage, chat_id=chat.id):
            _carry_over(tx, message, context.now)
        # The bot can't edit or delete the old group's messages, so their ids are of no use.
        for copy in tx.all(PhotoCopy, chat_id=chat.id):
            tx.change(copy, telegram_id=None)
        for clearing in tx.all(Clearing, chat_id=chat.id):
            tx.change(clearing, message_id=None)
        if newcomer := tx.lock(Chat, telegram_id=new_id):
            _take_over_messages(tx, chat, newcomer)
        retry_stalled(context, tx.change(chat, is_stalled=True))
        tx.emit(outbox.MessageDue(chat.id))
        if chat.chosen_language:
            # Publish the chat's command menu again, since Telegram keeps it under the chat's old
            # id.
            jobs.schedule(tx, "menu", chat.id, context.now)
    play.upgrade_group(context, old_id, new_id)


def _carry_over(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Repost or discard one of a group's messages, after the group has become a supergroup.

    The old group's message ids mean nothing there. A message is posted anew if its subject is still
    in play, or if it was still waiting to be sent or brought up to date.
    """
    is_in_play = kinds.of(message).is_in_play
    is_wanted = is_in_play(tx, message.subject, now) if is_in_play else not message.is_sent
    is_out_of_date = message.is_live and message.wanted > message.drawn
    if is_wanted or is_out_of_date:
        outbox.repost(tx, message, now, is_gone=True)
    else:
        tx.remove(OutboxMessage, id=message.id)


def _take_over_messages(tx: Transaction, chat: Chat, newcomer: Chat) -> None:
    """Move a supergroup's outbox messages to the row that the chat had as an ordinary group.

    `chat` is the group's row from before it became a supergroup. The supergroup has a row of its
    own, `newcomer`, if it was used before we heard of the upgrade.
    """
    for message in outbox.pending(tx, newcomer.id):
        # A waiting reply took the supergroup for a new chat, and would greet it or turn it away.
        if message.is_reply and not kinds.of(message).is_cleanup:
            tx.remove(OutboxMessage, id=message.id)
    for message in tx.all(OutboxMessage, chat_id=newcomer.id):
        tx.change(message, chat_id=chat.id)
    tx.change(chat, paused_until=max(chat.paused_until, newcomer.paused_until))
