"""The app's routes, all under /app/, and the files of its page."""

import gzip
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path

import msgspec
from aiohttp import web
from yarl import URL

from bot.engine.engine import Engine
from bot.settings import Settings, is_loopback
from bot.texts.language import Language, language, languages
from bot.web.access import Access, Groups
from bot.web.hub import Hub
from bot.web.launch import Launches
from bot.web.pictures import Pictures
from bot.web.sockets import Sockets

STATIC = Path(__file__).parent / "static"
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
}
FOREVER = "public, max-age=31536000, immutable"


@asynccontextmanager
async def routes(
    engine: Engine, groups: Groups, deep_link: Callable[[str], str], settings: Settings
) -> AsyncIterator[list[web.RouteDef]]:
    access, hub = Access(engine, groups, deep_link), Hub(engine)
    launches = Launches(settings.token, engine.clock)
    page = Page(settings.app_url or "")
    sockets = Sockets(access, hub, launches, page.version)
    with hub.listening():
        try:
            yield [
                web.get("/app", _add_slash),
                web.get("/app/", page.index),
                web.get("/app/socket", sockets.serve),
                web.get("/app/pictures/{key}", Pictures(access, launches).serve),
                web.get("/app/{version}/words/{tag}", page.words),
                web.get("/app/{version}/{name}", page.file),
            ]
        finally:
            sockets.close()
            await hub.tasks.finish()


async def _add_slash(request: web.Request) -> web.Response:
    """As it may be typed into BotFather. The page's own addresses are relative."""
    raise web.HTTPPermanentRedirect(URL("app/").with_query(request.query))


class Page:
    """Its files are named by a hash of them all, so a phone keeps them until the next upgrade."""

    def __init__(self, app_url: str) -> None:
        texts = {
            path.name: path.read_text("utf-8")
            for path in sorted(STATIC.iterdir())
            if path.suffix in TYPES
        }
        # The stylesheets go as one file. Their names sort in the order of the cascade.
        texts["style.css"] = "".join(
            texts.pop(name) for name in list(texts) if name.endswith(".css")
        )
        words = re.findall(r'\bsay\(\s*"([^"]+)"', "".join(texts.values()))
        for code, say in languages().items():
            texts[f"{code}.json"] = msgspec.json.encode(
                {w: say.template(w) for w in words}
            ).decode()
        self.version = sha256("".join(texts.values()).encode()).hexdigest()[:12]
        # Without these, a browser would learn of each layer of imports a round trip later.
        preloads = "".join(
            f'<link rel="modulepreload" href="VERSION/{name}">' for name in _modules(texts)
        )
        index = texts["index.html"].replace("<!-- modules -->", preloads)
        index = index.replace("<!-- failure -->", "".join(map(_failure, languages().values())))
        texts["index.html"] = index.replace("VERSION", self.version)
        self._files = {name: gzip.compress(text.encode()) for name, text in texts.items()}
        self._policy = _policy(app_url)

    async def index(self, request: web.Request) -> web.Response:
        return self._respond(request, "index.html")

    async def words(self, request: web.Request) -> web.Response:
        return self._respond(request, f"{language(request.match_info['tag'][:20]).code}.json")

    async def file(self, request: web.Request) -> web.Response:
        return self._respond(request, request.match_info["name"])

    def _respond(self, request: web.Request, name: str) -> web.Response:
        if (body := self._files.get(name)) is None:
            raise web.HTTPNotFound
        # Another version's address is served too, as workers may differ, but it must not be kept.
        is_ours = request.match_info.get("version") == self.version
        headers = {
            "Cache-Control": FOREVER if is_ours else "no-cache",
            "Content-Security-Policy": self._policy,
            "Referrer-Policy": "no-referrer",
            "Vary": "Accept-Encoding",
            "X-Content-Type-Options": "nosniff",
        }
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"] = "gzip"
        else:
            body = gzip.decompress(body)
        kind = TYPES[Path(name).suffix]
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=headers)


def _failure(say: Language) -> str:
    """For a browser that can't run the page, and so can't choose a language either."""
    return f"<p>{say('The app can’t start here. The buttons in the chat still work.')}</p>"


def _modules(texts: dict[str, str]) -> list[str]:
    """All that are to be preloaded, beginning with those that it takes to connect."""
    names = ["main.js"]
    for name in names:
        imported = re.findall(r'(?m)^import [^;]*"\./(\S+)";', texts[name])
        names += [each for each in imported if each not in names]
    rest = texts.keys() - {*names, "types.js"}
    return names + sorted(name for name in rest if name.endswith(".js"))


def _policy(app_url: str) -> str:
    # Older WebKit doesn't count a socket as 'self'.
    socket = app_url.replace("http", "ws", 1) + "socket"
    local = " http://127.0.0.1:* http://localhost:*" if is_loopback(app_url) else ""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src blob: data:; "
        f"connect-src 'self' {socket}; base-uri 'none'; form-action 'none'; "
        f"frame-ancestors https://*.telegram.org{local}; require-trusted-types-for 'script'"
    )
