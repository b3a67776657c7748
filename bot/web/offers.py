"""The code that finds the games which an open Mini App page may offer its player.

If a player taps a game's link while the app is already open, some Telegram clients only bring the
app to the front ("raise" it), and drop the link. The bot is not told of the tap either, so it sends
the page a list of the games that the player may have meant to open.
"""

from bot.base.clock import HOUR
from bot.engine import targets
from bot.play import contest_state, membership, rules
from bot.play.act import Act, Context
from bot.play.refusals import ContestOver
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import dotted, plain
from bot.web.readers import Reader
from bot.web.view_types import Offer
from storage import queries
from storage.schema import (
    Chat,
    Contest,
    Credit,
    Deal,
    Entrant,
    Game,
    Member,
    Player,
    Scoreboard,
    Seat,
)
from storage.transaction import NULL, Transaction

# Offers come from this many of a player's groups, and from this many links that they followed.
MOST_GROUPS = 8
MOST_LINKS = 3
# At most this many unfinished games are offered, the most recently played first.
MOST_GAMES = 3
# At most this many of a group's topics are searched for a running board, the newest first.
MOST_TOPICS = 20
# A group's board is offered for this long after its last slide, or the player's last tap there.
BOARD_LASTS = HOUR


def memberships(tx: Transaction, player_id: int, most: int = MOST_GROUPS) -> list[Member]:
    """Return a player's memberships of the groups in which they were seen most recently.

    Groups in which the player is only a guest are left out, since a guest may merely have been
    forwarded a link.
    """
    members = tx.all(Member, player_id=player_id, guest_of=NULL)
    return sorted(members, key=lambda member: member.present_at or 0, reverse=True)[:most]


def open_memberships(tx: Transaction, player: Player, most: int = MOST_GROUPS) -> list[Member]:
    """Return those of a player's `memberships` whose groups have not barred them."""
    return [
        member
        for member in memberships(tx, player.id, most)
        if not membership.is_barred(tx, player.telegram_id, member.chat_id)
    ]


def joined_rounds(tx: Transaction, player_id: int) -> list[Scoreboard]:
    """Return the scoreboard of the current round in each of a player's latest matches."""
    return [
        scoreboard
        for entrant in reversed(tx.latest(Entrant, MOST_LINKS, player_id=player_id))
        if entrant.is_taking_part
        for race in tx.all(Contest, match_id=entrant.match_id, is_closed=False)
        for scoreboard in tx.all(Scoreboard, contest_id=race.id)
    ]


def group_boards(context: Context, members: list[Member]) -> list[Game]:
    """Return the boards that have lately been in play in the groups of these memberships."""
    return [
        game
        for member in members
        for game in queries.latest_games(context.tx, member.chat_id, "playing", MOST_TOPICS)
        if context.now < max(game.touched_at, member.present_at or 0) + BOARD_LASTS
    ]


def is_own_board(tx: Transaction, game: Game, player_id: int) -> bool:
    """Tell whether a player has started a group's board, or is in its turn queue."""
    has_seat = tx.find(Seat, game_id=game.id, player_id=player_id) is not None
    return game.starter_id == player_id or has_seat


def find(context: Context, player_id: int, reader: Reader) -> list[Offer]:
    """Return offers of the games whose links a player may have tapped, the likeliest first.

    Races come first, then unfinished games, and then the daily puzzle. No offer reveals a picture
    or a board.
    """
    tx = context.tx
    player = tx.find(Player, id=player_id)
    if player is None or (private := tx.find(Chat, telegram_id=player.telegram_id)) is None:
        return []
    members = open_memberships(tx, player)
    chat_ids = [private.id, *(member.chat_id for member in members)]
    contests = _contests(context, reader, player, chat_ids)
    races = [offer for contest, offer in contests if not rules.is_daily(contest)]
    dailies = [offer for contest, offer in contests if rules.is_daily(contest)]
    return [*races, *_games(context, reader.say, player_id, private, members), *dailies]


def scoreboard_of_race(act: Act, race_id: int) -> Scoreboard:
    """Return the scoreboard of a race in the actor's chat, or refuse if the race is not there."""
    if scoreboard := act.tx.find(Scoreboard, contest_id=race_id, chat_id=act.chat.id):
        return scoreboard
    raise ContestOver


