import json
import resource
import shutil
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

import kubesim

from support.crash import Crashes
from support.http import Api
from support.objects import CONFIG_MAPS, config_map, names, revision, widget, widget_definition
from support.programs import kubesim as command
from support.programs import serving


@pytest.fixture
def data(tmp_path):
    return tmp_path / "cluster.db"


def opened(data):
    return kubesim.Cluster(controllers="none", data=data)


def test_objects_history_and_the_old_kubeconfig_survive_a_restart(data, tmp_path):
    with opened(data) as first:
        before = first.apply([widget_definition(), widget("w"), config_map("a"), config_map("b")])
        first.delete("cm", "b")
        shutil.copy(first.kubeconfig, tmp_path / "old")
    assert data.stat().st_mode & 0o777 == 0o600
    with opened(data) as second, Api(tmp_path / "old") as api:
        assert [second.get("widget", "w"), *second.list("cm")] == before[1:3]
        assert revision(api.post(CONFIG_MAPS, config_map("c")).ok()) == revision(before[-1]) + 2
        with api.watch(CONFIG_MAPS, resourceVersion=revision(before[2])) as events:
            assert [event["type"] for event in islice(events, 3)] == ["ADDED", "DELETED", "ADDED"]


def test_nothing_acknowledged_is_lost_to_kill_9(tmp_path):
    crashes = Crashes(tmp_path, seed=1)
    for version in ("1.33", "1.33", "1.33", "1.34", "1.34"):
        crashes.round(version)
    crashes.finish()
    assert crashes.acknowledged >= 5


def test_a_first_start_that_is_cut_short_leaves_no_part_of_a_cluster(data, tmp_path):
    dump = tmp_path / "dump.json"
    dump.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [config_map("a"), config_map("b")]}))
    with pytest.raises(ValueError, match="more than --max-objects"):  # after the default objects have been made
        kubesim.Cluster(data=data, imports=dump, max_objects=1)
    for options in ({"imports": dump}, {}):
        with kubesim.Cluster(data=data, **options) as cluster:
            assert names(cluster.list("cm")) == ["a", "b", "kube-root-ca.crt"]
            assert names(cluster.list("storageclasses")) == ["standard"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="fills the disk by limiting another process's files")
def test_a_full_disk_fails_the_write_and_nothing_else(data, tmp_path):
    with serving(tmp_path, "--data", data, "--controllers", "none") as (process, kubeconfig), Api(kubeconfig) as api:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2**21, resource.RLIM_INFINITY))
        replies = [api.post(CONFIG_MAPS, config_map(f"a{n:02}", text="x" * 200_000)) for n in range(20)]
        stored = names(reply.body for reply in replies if reply.code == 201)
        assert stored and (replies[-1].code, replies[-1]["kind"]) == (500, "Status")
        assert "could not be stored" in replies[-1]["message"]
        assert names(api.get(CONFIG_MAPS)["items"]) == stored
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        api.post(CONFIG_MAPS, config_map("later")).ok()
    with opened(data) as cluster:
        assert names(cluster.list("cm")) == [*stored, "later"]


def run_sql(data, statement):
    with closing(sqlite3.connect(data)) as connection:
        connection.executescript(statement)


def another_database(data):
    data.unlink()
    run_sql(data, "CREATE TABLE notes (text)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data.write_text("kind: ConfigMap"), "is not a kubesim data file"),
        (another_database, "is not a kubesim data file"),
        (lambda data: data.write_bytes(data.read_bytes()[:20_000]), "is damaged"),
        (lambda data: data.write_bytes(data.read_bytes()[:8192].ljust(data.stat().st_size, b"\xff")), "is damaged"),
        (lambda data: run_sql(data, "UPDATE settings SET value = '' WHERE name = 'ca_key'"), "is damaged"),
        (lambda data: run_sql(data, "UPDATE revisions SET data = x'7b' WHERE key = 'default'"), "is damaged"),
        (lambda data: run_sql(data, "PRAGMA user_version = 99"), "was written by a newer kubesim"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_by_name_and_left_untouched(data, spoil, cause):
    opened(data).close()
    spoil(data)
    before = data.read_bytes()
    with pytest.raises(kubesim.StorageError, match=f"cluster.db {cause}"):
        opened(data)
    assert data.read_bytes() == before
    assert list(data.parent.iterdir()) == [data]


def test_a_file_in_use_is_refused_and_stays_locked(data, tmp_path):
    with opened(data) as first:
        with pytest.raises(kubesim.StorageError, match="in use by another server"):
            opened(data)
        assert "cluster.db is in use by another server" in command("run", "--data", data, "--", "true").stderr
        first.create(config_map("a"))
