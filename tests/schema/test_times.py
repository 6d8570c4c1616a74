import pytest

from kubesim.registry.gocompat import times


def test_times_print_in_utc():
    moment = times.parse_time("2001-02-03T04:05:06.25+02:00")
    assert times.format_time(moment) == "2001-02-03T02:05:06Z"
    assert times.format_microtime(moment) == "2001-02-03T02:05:06.250000Z"


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("yesterday", ' as "2006-01-02T15:04:05Z07:00": cannot parse "yesterday" as "2006"'),
        ("2001-02-03T04:05:06", ' as "2006-01-02T15:04:05Z07:00": cannot parse "" as "Z07:00"'),
        ("2001-02-29T04:05:06Z", ": day out of range"),
        ("2001-02-03T24:05:06Z", ": hour out of range"),
        ("2001-02-03T04:05:06Zx", ': extra text: "x"'),
    ],
)
def test_a_bad_time_is_refused_in_the_words_of_go(text, ending):
    with pytest.raises(ValueError) as refusal:
        times.parse_time(text)
    assert str(refusal.value) == f'parsing time "{text}"{ending}'


def test_ages_lose_detail_as_they_grow():
    ages = {-5: "<invalid>", -1: "0s", 119: "119s", 130: "2m10s", 4000: "66m", 11100: "3h5m", 180000: "2d2h"}
    ages |= {86400 * 400: "400d", 86400 * 731: "2y1d", 86400 * 3000: "8y"}
    assert {seconds: times.human_duration(seconds) for seconds in ages} == ages


@pytest.mark.parametrize(
    ("text", "seconds", "printed"),
    [("0", 0, "0s"), ("1.5h", 5400, "1h30m0s"), ("-90s", -90, "-1m30s"), ("1500us", 0.0015, "1.5ms")],
)
def test_durations(text, seconds, printed):
    assert times.parse_duration(text) == seconds
    assert times.format_duration(seconds) == printed


@pytest.mark.parametrize(
    ("text", "message"), [("", "invalid"), ("5", "missing unit"), ("1d", 'unknown unit "d"'), ("9999999h", "invalid")]
)
def test_a_bad_duration_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        times.parse_duration(text)
