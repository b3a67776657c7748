"""What the page is shown. Each message is a whole state, so only the latest of a kind matters.

Their shapes are declared for the page in static/types.js.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from bot.engine import targets
from bot.pictures.numbers import NUMBERS
from bot.play import calendar, contest_state, rules, standings, state
from bot.play.act import Act, Context
from bot.play.refusals import GameOver
from bot.puzzle.board import SIZES
from bot.puzzle.notation import read_board
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, lines, plain, quoted
from bot.texts.refusals import reason
from bot.web.feeds import FeedKind
from storage import queries
from storage.schema import Chat, Contest, Deal, Entrant, Game, Match, Scoreboard, Viewer
from storage.transaction import Transaction

Json = dict[str, Any]

MOST_UNDOS = 64  # the page is sent more as it uses them
MOST_NAMED = 8  # of a queue, of viewers, of the finished and of those still playing
MOST_LEADERS = 5  # of a match
NEIGHBOURS = 2  # shown on each side of one's own row


@dataclass(frozen=True)
class Reader:
    say: Language
    player_id: int = 0
    topic: int = 0


def gallery(act: Act, say: Language) -> Json:
    running, today = state.running(act), calendar.day_of(act.now, act.zone)
    return {
        "type": "gallery",
        "target": targets.write(targets.GalleryTarget()),
        "pictures": [
            [name, plain(wording.title(say, name, 30))] for name in [NUMBERS, *act.gallery.names()]
        ],
        "choices": _choices(say),
        "size": act.chat.size,
        "level": act.chat.level,
        "running": running and running.id,
        "solves": [
            _solve(act, say, won) for won in queries.last_wins(act.tx, act.chat.id, MOST_NAMED)
        ],
        "past_days": [wording.day_name(say, today - timedelta(ago)) for ago in range(1, 7)],
    }


def _solve(act: Act, say: Language, won: Game) -> Json:
    deal = act.tx.get(Deal, won.deal_id)
    result = dotted(wording.moves(say, won.moves), wording.star_row(won, deal))
    name = dotted(wording.title(say, deal.picture_name), wording.grid(deal.size))
    return {
        "target": targets.write(targets.GameTarget(won.id)),
        "name": plain(name),
        "result": plain(result),
    }


def lobby(act: Act, say: Language, contest: Contest, target: str) -> Json:
    """The goal alone: the board comes when the clock starts."""
    deal = act.tx.get(Deal, contest.deal_id)
    return {
        "type": "lobby",
        "target": target,
        **_deal(say, deal),
        "contest": _contest(contest),
        "match": _match(act.tx, say, contest),
    }


def game(context: Context, game_id: int, readers: list[Reader]) -> list[Json]:
    shown = {say: _game(context, say, game_id) for say in {reader.say for reader in readers}}
    return [_for_reader(shown[reader.say], reader) for reader in readers]


def _for_reader(shown: Json, reader: Reader) -> Json:
    """A contestant's notes tell of their streak, records and friends, so rivals get none."""
    if shown.get("result") and shown["contest"] and shown["contest"]["player"] != reader.player_id:
        return shown | {"result": shown["result"] | {"notes": []}}
    return shown


def _game(context: Context, say: Language, game_id: int) -> Json:
    tx, target = context.tx, targets.write(targets.GameTarget(game_id))
    if (game := tx.find(Game, id=game_id)) is None:
        return {"type": "closed", "target": target, "text": plain(reason(say, GameOver()))}
    deal, chat = tx.get(Deal, game.deal_id), tx.get(Chat, game.chat_id)
    contest = tx.find(Contest, id=game.contest_id)
    challenge = state.challenge_of(tx, game)
    is_fresh = (
        game.revision == 0 and game.status == "playing" and not (contest or game.earns_nothing)
    )
    return {
        "type": "game",
        "target": target,
        "id": game.id,
        **_deal(say, deal),
        "status": game.status,
        "cells": read_board(game.board).cells,
        "revision": game.revision,
        "moves": game.moves,
        "undo": state.undoable_paths(tx, game, MOST_UNDOS),
        "started_at": game.started_at,
        "shows_numbers": chat.shows_numbers,
        # A contest's shuffle would give its solution away. Some deals have no path: "".
        "shuffle": (deal.path or "") if is_fresh and chat.shows_shuffle else None,
        "solution": game.plan if game.status == "given_up" else None,
        "contest": contest and _contest(contest) | _entrant(context, say, game, contest),
        "to_beat": challenge and tx.get(Game, challenge.rival_id).moves,
        "group": _group(tx, say, game) if chat.is_group else None,
        "result": _result(context, say, game, deal, chat) if game.status == "won" else None,
        "choices": None if game.status == "playing" else _choices(say),
    }


def _deal(say: Language, deal: Deal) -> Json:
    return {
        "picture": deal.picture_hash,
        "title": plain(wording.title(say, deal.picture_name, 30)),
        "size": deal.size,
        "level": deal.level,
        "level_name": plain(wording.level_of(say, deal)),
    }


def _choices(say: Language) -> Json:
    levels = [[level, wording.level_name(say, level)] for level in wording.LEVEL_WORDS]
    return {"sizes": [[size, wording.grid(size)] for size in SIZES], "levels": levels}


