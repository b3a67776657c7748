"""The Mini App's HTTP routes under /app/, and the code that serves its HTML, scripts and styles."""

import gzip
import posixpath
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path

import msgspec
from aiohttp import web
from yarl import URL

from bot.base.setup import is_loopback
from bot.settings import Settings
from bot.texts.language import Language, language, languages
from bot.web.access import Access
from bot.web.card_pictures import CardPictures
from bot.web.hub import Hub
from bot.web.launch import Launches
from bot.web.pictures import Pictures
from bot.web.sockets import Sockets
from bot.web.uploads import Uploads

STATIC = Path(__file__).parent / "static"
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
}
FOREVER = "public, max-age=31536000, immutable"
# These modules and their imports are preloaded, because showing a board needs them. The page loads
# every other screen's code itself.
FIRST_MODULES = ("main.js", "router.js", "actions/play.js", "screens/play.js")
# These are loaded right after FIRST_MODULES, so the page's first download of texts covers both.
RESULT_MODULES = ("actions/result.js", "screens/result.js")
# These are served as one file. Every other screen has a stylesheet that loads with its code.
FIRST_STYLES = ("base.css", "board.css", "wide.css")
# This matches a `//` or `/* */` comment that shares none of its lines with code.
_COMMENT = re.compile(r"^ *(?://.*|/\*(?:[^*]|\*(?!/))*\*/)$", re.MULTILINE)


@asynccontextmanager
async def routes(access: Access, settings: Settings) -> AsyncIterator[list[web.RouteDef]]:
    """Yield the Mini App's HTTP routes, and close all of its WebSockets when the context exits."""
    hub = Hub(access.engine)
    launches = Launches(settings.token, access.engine.clock)
    page = Page(settings.app_url or "")
    sockets = Sockets(access, hub, launches, page.version)
    with hub.listening():
        try:
            yield [
                web.get("/app", _add_slash),
                web.get("/app/", page.index),
                web.get("/app/socket", sockets.serve),
                web.get("/app/pictures/{key}", Pictures(access, launches).serve),
                web.post("/app/photos", Uploads(access, launches).receive),
                web.get("/app/cards/{signed}.jpg", CardPictures(access.engine).serve),
                web.get("/app/{version}/words/{tag}", page.words),
                web.get("/app/{version}/{name:.+}", page.file),
            ]
        finally:
            sockets.close()
            await hub.tasks.finish()


async def _add_slash(request: web.Request) -> web.Response:
    """Redirect /app to /app/, because the Mini App's page loads its files by relative URLs.

    An operator may have given BotFather the address without its last slash.
    """
    raise web.HTTPPermanentRedirect(URL("app/").with_query(request.query))


class Page:
    """The Mini App's static files, held compressed in memory, and the handlers that serve them.

    The files' URLs contain `version`, a hash of all the files, so a phone can cache them until the
    next upgrade.
    """

    def __init__(self, app_url: str) -> None:
        texts = {
            path.relative_to(STATIC).as_posix(): _stripped(path.read_text("utf-8"))
            for path in sorted(STATIC.rglob("*"))
            if path.suffix in TYPES
        }
        texts["style.css"] = "".join(texts.pop(name) for name in FIRST_STYLES)
        of_a_board = _said_in(texts[name] for name in (*_preloaded(texts), *RESULT_MODULES))
        of_all = _said_in(texts.values())
        for code, say in languages().items():
            texts[f"{code}.json"] = _words(say, of_a_board)
            texts[f"{code}.all.json"] = _words(say, of_all)
        self.version = sha256("".join(texts.values()).encode()).hexdigest()[:12]
        # Without preloads, a browser would learn of each layer of imports a round trip later.
        preloads = "".join(
            f'<link rel="modulepreload" href="VERSION/{name}">' for name in _preloaded(texts)
        )
        index = texts.pop("index.html").replace("<!-- modules -->", preloads)
        index = index.replace("VERSION", self.version)
        for code, say in languages().items():
            failure = say("The app can’t start here. The buttons in the chat still work.")
            texts[f"{code}.html"] = index.replace("<!-- failure -->", failure)
        self._files = {name: gzip.compress(text.encode()) for name, text in texts.items()}
        self._policy = _policy(app_url)

    async def index(self, request: web.Request) -> web.Response:
        """Serve the page, with its "can't start" message in the browser's language.

        The player's chosen language may differ, but only the page's scripts can find that out.
        """
        tag = re.split("[,;]", request.headers.get("Accept-Language", "")[:20])[0]
        return self._respond(request, f"{language(tag).code}.html")

    async def words(self, request: web.Request) -> web.Response:
        """Serve the Mini App's texts as JSON, translated into the language that the URL names.

        The closest supported language is used. The texts are those of a board and its result,
        unless the query asks for "all".
        """
        code = language(request.match_info["tag"][:20]).code
        return self._respond(
            request, f"{code}.all.json" if "all" in request.query else f"{code}.json"
        )

    async def file(self, request: web.Request) -> web.Response:
        return self._respond(request, request.match_info["name"])

    def _respond(self, request: web.Request, name: str) -> web.Response:
        """Return the HTTP response for one static file, with its caching and security headers."""
        if (body := self._files.get(name)) is None:
            raise web.HTTPNotFound
        # Workers differ during an upgrade, so another version's address is served, but not cached.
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


def _stripped(source: str) -> str:
    """Return a file's text without its comments and indentation, which phones need not download.

    Every line keeps its number, so a browser's errors point to the right place in the source.
    Strings are not parsed, so no line inside a template literal may look like a comment.
    """
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    return re.sub(r"^ +", "", code, flags=re.MULTILINE)


def _said_in(scripts: Iterable[str]) -> list[str]:
    """Return the English texts that some scripts translate."""
    return re.findall(r'\bsay\(\s*"([^"]+)"', "".join(scripts))


def _words(say: Language, texts: list[str]) -> str:
    """Return a language's direction of writing and its translations of some texts, as JSON."""
    translated = {text: say.template(text) for text in texts if say.template(text) != text}
    words = {"direction": say.locale.text_direction, "translations": translated}
    return msgspec.json.encode(words).decode()


def _preloaded(texts: dict[str, str]) -> list[str]:
    """Return the names of the JavaScript modules that a browser should preload.

    These are `FIRST_MODULES` and all that they import, each listed once. The modules needed to
    connect come first, so the socket opens while the rest load.
    """
    names: list[str] = []
    for first in FIRST_MODULES:
        waiting = [first]
        while waiting:
            name = waiting.pop(0)
            if name not in names:
                names.append(name)
                waiting += imports_of(name, texts[name])
    return names


def imports_of(name: str, source: str) -> list[str]:
    """Return the file names that a JavaScript module imports with static `import` statements."""
    paths = re.findall(r'^import [^;]*"(\.\S+)";', source, re.MULTILINE)
    return [posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) for path in paths]


def _policy(app_url: str) -> str:
    """Return the value of the Mini App's Content-Security-Policy header.

    The page may load only the app's own files, and only Telegram may show the page in a frame. If
    the app's address is a loopback one, local pages may frame it too.
    """
    # The socket's address is spelt out, because older WebKit doesn't count a socket as 'self'.
    socket = app_url.replace("http", "ws", 1) + "socket"
    local = " http://127.0.0.1:* http://localhost:*" if is_loopback(app_url) else ""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src blob: data:; "
        f"connect-src 'self' {socket}; base-uri 'none'; form-action 'none'; "
        f"frame-ancestors https://*.telegram.org{local}; require-trusted-types-for 'script'"
    )
