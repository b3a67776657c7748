"""Tests of the buttons and links that lead from the chat into the app."""

from tests.support.app import APP_URL


def app_buttons(message):
    """Return the address of each button under a message that opens the app directly."""
    rows = message.content.keyboard
    return [button["web_app"]["url"] for row in rows for button in row if "web_app" in button]


async def test_a_private_board_opens_that_game_and_takes_no_more_rows(world, app, chat):
    await chat.send("/start")
    assert app_buttons(chat.last) == [APP_URL]
    await chat.start_game("6")
    assert app_buttons(chat.board) == [f"{APP_URL}?open=g{chat.game.id}"]
    rows = len(chat.board.content.keyboard)
    await world.restart(app_url=None, port=None)
    await chat.send("/board")
    assert not app_buttons(chat.board) and len(chat.board.content.keyboard) == rows
    assert "setChatMenuButton" not in {call.method for call in world.telegram.calls}


async def test_with_a_main_app_a_groups_board_and_scoreboard_open_in_one_tap(world, app, group):
    world.telegram.main_app_url = APP_URL
    await app.start()
    await group.start_game()
    assert group.button("📱")[1]["url"].endswith(f"?startapp=g{group.game.id}")
    await group.send("/race")
    assert "?startapp=c_" in group.button("📱")[1]["url"]
    assert (await group.follow_link("buttons", by=world.owl)).game.contest_id


async def test_with_none_they_open_by_way_of_the_private_chat(world, app, group):
    await group.start_game()
    press = group.press("📱", by=world.owl)
    await group.wait()
    world.telegram.open_link(world.owl, press.answer.url)
    private = world.private(world.owl)
    await private.wait()
    assert app_buttons(private.last) == [f"{APP_URL}?open=g{group.game.id}"]
    await group.send("/race")
    await group.follow_link("📱", by=world.owl)
    assert "?open=c_" in app_buttons(private.last)[0] and not private.boards
