"""The log on its own, for orders of events that a client cannot arrange."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from kubesim.registry.meta.selectors import EVERYTHING
from kubesim.registry.rest.informer import Informer
from kubesim.registry.rest.listing import ListOptions, Selection
from kubesim.registry.rest.watch import Watch
from kubesim.storage.errors import Compacted, Outdated, StorageError
from kubesim.storage.log import Edit, Log
from kubesim.storage.record import Record

THINGS, KEPT = "things", 5


@asynccontextmanager
async def opened(data_file):
    log = Log()
    if data_file:
        await log.open_file(data_file)
    try:
        yield log
    finally:
        await log.close()


@pytest.fixture
async def log(data_file):
    async with opened(data_file) as log:
        await put(log, "first", resource="quiet")  # in memory, this one opens SQLite
        await log.flush()
        yield log


@pytest.fixture
def short_history(monkeypatch):
    monkeypatch.setattr("kubesim.storage.history.KEPT_REVISIONS", KEPT)
    monkeypatch.setattr("kubesim.storage.log._COMPACT_EVERY", KEPT)


def edit(key, data=b"{}", resource=THINGS):
    return Edit(resource, key, lambda revision: Record(resource, key, revision, data, {}, {}))


def put(log, key, data=b"{}", resource=THINGS):
    """A write that is based on what the key holds now."""
    return log.write(resource, key, log.get(resource, key), edit(key, data, resource).build)


async def test_of_two_writes_based_on_one_record_the_second_is_refused(log):
    await put(log, "a")
    _, second = await asyncio.gather(put(log, "a", b"1"), put(log, "a", b"2"), return_exceptions=True)
    assert isinstance(second, Outdated) and log.get(THINGS, "a").data == b"1"


async def test_edits_made_together_are_planned_after_the_writes_under_way(log):
    def delete_all():
        return [Edit(THINGS, record.key, None) for record in log.records(THINGS)]

    await asyncio.gather(put(log, "a"), log.write_together(delete_all))
    assert log.count(THINGS) == 0


async def test_a_write_does_not_overtake_those_in_the_queue(log):
    announced = []
    log.listen(THINGS, lambda change: announced.append((change.revision, change.key)))
    await asyncio.gather(log.write_together(lambda: [edit("a"), edit("b")]), put(log, "c"))
    assert announced == [(3, "a"), (4, "b"), (5, "c")]


async def test_a_listener_that_fails_spoils_nothing_for_the_writer_or_other_listeners(log):
    announced = []
    log.listen(THINGS, lambda change: 1 / 0)
    log.listen(THINGS, announced.append)
    assert announced == [await asyncio.wait_for(put(log, "a"), 20)]


async def test_a_watch_that_has_ended_hears_of_nothing_more(log):
    watch = Watch(log, Selection(THINGS, "", EVERYTHING, EVERYTHING), ListOptions(), log.revision)
    watch.end()
    await put(log, "a")
    assert await watch.take() == []


async def test_many_edits_are_stored_together_or_not_at_all(tmp_path):
    async with opened(tmp_path / "data") as log:
        with pytest.raises(StorageError):
            await log.write_together(lambda: [*(edit(str(n)) for n in range(1000)), edit("unstorable", object())])
    async with opened(tmp_path / "data") as log:
        assert log.count(THINGS) == 0


async def test_only_a_resource_whose_changes_were_forgotten_cannot_be_resumed(log, short_history):
    start = log.revision
    for _ in range(KEPT + 1):
        await put(log, "a")
    assert log.history.since("quiet", start) == []
    with pytest.raises(Compacted):
        log.history.since(THINGS, start)


async def test_sqlite_drops_what_the_history_has_forgotten(log, short_history):
    for _ in range(20 * KEPT):
        await put(log, "a")
    await log.flush()
    assert len(await log._database.revisions()) < 3 * KEPT


async def test_what_the_history_holds_after_a_compaction_survives_a_restart(tmp_path, short_history):
    async with opened(tmp_path / "data") as log:
        for number in range(4 * KEPT):
            await put(log, "a", b"%d" % number)
    async with opened(tmp_path / "data") as log:
        recent = log.history.since(THINGS, log.revision - KEPT)
    assert [int(change.before.data) for change in recent] == list(range(3 * KEPT - 1, 4 * KEPT - 1))


async def test_an_informer_that_is_older_than_the_seeding_has_what_was_seeded(data_file):
    async with opened(data_file) as log:
        informer = Informer(log, THINGS)
        await log.seed(lambda first: [edit("a", b'{"n": 1}').build(first)])
        assert informer.objects == {"a": {"n": 1}}
