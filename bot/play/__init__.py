"""The rules of stored games. Whatever changes a game is listed here, and the rest is private.

Each function takes ids, reads the rows itself and checks every rule, whoever calls it. It raises
one of `refusals`, or does its work and emits `changes`. Front ends read games through `state`.
"""

from bot.play.challenges import CHALLENGE_MARK, accept_challenge, offer_challenge
from bot.play.chats import (
    SETTINGS,
    change_setting,
    drop_member,
    ensure_chat,
    ensure_player,
    find_player,
    upgrade_group,
)
from bot.play.contests import (
    LINK_MARK,
    LONGEST_RACE_MINUTES,
    RACE_MINUTES,
    check_may_end_race,
    close_race,
    contest_to_enter,
    end_race,
    enter_daily,
    follow_link,
    open_daily_card,
    practise,
    practise_daily,
    rematch,
    start_race,
)
from bot.play.deals import GameOptions
from bot.play.games import (
    bring_back,
    check_may_end,
    check_may_replace,
    check_may_restart,
    give_up,
    note_seen,
    play_again,
    restart,
    resume,
    start_game,
    start_instead,
    stop_game,
)
from bot.play.hints import Hint, store_par, store_plan, take_hint
from bot.play.lessons import find_solution, review, store_losses
from bot.play.moves import (
    UNDO,
    Moved,
    Saved,
    slide_arrow,
    slide_in_order,
    slide_tile,
    type_moves,
    undo,
)
from bot.play.queue import (
    Wait,
    join_turns,
    leave_turns,
    pass_turn,
    ring_turn_clock,
)
from bot.play.retention import PHOTO_DAYS, REMOVED_CHAT_DAYS, UNFINISHED_DAYS, forget_player, prune
from bot.play.scores import POINTS_BY_SIZE
from bot.play.uploads import (
    accept_photo,
    check_may_upload,
    receive_photo,
    start_on_photo,
    try_next_photo,
)
from bot.play.viewers import VIEWER_LIFE, check_may_see, note_gone, note_viewer
