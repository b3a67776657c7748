"""Builds the Mini App's home screen: today's puzzle, unfinished games and the gallery."""

from datetime import date, timedelta

from bot import play
from bot.engine import targets
from bot.pictures.numbers import NUMBERS
from bot.play import calendar, card_state, contest_state, progress, records, rules, state
from bot.play.act import Act
from bot.puzzle.lessons import COURSE
from bot.texts import cards as card_texts
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, plain
from bot.web import offers, race_views, settings_view
from bot.web.readers import group_name, thumbnail_of, title_for
from bot.web.view_types import Daily, Day, GalleryPicture, HomeView, Waiting
from storage.schema import Chat, Contest, Deal, Game, Match, Scoreboard

# Home lists at most this many waiting games, so that the gallery isn't pushed far down.
MOST_WAITING = 5


def home(act: Act, say: Language) -> HomeView:
    """Return the contents of home, for the player who has asked for it."""
    today = calendar.day_of(act.now, act.zone)
    rated = progress.ratings(act.tx, act.chat.id)

    def picture(name: str) -> GalleryPicture:
        stars, size = (rated[name].stars, rated[name].size) if name in rated else (0, None)
        return GalleryPicture(name, title_for(say, name), stars, size)

    return HomeView(
        target=targets.write(targets.HOME),
        daily=_daily(act, say, today),
        waiting=_waiting(act, say, today)[:MOST_WAITING],
        lessons_done=len(act.known_player.lessons),
        lessons=len(COURSE),
        stars=progress.total_stars(act, rated),
        settings=[settings_view.setting(say, act.chat, name) for name in ("size", "level")],
        pictures=[picture(name) for name in (*act.gallery.names(), NUMBERS)],
    )


def day_of(say: Language, day: date, label: str, solved: set[date], today: date) -> Day:
    """Return one day of the streak's calendar. It has a target if its puzzle can be played."""
    days_ago = (today - day).days
    target = targets.PastDailyTarget(days_ago) if days_ago else targets.DailyTarget()
    return Day(
        label=label,
        name=wording.full_day(say, day),
        is_solved=day in solved,
        is_today=day == today,
        target=targets.write(target) if 0 <= days_ago <= play.PRACTICE_DAYS else None,
    )


def _daily(act: Act, say: Language, today: date) -> Daily:
    """Return the state of today's puzzle, without its picture until the player has begun it."""
    tx, player_id = act.tx, act.known_player.id
    contest = contest_state.daily_of(tx, today)
    attempts = tx.all(Game, starter_id=player_id, contest_id=contest.id) if contest else []
    game = attempts[0] if attempts else None
    deal = tx.get(Deal, game.deal_id) if game else None
    is_won = game is not None and game.status == "won"
    solved = records.solved_days(tx, player_id)
    streak = records.streak(solved, today)
    week = [today - timedelta(days_ago) for days_ago in reversed(range(7))]
    return Daily(
        day=wording.full_day(say, today),
        ends_at=calendar.moment_of(today + timedelta(1), 0, act.zone),
        status=game.status if game else None,
        picture=thumbnail_of(act, deal) if deal else None,
        detail=plain(_progress_in(say, game) if game else say("One board for everyone")),
        stars=state.stars_of(game, deal) if game and deal and is_won else None,
        streak=plain(wording.streak_line(say, streak)) if streak else None,
        week=[day_of(say, day, wording.weekday_initial(say, day), solved, today) for day in week],
        offers_reminder=is_won and not act.chat.posts_daily,
    )


def _progress_in(say: Language, game: Game) -> str:
    """Say how far a player has got in today's puzzle."""
    match game.status:
        case "playing":
            return say("{moves} so far", moves=wording.moves(say, game.moves))
        case "won":
            return dotted(wording.moves(say, game.moves), results.time_of(say, game))
        case "stopped" | "given_up":
            return say("Gave up")


def _waiting(act: Act, say: Language, today: date) -> list[Waiting]:
    """Return what the player has begun and not finished: races first, and then the latest games.

    A first attempt at today's puzzle is left out, since home shows it above this list.
    """
    tx, player_id = act.tx, act.known_player.id
    games = tx.all(Game, chat_id=act.chat.id, status="playing")
    games += [
        game
        for game in offers.group_boards(act, offers.open_memberships(tx, act.known_player))
        if offers.is_own_board(tx, game, player_id) or game.mover_id == player_id
    ]
    games.sort(key=lambda game: game.touched_at, reverse=True)
    begun = {game.contest_id for game in games}
    found = [
        _match(act, say, scoreboard)
        for scoreboard in offers.joined_rounds(tx, player_id)
        if scoreboard.contest_id not in begun
    ]
    found += [waiting for game in games if (waiting := _game(act, say, game, today))]
    return sorted(found, key=lambda waiting: not (waiting.opens_at or waiting.ends_at))


def _game(act: Act, say: Language, game: Game, today: date) -> Waiting | None:
    """Describe an unfinished game, or return None if it is today's puzzle or its contest ended."""
    tx = act.tx
    deal, contest = tx.get(Deal, game.deal_id), tx.find(Contest, id=game.contest_id)
    title, ends_at = title_for(say, deal.picture_name), None
    if contest and game.is_first_attempt:
        is_todays = rules.is_daily(contest) and rules.date_of(contest) == today
        if is_todays or not rules.can_rank(contest, act.now):
            return None
        if rules.is_daily(contest):
            title = plain(wording.daily_title(say, contest))
        elif card := card_state.card_of(tx, game):
            title = plain(card_texts.short_heading(tx, say, card))
        else:
            title, ends_at = plain(say("🏁 Race")), contest.ends_at
    elif contest:
        title = plain(dotted(say("Practice"), title))
    elif game.chat_id != act.chat.id:
        title = plain(dotted(title, group_name(say, tx.get(Chat, game.chat_id))))
    return Waiting(
        target=targets.write(targets.GameTarget(game.id)),
        title=title,
        detail=plain(dotted(wording.grid(deal.size), wording.moves(say, game.moves))),
        picture=thumbnail_of(act, deal),
        opens_at=None,
        ends_at=ends_at,
    )


def _match(act: Act, say: Language, scoreboard: Scoreboard) -> Waiting:
    """Describe the current round of a match that the player has joined, without its picture."""
    race = act.tx.get(Contest, scoreboard.contest_id)
    match = act.tx.get(Match, race.match_id or 0)
    return Waiting(
        target=targets.write(targets.ScoreboardTarget(scoreboard.token)),
        title=f"🏁 {race_views.round_title(say, race, match)}",
        detail=wording.grid(act.tx.get(Deal, race.deal_id).size),
        picture=None,
        opens_at=race.opens_at,
        ends_at=None if rules.is_waiting(race) else race.ends_at,
    )
