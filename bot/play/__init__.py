"""The game rules: the functions that the chat and the Mini App call to read or change stored games.

A front end has no other way to change a game. Each function that is listed here takes ids, reads
the rows itself and checks every rule, whoever calls it. It either raises one of the `refusals`, or
does its work and emits `changes`.

The modules that are listed here only read: `state`, `sources` and `coaching` tell of games,
`contest_state`, `race_state` and `rules` of contests, `card_state` of cards, `standings`, `records`
and `progress` of points and stars, and `membership`, `tags` and `choices` of people and their
settings. All else in the sub-packages is private to play.
"""

from bot.play.cards import card_state
from bot.play.cards.cards import (
    follow_card,
    needs_preparing,
    note_sent,
    open_card,
    open_together,
    prepare_surprise,
    prepare_upload,
)
from bot.play.cards.drafts import (
    MOST_CARDS,
    check_room_for_card,
    draft_after,
    draft_card,
    draft_daily,
)
from bot.play.cards.links import CARD_LINK, is_card_link
from bot.play.cards.withdrawals import withdraw_card, withdraw_cards
from bot.play.contests import contest_state, race_state, rules
from bot.play.contests.dailies import (
    PRACTICE_DAYS,
    daily_scoreboard,
    enter_daily,
    practise_daily,
)
from bot.play.contests.daily_posts import (
    cancel_daily,
    post_daily,
    prepare_daily,
    set_daily,
    stop_daily,
)
from bot.play.contests.entrants import MOST_ENTRANTS, leave_match
from bot.play.contests.entries import (
    MOST_ATTEMPTS,
    MOST_RACERS,
    contest_to_enter,
    follow_link,
    note_link,
    practise,
    sign_up,
)
from bot.play.contests.matches import advance_round
from bot.play.contests.races import (
    LONGEST_RACE_MINUTES,
    MOST_ROUNDS,
    RACE_MINUTES,
    ask_to_end_race,
    check_may_end_race,
    close_race,
    end_race,
    rematch,
    start_race,
)
from bot.play.contests.scoreboards import LINK_MARK
from bot.play.games import coaching, sources, state
from bot.play.games.challenges import CHALLENGE_MARK, accept_challenge
from bot.play.games.coaching import Hint
from bot.play.games.deals import GameOptions
from bot.play.games.hints import stop_coach, store_par, store_plan, take_hint
from bot.play.games.lifecycle import (
    bring_back,
    check_may_end,
    check_may_restart,
    give_up,
    note_seen,
    play_again,
    play_next,
    restart,
    resume,
    show_in_chat,
    start_game,
    start_instead,
    stop_game,
)
from bot.play.games.moves import (
    UNDO,
    Moved,
    Saved,
    slide_arrow,
    slide_in_order,
    slide_tile,
    type_moves,
    undo,
)
from bot.play.games.reviews import find_solution, review, store_losses
from bot.play.games.turns import Wait, check_turn_deadline, join_turns, leave_turns, pass_turn
from bot.play.games.viewers import (
    VIEWER_LIFE,
    check_in_group,
    check_may_see,
    note_gone,
    note_present,
    note_viewer,
    scoreboards_open_to,
)
from bot.play.people import choices, membership, tags
from bot.play.people.bars import (
    ask_to_bar,
    ask_to_strike,
    bar_costs_a_place,
    bar_everywhere,
    bar_member,
    lift_bar,
    lift_bar_everywhere,
    strike_everywhere,
    strike_scores,
)
from bot.play.people.chats import (
    admit,
    drop_member,
    ensure_chat,
    ensure_player,
    find_player,
    note_title,
    upgrade_group,
)
from bot.play.people.learning import finish_lesson, offer_course
from bot.play.people.namesakes import choose_tag
from bot.play.people.retention import (
    PHOTO_DAYS,
    REMOVED_CHAT_DAYS,
    UNFINISHED_DAYS,
    continue_forgetting,
    forget_chat,
    forget_player,
    is_being_forgotten,
    prune,
)
from bot.play.people.settings import change_language, change_setting
from bot.play.photos.crops import choose_crop
from bot.play.photos.own_pictures import (
    LONGEST_NAME,
    MOST_OWN_PICTURES,
    ask_to_remove_picture,
    check_may_keep,
    remove_picture,
)
from bot.play.photos.takedowns import (
    allow_photo,
    ask_about_deal,
    ask_about_latest_photo,
    ask_about_message,
    take_down,
)
from bot.play.photos.uploads import (
    SentFile,
    accept_photo,
    bring_photo,
    check_may_bring,
    check_may_upload,
    play_upload,
    receive_own_picture,
    receive_photo,
    receive_takedown,
    try_next_photo,
    use_photo,
)
from bot.play.points import progress, records, standings
from bot.play.points.payouts import crown, pay_early_wins, pay_places
from bot.play.points.standings import Place
from bot.play.questions import check_may_answer, close_question
