"""Describes the result of a won game, in the same words for the chat and the app."""

from datetime import timedelta, tzinfo
from urllib.parse import quote, urlencode

from markupsafe import Markup

from bot.play import (
    calendar,
    card_state,
    contest_state,
    membership,
    records,
    rules,
    standings,
    state,
)
from bot.play.act import Context
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import dotted, lines, name_of, plain, quoted
from storage import listings, queries
from storage.listings import Table
from storage.schema import Assist, Chat, Contest, Credit, Deal, Game, Match, Scoreboard, Share
from storage.transaction import Transaction

# A result names at most this many of a shared game's players, or of a challenge's.
MOST_CONTRIBUTORS = 15
MOST_CHALLENGERS = 5
# Several players can share first place in a match, and at most this many are named.
MOST_WINNERS = 3
# The result of a daily puzzle gives the player's place in at most this many of their groups.
MOST_GROUPS = 3


def time_of(say: Language, game: Game) -> str | None:
    """Format the time that a won game took, or return None if that time is unknown."""
    time = state.time_taken(game)
    return None if time is None else say.duration(time)


def in_table(say: Language, game: Game, contest: Contest) -> list[str | None]:
    """Return a won game's moves and time, beginning with the one by which its contest ranks."""
    time, moves = time_of(say, game), wording.moves(say, game.moves)
    match rules.of(contest).ranks_by:
        case "time":
            return [time, moves]
        case "moves":
            return [moves, time]


def notes(context: Context, say: Language, game: Game, chat: Chat) -> list[Markup]:
    """Return the lines of detail for a won game's result: its points, personal
    bests, place and challengers.
    """
    tx = context.tx
    contest = tx.find(Contest, id=game.contest_id)
    found: list[Markup | None]
    if challenge := state.challenge_of(tx, game):
        found = [_compare(tx, say, [tx.get(Game, challenge.rival_id), game])]
    elif contest and rules.kind_of(contest) == "sent" and game.is_first_attempt:
        return _on_card(context, say, game, contest)
    else:
        found = _earnings(context, say, game, chat, contest)
    found.append(_why_no_time(say, game))
    if contest:
        found += _contest_lines(context, say, game, contest, context.zone_in(chat))
    found.append(challengers(tx, say, game))
    return [line for line in found if line]


def _on_card(context: Context, say: Language, game: Game, race: Contest) -> list[Markup]:
    """Return the lines that compare a win on a card with the sender's win and the best wins."""
    tx = context.tx
    card = card_state.card_of(tx, game)
    best = [
        line.game_id for line in listings.order(tx, Table(race.id), listings.RANKED, MOST_WINNERS)
    ]
    games = tx.by_id(Game, [card.win_id if card else None, *best, game.id])
    first = say("You’re the first to solve it!") if game.id in best else None
    compared = (
        _compare(tx, say, sorted(games.values(), key=lambda each: each.id))
        if len(games) > 1
        else first
    )
    place = None if game.id in best else _place_line(context, say, game, race)
    return [line for line in (compared, place) if line]


def _earnings(
    context: Context, say: Language, game: Game, chat: Chat, contest: Contest | None
) -> list[Markup | None]:
    """Return the lines that name the points and personal bests of a win, or say why it has none.

    Points are named only where there are other players to compare with: in a group, and in a race.
    A daily puzzle's points are given by `_group_lines` instead.
    """
    tx = context.tx
    deal = tx.get(Deal, game.deal_id)
    shares = tx.all(Share, game_id=game.id)
    points = {share.player_id: share.points for share in shares}
    earned: list[Markup | None]
    if chat.is_group:
        why = None if chat.is_venue else _why_no_points(say, game, deal)
        earned = [why, _contributors(tx, say, game, points)]
    elif assist := tx.find(Assist, deal_id=game.deal_id, player_id=game.mover_id):
        by_pasting = say("💡 Assisted: you pasted its position")
        earned = [by_pasting if assist.is_pasted else say("💡 Assisted by hints")]
    elif contest and rules.kind_of(contest) == "race":
        gain = wording.points(say, sum(points.values())) if points else None
        gain = gain or _points_so_far(context, say, game, contest)
        earned = [gain or _why_no_points(say, game, deal), _records_held(tx, say, game, deal)]
    elif deal.is_pasted:
        earned = [say("A pasted position sets no records")]
    elif game.earns_nothing:
        earned = [say("Practice sets no records")]
    else:
        earned = [_records_held(tx, say, game, deal)]
    if any(share.is_capped for share in shares):
        earned.append(
            say("Playing alone earns at most {most} points a day here", most=standings.MOST_ALONE)
        )
    return earned


