"""Searches in one process and on a cluster of worker processes."""

import os
import pickle
import signal
from functools import partial
from pathlib import Path

import lifejump
import lifejump.cluster
import pytest
from distributed import Client, LocalCluster
from lifejump import Pattern


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def test_a_census_and_its_samples():
    result = lifejump.search(root="lifejump_a", soups=100)
    assert list(result.census.items())[:2] == [("xs4_33", 733), ("xp2_7", 675)]
    assert "xs4_33" in Pattern.from_seed(result.samples("xs4_33")[0]).identify().census
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(lifejump.InputError, match="twice"):
        result + result


def test_a_stopped_search_keeps_its_soups():
    def stop(progress):
        if progress.soups > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as raised:
        lifejump.search(root="a", soups=10**12, progress=stop)
    done = raised.value.partial
    rest = lifejump.search(root="a", first=done.soups, soups=5)
    assert done + rest == lifejump.search(root="a", soups=done.soups + 5)


def test_a_checkpoint_keeps_a_stopped_search(tmp_path):
    def stop(progress):
        if progress.soups > 0:
            raise KeyboardInterrupt

    file = tmp_path / "work.json"
    with pytest.raises(KeyboardInterrupt) as raised:
        lifejump.search(soups=10**12, progress=stop, checkpoint=file)
    done = lifejump.SearchResult.from_json(file.read_text())
    assert done == raised.value.partial
    resumed = lifejump.search(soups=done.soups + 5, checkpoint=file, checkpoint_every=0)
    assert resumed == lifejump.search(root=done.root, soups=done.soups + 5)
    with pytest.raises(lifejump.InputError, match="another root"):
        lifejump.search(root="other", soups=10**12, checkpoint=file)


def test_the_results_of_an_edited_table_are_not_added(table_rule, tmp_path):
    (tmp_path / "Fade.rule").write_text(
        "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n"
    )
    edited = lifejump.search(rule=lifejump.Rule("Fade", rules_dir=tmp_path), root="b", soups=1)
    with pytest.raises(lifejump.InputError, match="two definitions"):
        lifejump.search(rule=table_rule, root="a", soups=1) + pickle.loads(pickle.dumps(edited))


def test_a_pickle_of_the_first_release_gets_todays_codes():
    # That release pickled a result as a call of `from_json` with its JSON.
    text = (Path(__file__).parents[2] / "tests/cli/released/search-generations.json").read_bytes()
    from_json = b"cbuiltins\ngetattr\n(clifejump\nSearchResult\nVfrom_json\ntR"
    old = pickle.loads(from_json + b"(V" + text.strip() + b"\ntR.")
    search = partial(lifejump.search, rule="23/3/3", root="a")
    assert old + search(first=20, soups=10) == search(soups=30)


def test_a_cluster_that_loses_a_worker_counts_as_one_process_does(client):
    before = set(client.run(os.getpid).values())
    victims = [min(before)]

    def kill_one(done):
        if victims:
            assert done < 1000
            os.kill(victims.pop(), signal.SIGKILL)

    soups = {"rule": "B36/S23", "symmetry": "D2_+1", "root": "a", "first": 7, "soups": 1003}
    merged = lifejump.cluster.search(client, **soups, soups_per_task=25, progress=kill_one)
    assert merged == lifejump.search(**soups)
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()) != before


def test_a_function_over_patterns_keeps_their_order(client, table_rule):
    patterns = [Pattern.soup(8, 8, seed=seed) for seed in range(40)] + [Pattern("A$A!", table_rule)]
    later = lifejump.cluster.map(client, lambda p: p[1], iter(patterns), patterns_per_task=3)
    assert later == [pattern[1] for pattern in patterns]
    with pytest.raises(lifejump.InputError, match="negative"):
        lifejump.cluster.map(client, lambda p: p[-1], patterns)


def test_quick_patterns_share_tasks_and_slow_ones_are_handed_back():
    glider = Pattern("bo$2bo$3o!")
    batches = lifejump.cluster._Batches([glider] * 1500, None)
    first = batches.take(2)
    assert first.numbers == [0]
    batches.record(first, 1, 1e-5)
    second = batches.take(2)
    assert second.numbers == list(range(1, 1001))
    batches.record(second, 2, 60.0)
    assert [batches.take(2).numbers for _ in range(2)] == [[3], [4]]


def test_tasks_that_end_early_lose_no_pattern(client, monkeypatch):
    take = lifejump.cluster._Batches.take

    def hurried(self, threads):
        batch = take(self, threads)
        return batch and batch._replace(time_limit=-1.0)

    monkeypatch.setattr(lifejump.cluster._Batches, "take", hurried)
    rows = [Pattern(f"{length}o!") for length in range(1, 31)]
    assert lifejump.cluster.map(client, lambda p: p.population, rows) == list(range(1, 31))


def test_a_task_keeps_within_its_workers_limit():
    def refusal(pattern):
        try:
            return pattern.metafy(Pattern(), Pattern("o!"), 1_000_003).population
        except MemoryError:
            return "refused"

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 16}
    with (
        LocalCluster(n_workers=1, memory_limit="500MiB", **options) as cluster,
        Client(cluster) as client,
    ):
        soups = [Pattern.soup(side, side) for side in (10, 400)]
        assert lifejump.cluster.map(client, refusal, soups) == [soups[0].population, "refused"]
        # The cap has ended with the tasks.
        assert client.submit(refusal, soups[1]).result() == soups[1].population


def test_an_exploration_on_a_cluster_is_that_of_one_process(client, glider):
    settings = {"rules": 300, "first": 7, "max_generations": 64, "max_population": 40}
    spread = lifejump.cluster.explore(client, glider, rules_per_task=40, **settings)
    assert spread.finds
    assert spread == lifejump.explore(glider, **settings)


def test_a_list_on_a_cluster_gives_what_one_process_does(client):
    patterns = [*lifejump.collide(count=20), "x = 3, y = 1, rule = B36/S23\n3o!"]
    merged = lifejump.cluster.search(client, patterns=iter(patterns), first=2, soups_per_task=4)
    assert merged == lifejump.search(patterns=patterns, first=2)
    assert merged.soups == 19
