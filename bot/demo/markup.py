"""The Telegram simulator's parser, which splits a message's HTML into text and formatting."""

import re
from collections.abc import Mapping

from bot.demo.model import ApiError, Json, User, bad_request

ENTITY_TYPES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("u", "ins"), "underline"),
    **dict.fromkeys(("s", "strike", "del"), "strikethrough"),
    "a": "text_link",
    "blockquote": "blockquote",
    "code": "code",
    "pre": "pre",
    "tg-spoiler": "spoiler",
    "tg-time": "date_time",
}
NAMED_CHARACTERS = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}

TOKEN = re.compile(r"<(?P<slash>/?)(?P<tag>[^\s>]*)(?P<attributes>[^>]*)(?P<end>>?)|[^<]+")
CHARACTER = re.compile(r"&(?:(lt|gt|amp|quot)(?![a-zA-Z])|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));?")
HREF = re.compile(r"""href\s*=\s*(["'])(.*?)\1""")
TIME = re.compile(r'\s+unix="([0-9]+)"\s+format="(r|w?[dD]?[tT]?)"')
# Telegram makes entities of these with no markup: links, commands and mentions.
RECOGNISED = re.compile(
    r"(?P<url>\bhttps?://[^\s<>]*[^\s<>.,;:!?)])"
    r"|(?P<bot_command>(?<![\w/<>])/[A-Za-z0-9_]{1,64}(?:@[A-Za-z0-9_]{3,32})?(?![\w/<>]))"
    r"|(?P<mention>(?<!\w)@[A-Za-z0-9_]{4,32}\b)"
)


def utf16_length(text: str) -> int:
    """Return a text's length in UTF-16 code units, which is how Telegram counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def parse_plain(text: str) -> tuple[str, list[Json]]:
    """Find the links, commands and mentions in a message that has no markup.

    The result is the trimmed text, and a Telegram entity for each thing found.
    """
    return _finish(text, [])


def parse_html(html: str, users: Mapping[int, User]) -> tuple[str, list[Json]]:
    """Parse a message's HTML into plain text and a list of Telegram's formatting entities.

    Bad HTML raises `ApiError`. `users` are the people whom a link may mention, by id.
    """
    text = ""
    spans: list[tuple[int, int, Json]] = []
    opened: list[tuple[str, int, Json]] = []
    for token in TOKEN.finditer(html):
        if token["tag"] is None:
            text += _unescape(token[0])
        elif token["slash"]:
            _check_end_tag(token, opened[-1][0] if opened else None)
            _, start, entity = opened.pop()
            spans.append((start, len(text), entity))
        else:
            opened.append((token["tag"].lower(), len(text), _entity(token, users)))
    if opened:
        raise _unparsable(f'Can\'t find end tag corresponding to start tag "{opened[-1][0]}"')
    return _finish(text, [span for span in spans if span[2]])


def _entity(token: re.Match[str], users: Mapping[int, User]) -> Json:
    """Convert an HTML start tag to the Telegram formatting entity that it stands for.

    The result is {} for a link that Telegram would drop.
    """
    tag = token["tag"].lower()
    if not token["end"] and not token["attributes"]:
        raise _unparsable(f"Unclosed start tag {_place(token)}")
    if tag not in ENTITY_TYPES:
        raise _unparsable(f'Unsupported start tag "{tag}" {_place(token)}')
    if tag == "tg-time":
        if not (time := TIME.fullmatch(token["attributes"])):
            raise _unparsable("Invalid date format used")
        return {"type": "date_time", "unix_time": int(time[1]), "date_time_format": time[2]}
    if tag != "a":
        return {"type": ENTITY_TYPES[tag]}
    href = HREF.search(token["attributes"])
    url = _unescape(href[2]) if href else ""
    if mention := re.fullmatch(r"tg://user\?id=([0-9]+)", url):
        user = users.get(int(mention[1]))
        return {"type": "text_mention", "user": user.to_json()} if user else {}
    return {"type": "text_link", "url": url} if re.match(r"(https?|tg)://", url) else {}


def _check_end_tag(token: re.Match[str], expected: str | None) -> None:
    """Raise `ApiError` unless an HTML end tag is complete and closes the `expected` tag."""
    found = token["tag"].lower()
    if expected is None:
        raise _unparsable(f"Unexpected end tag {_place(token)}")
    if not token["end"]:
        raise _unparsable(f"Unclosed end tag {_place(token)}")
    if found and found != expected:
        mismatch = f'expected "</{expected}>", found "</{found}>"'
        raise _unparsable(f"Unmatched end tag {_place(token)}, {mismatch}")


def _place(token: re.Match[str]) -> str:
    """Return the phrase "at byte offset N" for an HTML tag, to use in an error message."""
    return f"at byte offset {len(token.string[: token.start()].encode())}"


def _unparsable(reason: str) -> ApiError:
    """Return the error that Telegram gives for HTML that it can't parse."""
    return bad_request(f"can't parse entities: {reason}")


def _unescape(text: str) -> str:
    """Decode the HTML escapes that Telegram supports, such as `&lt;`."""

    def character(match: re.Match[str]) -> str:
        if match[1]:
            return NAMED_CHARACTERS[match[1]]
        code = int(match[2]) if match[2] else int(match[3], 16)
        return chr(code) if 0 < code < 0x10FFFF else match[0]

    return CHARACTER.sub(character, text)


def _finish(text: str, spans: list[tuple[int, int, Json]]) -> tuple[str, list[Json]]:
    """Trim a message's text, and convert its formatting to Telegram's message entities.

    Offsets are counted in UTF-16. The links, commands and mentions that Telegram finds by itself
    are added to the entities.
    """
    literal = [span for span in spans if span[2]["type"].startswith(("code", "pre", "text_"))]
    for found in RECOGNISED.finditer(text):
        if not any(start < found.end() and found.start() < end for start, end, _ in literal):
            spans.append((found.start(), found.end(), {"type": found.lastgroup}))
    first, last = len(text) - len(text.lstrip(" \n")), len(text.rstrip(" \n"))
    entities = []
    for start, end, entity in sorted(spans, key=lambda span: (span[0], -span[1])):
        start, end = max(start, first), min(end, last)
        if start < end:
            offset, length = utf16_length(text[first:start]), utf16_length(text[start:end])
            entities.append({**entity, "offset": offset, "length": length})
    return text[first:last], entities
