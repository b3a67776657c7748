import pytest

from bot.demo.markup import parse_html, parse_plain
from bot.demo.model import ApiError, User


def spans(parsed):
    return [(entity["type"], entity["offset"], entity["length"]) for entity in parsed[1]]


def test_entities_nest_and_count_utf16_units_of_the_trimmed_text():
    parsed = parse_html("\n😀 <b>a<i>&lt;&#128512;</i></b>&nbsp; ", {})
    assert parsed[0] == "😀 a<😀&nbsp;"
    assert spans(parsed) == [("bold", 3, 4), ("italic", 4, 3)]


def test_links_and_mentions():
    html = '<a href="tg://user?id=5">Fox</a><a href="https://t.me/x?a&amp;b">x</a><a href="y">y</a>'
    mention, link = parse_html(html, {5: User(5, "Fox")})[1]
    assert mention["user"]["first_name"] == "Fox"
    assert link["url"] == "https://t.me/x?a&b"


def test_commands_are_found_except_in_code_and_paths():
    assert spans(parse_plain("/go@some_bot 1/2 /a/b")) == [("bot_command", 0, 12)]
    assert spans(parse_html("<code>/go</code>", {})) == [("code", 0, 3)]


@pytest.mark.parametrize(
    ("html", "complaint"),
    [
        ("я <x>", 'Unsupported start tag "x" at byte offset 3'),
        ("1 < 2", 'Unsupported start tag "" at byte offset 2'),
        ("<b>a", 'Can\'t find end tag corresponding to start tag "b"'),
        ("<b>a</i>", 'expected "</b>", found "</i>"'),
        ("a</b>", "Unexpected end tag"),
        ('<tg-time unix="1" format="rt">a</tg-time>', "Invalid date format"),
        ("<b", "Unclosed start tag"),
    ],
)
def test_bad_markup_is_refused(html, complaint):
    with pytest.raises(ApiError, match=complaint):
        parse_html(html, {})
