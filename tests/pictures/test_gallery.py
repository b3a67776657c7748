import pytest

from bot.pictures.gallery import Gallery
from tests.support.photos import square


@pytest.fixture
def bundled(tmp_path):
    (tmp_path / "bundled").mkdir()
    (tmp_path / "bundled" / "harbour.jpg").write_bytes(square(0))
    return tmp_path / "bundled"


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own").mkdir()
    return tmp_path / "own"


@pytest.fixture
def gallery(tmp_path, bundled, own):
    return Gallery([bundled, own, tmp_path / "missing"])


@pytest.mark.parametrize(
    ("file", "typed", "name"),
    [
        ("p-2.jpg", "Ｐ－２", "p-2"),
        ("My Cat.JPEG", "my  cat.jpeg", "My Cat"),
        ("海.png", "海", "海"),
        ("cafe\u0301.jpg", "CAFÉ", "café"),
        ("no extension", "No Extension", "no extension"),
    ],
)
def test_a_file_dropped_in_is_found_as_people_type_it(gallery, own, file, typed, name):
    assert gallery.finder()(typed) is None
    (own / file).write_bytes(square(1))
    gallery.refresh()
    assert gallery.finder()(typed) == name
    assert gallery.load(name) == square(1)


def test_a_name_is_never_a_path(gallery, tmp_path):
    (tmp_path / "secret.jpg").write_bytes(square(1))
    for typed in ("../secret.jpg", "../secret", str(tmp_path / "secret.jpg"), "", "\0"):
        assert gallery.finder()(typed) is gallery.load(typed) is gallery.cached(typed) is None


def test_a_later_folder_wins_a_name(gallery, own):
    (own / "Harbour.png").write_bytes(square(1))
    gallery.refresh()
    assert gallery.names() == ["Harbour"]
    assert gallery.load(gallery.finder()("harbour")) == square(1)


def test_files_with_one_stem_are_all_reachable(gallery, own):
    files = {"cat.jpg": square(1), "cat.png": square(2), "Zoo.jpg": square(3)}
    for file, data in files.items():
        (own / file).write_bytes(data)
    gallery.refresh()
    assert gallery.names() == ["cat", "cat.png", "harbour", "Zoo"]
    assert {file: gallery.load(gallery.finder()(file)) for file in files} == files


def test_only_a_stray_file_is_warned_of_and_only_once(gallery, own, caplog):
    for file in ("notes.txt", "__init__.py", ".DS_Store"):
        (own / file).write_text("no picture")
    (own / "sources").mkdir()
    gallery.refresh()
    assert gallery.names() == ["harbour"]
    (own / "zoo.jpg").write_bytes(square(1))
    gallery.refresh()
    assert gallery.names() == ["harbour", "zoo"]
    [warning] = caplog.messages
    assert "notes.txt" in warning


def test_a_square_is_cached_until_its_file_changes(gallery, bundled):
    assert gallery.cached("harbour") is None
    assert gallery.load("harbour") == gallery.cached("harbour") == square(0)
    (bundled / "harbour.jpg").write_bytes(square(1))
    gallery.refresh()
    assert gallery.cached("harbour") is None
    assert gallery.load("harbour") == square(1)


def test_a_half_copied_file_is_dropped_until_it_is_whole(gallery, own, caplog):
    (own / "zoo.jpg").write_bytes(square(1)[:5000])
    gallery.refresh()
    assert gallery.load("zoo") is None
    assert gallery.names() == ["harbour"]
    assert len(caplog.messages) == 1
    (own / "zoo.jpg").write_bytes(square(1))
    gallery.refresh()
    assert gallery.load("zoo") == square(1)


def test_a_removed_file_is_dropped_with_a_warning(gallery, bundled, caplog):
    (bundled / "harbour.jpg").unlink()
    assert gallery.load("harbour") is None
    assert gallery.names() == []
    assert "harbour.jpg" in caplog.text