def _why_no_time(say: Language, game: Game) -> Markup | None:
    """Return the reason why a won game has no time, or None if it has one."""
    if state.time_taken(game) is not None:
        return None
    if not game.is_time_unknown:
        return say("No time: the moves arrived all at once")
    if game.has_backlog:
        return say("No time: some moves were made offline")
    return say("No time: my clock was reset during the game")


def _records_held(tx: Transaction, say: Language, game: Game, deal: Deal) -> Markup:
    """Return a line of text that names the personal bests which a won game holds.

    The line is empty if the game holds none.
    """
    is_best, is_fastest = records.records_held(tx, game, deal)
    return dotted(
        say("🏅 Your closest to par") if is_best else None,
        say("⚡ Your fastest") if is_fastest else None,
    )


def challengers(tx: Transaction, say: Language, game: Game) -> Markup | None:
    """Format a ranking that compares a won game's move count with those of its best challengers.

    The result is None if no challenger has solved the puzzle.
    """
    best = queries.best_challengers(tx, game.id, MOST_CHALLENGERS) if game.token else []
    return _compare(tx, say, [game, *best]) if best else None


def _compare(tx: Transaction, say: Language, games: list[Game]) -> Markup:
    """Format a ranking of the won games of a challenge or a card, the sender's among them.

    Wins without help come before those with help, which is named. Then the fewest moves come first.
    """
    helps = {game.id: _help_had(tx, say, game) for game in games}

    def merit(game: Game) -> tuple[bool, int]:
        return bool(helps[game.id]), game.moves

    best = min(map(merit, games))
    rows = (
        Markup("{}{}: {}").format(
            "🏆 " if merit(game) == best else "",
            name_of(tx, say, game.starter_id),
            dotted(wording.moves(say, game.moves), helps[game.id]),
        )
        for game in sorted(games, key=merit)
    )
    return lines(*rows)


def _help_had(tx: Transaction, say: Language, game: Game) -> Markup:
    """Name the help that a won game's player had on its deal, or return an empty text."""
    return dotted(
        say("💡 assisted") if state.is_assisted(tx, game.deal_id, game.starter_id) else None,
        say("🔄 not the first try") if queries.is_retry(tx, game.id) else None,
    )


def hint_mark(tx: Transaction, game: Game, player_id: int | None) -> str:
    """Return a 💡 to show beside a player who took a hint on a game's deal, or "" if
    they took none.
    """
    return " 💡" if state.is_assisted(tx, game.deal_id, player_id) else ""


def daily_summary(say: Language, game: Game, deal: Deal, daily: Contest) -> Markup:
    """Return the line in which a player shares their daily puzzle's result, without its deal."""
    return dotted(
        wording.daily_title(say, daily),
        wording.moves(say, game.moves),
        time_of(say, game),
        wording.star_row(game, deal),
    )


def share_url(link: str, text: str) -> str:
    """Return the address at which Telegram asks in which chat to share a link and a text."""
    fields = {"url": link, "text": plain(text)}
    return f"https://t.me/share/url?{urlencode(fields, quote_via=quote)}"


def _points_so_far(context: Context, say: Language, game: Game, race: Contest) -> Markup | None:
    """Return a line of text that says how many points a won game would earn if its race ended now.

    The result is None if that is nothing.
    """
    scoreboards = context.tx.all(Scoreboard, contest_id=race.id, is_paid_out=False)
    points = sum(standings.points_of(context, scoreboard, game) for scoreboard in scoreboards)
    return say("{points} so far", points=wording.points(say, points)) if points else None


