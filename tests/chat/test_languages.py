import re
import subprocess
import sys
from functools import cache
from io import BytesIO
from string import Formatter

import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from bot.chat.routes import COMMANDS
from bot.texts import wording
from bot.texts.language import LOCALES, language, languages
from bot.texts.markup import plain, shown_name
from storage.schema import Player
from tests.support.world import NEAR_THE_END

OTHERS = sorted(languages().keys() - {"en"})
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


@cache
def translations(code):
    """Return each source text that is fully translated into a language, with its translations."""
    with (LOCALES / f"{code}.po").open("rb") as file:
        catalog = read_po(file)
    found = (catalog.get(forms(message.id)[0]) for message in extract() if message.id)
    whole = [each for each in found if each and all(forms(each.string)) and not each.fuzzy]
    assert all(len(each.string) == catalog.num_plurals for each in whole if each.pluralizable)
    return {each.id: forms(each.string) for each in whole}


@pytest.mark.parametrize("code", OTHERS)
def test_a_translation_keeps_its_placeholders_and_tags(code):
    """A few texts may be untranslated, so that an English text can change before the others do."""
    assert len(translations(code)) > 0.95 * len(extract()), "run make translations"
    for text, translated in translations(code).items():
        for form in translated:
            assert placeholders(form) == placeholders(forms(text)[-1]), text


def test_every_text_in_the_python_source_reaches_the_translators():
    """Babel's extraction can miss a text, such as one inside an f-string."""
    for path in LOCALES.parents[1].rglob("*.py"):
        source = path.read_text("utf-8")
        for _, text in re.findall(r"""\b(?:say|N_)\((["'])([^"'\\]+)\1[,)]""", source):
            assert text == "…" or extract().get(text), (path.name, text)


def test_a_text_with_no_translation_is_shown_in_english(tmp_path, monkeypatch):
    catalog = Catalog("ru", fuzzy=False)
    catalog.add("Undo", "Отменить")
    catalog.add("Hint", "")
    catalog.add("Home", "Домой", flags=["fuzzy"])
    catalog.add(("{n} move", "{n} moves"), ("", "", ""))
    with (tmp_path / "ru.po").open("wb") as file:
        write_po(file, catalog)
    monkeypatch.setattr("bot.texts.language.LOCALES", tmp_path)
    say = languages.__wrapped__()["ru"]
    assert [*map(say, ("Undo", "Hint", "Home", "New"))] == ["Отменить", "Hint", "Home", "New"]
    assert say.plural("{n} move", "{n} moves", 21) == "21 moves"


def test_right_to_left_a_command_or_a_move_keeps_its_order_and_code_can_be_copied():
    say = language("fa")
    assert "\u2068/board\u2069" in say(
        "A game is already going here: {board} shows it.", board="/board"
    )
    assert "\u2066/hint\u2069" in say("Send /hint again if you want one.")
    assert "\u2066<code>9 8 5</code>\u2069" in say("Moves: <code>{moves}</code>", moves="9 8 5")
    assert "\u2068&lt;b&gt;\u2069" in say("From {name}", name="<b>")
    assert shown_name(say, Player(telegram_id=1, name="Owl")) == "\u200f\u2068Owl\u2069"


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
        ("uk", ["0 с", "41,2 с", "1 хв 5 с", "2 год 3 хв"]),
        ("fa", ["0 ثانیه", "41.2 ثانیه", "1 دقیقه 5 ثانیه", "2 ساعت 3 دقیقه"]),
        ("zh-hans", ["0秒", "41.2秒", "1分钟 5秒", "2小时 3分钟"]),
    ],
)
def test_durations(code, durations):
    shown = [language(code).duration(time) for time in (0, 41_299, 65_000, 7_399_000)]
    assert [text.replace("\xa0", " ") for text in shown] == durations


