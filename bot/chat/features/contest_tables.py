"""Builds the table of a race or the daily puzzle, as one chat sees it."""

from markupsafe import Markup

from bot.chat.features import pages
from bot.chat.messages.content import ViewContext
from bot.play import contest_state, rules
from bot.texts import results, wording
from bot.texts.markup import bold, dotted, lines, name_of
from storage import listings
from storage.schema import Contest, Game, Share


def page_at(context: ViewContext, contest: Contest, start: int) -> pages.Page:
    """Return a page of a contest's standings, or the first if they have shrunk below `start`."""
    tx = context.tx
    rows = ranked_rows(context, contest, start, pages.MOST_ROWS + 1)
    if start and not rows:
        return page_at(context, contest, 0)
    requester = pages.requester_of(context)
    own = next((row for row in rows if row.player_id == requester), None)
    has_other_pages = start or len(rows) > pages.MOST_ROWS
    if requester and own is None and has_other_pages:
        table = contest_state.table_in(contest, context.chat.id)
        if line := listings.ranked_line(tx, table, requester):
            own = _row(context, contest, line.game_id, listings.place_of(tx, table, line))
    return pages.Page(start, rows, own)


def ranked_rows(context: ViewContext, contest: Contest, start: int, most: int) -> list[pages.Row]:
    """Return up to `most` rows of a contest's standings, after the first `start` of them.

    The games are ranked as this chat sees them.
    """
    table = contest_state.table_in(contest, context.chat.id)
    found = listings.page(context.tx, table, start, most)
    return [_row(context, contest, line.game_id, place) for place, line in found]


def _row(context: ViewContext, contest: Contest, game_id: int, place: int) -> pages.Row:
    """Return one game's row of a contest's standings."""
    tx, say = context.tx, context.say
    game = tx.get(Game, game_id)
    who = Markup("{} {}").format(wording.rank_mark(place), name_of(tx, say, game.starter_id, 12))
    share = tx.find(Share, game_id=game.id) if contest.is_closed else None
    earned = bold(f"+{share.points}") if share else None
    return pages.Row(
        game.starter_id, place, dotted(who, *results.in_table(say, game, contest), earned)
    )


def text_of(context: ViewContext, contest: Contest, page: pages.Page) -> Markup:
    """Return the text of a contest's standings, as far as this page lists them.

    A last line counts the other players who have finished or are still playing.
    """
    tx, say = context.tx, context.say
    table = contest_state.table_in(contest, context.chat.id)
    rows = page.lines()
    rest = page.count_rest(listings.count(tx, table, listings.RANKED))
    is_open = rules.takes_players(contest, context.now)
    playing = 0
    if is_open and not rules.is_daily(contest):
        playing = listings.count(tx, table, listings.IN_PLAY)
    if not rows:
        rows.append(say("Nobody has finished yet.") if is_open else say("Nobody finished."))
    footer = dotted(
        say("and {count} more", count=rest) if rest else None,
        say("Playing now: {count}", count=playing) if playing else None,
    )
    return lines(*rows, footer or None)
