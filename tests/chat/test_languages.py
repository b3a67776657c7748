import re
import subprocess
import sys
from functools import cache
from io import BytesIO
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from bot.chat.routes import COMMANDS
from bot.texts.language import LOCALES, language, languages
from bot.texts.markup import plain
from tests.support.world import NEAR_THE_END

TOAST = 200
LONGEST_VALUE = "W" * 24  # a clipped name or word, with its marks


@cache
def extract():
    """The texts in the source, found as `make translations` finds them."""
    command = [sys.executable, "-m", "babel.messages.frontend", "extract", "-F", "babel.cfg"]
    template = subprocess.check_output(
        [*command, "-o", "/dev/stdout", "bot"], cwd=LOCALES.parents[2]
    )
    return read_po(BytesIO(template))


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    fields = {field for _, field, _, _ in Formatter().parse(text) if field}
    return fields, re.findall(r"</?\w+>", text)


@pytest.mark.parametrize("path", sorted(LOCALES.glob("*.po")), ids=lambda path: path.stem)
def test_every_text_is_translated_with_its_placeholders_and_tags(path):
    with path.open("rb") as file:
        catalog = read_po(file)
    source = [message.id for message in extract() if message.id]
    assert {message.id for message in catalog if message.id} == set(source), "run make translations"
    for text in source:
        message = catalog[text]
        assert not message.fuzzy, text
        assert len(forms(message.string)) == (catalog.num_plurals if message.pluralizable else 1)
        for translated in forms(message.string):
            assert translated, text
            assert placeholders(translated) == placeholders(forms(text)[-1]), text


@pytest.mark.parametrize("code", languages())
def test_no_text_can_outgrow_telegrams_tightest_limit(code):
    """Each fits a toast. The stand-in checks whole captions and messages as they are sent."""
    say = languages()[code]
    for message in filter(lambda message: message.id, extract()):
        fields, _ = placeholders(forms(message.id)[-1])
        values = dict.fromkeys(fields - {"n"}, LONGEST_VALUE)
        if message.pluralizable:
            texts = [say.plural(*message.id, n, **values) for n in (1, 2, 10**9)]
        else:
            texts = [say(message.id, **values)]
        assert max(len(plain(text).encode("utf-16-le")) // 2 for text in texts) <= TOAST, message.id


@pytest.mark.parametrize(
    ("code", "durations"),
    [
        ("en", ["0s", "41.2s", "1m 5s", "2h 3m"]),
        ("ru", ["0 с", "41,2 с", "1 мин 5 с", "2 ч 3 мин"]),
        ("zh-hans", ["0秒", "41.2秒", "1分钟 5秒", "2小时 3分钟"]),
    ],
)
def test_durations(code, durations):
    shown = [language(code).duration(time) for time in (0, 41_299, 65_000, 7_399_000)]
    assert [text.replace("\xa0", " ") for text in shown] == durations


@pytest.mark.parametrize(
    ("tag", "answer"),
    [
        *[(tag, "这里没有") for tag in ("zh-hans", "zh-CN", "zh")],
        *[(tag, "Здесь сейчас") for tag in ("ru", "ru-RU")],
        *[(tag, "No game") for tag in ("de", "zh-hant", "zh-TW", "?", None)],
    ],
)
async def test_a_private_chat_follows_its_player(world, tag, answer):
    assert (await world.private(world.telegram.add_user("Mole", tag)).send("/stop")).startswith(
        answer
    )


async def test_russian_counts_moves_in_three_forms(world):
    chat = world.private(world.telegram.add_user("Mole", "ru"))
    await chat.start_game("гавань", position=NEAR_THE_END)
    headings = [
        (await chat.send(typed)).splitlines()[0] for typed in ("7", "7", "7 7 7", "7 " * 16)
    ]
    assert headings == [
        f"Гавань · 3×3 · {moves}" for moves in ("1 ход", "2 хода", "5 ходов", "21 ход")
    ]


@pytest.mark.parametrize("tag", ["ru", "zh-hans"])
async def test_no_english_is_left_in_any_command_or_menu(world, tag):
    chat = world.private(world.telegram.add_user("Крот", tag))
    for name in COMMANDS:
        await chat.send(f"/{name}")
    telegram, code = world.telegram, tag[:2]
    shown = [call.content for call in telegram.writes() if call.content]
    texts = [content.text for content in shown]
    texts += [key["text"] for content in shown for row in content.keyboard for key in row]
    texts += [entry["description"] for entry in telegram.menu(chat.user, chat.chat)]
    texts += [telegram.descriptions[code], telegram.short_descriptions[code]]
    assert set(re.findall("[A-Za-z]{3,}", " ".join(texts).replace(telegram.bot.username, ""))) == {
        "DRD",
        "English",
        "hint",
        "Telegram",
        "UTC",
        "newgame",
        "takedown",
    }


async def test_a_group_speaks_its_adders_language_and_toasts_each_players(world):
    world.fox.language_code, world.owl.language_code = "ru", "zh-CN"
    group = await world.group()
    assert "Привет" in group.last.text
    await group.start_game(by=world.bear)
    assert await group.tap("⬇️", by=world.owl) == "9 ↓ · 1 步"
    assert "Последний ход: Owl" in group.board.text
    await group.send("/settings")
    await group.tap("English")
    await group.wait()
    assert "Last move: Owl" in group.board.text
    assert "Settings" in group.last.text


async def test_a_private_choice_overrides_telegram_until_it_is_set_back(chat):
    await chat.send("/settings")
    assert await chat.tap("中文") == "已保存"
    chat.user.language_code = "ru"
    assert "这里没有" in await chat.send("/stop")
    await chat.tap("Русский")
    chat.user.language_code = "en"
    assert "No game" in await chat.send("/stop")
