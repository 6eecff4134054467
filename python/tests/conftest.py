from pathlib import Path

import lifejump
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def glider():
    return lifejump.Pattern("bo$2bo$3o!")


@pytest.fixture
def gun():
    return lifejump.load(ROOT / "patterns/gosper-glider-gun.rle")


@pytest.fixture
def table_rule(tmp_path):
    """A rule in which state 1 becomes 2 and 2 dies. Its file is gone once it is read."""
    file = tmp_path / "Fade.rule"
    head = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n"
    file.write_text(head + "1,0,0,0,0,2\n2,0,0,0,0,0\n")
    rule = lifejump.Rule("Fade", rules_dir=tmp_path)
    file.unlink()
    return rule
