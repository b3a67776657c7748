"""The functions that build the Mini App's views of a contest's standings and of a match."""

from bisect import bisect_left
from functools import cache

from bot.base.clock import MINUTE
from bot.engine import targets
from bot.play import contest_state, race_state, standings, state
from bot.play.act import Context
from bot.puzzle.notation import read_board
from bot.texts import matches as match_texts
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import lines, plain
from bot.web import offers, view_types
from bot.web.readers import MOST_NAMED, Reader, name_for
from bot.web.view_types import Call, CallView, RivalsView
from storage import listings
from storage.schema import Contest, Entrant, Game, Match, Player, Scoreboard
from storage.transaction import Transaction

# These limit how many entrants are listed in a match's standings, and in the call at its end.
MOST_LEADERS = 5
MOST_ON_PODIUM = 3
# A contest's table has this many rows on each side of the reader's own.
NEIGHBOURS = 2
# A call is looked for in this many of the matches that a player has joined, the latest first.
RECENT_MATCHES = 5
# The page is sent the ids of this many of the player's latest matches, so that it can notice when
# one of them has been deleted.
KNOWN_MATCHES = 50
# The call that announces a match's end is shown for this long after the end.
NEWS_LASTS = 5 * MINUTE
BY_URGENCY: tuple[race_state.Part, ...] = ("playing", "waiting", "dropped", "over")


def rivals(context: Context, scoreboard_id: int, readers: list[Reader]) -> list[RivalsView]:
    """Return the standings on a contest's scoreboard, as each person in `readers` should see them.

    The rows show each player's progress, but no boards. However many have entered, a reader gets
    one screenful: the top of the table, the first few who are still playing, and the rows around
    the reader's own.
    """
    tx = context.tx
    if (scoreboard := tx.find(Scoreboard, id=scoreboard_id)) is None:
        return [RivalsView(0, [], None, may_end=False, may_rematch=False) for _ in readers]
    contest = tx.get(Contest, scoreboard.contest_id)
    order = listings.order(tx, contest_state.table_of(tx, scoreboard), listings.WHOLE)
    shown = _rows_shown(order, readers)
    needed = [order[index] for index in set[int]().union(*shown)]
    games = tx.by_id(Game, (line.game_id for line in needed))
    players = tx.by_id(Player, (line.player_id for line in needed))
    taking_part = {each.player_id for each in contest_state.entrants_taking_part(tx, contest)}
    are_all_done = race_state.are_all_done(tx, contest)
    is_over = contest_state.latest_round(tx, contest).is_closed

    @cache
    def row(say: Language, index: int) -> view_types.Rival:
        """Return one player's row of the standings. It is built only once for each language."""
        line = order[index]
        game = games[line.game_id]
        return view_types.Rival(
            index=index,
            game=game.id,
            player=game.starter_id,
            name=name_for(say, players, game.starter_id),
            status=game.status,
            placed=read_board(game.board).placed,
            moves=game.moves,
            place=listings.place_in(order, line) if line.position in listings.RANKED else None,
            time=state.time_taken(game) if game.status == "won" else None,
        )

    @cache
    def match(say: Language, is_joined: bool) -> view_types.Match | None:
        return _match(tx, say, contest, is_joined)

    def table(reader: Reader, indexes: list[int]) -> RivalsView:
        """Return the standings as one person is shown them, with the rows at these indexes."""
        # On PostgreSQL, a game may have been deleted since the order was read.
        rows = [row(reader.say, index) for index in indexes if order[index].game_id in games]
        is_starter = reader.player_id == contest.starter_id
        return RivalsView(
            count=len(order),
            rows=rows,
            match=match(reader.say, reader.player_id in taking_part),
            may_end=is_starter and are_all_done,
            may_rematch=is_starter and (are_all_done or is_over),
        )

    return list(map(table, readers, shown))


def _rows_shown(order: list[listings.Line], readers: list[Reader]) -> list[list[int]]:
    """Return, for each reader, the indexes of the lines in a table that they are shown."""
    playing, out = (bisect_left(order, (start,)) for start in (listings.PLAYING, listings.OUT))
    for_all = {*range(MOST_NAMED), *range(playing, out)[:MOST_NAMED]}
    index_by_player = {line.player_id: index for index, line in enumerate(order)}

    def shown_to(reader: Reader) -> list[int]:
        own = index_by_player.get(reader.player_id, 0)
        chosen = for_all.union(range(own - NEIGHBOURS, own + NEIGHBOURS + 1))
        return sorted(index for index in chosen if 0 <= index < len(order))

    return list(map(shown_to, readers))


