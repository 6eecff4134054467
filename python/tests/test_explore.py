"""One pattern under many rules, and the limits of `identify`."""

import pickle
from functools import partial

import lifejump
import pytest
from lifejump import Pattern

quickly = partial(lifejump.explore, max_generations=64, max_population=40, seed=3)


def test_finds_are_what_identify_sees_and_are_reported_as_they_come(glider):
    reports = []
    exploration = quickly(glider, rules=300, progress=reports.append)
    assert len(exploration.finds) >= 3
    for find in exploration.finds:
        seen = find.pattern.identify()
        assert (seen.kind, seen.apgcode, seen.period) == (find.kind, find.apgcode, find.period)
        assert find.pattern.rule == find.rule
    assert [find for report in reports for find in report.finds] == exploration.finds
    assert reports[-1].rules == exploration.rules == 300
    assert exploration.rule_range == glider.identify(match=1).rule_range


def test_parts_add_up_pickle_and_resume(glider, tmp_path):
    whole = quickly(glider, rules=300)
    first = quickly(glider, rules=100, checkpoint=tmp_path / "work.json")
    assert first + pickle.loads(pickle.dumps(quickly(glider, first=100, rules=200))) == whole
    assert quickly(glider, rules=300, checkpoint=tmp_path / "work.json") == whole
    with pytest.raises(lifejump.InputError, match="starts at rule 0"):
        first + whole


def test_an_exception_keeps_the_finished_rules(glider):
    def stop(progress):
        if progress.rules >= 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        quickly(glider, rules=10**9, progress=stop)
    assert caught.value.partial == quickly(glider, rules=caught.value.partial.rules)


def test_identify_ends_at_its_limits_on_work_and_time():
    assert Pattern("bo$3bo$2o2b3o!").identify(max_work=1000).outlook.reason == "work"
    assert Pattern("2o$o!", "B2/S").identify(time_limit=0.1).outlook.reason == "time"
    with pytest.raises(lifejump.InputError, match="time_limit"):
        Pattern("o!").identify(time_limit=-1)
