"""The app's files and pictures, and what else its port gives away."""

import gzip
import io
import re

import pytest
from PIL import Image

from bot.web import pictures, site
from tests.support import photos
from tests.support.ports import request

SCRIPTS = {
    path.relative_to(site.STATIC).as_posix(): path.read_text("utf-8")
    for path in site.STATIC.rglob("*.js")
}


async def preloaded(app):
    """Return the names of the modules that the page has a browser fetch at once."""
    index = (await request("GET", app.url))[1]
    return re.findall(rf'modulepreload" href="{app.version}/(.+?)"', index)


async def test_the_page_is_small_kept_by_phones_and_framed_only_by_telegram(app):
    async with app.http.get(app.url.rstrip("/") + "?open=daily") as index:
        assert str(index.url) == f"{app.url}?open=daily"
        size, policy = (
            len(gzip.compress(await index.read())),
            index.headers["Content-Security-Policy"],
        )
    assert "frame-ancestors https://*.telegram.org;" in policy and "unsafe" not in policy
    assert index.headers["Cache-Control"] == "no-cache" and "X-Frame-Options" not in index.headers
    for name in [*await preloaded(app), "style.css", "words/ru"]:
        async with app.http.get(f"{app.url}{app.version}/{name}") as file:
            assert "immutable" in file.headers["Cache-Control"]
            size += file.content_length
    assert 20_000 < size < 40_500
    # Add the files that the page loads later, which it needs to play a game to its end.
    for name in ("sound.js", "screens/result.js", "screens/result.css", "actions/result.js"):
        async with app.http.get(f"{app.url}{app.version}/{name}") as file:
            size += file.content_length
    assert size < 45_000
    async with app.http.get(f"{app.url}older/main.js") as file:
        assert file.headers["Cache-Control"] == "no-cache"
    assert (await request("GET", f"{app.url}{app.version}/..%2Fsite.py"))[0] == 404


async def test_other_screens_are_loaded_on_demand_and_import_only_what_is_preloaded(app):
    first = set(await preloaded(app))
    later = SCRIPTS.keys() - first - {"types.js"}
    assert {"screens/play.js", "board.js"} <= first
    assert {"screens/home.js", "actions/review.js"} <= later
    for name in later:
        assert set(site.imports_of(name, SCRIPTS[name])) <= first, name


async def test_scripts_are_served_without_comments_and_with_their_code_on_the_same_lines(app):
    for name, source in SCRIPTS.items():
        async with app.http.get(f"{app.url}{app.version}/{name}") as file:
            served = await file.text()
        assert "@import" not in served
        for before, after in zip(source.split("\n"), served.split("\n"), strict=True):
            is_comment = before.lstrip().startswith(("//", "/*", "*"))
            assert after == before.lstrip() or (is_comment and after == ""), name


@pytest.mark.parametrize(
    "header", [{"X-Forwarded-For": "192.0.2.1"}, {"Host": "bot.example.org"}, {"Forwarded": "a=b"}]
)
async def test_metrics_are_served_directly_but_not_through_a_tunnel(app, header):
    assert "slidebot_app_sockets" in (await app.port.get("/metrics"))[1]
    assert (await request("GET", f"{app.port.url}/metrics", headers=header))[0] == 403


async def test_with_no_address_there_is_no_app(port):
    await port.open()
    assert (await port.get("/app/"))[0] == 404


async def test_a_photo_is_served_only_to_those_who_may_see_its_game(world, app, chat):
    world.telegram.send_photo(world.fox, chat.chat, photos.square())
    await chat.watch_shuffle()
    await world.private(world.owl).start_game()
    fox, owl = await app.open(world.fox), await app.open(world.owl)
    target, key = fox.game["target"], fox.game["picture"]
    status, body = await app.picture(fox, target, key)
    assert status == 200 and Image.open(io.BytesIO(body)).format == "WEBP"
    for pretext in (target, owl.game["target"], "gallery", "daily", "c_0"):
        assert (await app.picture(owl, pretext, key))[0] == 403
    owl.token = ""
    assert (await app.picture(owl, "gallery", "harbour"))[0] == 403


async def test_pictures_have_a_limit_for_each_player(world, app, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_A_MINUTE", 3)
    await app.start()
    fox, owl = await app.open(world.fox), await app.open(world.owl)
    statuses = [(await app.picture(page, "gallery", "harbour"))[0] for page in [*[fox] * 4, owl]]
    assert statuses == [200, 200, 200, 429, 200]


async def test_a_page_that_cannot_start_says_so_in_the_browsers_language(app):
    for accepted, words in {"pt-BR,pt;q=0.9": "O app não abre", "de": "can’t start here"}.items():
        assert words in (await request("GET", app.url, headers={"Accept-Language": accepted}))[1]
