"""What a won game came to, in the same words for the chat and the app."""

from collections.abc import Callable
from datetime import tzinfo
from urllib.parse import quote, urlencode

from markupsafe import Markup

from bot.play import CHALLENGE_MARK, calendar, contest_state, records, rules, standings, state
from bot.play.act import Context
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import dotted, lines, name_of, plain
from storage import queries
from storage.schema import Challenge, Chat, Contest, Credit, Deal, Game, Match, Scoreboard, Share
from storage.transaction import Transaction

MOST_CONTRIBUTORS = 15
MOST_CHALLENGERS = 5


def time_of(say: Language, game: Game) -> str | None:
    time = state.time_taken(game)
    return None if time is None else say.duration(time)


def notes(context: Context, say: Language, game: Game, chat: Chat) -> list[Markup]:
    tx, deal = context.tx, context.tx.get(Deal, game.deal_id)
    shares, contest = tx.all(Share, game_id=game.id), tx.find(Contest, id=game.contest_id)
    points = {share.player_id: share.points for share in shares}
    is_best, is_fastest = records.records_held(tx, game, deal)
    held = dotted(
        say("🏅 Your closest to par") if is_best else None,
        say("⚡ Your fastest") if is_fastest else None,
    )
    earned: list[Markup | None]
    if chat.is_group:
        earned = [_why_no_points(say, game, deal), _contributors(tx, say, game, points)]
    elif state.is_assisted(tx, game.deal_id, game.mover_id):
        earned = [say("💡 Assisted by hints")]
    else:
        gain = wording.points(say, sum(points.values())) if points else None
        gain = gain or (_points_so_far(context, say, game, contest) if contest else None)
        earned = [gain or _why_no_points(say, game, deal), held]
    if game.is_time_unknown:
        earned.append(say("No time: my clock was reset during the game"))
    if any(share.is_capped for share in shares):
        earned.append(say("Playing alone earns {most} a day here", most=standings.MOST_ALONE))
    challenge = state.challenge_of(tx, game)
    if challenge:
        earned = [_compare(tx, say, tx.get(Game, challenge.rival_id), [challenge])]
    zone = context.zone_in(chat)
    ranked = _contest_lines(context, say, game, contest, zone) if contest else []
    return list(filter(None, [*earned, *ranked, challengers(tx, say, game)]))


def challengers(tx: Transaction, say: Language, game: Game) -> Markup | None:
    best = queries.best_challengers(tx, game.id, MOST_CHALLENGERS) if game.token else []
    return _compare(tx, say, game, best) if best else None


def _compare(tx: Transaction, say: Language, rival: Game, attempts: list[Challenge]) -> Markup:
    scores = [
        (rival.moves, rival.starter_id),
        *((each.moves or 0, each.player_id) for each in attempts),
    ]
    scores.sort(key=lambda score: score[0])
    named = (
        Markup("{}{}: {}{}").format(
            "🏆 " * (moves == scores[0][0]),
            name_of(tx, say, player_id),
            wording.moves(say, moves),
            " 💡" * state.is_assisted(tx, rival.deal_id, player_id),
        )
        for moves, player_id in scores
    )
    return lines(*named)


def invitation(say: Language, game: Game, deep_link: Callable[[str], str]) -> str:
    """The address at which Telegram asks for a chat to send a challenge to."""
    text = say.plural("🧩 Beat my {n} move!", "🧩 Beat my {n} moves!", game.moves)
    fields = {"url": deep_link(f"start={CHALLENGE_MARK}{game.token}"), "text": plain(text)}
    return f"https://t.me/share/url?{urlencode(fields, quote_via=quote)}"


def photo_warning(say: Language) -> Markup:
    return say("Anyone who gets the link will see your photo, and I’ll keep it for 30 days.")


def _points_so_far(context: Context, say: Language, game: Game, race: Contest) -> Markup | None:
    if rules.of(race).pays_solve_at == "win" or game.score is None:
        return None
    scoreboards = context.tx.all(Scoreboard, contest_id=race.id, is_paid_out=False)
    prizes = (
        prize for scoreboard in scoreboards for prize in standings.prizes(context, scoreboard)
    )
    points = sum(prize.points for prize in prizes if prize.game.id == game.id)
    return say("{points} so far", points=wording.points(say, points)) if points else None


