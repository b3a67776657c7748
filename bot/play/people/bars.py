"""Bars users from a group or from the whole bot, and deletes their points as a penalty.

A group's admins can do so for their group, and the operator can everywhere. A bar is stored here,
and enforced by `bot/engine/access.py`.
"""

from collections.abc import Iterator
from typing import Any

from bot.play import questions
from bot.play.act import Act, Context
from bot.play.cards import withdrawals
from bot.play.changes import EntrantCalled
from bot.play.contests import contest_state, daily_posts, entrants, rules, tables
from bot.play.games import lifecycle, turns
from bot.play.people import chats, membership
from bot.play.points import payouts
from bot.play.refusals import NotYourself
from storage import jobs, queries
from storage.schema import (
    Bar,
    Contest,
    Entrant,
    Game,
    Member,
    Player,
    Scoreboard,
    Seat,
    Total,
    Upload,
)
from storage.transaction import NULL, Transaction


def ask_to_bar(act: Act, user_id: int) -> None:
    """Ask a group's admin to confirm that they want to bar someone."""
    _check_may_bar(act, user_id)
    questions.ask(act, "bar", user_id=user_id)


def bar_member(act: Act, user_id: int) -> None:
    """Bar someone from the actor's group, and take them out of its games and races."""
    _check_may_bar(act, user_id)
    chats.lock_private_chat(act.tx, user_id)
    _bar(act, act.chat.id, user_id)
    if player := act.tx.find(Player, telegram_id=user_id):
        chats.shut_out(act, player)


def bar_costs_a_place(tx: Transaction, chat_id: int | None, user_id: int) -> bool:
    """Tell whether barring a user would cost them a result in a race or match that
    is still running.

    Lifting the bar would not give that result back. A `chat_id` of None stands for a bar from the
    whole bot.
    """
    if (player := tx.find(Player, telegram_id=user_id)) is None:
        return False
    has_won = any(
        game.score is not None
        and not scoreboard.is_paid_out
        and _belongs_to_its_chat(tx, scoreboard)
        for game, scoreboard in _contest_games(tx, chat_id, player)
    )
    return has_won or any(entrant.finishes for entrant, _ in _open_matches(tx, chat_id, player))


def lift_bar(act: Act, user_id: int) -> None:
    """Let someone play in the actor's group again, and put them back on its daily scoreboards."""
    act.check_group_admin()
    chats.lock_private_chat(act.tx, user_id)
    if act.tx.remove(Bar, user_id=user_id, chat_id=act.chat.id):
        _update_standings(act, user_id)


def ask_to_strike(act: Act, user_id: int) -> None:
    """Ask a group's admin to confirm that they want to delete someone's points."""
    act.check_group_admin()
    questions.ask(act, "strike", user_id=user_id)


def strike_scores(act: Act, user_id: int) -> None:
    """Delete a user's points and champion's titles in the actor's group, if the actor is an admin.

    The user also loses their places in the group's contests whose points are not yet paid out.
    """
    act.check_group_admin()
    chats.lock_private_chat(act.tx, user_id)
    if player := act.tx.find(Player, telegram_id=user_id):
        payouts.strike(act, act.chat.id, player.id)


# The next three functions are for the operator's command line.


def bar_everywhere(context: Context, user_id: int) -> None:
    """Bar a user from the whole bot, and take them out of every turn queue and race.

    The cards that they have sent are withdrawn, for good.
    """
    tx = context.tx
    chats.lock_chats_of(tx, user_id)
    _bar(context, None, user_id)
    if chat := membership.find_chat(tx, user_id):
        daily_posts.cancel_daily(tx, chat.id)
    if player := tx.find(Player, telegram_id=user_id):
        for seat in tx.all(Seat, player_id=player.id):
            turns.leave(tx, seat)
        withdrawals.withdraw_all(context, player)
    _update_standings(context, user_id)
    # The command line is a process of its own, so a job has the bot close their open pages.
    jobs.request(tx, "rights", user_id, context.now)


def lift_bar_everywhere(context: Context, user_id: int) -> bool:
    """Let a user who was barred from the whole bot use it again, and return whether
    they were barred.

    A group's own bar stays.
    """
    chats.lock_chats_of(context.tx, user_id)
    was_barred = context.tx.remove(Bar, user_id=user_id, chat_id=NULL) > 0
    _update_standings(context, user_id)
    return was_barred


