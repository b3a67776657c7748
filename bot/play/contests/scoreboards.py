"""Creates contests' scoreboards, and emits events when a game that they list changes."""

import secrets
from collections.abc import Callable

from bot.play.act import Act
from bot.play.changes import ScoreboardChanged
from bot.play.contests import contest_state
from storage.schema import Contest, Game, Scoreboard
from storage.transaction import Change, Transaction

# A scoreboard's token begins with this, which tells its link from other links.
LINK_MARK = "c_"


def emit_scoreboards(
    tx: Transaction, game: Game, change: Callable[[int], Change] = ScoreboardChanged
) -> None:
    """Emit a change event for each scoreboard on which a game is listed."""
    for scoreboard_id in contest_state.scoreboard_ids(tx, game):
        tx.emit(change(scoreboard_id))


def add_scoreboard(act: Act, contest: Contest) -> Scoreboard:
    """Store a scoreboard for a contest in the actor's chat, with a secret token for its link."""
    return act.tx.add(
        Scoreboard(contest_id=contest.id, chat_id=act.chat.id, topic=act.topic, token=new_token())
    )


def new_token() -> str:
    return LINK_MARK + secrets.token_hex(12)
