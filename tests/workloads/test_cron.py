"""When a schedule next comes due."""

from datetime import datetime

import pytest

from kubesim.registry.meta.cron import parse_schedule


def seconds(text):
    return text and datetime.fromisoformat(f"{text}Z").timestamp()


@pytest.mark.parametrize(
    ("schedule", "zone", "after", "expected"),
    [
        ("*/15 * * * *", None, "2025-01-01T00:15", "2025-01-01T00:30"),
        ("5/20 1-2 * * *", None, "2025-01-01T02:45", "2025-01-02T01:05"),
        ("@monthly", None, "2025-12-15T00:00", "2026-01-01T00:00"),
        ("@every 1h30m", None, "2025-01-01T00:00:07", "2025-01-01T01:30:07"),
        ("0 0 * * MON-fri", None, "2025-01-03T00:00", "2025-01-06T00:00"),
        ("0 0 13 * fri", None, "2025-01-10T00:00", "2025-01-13T00:00"),  # either kind of day will do
        ("0 0 29 2 *", None, "2025-01-01T00:00", "2028-02-29T00:00"),
        ("0 0 31 2 *", None, "2025-01-01T00:00", None),
        ("0 9 * * *", "Asia/Kolkata", "2025-01-01T00:00", "2025-01-01T03:30"),
        ("30 2 * * *", "Europe/Paris", "2025-03-29T12:00", "2025-03-31T00:30"),  # the clocks skip it
        ("30 2 * * *", "Europe/Paris", "2025-10-26T00:30", "2025-10-26T01:30"),  # the clocks repeat it
    ],
)
def test_next_time(schedule, zone, after, expected):
    assert parse_schedule(schedule, zone).next(seconds(after)) == seconds(expected)