def strike_everywhere(context: Context, user_id: int) -> bool:
    """Delete someone's points in every chat, and return whether there is such a player.

    They also lose their places in all contests whose points are not yet paid out.
    """
    tx = context.tx
    if (player := tx.find(Player, telegram_id=user_id)) is None:
        return False
    chats.lock_chats_of(tx, user_id)
    chat_ids = {total.chat_id for total in tx.all(Total, player_id=player.id)}
    chat_ids |= {member.chat_id for member in tx.all(Member, player_id=player.id)}
    # A race that a private chat or a card holds has no members, and pays nothing until it ends.
    chat_ids |= {scoreboard.chat_id for _, scoreboard in _contest_games(tx, None, player)}
    chat_ids |= {scoreboard.chat_id for _, scoreboard in _open_matches(tx, None, player)}
    for chat_id in sorted(chat_ids):
        payouts.strike(context, chat_id, player.id)
    payouts.strike_dailies(context, player.id)
    return True


def _update_standings(context: Context, user_id: int) -> None:
    """Bring the standings of a user's groups up to date, after a bar on them is set or lifted.

    If they solved a daily puzzle while barred, they get its points in each group that lists them
    again.
    """
    tx = context.tx
    if player := tx.find(Player, telegram_id=user_id):
        tables.relist(tx, player.id)
        payouts.credit_player(context, player.id)
        for member in tx.all(Member, player_id=player.id):
            payouts.redraw_for(tx, member.chat_id, player.id)


def _check_may_bar(act: Act, user_id: int) -> None:
    act.check_group_admin()
    if user_id == act.user_id:
        raise NotYourself


def _bar(context: Context, chat_id: int | None, user_id: int) -> None:
    """Bar a user from a chat, or from the whole bot if `chat_id` is None.

    Their waiting uploads are deleted. They are also taken out of the chat's contests, as contests
    are played in private, where a group's bar would not stop them.
    """
    tx = context.tx
    if not tx.find(Bar, user_id=user_id, chat_id=chat_id or NULL):
        tx.add(Bar(chat_id=chat_id, user_id=user_id))
    if (player := tx.find(Player, telegram_id=user_id)) is None:
        return
    for upload in tx.all(Upload, player_id=player.id):
        if chat_id in (None, upload.chat_id):
            tx.remove(Upload, id=upload.id)
    for game, scoreboard in _contest_games(tx, chat_id, player):
        if not _belongs_to_its_chat(tx, scoreboard):
            if game.status == "playing":
                # The daily is open to everyone, so the game goes on without this scoreboard.
                tx.change(game, scoreboard_id=None)
        elif game.status == "playing":
            lifecycle.end(context, game)
        elif not scoreboard.is_paid_out:
            payouts.strike_place(tx, scoreboard, player.id)
    for entrant, scoreboard in _open_matches(tx, chat_id, player):
        payouts.strike_place(tx, scoreboard, player.id)
        entrants.take_out(context, entrant, EntrantCalled)


def _belongs_to_its_chat(tx: Transaction, scoreboard: Scoreboard) -> bool:
    """Tell whether a scoreboard's contest belongs to a single chat, as a race does
    and the daily puzzle doesn't.
    """
    return rules.of(tx.get(Contest, scoreboard.contest_id)).scope == "one_chat"


def _contest_games(
    tx: Transaction, chat_id: int | None, player: Player
) -> Iterator[tuple[Game, Scoreboard]]:
    """Yield the contest games that a player joined through a chat's scoreboards,
    each with its scoreboard.

    A game that has ended and been paid for is left out. A `chat_id` of None stands for every chat.
    """
    unfinished = contest_state.unfinished_entries(tx, player)
    games = {
        game.id: game for game in [*unfinished, *queries.unpaid_entries(tx, player.id, chat_id)]
    }
    for game in games.values():
        scoreboard = tx.find(Scoreboard, id=game.scoreboard_id)
        if scoreboard and chat_id in (None, scoreboard.chat_id):
            yield game, scoreboard


def _open_matches(
    tx: Transaction, chat_id: int | None, player: Player
) -> Iterator[tuple[Entrant, Scoreboard]]:
    """Yield the unfinished matches that a player has joined in a chat.

    Each is given as the player's Entrant row and the current round's scoreboard. A `chat_id` of
    None stands for every chat.
    """
    where: dict[str, Any] = {} if chat_id is None else {"chat_id": chat_id}
    for scoreboard in tx.all(Scoreboard, **where, is_paid_out=False):
        race = tx.get(Contest, scoreboard.contest_id)
        entrant = tx.find(Entrant, match_id=race.match_id, player_id=player.id)
        if entrant and not race.is_closed:
            yield entrant, scoreboard
