"""Syntax errors and limits on depth, as the real server reports them. scripts/compare_cel.py compares many more."""

import re
import sys

import pytest

from support.admission import CONFIG_MAPS, POLICIES, config_map, enforced, policy

OPERAND = (
    "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}"
)
ERRORS = {
    "1 +": [f"1:4: mismatched input '<EOF>' expecting {OPERAND}"],
    "1 + * 2": [f"1:5: extraneous input '*' expecting {OPERAND}"],
    "a = 1": ["1:3: token recognition error at: '= '", "1:5: extraneous input '1' expecting <EOF>"],
    "a and b": ["1:3: mismatched input 'and' expecting <EOF>"],
    "a == '\\d'": [
        "1:6: token recognition error at: ''\\d'",
        "1:9: token recognition error at: '''",
        f"1:10: mismatched input '<EOF>' expecting {OPERAND}",
    ],
    "a ? 1 2": ["1:7: missing ':' at '2'"],
    "[1 2 3]": ["1:4: mismatched input '2' expecting {']', ','}"],
    "{1: 2,, }": ["1:7: extraneous input ',' expecting '}'"],
    "f(1,) && (a.\n)": [
        f"1:5: mismatched input ')' expecting {OPERAND}",
        "2:1: no viable alternative at input '.\\n)'",
    ],
    "a.true": ["1:3: mismatched input 'true' expecting IDENTIFIER"],
    "namespace == 9223372036854775808": ["1:1: reserved identifier: namespace", "1:14: invalid int literal"],
    "['\\ud800', b'\\u0041', 1e999]": [
        "1:2: invalid unicode code point",
        "1:12: unable to unescape string",
        "1:23: invalid double literal",
    ],
    "has(a) || a.map(1, 2)": ["1:5: invalid argument to has() macro", "1:17: argument is not an identifier"],
    "a.all(i, i, true)": ["1:10: duplicate variable name: i"],
    "a.B{c: 1}": ["1:4: undeclared reference to 'a.B' (in container '')"],
    "1 " * 300: [
        "-1:0: error recovery token lookahead limit exceeded: 256",
        "1:3: mismatched input '1' expecting <EOF>",
    ],
}
TRUTHS = [
    "-9223372036854775808 == -0x8000000000000000 && 0xFFu == 255u && .5e1 == 5.0 && --1 == 1",
    r"""'\x41\101\u0041\U00000041\`' == "AAAA`" && r'\n' == '\\n'""",
    "'''a\r\n'b''' == \"a\\n'b\" // a comment",
    r"b'é\xff\377'.size() == 4 && '\xff' == 'ÿ'",
    "2 + 3 * 4 - 5 - 1 == 8 && 1 < 2 == true && (true ? 1 : false ? 2 : 3) == 1 && (true || false && false)",
    ".size([1, 2,]) == 2 && {'if': 1,}.if == 1",
    "optional.of(1).optMap(x, x + 1).optFlatMap(x, optional.of(x * 2)).value() == 4",
]
TOO_NESTED, TOO_CHAINED = "expression recursion limit exceeded: 250", "max recursion depth exceeded"
# What is repeated before and after `true`, the most times that it may be, and the error for one more.
DEEPEST = {
    "parentheses": ("(", ")", 249, TOO_NESTED),
    "right operands": ("true == (", ")", 124, TOO_NESTED),
    "conditions": ("false ? false : ", "", 249, TOO_NESTED),
    "comparisons": ("", " == true", 250, TOO_CHAINED),
    "lists": ("[", "][0]", 249, TOO_NESTED),
    "loops": ("[1].all(x, ", ")", 249, TOO_NESTED),
    "many nodes at each level": ("false || true && !![1].exists_one(x, false || true && ", ")", 249, TOO_NESTED),
}


def errors(api, expression):
    (cause,) = api.post(POLICIES, policy(api, expression)).causes
    return [found.replace("Syntax error: ", "") for found in re.findall("ERROR: <input>:(.*)", cause)]


@pytest.mark.parametrize(("expression", "expected"), ERRORS.items(), ids=[text[:30] for text in ERRORS])
def test_every_error_is_reported_with_its_place(api, expression, expected):
    assert errors(api, expression) == expected


def test_no_more_than_a_hundred_errors_are_listed(api):
    (cause,) = api.post(POLICIES, policy(api, "#" * 500)).causes
    assert cause.count("token recognition error") == 100 and cause.endswith("1 more errors were truncated")


@pytest.mark.parametrize("expression", TRUTHS)
def test_literals_and_operators_mean_what_they_should(api, expression):
    with enforced(api, policy(api, expression)):
        assert api.post(CONFIG_MAPS, config_map()).code == 201


@pytest.mark.parametrize(("before", "after", "most", "error"), DEEPEST.values(), ids=DEEPEST)
def test_the_deepest_expression_runs_and_a_deeper_one_is_refused(api, before, after, most, error):
    usual = sys.getrecursionlimit()
    with enforced(api, policy(api, before * most + "true" + after * most)):
        assert api.post(CONFIG_MAPS, config_map()).code == 201
    assert errors(api, before * (most + 1) + "true" + after * (most + 1)) == [f"-1:0: {error}"]
    assert sys.getrecursionlimit() == usual


def test_the_deepest_type_is_named_in_an_error(api):
    (cause,) = api.post(POLICIES, policy(api, "[1]" + ".map(x, [x])" * 247 + ".map(x, [[[[[[x]]]]]])")).causes
    assert cause.endswith("must evaluate to bool but got " + "list(" * 254 + "int" + ")" * 254)
