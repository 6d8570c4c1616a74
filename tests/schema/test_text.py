import pytest

from kubesim.registry.schema.errors import DecodeError
from kubesim.registry.schema.json_text import MAX_DEPTH, parse_json
from kubesim.registry.schema.yaml_text import dump_yaml, parse_yaml, parse_yaml_documents


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"a":', "unexpected end of JSON input"),
        (b'{"a":1,}', "invalid character '}' looking for beginning of object key string"),
        (b"[NaN]", "invalid character 'N' looking for beginning of value"),
        (b"[1.e]", "invalid character 'e' after decimal point in numeric literal"),
        (b'"\n"', "invalid character '\\n' in string literal"),
        (b"{} x", "invalid character 'x' after top-level value"),
    ],
)
def test_bad_json_is_refused_in_the_words_of_go(text, message):
    with pytest.raises(DecodeError) as refusal:
        parse_json(text)
    assert str(refusal.value) == message


def test_repeated_json_keys_are_reported_even_when_an_escape_adds_a_colon():
    duplicates = []
    assert parse_json(b'{"a": [{"b": 1, "b": "\\u003a"}]}', duplicates) == {"a": [{"b": ":"}]}
    assert duplicates == ["a[0].b"]


def test_broken_unicode_is_replaced():
    assert parse_json(b'"\xff\\ud800\\ud83d\\ude00"') == "\ufffd\ufffd\U0001f600"


@pytest.mark.parametrize("parse", [parse_json, parse_yaml])
def test_nesting_is_limited(parse):
    assert parse(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)
    for depth in (MAX_DEPTH + 1, 500, 1_000_000):
        with pytest.raises(DecodeError, match="exceeded max depth"):
            parse(b"[" * depth + b"]" * depth)


def test_aliases_cannot_nest_past_the_limit():
    with pytest.raises(DecodeError, match="exceeded max depth"):
        parse_yaml(f"a: &a {'[' * 150}{']' * 150}\nb: {'[' * 150}*a{']' * 150}")


def test_yaml_scalars_follow_the_rules_of_kubernetes():
    meanings = {"y": True, "Off": False, "yEs": "yEs", "~": None, "0644": 420, "0o17": 15, "089": 89, "1_0": 10}
    meanings |= {"1e3": 1000, ".5": 0.5, "2001-02-03": "2001-02-03", "12:30": "12:30", "!!str 1": "1", "1e999": "1e999"}
    assert repr({text: parse_yaml(text) for text in meanings}) == repr(meanings)


def test_merge_keys_and_aliases_give_separate_copies():
    value = parse_yaml("a: &a {x: [1], z: 1}\nb: {<<: *a, z: 2}")
    value["a"]["x"].append(2)
    assert value["b"] == {"x": [1], "z": 2}


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
        f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 100}]",
    ],
    ids=["many nodes", "much text"],
)
def test_an_alias_bomb_is_refused(text):
    with pytest.raises(DecodeError, match="excessive aliasing"):
        parse_yaml(text)


def test_json_sent_as_yaml_is_read_by_the_rules_of_yaml():
    assert repr(parse_yaml('{"a": 2.0}')) == "{'a': 2}"
    with pytest.raises(DecodeError, match="unknown escape character"):
        parse_yaml('{"a": "\\/"}')


def test_documents_come_one_at_a_time_and_errors_name_the_line():
    documents = parse_yaml_documents("a: 1\n---\n---\nb: *c\n")
    assert [next(documents), next(documents)] == [{"a": 1}, None]
    with pytest.raises(DecodeError, match="line 4: unknown anchor 'c'"):
        next(documents)


def test_yaml_prints_as_kubectl_does():
    value = {"k10": ["yes", "1", {}], "k9": "a\nb\n", "day": "2001-02-03", "_": None, "star": "*"}
    assert dump_yaml(value) == '_: null\nday: "2001-02-03"\nk9: |\n  a\n  b\nk10:\n- "yes"\n- "1"\n- {}\nstar: \'*\'\n'
