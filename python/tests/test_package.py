"""The installed command, the docstrings and the manual."""

import doctest
import inspect
import re
import subprocess
import sysconfig
from pathlib import Path

import lifejump

ROOT = Path(__file__).parents[2]
COMMAND = Path(sysconfig.get_path("scripts"), "lifejump")


def run(*arguments, stdin=""):
    done = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, text=True)
    return done.returncode, done.stdout


def test_the_command_is_installed():
    assert run(stdin="1\nooo\n") == (0, "o\no\no\n")
    assert run("--version") == (0, f"lifejump {lifejump.__version__}\n")
    assert run("find", "xs4_33", "3o!", "--count") == (1, "0\n")


def test_everything_public_has_a_docstring():
    for name in lifejump.__all__:
        item = getattr(lifejump, name)
        assert item.__doc__ or name == "Orientation", name
        if inspect.isclass(item) and item.__module__ == "lifejump":
            assert all(member.__doc__ for key, member in vars(item).items() if key[0] != "_"), name


def test_the_examples_print_what_they_show(tmp_path, monkeypatch):
    (tmp_path / "patterns").symlink_to(ROOT / "patterns")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text()
    blocks = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    manual = doctest.DocTestParser().get_doctest(blocks, {}, "python.md", None, 0)
    for outcome in doctest.DocTestRunner().run(manual), doctest.testmod(lifejump):
        assert outcome.attempted > 0 and outcome.failed == 0
