"""run.py, with pip and venv stood in for, and the `sbi-course` command."""

import runpy
import sys

import pytest

import run
from course_utils.classroom.cli import main


@pytest.fixture
def calls(tmp_path, monkeypatch):
    calls = []

    def create(folder, clear, **_):
        calls.append("recreate" if clear else "create")
        run.PYTHON.touch()

    def call(command, **_):
        calls.append(" ".join(command[2:]))
        return 0

    for name in "PYTHON", "STARTED", "FINISHED":
        monkeypatch.setattr(run, name, tmp_path / name)
    monkeypatch.setattr(run.venv, "create", create)
    monkeypatch.setattr(run.subprocess, "call", call)
    monkeypatch.setattr(run.signal, "signal", lambda *_: None)
    return calls


def test_installs_once_and_passes_arguments_on(calls):
    run.main(["test", "-k", "flows"])
    run.main(["test"])
    assert calls == ["create", "pip install --editable .", "pytest -k flows", "pytest"]


def test_an_interrupted_first_install_starts_afresh(calls, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="again"):
        patch.setattr(run.subprocess, "call", interrupted)
        run.main(["test"])
    run.main(["test"])
    assert calls == ["create", "recreate", "pip install --editable .", "pytest"]


def test_an_environment_that_the_user_made_is_never_cleared(calls, monkeypatch):
    run.PYTHON.touch()
    monkeypatch.setattr(run, "pip", lambda *arguments: arguments == ("--version",))
    for _ in range(2):
        with pytest.raises(SystemExit, match="install failed"):
            run.main(["test"])
    assert calls == [] and not run.FINISHED.exists()


def test_new_dependencies_are_added_to_the_existing_environment(calls, monkeypatch):
    run.main(["test"])
    monkeypatch.setattr(run, "fingerprint", lambda: "changed")
    run.main(["test"])
    assert calls[3:] == ["pip --version", "pip install --editable .", "pytest"]


def test_an_old_python_gets_a_plain_message(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 10, 9))
    with pytest.raises(SystemExit, match="needs Python 3.11"):
        runpy.run_path(run.__file__)


def test_init_adds_what_is_missing_and_keeps_what_is_changed(tmp_path, capsys):
    target = tmp_path / "mon cours d'été"
    main(["init", str(target), "--no-solutions"])
    assert sorted(path.name for path in target.iterdir()) == ["exercises", "lectures"]
    mine, lost = target / "exercises" / "03_abc.ipynb", target / "lectures" / "04_npe.ipynb"
    mine.write_text("my work")
    lost.unlink()
    main(["init", str(target)])
    assert mine.read_text() == "my work" and lost.exists() and (target / "solutions").is_dir()
    assert "Kept your exercises/03_abc.ipynb" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["init", str(mine)])
