import errno

import pytest

from plait.formats.atomic import replacing


def test_the_old_file_stands_until_the_new_one_is_whole(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with replacing(path) as temporary:
        temporary.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_the_new_file_keeps_the_permissions_of_the_old(tmp_path):
    path = tmp_path / "a"
    path.touch(0o600)
    mode = path.stat().st_mode
    with replacing(path) as temporary:
        temporary.write_text("new")
    assert path.stat().st_mode == mode


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(OSError) as caught, replacing(path) as temporary:
        temporary.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