def _why_no_points(say: Language, game: Game, deal: Deal) -> Markup | None:
    if deal.is_pasted:
        return say("A pasted position earns no points")
    if game.earns_nothing:
        return say("Practice earns no points or place")
    if deal.level == "easy" and game.contest_id:
        return say("On easy, only places earn points")
    return say("Easy boards earn no points") if deal.level == "easy" else None


def _contributors(tx: Transaction, say: Language, game: Game, points: dict[int, int]) -> Markup:
    """Those who earned most are the ones named, even if all their slides were undone."""
    moves = state.moves_by_player(state.counted_slides(tx, game))
    players = [player_id for player_id, _ in moves.most_common()]
    players += [player_id for player_id in points if player_id not in moves]
    shown = sorted(players, key=lambda each: -points.get(each or 0, 0))[:MOST_CONTRIBUTORS]
    named = [
        Markup("{}: {}{}{}").format(
            name_of(tx, say, player_id),
            moves[player_id],
            f" (+{points[player_id]})" if player_id in points else "",
            " 💡" * state.is_assisted(tx, game.deal_id, player_id),
        )
        for player_id in players
        if player_id in shown
    ]
    rest = (
        say("and {count} more", count=len(players) - len(shown)) if players[len(shown) :] else None
    )
    left = sum(count for player_id, count in points.items() if player_id not in shown)
    return dotted(*named, rest and rest + f" (+{left})" * bool(left))


def _match_lines(context: Context, say: Language, game: Game, match: Match) -> list[Markup | None]:
    tx, places = context.tx, standings.of_match(context.tx, match.id)
    latest = tx.all(Contest, match_id=match.id)[-1]
    own = next((each.place for each in places if each.player_id == game.starter_id), None)
    if latest.is_closed:
        winners = (name_of(tx, say, each.player_id) for each in places if each.place == 1)
        return [
            say("In the match: {place} of {all}", place=own, all=len(places)) if own else None,
            *(say("🏆 {name} won the match", name=name) for name in list(winners)[:3]),
        ]
    if rules.has_opened(latest):
        return []
    return [
        say("In the match: {place} of {all} so far", place=own, all=len(places)) if own else None,
    ]


def _contest_lines(
    context: Context, say: Language, game: Game, contest: Contest, zone: tzinfo
) -> list[Markup | None]:
    tx = context.tx
    rank: Markup | None
    if place := contest_state.place(tx, game):
        is_final = not rules.can_rank(contest, context.now)
        text = N_("Place {place} of {all}") if is_final else N_("Place {place} of {all} so far")
        rank = say(text, place=place[0], all=place[1])
    elif tx.find(Credit, contest_id=contest.id, player_id=game.starter_id, is_struck=True):
        rank = say("Struck from the table")
    elif game.is_practice:
        rank = None
    elif game.is_time_unknown and rules.of(contest).ranks_by == "time":
        rank = say("Unranked: a race goes by time")
    else:
        rank = say("Unranked: it had already ended")
    if (match := tx.find(Match, id=contest.match_id)) and match.rounds > 1:
        return [
            dotted(wording.round_name(say, contest, match), rank),
            *_match_lines(context, say, game, match),
        ]
    if not rules.is_daily(contest) or game.starter_id is None:
        best = queries.best_ranked(tx, contest.id, 1) if contest.is_closed else []
        return [
            rank,
            *(say("🥇 {name} won", name=name_of(tx, say, won.starter_id)) for won in best),
        ]
    streak = records.streak(tx, game.starter_id, calendar.day_of(context.now, context.zone))
    return [
        dotted(rank, wording.streak_line(say, streak) if streak else None),
        say("Next puzzle {when}", when=wording.when(say, contest.ends_at, zone))
        if context.now < contest.ends_at
        else say("The next puzzle is ready"),
    ]
