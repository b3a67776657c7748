"""Builds the Mini App's views of whole tables: a group's leaderboard, and a contest's standings."""

from msgspec.structs import replace

from bot import play
from bot.engine import targets
from bot.play import Place, calendar, contest_state, membership, rules, standings
from bot.play.act import Act
from bot.play.refusals import DeadLink, NotAMember
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, name_of, plain
from bot.web.readers import group_name
from bot.web.view_types import Link, TableRow, TableView
from storage import listings, queries
from storage.schema import Chat, Contest, Deal, Game, Match, Scoreboard

ROWS_A_PAGE = 50
# A name in a table is cut to about this many letters.
NAME_WIDTH = 24


def leaders(act: Act, say: Language, target: targets.LeadersTarget) -> TableView:
    """Return a page of a group's leaderboard, for someone who is known to be in the group."""
    if not act.chat.is_group or act.chat.id != target.chat_id:
        raise NotAMember
    play.check_in_group(act)
    act.spend("tables", 1)
    today, end = calendar.day_of(act.now, act.zone), target.start + ROWS_A_PAGE + 1
    places = standings.table(act, act.chat.id, target.period, today, end, act.player_id)
    rows, own = _rows_of_places(act, say, places, target.start)
    # A daily puzzle may have a scoreboard in each topic, and all of them have the same table.
    going = {
        each.contest_id: each for each in queries.open_scoreboards(act.tx, act.chat.id, act.now)
    }
    contests = [_tab(act, say, scoreboard) for scoreboard in going.values()]
    tabs = [*_period_tabs(say, act.chat), *contests]
    return _page(target, group_name(say, act.chat), plain(say("Points")), tabs, rows, own)


def of_scoreboard(act: Act, say: Language, target: targets.StandingsTarget) -> TableView:
    """Return a page of a scoreboard's table, for anyone who holds the scoreboard's link.

    Between a match's rounds and after its last, the table is that of the match.
    """
    tx = act.tx
    if (scoreboard := contest_state.scoreboard_of(tx, target.token)) is None:
        raise DeadLink
    act.spend("tables", 1)
    contest, chat = tx.get(Contest, scoreboard.contest_id), tx.get(Chat, scoreboard.chat_id)
    match = tx.find(Match, id=contest.match_id)
    if match and match.rounds > 1 and rules.phase_of(contest, act.now) != "open":
        subtitle = say("Points in the match")
        rows, own = _rows_of_places(act, say, standings.of_match(tx, match.id), target.start)
    else:
        deal = tx.get(Deal, contest.deal_id)
        subtitle = dotted(wording.grid(deal.size), wording.aim_of(say, contest))
        rows, own = _rows_of_games(act, say, scoreboard, target.start)
    tab = replace(_tab(act, say, scoreboard), target=targets.write(replace(target, start=0)))
    if not membership.is_member(tx, chat.id, act.known_player.id):
        return _page(target, tab.title, plain(subtitle), [], rows, own)
    tabs = [*_period_tabs(say, chat), tab]
    return _page(target, group_name(say, chat), plain(subtitle), tabs, rows, own)


def _page(
    target: targets.TableTarget,
    title: str,
    subtitle: str,
    tabs: list[Link],
    rows: list[TableRow],
    own: TableRow | None,
) -> TableView:
    """Return the view of one page of a table. An extra row shows that there is a next page."""

    def starting_at(start: int) -> str:
        return targets.write(replace(target, start=start))

    shown = rows[:ROWS_A_PAGE]
    return TableView(
        target=targets.write(target),
        title=title,
        subtitle=subtitle,
        tabs=tabs,
        tab=starting_at(0),
        rows=shown,
        own=None if own in shown else own,
        previous=starting_at(max(0, target.start - ROWS_A_PAGE)) if target.start else None,
        next=starting_at(target.start + ROWS_A_PAGE) if len(rows) > ROWS_A_PAGE else None,
    )


def _rows_of_places(
    act: Act, say: Language, places: list[Place], start: int
) -> tuple[list[TableRow], TableRow | None]:
    """Return a page's rows of a table of points, and the actor's own row if they have one."""

    def row(place: Place) -> TableRow:
        return _row(act, say, place.place, place.player_id, str(place.points))

    own = next((row(place) for place in places if act.is_one_of(place.player_id)), None)
    return [row(place) for place in places[start : start + ROWS_A_PAGE + 1]], own


def _rows_of_games(
    act: Act, say: Language, scoreboard: Scoreboard, start: int
) -> tuple[list[TableRow], TableRow | None]:
    """Return a page's rows of a contest's table, and the actor's own row if they have one."""
    tx = act.tx
    contest, table = tx.get(Contest, scoreboard.contest_id), contest_state.table_of(tx, scoreboard)

    def row(place: int, line: listings.Line) -> TableRow:
        result = dotted(*results.in_table(say, tx.get(Game, line.game_id), contest))
        return _row(act, say, place, line.player_id, plain(result))

    rows = [row(place, line) for place, line in listings.page(tx, table, start, ROWS_A_PAGE + 1)]
    own = listings.ranked_line(tx, table, act.player_id)
    return rows, row(listings.place_of(tx, table, own), own) if own else None


def _row(act: Act, say: Language, place: int, player_id: int, result: str) -> TableRow:
    name = plain(name_of(act.tx, say, player_id, NAME_WIDTH))
    return TableRow(place, name, result, is_own=act.is_one_of(player_id))


def _period_tabs(say: Language, group: Chat) -> list[Link]:
    return [
        Link(
            targets.write(targets.LeadersTarget(group.id, each)),
            plain(wording.period_name(say, each)),
        )
        for each in calendar.PERIODS
    ]


def _tab(act: Act, say: Language, scoreboard: Scoreboard) -> Link:
    """Return the link to a scoreboard's table."""
    is_daily = rules.is_daily(act.tx.get(Contest, scoreboard.contest_id))
    title = say("Daily puzzle") if is_daily else say("Race")
    return Link(targets.write(targets.StandingsTarget(scoreboard.token)), plain(title))