def match_for(tx: Transaction, reader: Reader, race: Contest) -> view_types.Match | None:
    """Return a race's match as one person should see it, or None if the race is in no match."""
    return _match(tx, reader.say, race, race_state.is_taking_part(tx, race, reader.player_id))


def _match(
    tx: Transaction, say: Language, race: Contest, is_joined: bool
) -> view_types.Match | None:
    """Return the standings and latest round of the match (series of races) that includes `race`.

    `is_joined` says whether the reader is taking part. None means that the race is in no match.
    """
    if (match := tx.find(Match, id=race.match_id)) is None:
        return None
    latest = contest_state.latest_round(tx, race)
    leaders = standings.of_match(tx, match.id)[:MOST_LEADERS]
    taking_part = contest_state.entrants_taking_part(tx, race)
    return view_types.Match(
        id=match.id,
        title=round_title(say, race, match),
        standings=[wording.place_row(tx, say, place).striptags() for place in leaders],
        joined=len(taking_part),
        is_joined=is_joined,
        opens_at=latest.opens_at,
        next=_later_round_target(tx, race, latest),
        is_over=latest.is_closed,
    )


def _later_round_target(tx: Transaction, race: Contest, latest: Contest) -> str | None:
    """Return the target of a match's latest round, or None if that is `race` or has closed."""
    if latest.id == race.id or latest.is_closed:
        return None
    scoreboard = tx.find(Scoreboard, contest_id=latest.id)
    return targets.write(targets.ScoreboardTarget(scoreboard.token)) if scoreboard else None


def call(context: Context, player_id: int, readers: list[Reader]) -> list[CallView]:
    """Return the news for each of a player's open pages: their match's call, and games to offer.

    Of several matches, the one with the most urgent news is chosen.
    """
    tx = context.tx
    entrants = tx.latest(Entrant, KNOWN_MATCHES, player_id=player_id)
    joined = [
        (entrant, race)
        for entrant in entrants[:RECENT_MATCHES]
        if (race := tx.find(Contest, match_id=entrant.match_id))
    ]
    going = [each.match_id for each, race in joined if each.is_taking_part and not race.is_closed]

    def view(reader: Reader) -> CallView:
        say, offered = reader.say, offers.find(context, player_id, reader)
        calls = [found for entrant, race in joined if (found := _call(context, say, entrant, race))]
        first = min(calls, key=lambda found: BY_URGENCY.index(found.part), default=None)
        return CallView(first, [each.match_id for each in entrants[::-1]], going, offered)

    return [view(reader) for reader in readers]


def _call(context: Context, say: Language, entrant: Entrant, race: Contest) -> Call | None:
    """Return the news that one match has for a player, or None if it has none.

    `race` is the match's latest round. There is no news if the start is still far off, if the
    player has left the match, or while they wait for others to finish.
    """
    tx = context.tx
    match, last_call_at = tx.get(Match, entrant.match_id), None
    if (scoreboard := tx.find(Scoreboard, contest_id=race.id)) is None:
        return None
    part, text = race_state.part_of(entrant, race), round_title(say, race, match)
    target: str | None = targets.write(targets.ScoreboardTarget(scoreboard.token))
    match part:
        case "waiting":
            has_news = match.was_called
        case "playing":
            games = tx.all(Game, starter_id=entrant.player_id, contest_id=race.id)
            has_news = not games or games[0].status == "playing"
            last_call_at = race_state.last_call_for(games[0], race) if games else race.last_call_at
        case "left":
            has_news = False
        case "dropped":
            has_news, text = True, plain(match_texts.dropped(say))
        case "over":
            has_news, target = context.now < race.ends_at + NEWS_LASTS, None
            leaders = standings.of_match(tx, match.id)[:MOST_ON_PODIUM] if has_news else []
            rows = (wording.place_row(tx, say, place) for place in leaders)
            result = lines(match_texts.ending(say, race, match), *rows)
            text = "\n".join(line.striptags() for line in result.splitlines())
    return Call(match.id, part, text, race.opens_at, last_call_at, target) if has_news else None


def round_title(say: Language, race: Contest, match: Match) -> str:
    """Return the name of a match's round, such as "Round 2 of 3". A lone round is a "Race"."""
    return plain(wording.round_name(say, race, match) if match.rounds > 1 else say("Race"))
