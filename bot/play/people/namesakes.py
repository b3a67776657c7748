"""Tells apart the players who have the same first name and play in the same group or race.

Telegram gives a person's last name only when that person acts. So namesakes are first marked with
`needs_tag`, and each gets a tag at their next action.
"""

from bot.play.contests import rules
from bot.play.people import tags
from bot.play.points import payouts
from storage import queries
from storage.schema import Member, Player
from storage.transaction import Transaction

# Namesakes are looked for in this many of a player's latest groups, and of their latest contests.
MOST_PLACES = 10
# In each group or race, namesakes are looked for among this many players. That limits the cost of
# joining a large one, though some namesakes there are then not told apart.
MOST_FELLOWS = 100


def choose_tag(tx: Transaction, player_id: int, last_name: str) -> Player:
    """Give a player the best tag that none of their namesakes has, and return their row.

    A player who has no namesake gets no tag.
    """
    player = tx.get(Player, player_id)
    taken = {other.tag for other in _namesakes(tx, player)}
    tag = next(each for each in tags.candidates(last_name) if each not in taken) if taken else ""
    if tag != player.tag:
        for member in tx.all(Member, player_id=player.id):
            payouts.redraw_for(tx, member.chat_id, player.id)
    return tx.change(player, tag=tag, needs_tag=False)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def note_namesakes(tx: Transaction, player_id: int) -> Player:
    """Mark a player and their namesakes as needing tags, unless tags already tell them apart.

    Call this when the player changes their name or joins a group or a race. The player's updated
    row is returned.
    """
    player = tx.get(Player, player_id)
    others = _namesakes(tx, player)
    for other in others:
        if not (other.tag or other.needs_tag):
            tx.change(other, needs_tag=True)
    is_told_apart = player.tag and all(other.tag != player.tag for other in others)
    return tx.change(player, needs_tag=True) if others and not is_told_apart else player


def note_gone(tx: Transaction, player: Player) -> None:
    """Have the tags of a player's namesakes chosen again, as the player is about to be deleted.

    A namesake may then get a shorter tag, or none.
    """
    for other in _namesakes(tx, player):
        tx.change(other, needs_tag=True)


def _namesakes(tx: Transaction, player: Player) -> list[Player]:
    """Return the others who have a player's first name and share a group or a race, in id order."""
    found = []
    for member in tx.latest(Member, MOST_PLACES, player_id=player.id):
        found += queries.named_in_group(tx, member.chat_id, player.name, MOST_FELLOWS)
    for contest in queries.latest_contests(tx, player.id, MOST_PLACES):
        if not rules.is_daily(contest):
            found += queries.named_in_race(tx, contest.id, player.name, MOST_FELLOWS)
    by_id = {other.id: other for other in found if other.id != player.id}
    return [by_id[player_id] for player_id in sorted(by_id)]