def _why_no_points(say: Language, game: Game, deal: Deal) -> Markup | None:
    """Return the reason why solving a game earns no points, or None if nothing prevents it."""
    if deal.is_pasted:
        return say("A pasted position earns no points")
    if game.earns_nothing:
        return say("Practice earns no points or place")
    if deal.level != "easy":
        return None
    if game.contest_id:
        return say("On easy, only beating a rival earns points")
    return say("Easy boards earn no points")


def _contributors(tx: Transaction, say: Language, game: Game, points: dict[int, int]) -> Markup:
    """List who solved a shared board, each with their moves and their points.

    `points` is by player id. If the players are too many to name, those who earned most are named,
    even if all their slides were undone.
    """

    def points_of(player_id: int | None) -> int:
        return 0 if player_id is None else points.get(player_id, 0)

    moves = state.moves_by_player(tx, game)
    players = [player_id for player_id, _ in moves.most_common()]
    players += [player_id for player_id in points if player_id not in moves]
    shown = sorted(players, key=points_of, reverse=True)[:MOST_CONTRIBUTORS]
    parts = [
        Markup("{}: {}{}{}").format(
            name_of(tx, say, player_id),
            moves[player_id],
            f" (+{points[player_id]})" if player_id in points else "",
            hint_mark(tx, game, player_id),
        )
        for player_id in players
        if player_id in shown
    ]
    if others := [player_id for player_id in players if player_id not in shown]:
        rest = say("and {count} more", count=len(others))
        if their_points := sum(map(points_of, others)):
            rest += f" (+{their_points})"
        parts.append(rest)
    return dotted(*parts)


def _match_lines(context: Context, say: Language, game: Game, match: Match) -> list[Markup]:
    """Return the lines of text that give a player's place in a match, and its
    winners once it is over.

    There are none while a round is being played.
    """
    tx = context.tx
    places = standings.of_match(tx, match.id)
    latest = tx.all(Contest, match_id=match.id)[-1]
    own = next((each.place for each in places if each.player_id == game.starter_id), None)
    found = []
    if latest.is_closed:
        if own:
            found.append(say("In the match: {place} of {all}", place=own, all=len(places)))
        winners = [each.player_id for each in places if each.place == 1]
        for player_id in winners[:MOST_WINNERS]:
            found.append(say("🏆 {name} won the match", name=name_of(tx, say, player_id)))
    elif own and rules.is_waiting(latest):
        found.append(say("In the match: {place} of {all} so far", place=own, all=len(places)))
    return found


def _contest_lines(
    context: Context, say: Language, game: Game, contest: Contest, zone: tzinfo
) -> list[Markup | None]:
    """Return the lines of text that tell a player how their won game stands in its contest.

    They give the game's place, and then the contest's winner or the time of the next puzzle.
    """
    tx = context.tx
    rank = _place_line(context, say, game, contest)
    match = tx.find(Match, id=contest.match_id)
    if match and match.rounds > 1:
        return [
            dotted(wording.round_name(say, contest, match), rank),
            *_match_lines(context, say, game, match),
        ]
    if not rules.is_daily(contest) or game.starter_id is None:
        best = (
            listings.order(tx, Table(contest.id), listings.RANKED, 1) if contest.is_closed else []
        )
        if not best:
            return [rank]
        return [rank, say("🥇 {name} won", name=name_of(tx, say, best[0].player_id))]
    solved = records.solved_days(tx, game.starter_id)
    streak = records.streak(solved, calendar.day_of(context.now, context.zone))
    return [
        *_group_lines(context, say, game, contest),
        rank,
        wording.streak_line(say, streak) if streak else None,
        _next_puzzle(context, say, game, contest, zone),
    ]