def _contests(
    context: Context, reader: Reader, player: Player, chat_ids: list[int]
) -> list[tuple[Contest, Offer]]:
    """Return an offer for each contest that a player could enter, with the newest first.

    The contests are those in the given chats, and those whose links the player has followed.
    """
    tx = context.tx
    followed = [
        scoreboard
        for credit in tx.latest(Credit, MOST_LINKS, player_id=player.id)
        if not (credit.is_paid or credit.is_struck)
        and not membership.is_barred(tx, player.telegram_id, credit.chat_id)
        for scoreboard in tx.all(Scoreboard, contest_id=credit.contest_id, chat_id=credit.chat_id)
    ]
    held = {each.id: each for each in [*followed, *joined_rounds(tx, player.id)]}
    in_chats = [
        each for chat_id in chat_ids for each in queries.open_scoreboards(tx, chat_id, context.now)
    ]
    others = sorted(in_chats, key=lambda scoreboard: scoreboard.id, reverse=True)
    in_lobby = contest_state.scoreboard_of(tx, reader.target)
    found: dict[int, tuple[Contest, Offer]] = {}
    for scoreboard in [*held.values(), *others]:
        contest = tx.get(Contest, scoreboard.contest_id)
        if contest.id in found or (in_lobby and in_lobby.contest_id == contest.id):
            continue
        if _may_enter(context, player, contest):
            is_own = scoreboard.id in held or contest.starter_id == player.id
            found[contest.id] = contest, _contest_offer(reader.say, contest, scoreboard, is_own)
    return list(found.values())


def _may_enter(context: Context, player: Player, contest: Contest) -> bool:
    """Tell whether to offer a contest, which must be taking players and be new to this player.

    An entrant of a match is offered only its first round, before that round opens, and only while
    they are taking part. Calls tell them of everything after that.
    """
    tx = context.tx
    if entrant := tx.find(Entrant, match_id=contest.match_id, player_id=player.id):
        return entrant.is_taking_part and contest.round == 1 and rules.is_waiting(contest)
    has_game = tx.find(Game, starter_id=player.id, contest_id=contest.id) is not None
    return rules.takes_players(contest, context.now) and not has_game


def _contest_offer(say: Language, contest: Contest, scoreboard: Scoreboard, is_own: bool) -> Offer:
    """Return the offer of a contest. `is_own` says that the player is known to hold its link.

    Without `is_own`, a race's offer leaves out the link's secret token, because the player may have
    left the group without the bot noticing.
    """
    if rules.is_daily(contest):
        text = say("Today’s daily puzzle is ready")
        target: str | None = targets.write(targets.DailyTarget())
    else:
        text = say("🏁 Your race is ready") if is_own else say("🏁 There’s a race in your group")
        target = None
    if is_own:
        target = targets.write(targets.ScoreboardTarget(scoreboard.token))
    # All rounds of a match share an offer key, so that a player need dismiss the offer only once.
    name = f"match {contest.match_id}" if contest.match_id else f"contest {contest.id}"
    return Offer(f"{name} {is_own}", plain(text), is_own, target, None if target else contest.id)


def _games(
    context: Context, say: Language, player_id: int, private: Chat, members: list[Member]
) -> list[Offer]:
    """Return an offer for each of the latest unfinished games in a player's chats."""
    tx = context.tx
    found = [
        (game, offer)
        for game in tx.all(Game, chat_id=private.id, status="playing")
        if (offer := _private_offer(context, say, game))
    ]
    found += [
        (game, _board_offer(tx, say, game, player_id)) for game in group_boards(context, members)
    ]
    found.sort(key=lambda pair: pair[0].touched_at, reverse=True)
    return [offer for _, offer in found[:MOST_GAMES]]


def _private_offer(context: Context, say: Language, game: Game) -> Offer | None:
    """Return the offer of a player's private game.

    The offer's key changes whenever the game is played, so that a dismissed offer can appear again.
    Return None for an attempt at a contest that is over, and for a match's round, which a call
    announces instead.
    """
    contest = context.tx.find(Contest, id=game.contest_id)
    if contest is None or game.is_practice:
        deal = context.tx.get(Deal, game.deal_id)
        name = dotted(wording.title(say, deal.picture_name), wording.grid(deal.size))
    elif contest.match_id or not rules.can_rank(contest, context.now):
        return None
    else:
        name = say("Daily puzzle") if rules.is_daily(contest) else say("Race")
    target = targets.write(targets.GameTarget(game.id))
    text = plain(say("Your game is ready: {name}", name=name))
    return Offer(f"{target} {game.touched_at}", text, True, target, None)


def _board_offer(tx: Transaction, say: Language, game: Game, player_id: int) -> Offer:
    """Return the offer of a group's board. Membership is checked when the board is opened."""
    is_own = is_own_board(tx, game, player_id)
    target = targets.write(targets.GameTarget(game.id))
    text = plain(say("The shared board is ready."))
    return Offer(f"{target} {is_own}", text, is_own, target, None)
