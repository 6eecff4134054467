"""The installed command, the docstrings and the manual."""

import doctest
import inspect
import json
import re
import subprocess
import sysconfig
from pathlib import Path

import lifejump
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(sysconfig.get_path("scripts"), "lifejump")


def run(*arguments, stdin=""):
    done = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, text=True)
    return done.returncode, done.stdout


def test_the_command_is_installed():
    assert run(stdin="1\nooo\n") == (0, "o\no\no\n")
    assert run("--version") == (0, f"lifejump {lifejump.__version__}\n")
    assert run("find", "xs4_33", "3o!", "--count") == (1, "0\n")


def as_json(value):
    """What the command prints for a value that Python gives."""
    if isinstance(value, float):
        return round(value, 2)
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if hasattr(value, "__match_args__"):
        return {key: as_json(getattr(value, key)) for key in value.__match_args__}
    if isinstance(value, lifejump.Pattern):
        return value.to_text()
    return None if value is None else str(value)


@pytest.mark.parametrize("name", ["gosper-glider-gun", "pulsar", "lwss", "diehard", "rabbits"])
def test_the_command_and_python_identify_alike(name):
    file = ROOT / f"patterns/{name}.rle"
    printed = json.loads(run("identify", file, "--json", "--max-generations", "500")[1])
    fields = as_json(lifejump.load(file).identify(max_generations=500))
    for group, kind in ("statistics", lifejump.Statistics), ("rule_range", lifejump.RuleRange):
        fields |= fields.pop(group) or dict.fromkeys(kind.__match_args__)
    about_the_pattern = json.loads(run("info", file, "--json")[1])
    assert {key: printed[key] for key in printed if key not in about_the_pattern} == fields


def test_the_command_and_python_list_and_search_alike():
    printed = [json.loads(line) for line in run("objects", "2o5b3o$2o!", "--json")[1].splitlines()]
    objects = as_json(lifejump.Pattern("2o5b3o$2o!").objects())
    assert [list(part.values()) for part in printed] == [list(part.values()) for part in objects]
    result = lifejump.search(root="a", soups=2) + lifejump.search(root="a", first=5, soups=1)
    for key, value in json.loads(result.to_json()).items():
        if key not in ("version", "checksum", "samples"):
            assert as_json(getattr(result, key)) == value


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
