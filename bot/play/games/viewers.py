"""Who may look at a game, and who is looking at a shared board."""

from bot.base.clock import MINUTE
from bot.play.act import Act, Context
from bot.play.changes import GameChanged, ViewersChanged
from bot.play.contests import contest_state, rules
from bot.play.games import state
from bot.play.people import membership
from bot.play.refusals import GameOver, MemberUnknown, NotYoursToSee, StillCompeting
from storage import queries
from storage.schema import Contest, Game, Member, Scoreboard, Viewer

VIEWER_LIFE = 3 * MINUTE
PROOF_LASTS = 10 * MINUTE  # So long does a press, or Telegram's word, show that one is in a group.


def check_may_see(act: Act, game_id: int) -> Game:
    """A game of this chat's; or a rival's, once that could be of no help."""
    tx, game = act.tx, act.tx.find(Game, id=game_id)
    if game is None:
        raise GameOver
    if game.chat_id == act.chat.id:
        if act.chat.is_group:
            _check_present(act, game)
        return game
    scoreboards = scoreboards_open_to(act, game.contest_id)
    if not any(
        rival.id == game.id
        for scoreboard in scoreboards
        for rival in contest_state.rivals_of(tx, scoreboard)
    ):
        raise NotYoursToSee
    first = tx.all(Game, starter_id=act.known_player.id, contest_id=game.contest_id)[0]
    is_competing = first.status == "playing" and first.is_first_attempt
    if is_competing and rules.can_rank(tx.get(Contest, scoreboards[0].contest_id), act.now):
        raise StillCompeting
    return game


def note_present(context: Context, chat_id: int, player_id: int) -> None:
    """Record that a player has just been shown to be in a group."""
    if member := context.tx.find(Member, chat_id=chat_id, player_id=player_id):
        context.tx.change(member, present_at=context.now)


def _check_present(act: Act, game: Game) -> None:
    """Ask for proof that the player was in the group lately, and since the game was dealt.

    Being on record is not enough, as Telegram need not tell a bot that someone was removed.
    """
    member = act.tx.find(Member, chat_id=act.chat.id, player_id=act.known_player.id)
    present_at = (member and member.present_at) or 0
    has_seen_it = present_at >= game.created_at or act.is_one_of(game.starter_id)
    if not (has_seen_it and act.now < present_at + PROOF_LASTS):
        raise MemberUnknown


def scoreboards_open_to(act: Act, contest_id: int | None) -> list[Scoreboard]:
    """Those whose rivals an entrant may see, beginning with the one that they came by."""
    tx, player = act.tx, act.known_player
    attempts = tx.all(Game, starter_id=player.id, contest_id=contest_id)
    if contest_id is None or not attempts:
        return []
    match rules.of(tx.get(Contest, contest_id)).scope:
        case "every_chat":
            scoreboards = queries.scoreboards_seen_by(tx, contest_id, player.id)
        case "one_chat":
            scoreboards = tx.all(Scoreboard, id=attempts[0].scoreboard_id)
    scoreboards.sort(
        key=lambda scoreboard: (scoreboard.id != attempts[0].scoreboard_id, scoreboard.id)
    )
    return [
        scoreboard
        for scoreboard in scoreboards
        if not membership.is_barred(tx, player.telegram_id, scoreboard.chat_id)
    ]


def note_viewer(act: Act, game_id: int, viewer_id: int | None) -> int:
    """Add a viewer of a shared board, or renew one. Returns its id."""
    tx, game, until = act.tx, state.game_here(act, game_id), act.now + VIEWER_LIFE
    _check_present(act, game)
    for viewer in tx.all(Viewer, game_id=game.id):
        if viewer.id == viewer_id:
            tx.change(viewer, until=until)
        elif viewer.until < act.now:
            _remove(act, viewer)
    if viewer_id and tx.find(Viewer, id=viewer_id, game_id=game.id):
        return viewer_id
    tx.emit(ViewersChanged(game.id))
    return tx.add(Viewer(game_id=game.id, player_id=act.known_player.id, until=until)).id


def note_gone(context: Context, game_id: int, viewer_id: int | None) -> None:
    """Someone has closed a game in the app. A private one is looked at in the chat from now."""
    if viewer_id is None:
        context.tx.emit(GameChanged(game_id))
    elif viewer := context.tx.find(Viewer, id=viewer_id):
        _remove(context, viewer)


def _remove(context: Context, viewer: Viewer) -> None:
    context.tx.remove(Viewer, id=viewer.id)
    context.tx.emit(ViewersChanged(viewer.game_id))
