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


async def test_each_message_that_ends_a_game_or_lists_things_leads_to_the_app(world, app, chat):
    for command, target in (("/help", "gallery"), ("/pictures", "gallery"), ("/stats", "me_0_0")):
        await chat.send(command)
        assert app_buttons(chat.last) == [f"{APP_URL}?open={target}"]
    await chat.start_game()
    await chat.solve()
    assert app_buttons(chat.last) == [f"{APP_URL}?open=g{chat.game.id}"]
    await chat.start_game()
    assert "ended" in await chat.send("/stop") and app_buttons(chat.last)
    for command in ("/newgame", "/daily"):
        await chat.send(command)
        for label in ("⋯", "Give up", "Give up"):
            await chat.wait(4)
            await chat.tap(label)
        await chat.wait(4)
        assert chat.game.status != "playing" and app_buttons(chat.last)


async def test_a_groups_ended_games_and_races_lead_each_reader_to_their_home(world, app, group):
    def leads_home():
        return any(
            button.get("url", "").endswith("app_gallery")
            for row in group.last.content.keyboard
            for button in row
        )

    await group.start_game()
    await group.solve()
    assert leads_home()
    for start, stop in (
        ("/newgame", "/stop"),
        ("/race", "/stop race"),
        ("/race 2 rounds", "/stop match"),
    ):
        await group.send(start)
        await group.send(stop)
        await group.wait(10)
        assert leads_home(), start
    private = await group.follow_link("Open the app", by=world.owl)
    assert app_buttons(private.last) == [f"{APP_URL}?open=gallery"]
