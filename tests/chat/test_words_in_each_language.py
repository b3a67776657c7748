"""Commands as people type them in Spanish, Portuguese, Indonesian, Ukrainian and Persian."""

from collections import defaultdict

from bot.texts import weekdays, wording
from bot.texts.language import languages
from bot.texts.spellings import fold, spellings
from storage.schema import Chat, Deal, OwnPicture
from tests.chat.test_times import race
from tests.support import photos
from tests.support.world import NEAR_THE_END


async def test_a_game_is_asked_for_with_or_without_accents_and_in_any_digits(world, chat):
    for words, meant in {
        "5x5 fácil invierno": (5, "easy", "winter"),
        "4 dificil vulcao": (4, "hard", "volcano"),
        "kastil 4 kali 4 gampang": (4, "easy", "castle"),
        "5 на 5 повітряні кулі середній": (5, "classic", "balloons"),
        "راه‌آهن ۴×۴، سخت": (4, "hard", "railway"),
        "پازل ۱۵": (4, "classic", ".numbers"),
    }.items():
        await chat.send(f"/newgame {words}")
        deal = world.rows(Deal)[-1]
        assert (deal.size, deal.level, deal.picture_name) == meant, words


async def test_a_races_start_and_length(chat):
    """The clock stands at 12:00 UTC on Monday 15 June."""
    for words, meant in {
        "sábado a las 6 y media de la tarde": ("18:30", 3, 10),
        "hora y media": (None, 3, 90),
        "no sabado ao meio-dia": ("12:00", 3, 10),
        "21:00 Recife": ("00:00", 3, 10),
        "jam setengah 8 malam WIB": ("12:30", 3, 10),
        "1 jam 30 menit 4x4": (None, 4, 90),
        "у п'ятницю о 7 вечора за Києвом": ("16:00", 3, 10),
        "۴شنبه ساعت ۸ و نیم شب به وقت تهران": ("17:00", 3, 10),
        "۱٫۵ ساعت": (None, 3, 90),
    }.items():
        assert (await race(chat, words))[1] == meant, words
    # "Mañana" means "tomorrow" here, though it is also Spanish for "morning".
    assert "18:00 UTC · Tue, Jun 16" in (await race(chat, "mañana a las 18:00"))[0]
    # The Indonesian "jam" means both "at" and "hours", so the bot refuses to guess.
    assert "can’t read all of “4 jam 18:00”" in (await race(chat, "4 jam 18:00"))[0]


async def test_a_word_that_two_languages_share_is_read_by_the_unit_after_it(chat):
    for words, meant in {
        "за 20 хв": ("12:2", 10),
        "за 1 годину 30 хвилин": ("13:3", 10),
        "за 20 минут": ("", 20),
        "на 20 хв": ("", 20),
        "через 20m": ("12:2", 10),
        "in 20 минут": ("12:2", 10),
        "过半小时": ("12:3", 10),
    }.items():
        start, _, minutes = (await race(chat, words))[1]
        # Only the start's tens of minutes are compared, since the clock runs on between races.
        assert ((start or "")[:4], minutes) == meant, words


async def test_a_night_before_a_days_name_is_refused_since_it_may_be_that_days_eve(chat):
    for words in ("jam 8 malam minggu", "ساعت ۸ شب جمعه"):
        answer, read = await race(chat, words)
        assert read is None and words in answer and "can mean the evening before" in answer, words
    for words in ("minggu jam 8 malam", "jam 8 malam hari minggu", "jam 8 malam, minggu"):
        assert "20:00 UTC · Sun, Jun 21" in (await race(chat, words))[0], words


async def test_the_days_and_time_of_a_reminder(world, chat):
    for words, (days, time) in {
        "de lunes a viernes a las 9": ("Mon–Fri", "09:00"),
        "segunda-feira/quarta-feira 8h30": ("Mon, Wed", "08:30"),
        "akhir pekan tengah hari": ("Sat, Sun", "12:00"),
        "щосереди і щосуботи о 10:00": ("Wed, Sat", "10:00"),
        "روزهاي كاري ۰۹:۱۵": ("Sat–Thu", "09:15"),
        "weekdays 7h": ("Mon–Fri", "07:00"),
    }.items():
        assert f"{days} at {time}" in await chat.send(f"/daily {words}"), words
    await chat.send("/daily خاموش")
    assert not world.rows(Chat)[0].posts_daily


async def test_moves_and_positions_can_be_typed_in_persian_digits_or_in_words(chat):
    await chat.start_game("۱ ۲ ۳ / ۴ ۵ ۶ / ۷ _ ۸ / ۹")
    assert chat.game.board == NEAR_THE_END
    for text, moves in [("۷، ۷", 2), ("چپ راست", 4), ("abajo, arriba", 6), ("desfazer", 5)]:
        await chat.send(text)
        assert chat.game.moves == moves, text


async def test_pictures_that_a_group_named_before_a_language_came_keep_their_names(world, group):
    for name, photo in {"first": photos.square(), "second": photos.three_friends()}.items():
        sent = world.telegram.send_photo(world.owl, group.chat, photo)
        await group.send(f"/addpicture {name}", reply_to=sent)
    with world.database.transaction(writes=True) as tx:
        for own, name in zip(tx.all(OwnPicture), ("Fácil", "Facil"), strict=True):
            tx.change(own, name=name)
    for name in ("Fácil", "Facil"):
        await group.start_game(name.lower())
        assert (group.deal.picture_name, group.deal.level) == (name, "classic")
        await group.send("/stop")


def test_no_word_names_two_days_levels_or_pictures():
    """Every language's words are understood in every chat, so they must not clash."""
    for say in languages().values():
        for day in range(7):
            for width in ("abbreviated", "wide"):
                name = fold(say.locale.days["format"][width][day])
                assert weekdays.read_weekdays(name) == {day}, (say.code, name)
    meanings = defaultdict(set)
    for listed in (*wording.LEVEL_WORDS.values(), *wording.TITLES.values(), wording.TURNS_WORDS):
        for word in spellings(listed):
            meanings[word].add(listed)
    assert not {word: found for word, found in meanings.items() if len(found) > 1}
    assert not [word for word in meanings if weekdays.read_weekdays(word)]
