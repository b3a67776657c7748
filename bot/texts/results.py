"""What a won game came to, in the same words for the chat and the app."""

from collections.abc import Callable
from urllib.parse import quote, urlencode

from markupsafe import Markup

from bot.play import CHALLENGE_MARK, state
from bot.play.act import Context
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import dotted, lines, name_of, plain
from storage import queries
from storage.schema import Challenge, Chat, Contest, Deal, Game, Share
from storage.transaction import Transaction

MOST_CREDITS = 15
MOST_CHALLENGERS = 5


def notes(context: Context, say: Language, game: Game, chat: Chat) -> list[Markup]:
    tx, deal = context.tx, context.tx.get(Deal, game.deal_id)
    points = {share.player_id: share.points for share in tx.all(Share, game_id=game.id)}
    is_best, is_fastest = state.records_held(tx, game, deal)
    records = dotted(
        say("🏅 Your closest to par") if is_best else None,
        say("⚡ Your fastest") if is_fastest else None,
    )
    if chat.is_group:
        earned = [_why_no_points(say, game, deal), _credits(tx, say, game, points)]
    elif state.is_assisted(tx, game.deal_id, game.mover_id):
        earned = [say("💡 Assisted by hints")]
    else:
        gain = say.plural("+{n} point", "+{n} points", sum(points.values()))
        earned = [dotted(gain if points else _why_no_points(say, game, deal), records)]
    contest = tx.find(Contest, id=game.contest_id or 0)
    challenge = state.challenge_of(tx, game)
    if challenge:
        earned = [_compare(tx, say, tx.get(Game, challenge.rival_id), [challenge])]
    ranked = _contest(context, say, game, contest) if contest else []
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


def _why_no_points(say: Language, game: Game, deal: Deal) -> Markup | None:
    if deal.is_pasted:
        return say("A pasted position earns no points")
    if game.is_repeat:
        return say("Practice earns no points or place")
    return say("Easy boards earn no points") if deal.level == "easy" else None


def _credits(tx: Transaction, say: Language, game: Game, points: dict[int, int]) -> Markup:
    players = state.moves_by_player(state.counted_slides(tx, game)).most_common()
    named = [
        Markup("{}: {}{}{}").format(
            name_of(tx, say, player_id),
            moves,
            f" (+{points[player_id]})" if player_id in points else "",
            " 💡" * state.is_assisted(tx, game.deal_id, player_id),
        )
        for player_id, moves in players[:MOST_CREDITS]
    ]
    rest = len(players) - len(named)
    return dotted(*named, say("and {count} more", count=rest) if rest else None)


def _contest(context: Context, say: Language, game: Game, contest: Contest) -> list[Markup | None]:
    tx = context.tx
    rank: Markup | None
    if place := state.place(tx, game):
        is_final = not state.can_rank(contest, context.now)
        text = N_("Place {place} of {all}") if is_final else N_("Place {place} of {all} so far")
        rank = say(text, place=place[0], all=place[1])
    else:
        rank = None if game.is_repeat else say("Unranked: it had already ended")
    if contest.day is None or game.starter_id is None:
        best = queries.standings(tx, contest.id, 1) if contest.is_closed else []
        return [
            rank,
            *(say("🥇 {name} won", name=name_of(tx, say, won.starter_id)) for won in best),
        ]
    streak = state.streak(tx, game.starter_id, state.day_of(context.now, context.zone))
    return [
        dotted(rank, wording.streak_line(say, streak) if streak else None),
        say("Next puzzle {when}", when=wording.when(say, contest.ends_at, context.zone))
        if context.now < contest.ends_at
        else say("The next puzzle is ready"),
    ]
