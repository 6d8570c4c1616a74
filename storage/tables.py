"""The format of the database, and its statements."""

from functools import cache

from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, bindparam, delete, insert, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateTable
from sqlalchemy.sql import ClauseElement

APPLICATION_ID = 0x6B73696D  # "ksim", in the file's header

_schema = MetaData()
_revisions = Table(
    "revisions",
    _schema,
    Column("revision", Integer, primary_key=True, autoincrement=False),
    Column("resource", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("data", LargeBinary),  # null for a deletion
    Column("attributes", LargeBinary),  # JSON: the labels and the selectable fields
    Column("replaces", Integer),  # the revision that this one supersedes
)
_settings = Table("settings", _schema, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))


def _sql(statement: ClauseElement) -> str:
    return str(statement.compile(dialect=sqlite.dialect()))


CREATE = [_sql(CreateTable(table)) for table in (_revisions, _settings)]
ALL_REVISIONS = _sql(select(_revisions).order_by(_revisions.c.revision))
ALL_SETTINGS = _sql(select(_settings))
SAVE_SETTING = _sql(insert(_settings).prefix_with("OR REPLACE"))

_old = _revisions.c.revision.between(bindparam("first"), bindparam("last"))
# Each takes a range of revisions. What is left of it is the records that were current at its end.
COMPACT = [
    _sql(
        delete(_revisions).where(_revisions.c.revision.in_(select(_revisions.c.replaces).where(_old).correlate(None)))
    ),
    _sql(delete(_revisions).where(_old, _revisions.c.data.is_(None))),
]


@cache
def append(rows: int) -> str:
    """One statement for many rows, which makes them one transaction without a BEGIN and a COMMIT."""
    single = _sql(insert(_revisions))
    return single + f", {single.rpartition('VALUES ')[2]}" * (rows - 1)