def _group_lines(context: Context, say: Language, game: Game, daily: Contest) -> list[Markup]:
    """Return the lines that give a daily puzzle's place and points in each of the player's groups.

    If the player is in the tables of cards, only the first gets a line, since lines for several
    cards could not be told apart.
    """
    tx = context.tx
    scoreboards = [] if game.score is None else contest_state.group_scoreboards(tx, game)
    chats = tx.by_id(Chat, [each.chat_id for each in scoreboards])
    on_cards = [each for each in scoreboards if chats[each.chat_id].is_venue]
    in_groups = [each for each in scoreboards if not chats[each.chat_id].is_venue]
    found: list[Markup] = []
    for scoreboard in [*in_groups[:MOST_GROUPS], *on_cards[:1]]:
        where = _where(tx, say, game, chats[scoreboard.chat_id], is_first=not found)
        credit = tx.find(
            Credit, contest_id=daily.id, chat_id=scoreboard.chat_id, player_id=game.starter_id
        )
        ranked = contest_state.place(tx, Table(daily.id, scoreboard.chat_id), game.starter_id)
        if ranked is None or (credit and credit.is_struck):
            found.append(say("An admin removed this result {where}", where=where))
            continue
        place, finishers = ranked
        points = standings.points_of(context, scoreboard, game)
        gain = wording.points(say, points) if points else None
        if gain and rules.can_rank(daily, context.now):
            gain = say("{points} so far", points=gain)
        rank = say("Place {place} of {all} {where}", place=place, all=finishers, where=where)
        found.append(lines(rank, gain))
    if others := len(in_groups[MOST_GROUPS:]):
        found.append(say.plural("Also in {n} more group", "Also in {n} more groups", others))
    return found


def _where(tx: Transaction, say: Language, game: Game, chat: Chat, is_first: bool) -> Markup:
    """Return the words that say in which chat's table a daily puzzle's game has its place.

    A group is named only to its members, since a guest may have come by a forwarded link.
    """
    if chat.is_venue:
        return say("on the card")
    if chat.title and game.starter_id and membership.is_member(tx, chat.id, game.starter_id):
        return say("in “{group}”", group=quoted(chat.title))
    return say("in your group") if is_first else say("in another group")


def _next_puzzle(
    context: Context, say: Language, game: Game, daily: Contest, zone: tzinfo
) -> Markup | None:
    """Return the line that says when the puzzle after a daily comes, or that it is ready.

    The result is None if the player has solved that puzzle, or if its own day is over.
    """
    tx = context.tx
    if context.now < daily.ends_at:
        return say("Next puzzle {when}", when=wording.when(say, daily.ends_at, zone))
    if not rules.can_rank(daily, context.now):
        return None
    following = contest_state.daily_of(tx, rules.date_of(daily) + timedelta(1))
    played = tx.all(Game, starter_id=game.starter_id, contest_id=following.id) if following else []
    return None if any(each.status == "won" for each in played) else say("The next puzzle is ready")


def _place_line(context: Context, say: Language, game: Game, contest: Contest) -> Markup | None:
    """Return a line of text that gives a won game's place among all its contest's players, or says
    why it is unranked.

    The result is None for a practice game.
    """
    if game.is_practice:
        return None
    if (ranked := contest_state.place(context.tx, Table(contest.id), game.starter_id)) is None:
        return _why_unranked(context.tx, say, game, contest)
    place, finishers = ranked
    is_final = not rules.can_rank(contest, context.now)
    match rules.of(contest).scope:
        case "one_chat" if is_final:
            return say("Place {place} of {all}", place=place, all=finishers)
        case "one_chat":
            return say("Place {place} of {all} so far", place=place, all=finishers)
        case "every_chat" if is_final:
            return say("Place {place} of {all} among everyone", place=place, all=finishers)
        case "every_chat":
            return say("Place {place} of {all} among everyone so far", place=place, all=finishers)


def _why_unranked(tx: Transaction, say: Language, game: Game, contest: Contest) -> Markup:
    """Return the reason why a won first attempt at a contest has no place."""
    if tx.find(Credit, contest_id=contest.id, player_id=game.starter_id, is_struck=True):
        return say("Unranked: an admin removed this result")
    if rules.is_daily(contest):
        return say("Unranked: solved after time was up")
    if game.touched_at < rules.ranks_until(contest) and state.time_taken(game) is None:
        if game.is_time_unknown:
            return say("Unranked: races rank by time, and this game has none")
        return say("Unranked: solved too fast to be real")
    # These texts don't say that time was up, because a race can be ended early.
    match = tx.find(Match, id=contest.match_id)
    if match and match.rounds > 1:
        return say("Unranked: solved after the round had ended")
    return say("Unranked: solved after the race had ended")
