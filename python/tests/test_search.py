"""Searches in one process and on a cluster of worker processes."""

import os
import pickle
import signal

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