def test_a_tag_finds_the_nearest_language_in_a_script_that_its_reader_knows():
    for code, tags in {
        "zh_Hans": ("zh-hans", "zh-CN", "zh"),
        "ru": ("ru", "ru-RU"),
        "pt_BR": ("pt-br", "pt", "pt-PT"),
        "es": ("es", "es-419", "es-MX"),
        "fa": ("fa", "fa-IR", "fa-AF"),
        "en": ("de", "zh-hant", "zh-TW", "?", "", None),
    }.items():
        assert [language(tag).code for tag in tags] == [code] * len(tags)


async def test_a_private_chat_follows_its_player(world):
    for tag, answer in {"zh-hans": "这里没有", "ru": "Здесь сейчас", "de": "No game"}.items():
        chat = world.private(world.telegram.add_user("Mole", tag))
        assert (await chat.send("/stop")).startswith(answer)


@pytest.mark.parametrize(
    ("tag", "counted"),
    [
        ("es", ["0 pasos", "1 paso", "2 pasos", "21 pasos"]),
        ("pt-br", ["0 lances", "1 lance", "2 lances", "21 lances"]),
        ("uk", ["0 ходів", "1 хід", "2 ходи", "21 хід"]),
        ("id", ["0 langkah", "1 langkah", "2 langkah", "21 langkah"]),
    ],
)
def test_plurals(tag, counted):
    assert [wording.moves(language(tag), count) for count in (0, 1, 2, 21)] == counted


async def test_russian_counts_moves_in_three_forms(world):
    chat = world.private(world.telegram.add_user("Mole", "ru"))
    await chat.start_game("гавань", position=NEAR_THE_END)
    headings = [
        (await chat.send(typed)).splitlines()[0] for typed in ("7", "7", "7 7 7", "7 " * 16)
    ]
    assert headings == [
        f"Гавань · 3×3 · {moves}" for moves in ("1 ход", "2 хода", "5 ходов", "21 ход")
    ]


@pytest.mark.parametrize("tag", ["ru", "zh-hans", "uk", "fa"])
@pytest.mark.first_start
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
    latin = set(re.findall("[A-Za-z]{3,}", " ".join(texts).replace(telegram.bot.username, "")))
    waiting = {message.id for message in extract() if message.id} - {
        *translations(language(tag).code)
    }
    assert latin - {"DRD", "Telegram", "UTC", *COMMANDS} <= {*re.findall(r"\w+", str([*waiting]))}


async def test_a_group_speaks_its_adders_language_and_toasts_each_players(world):
    world.fox.language_code, world.owl.language_code = "ru", "zh-CN"
    group = await world.group()
    assert "Привет" in group.last.text
    await group.start_game(by=world.bear)
    assert await group.tap("⬇️", by=world.owl) == "9 ↓ · 1 步"
    assert "Последний ход: Owl" in group.board.text
    await group.send("/settings")
    await group.choose_language("English")
    await group.wait()
    assert "Last move: Owl" in group.board.text
    assert "Settings" in group.last.text


async def test_a_private_choice_overrides_telegram_until_it_is_set_back(chat):
    await chat.send("/settings")
    assert await chat.choose_language("中文") == "已保存"
    chat.user.language_code = "ru"
    assert "这里没有" in await chat.send("/stop")
    await chat.choose_language("Русский")
    chat.user.language_code = "en"
    assert "No game" in await chat.send("/stop")


async def test_the_languages_take_one_row_of_the_settings_until_an_admin_opens_them(world, group):
    await group.send("/settings")
    panel = group.last.labels
    assert panel[0] == ["🌐 Language: English"] and len(panel) == 10
    assert await group.tap("🌐", by=world.owl) == "Only admins can do that here."
    await group.tap("🌐")
    assert [label for row in group.last.labels for label in row] == [
        *("✓ English", "Español", "فارسی", "Indonesia", "Português", "Русский", "Українська"),
        *("中文", "◀️ Back"),
    ]
    await group.tap("Back")
    assert group.last.labels == panel
    await group.tap("🌐")
    await group.send("/settings")
    assert group.last.labels == panel