def _contest(contest: Contest) -> Json:
    return {
        "is_daily": rules.is_daily(contest),
        "ranks_by": rules.of(contest).ranks_by,
        "ends_at": contest.ends_at,
    }


def _match(tx: Transaction, say: Language, race: Contest) -> Json | None:
    """As seen from one of its rounds, with the token of the round to go on to."""
    if (match := tx.find(Match, id=race.match_id)) is None:
        return None
    latest, leaders = (
        contest_state.latest_round(tx, race),
        standings.of_match(tx, match.id)[:MOST_LEADERS],
    )
    scoreboard = (
        None
        if latest.is_closed or latest.id == race.id
        else tx.find(Scoreboard, contest_id=latest.id)
    )
    return {
        "title": plain(wording.round_name(say, race, match) if match.rounds > 1 else say("Race")),
        "standings": [wording.place_row(tx, say, each).striptags() for each in leaders],
        "joined": sum(each.is_taking_part for each in tx.all(Entrant, match_id=match.id)),
        "opens_at": latest.opens_at,
        "next": targets.write(targets.ScoreboardTarget(scoreboard.token)) if scoreboard else None,
        "is_over": latest.is_closed,
    }


def _entrant(context: Context, say: Language, game: Game, contest: Contest) -> Json:
    return {
        "player": game.starter_id,
        "name": _named(say, queries.names(context.tx, [game.starter_id]), game.starter_id),
        "earns_nothing": game.is_practice,
    }


def _group(tx: Transaction, say: Language, game: Game) -> Json:
    line = state.seats(tx, game)
    queue = [seat.player_id for seat in line]
    here = list(dict.fromkeys(viewer.player_id for viewer in tx.all(Viewer, game_id=game.id)))
    shown = [game.mover_id, *queue[:MOST_NAMED], *here[:MOST_NAMED]]
    names = queries.names(tx, shown)
    return {
        "names": {player_id: _named(say, names, player_id) for player_id in shown if player_id},
        "mover": game.mover_id,
        "here": here[:MOST_NAMED],
        "here_count": len(here),
        "queue": queue,
        "is_paused": state.is_paused(line),
        "slides_left": state.SLIDES_A_TURN - game.turn_slides,
        "turn_starts_at": game.turn_shown_at,
        "turn_ends_at": state.turn_ends_at(tx, game),
    }


def _result(context: Context, say: Language, game: Game, deal: Deal, chat: Chat) -> Json:
    return {
        "time": None if game.has_typing else state.time_taken(game),
        "par": deal.par,
        "stars": deal.par and state.stars(game.moves, deal.par),
        "may_challenge": state.may_challenge(context, game),
        "notes": [
            line.striptags()
            for line in lines(*results.notes(context, say, game, chat)).splitlines()
        ],
    }


def next_game(context: Context, chat_id: int, readers: list[Reader]) -> list[Json]:
    """The game that is going in each reader's topic, for a page whose own has ended."""
    going = context.tx.all(Game, chat_id=chat_id, status="playing")
    by_topic = {game.topic: game.id for game in going if game.contest_id is None}
    return [{"type": "next", "game": by_topic.get(reader.topic)} for reader in readers]


def rivals(context: Context, scoreboard_id: int, readers: list[Reader]) -> list[Json]:
    """Progress, and no tiles. However many have entered, each reader gets a screenful."""
    tx, scoreboard = context.tx, context.tx.find(Scoreboard, id=scoreboard_id)
    games = contest_state.rivals_of(tx, scoreboard) if scoreboard else []
    placed = {game.id: read_board(game.board).placed for game in games}
    games.sort(key=lambda g: (g.score is None, g.score, g.status != "playing", -placed[g.id], g.id))
    names = queries.names(tx, (game.starter_id for game in games))
    scores = [game.score for game in games]
    index_of = {game.starter_id: index for index, game in enumerate(games)}
    playing = [index for index, game in enumerate(games) if game.status == "playing"]

    @cache
    def row(say: Language, index: int) -> Json:
        game = games[index]
        return {
            "index": index,
            "game": game.id,
            "player": game.starter_id,
            "name": _named(say, names, game.starter_id),
            "status": game.status,
            "placed": placed[game.id],
            "moves": game.moves,
            "place": None if game.score is None else scores.index(game.score) + 1,
            "time": state.time_taken(game) if game.status == "won" else None,
        }

    @cache
    def match(say: Language) -> Json | None:
        return _match(tx, say, tx.get(Contest, scoreboard.contest_id)) if scoreboard else None

    def table(reader: Reader) -> Json:
        own = index_of.get(reader.player_id, 0)
        near = range(own - NEIGHBOURS, own + NEIGHBOURS + 1)
        chosen = sorted({*range(MOST_NAMED), *playing[:MOST_NAMED], *near})
        rows = [row(reader.say, index) for index in chosen if 0 <= index < len(games)]
        return {"type": "rivals", "count": len(games), "rows": rows, "match": match(reader.say)}

    return [table(reader) for reader in readers]


def _named(say: Language, names: dict[int | None, str], player_id: int | None) -> str:
    return quoted(names.get(player_id, ""), 14) or plain(say("Someone"))


View = Callable[[Context, int, list[Reader]], list[Json]]
FEED_VIEWS: dict[FeedKind, View] = {"game": game, "scoreboard": rivals, "chat": next_game}
