"""Decides who may look at a game in the app, and records who has a shared board open."""

from bot.base.clock import MINUTE
from bot.play.act import Act, Context
from bot.play.changes import GameChanged, ViewersChanged
from bot.play.contests import contest_state, rules
from bot.play.games import state
from bot.play.people import membership
from bot.play.refusals import GameOver, MemberUnknown, NoGoal, NotYoursToSee, StillCompeting
from storage import listings, queries
from storage.schema import Contest, Game, Member, Scoreboard, Viewer

# A viewer who is not renewed within this time is taken to have gone.
VIEWER_LIFE = 4 * MINUTE
# A button press, or Telegram's answer, proves for this long that someone is in a group.
PROOF_LASTS = 10 * MINUTE


def check_may_see(act: Act, game_id: int) -> Game:
    """Return a game by its id, or refuse if the actor may not look at it.

    They may see their own chat's games. They may see a rival's game in a contest once it could no
    longer help their own.
    """
    tx, game = act.tx, act.tx.find(Game, id=game_id)
    if game is None:
        raise GameOver
    if game.chat_id == act.chat.id:
        if act.chat.is_group:
            _check_present(act, game)
        return game
    scoreboards = scoreboards_open_to(act, game.contest_id)
    tables = (contest_state.table_of(tx, scoreboard) for scoreboard in scoreboards)
    is_rival = any(listings.find(tx, table, game.starter_id) for table in tables)
    if not (is_rival and game.is_first_attempt):
        raise NotYoursToSee
    first = tx.all(Game, starter_id=act.known_player.id, contest_id=game.contest_id)[0]
    is_competing = first.status == "playing" and first.is_first_attempt
    if is_competing and rules.can_rank(tx.get(Contest, scoreboards[0].contest_id), act.now):
        raise StillCompeting
    # Refuse if the actor has not solved this surprise, since a rival's solved board shows the
    # photo.
    if state.is_still_hidden(tx, first):
        raise NoGoal
    return game


def note_present(context: Context, chat_id: int, player_id: int) -> None:
    """Record that a player has just been confirmed to be in a group."""
    if member := context.tx.find(Member, chat_id=chat_id, player_id=player_id):
        context.tx.change(member, present_at=context.now)


def check_in_group(act: Act) -> int:
    """Return when the actor was last proved to be in the group, or refuse if that is not recent.

    A member's row is not enough, as Telegram need not tell a bot that someone was removed. In a
    venue, one button press is proof for good, because anyone who has had a card may play it.
    """
    member = act.tx.find(Member, chat_id=act.chat.id, player_id=act.known_player.id)
    if member and member.present_at and act.chat.is_venue:
        return act.now
    if member is None or member.present_at is None or act.now >= member.present_at + PROOF_LASTS:
        raise MemberUnknown
    return member.present_at


def _check_present(act: Act, game: Game) -> None:
    """Refuse unless the actor was in the group after a game began, or started that game."""
    if check_in_group(act) < game.created_at and not act.is_one_of(game.starter_id):
        raise MemberUnknown


def scoreboards_open_to(act: Act, contest_id: int | None) -> list[Scoreboard]:
    """Return those scoreboards of a contest on which the actor may watch other players' games.

    The scoreboard whose link they followed comes first. Someone who has not entered gets none.
    """
    tx, player = act.tx, act.known_player
    attempts = tx.all(Game, starter_id=player.id, contest_id=contest_id)
    if contest_id is None or not attempts:
        return []
    match rules.of(tx.get(Contest, contest_id)).scope:
        case "every_chat":
            scoreboards = contest_state.group_scoreboards(tx, attempts[0])
        case "one_chat":
            scoreboards = tx.all(Scoreboard, id=attempts[0].scoreboard_id)
    return [
        scoreboard
        for scoreboard in scoreboards
        if not membership.is_barred(tx, player.telegram_id, scoreboard.chat_id)
    ]


def note_viewer(act: Act, game_id: int, viewer_id: int | None) -> int:
    """Record that the actor has a group's board open in the app, and return the id of that record.

    The record is a Viewer row. Passing its id as `viewer_id` renews it.
    """
    tx, game, until = act.tx, state.game_here(act, game_id), act.now + VIEWER_LIFE
    _check_present(act, game)
    if own := tx.find(Viewer, id=viewer_id, game_id=game.id):
        tx.change(own, until=until)
    for lapsed in queries.lapsed_viewers(tx, game.id, act.now):
        _remove(act, lapsed)
    if own:
        return own.id
    tx.emit(ViewersChanged(game.id))
    return tx.add(Viewer(game_id=game.id, player_id=act.known_player.id, until=until)).id


def note_gone(context: Context, game_id: int, viewer_id: int | None) -> None:
    """Record that a player has closed a game in the app.

    A private game has no viewer. Its board in the chat is redrawn at once, since that is where the
    player will look next.
    """
    if viewer_id is None:
        context.tx.emit(GameChanged(game_id))
    elif viewer := context.tx.find(Viewer, id=viewer_id):
        _remove(context, viewer)


def _remove(context: Context, viewer: Viewer) -> None:
    context.tx.remove(Viewer, id=viewer.id)
    context.tx.emit(ViewersChanged(viewer.game_id))
