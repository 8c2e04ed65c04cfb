import errno
import os
import stat
import threading

import pytest

from gridfound_env.plumbing.files import check_writable, new_folder, replacing, write_atomically
from gridfound_env.plumbing.outputs import check_outputs, write_outputs

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and named pipes")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, mode):
    file, link = tmp_path / "a.json", tmp_path / "link.json"
    file.write_text("old")
    file.chmod(mode)
    link.symlink_to(file)
    write_atomically(link, "new")
    assert link.is_symlink() and file.read_text() == "new"
    assert stat.S_IMODE(file.stat().st_mode) == mode


@posix
def test_a_named_pipe_is_written_through(tmp_path):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(pipe.read_text()), daemon=True)
    reader.start()
    write_atomically(pipe, "words")
    reader.join(60)
    assert heard == ["words"] and pipe.is_fifo()


def test_a_failed_write_names_the_file_and_keeps_the_old_one(tmp_path):
    file = tmp_path / "a.json"
    file.write_text("old")
    with pytest.raises(OSError, match=r"a\.json: File too large") as caught, replacing(file):
        raise OSError(errno.EFBIG, "File too large")
    assert caught.value.errno == errno.EFBIG
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "old"


@posix
def test_what_cannot_be_written_is_refused_at_once(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "astray").symlink_to("gone/a.json")
    for name in ("loop", "astray", "x" * 300, "gone/a.json", "."):
        with pytest.raises(OSError, match="cannot write"):
            check_writable(tmp_path / name)
    for nothing in ("", None, 3):
        with pytest.raises(ValueError):
            check_writable(nothing)


@posix
def test_two_names_of_one_file_are_caught(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_text("")
    os.link("in", "hard")
    os.symlink("in", "soft")
    os.symlink("new", "ahead")
    check_outputs(["new", "other", None], ["in"])
    for outputs in (["hard"], ["soft"], ["new", tmp_path / "new"], ["new", "ahead"]):
        with pytest.raises(ValueError, match="named twice"):
            check_outputs(outputs, ["in"])


def test_one_failed_output_does_not_cost_the_others(tmp_path):
    paths = [tmp_path / "gone" / "a", tmp_path / "b", None]
    with pytest.raises(OSError, match="gone"):
        write_outputs((path, lambda path: write_atomically(path, "kept")) for path in paths)
    assert paths[1].read_text() == "kept"


def test_a_folder_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyError), new_folder(tmp_path / "a") as draft:
        (draft.path / "half").write_text("")
        raise KeyError
    assert not list(tmp_path.iterdir())
