"""Expressions give the real server's values and errors. A policy is the shortest way to have one run."""

import pytest

from support.admission import CONFIG_MAPS, POLICIES, config_map, enforced, policy

VALUES = {
    "[-5 / 2, -5 % 2, 5 % -2]": "[-2, -1, 1]",
    "5.0 / 0.0": "+Inf",
    "1u < 2 && 1 < 1.5 && dyn(1) == 1.0 && dyn(1) != true": "true",
    "[1, 2][dyn(1.0)]": "2",
    "string(123456789.0)": "1.23456789e+08",
    "[0, 1].all(x, 1 / x > 1)": "false",
    "[1].map(x, [2].map(x, x))": "[[2]]",
    "[1, 2].exists_one(i, v, v == 1)": "true",
    "{'a': 1}.transformMapEntry(k, v, {v: k})": '{1:"a"}',
    "{?'a': optional.none(), ?'b': optional.of(1)}": '{"b":1}',
    "object.?data.absent.orValue('none')": "none",
    "type(duration('1s'))": "google.protobuf.Duration",
    "timestamp('2020-01-01T00:00:00.120+02:00')": "2020-01-01T00:00:00.12+02:00",
    "timestamp('2020-07-01T00:00:00Z').getHours('America/New_York')": "20",
    "'abc'.split('', 2)": '["a", "bc"]',
    "'baaac'.findAll('a*')": '["", "aaa", ""]',
    "'%.2f %x %b'.format([12345.678, 'hi', 5])": "12,345.68 6869 101",
    "[duration('1s'), duration('2s')].sum()": "3s",
    "[quantity('1.5k').isInteger(), quantity('1000m').isInteger()]": "[true, false]",
    "url('https://[::1]:80/a?y=a+b&z').getQuery()": '{"y":["a b"], "z":[""]}',
    "string(cidr('192.0.2.4/8').masked())": "192.0.0.0/8",
    "semver('1.2.3-a.1').compareTo(semver('1.2.3-a.b'))": "-1",
    "format.byte().validate('a').value()": '["invalid base64"]',
    "request.userInfo.username": "admin",
}
FAILURES = {
    "object.data.absent": "no such key: absent",
    "object.data.a + 1": "no such overload",
    "dyn(1).lowerAscii()": "no such overload: lowerAscii(int)",
    "[1, 2][-1]": "index out of bounds: -1",
    "9223372036854775807 * 2": "integer overflow",
    "0u - 1u": "unsigned integer overflow",
    "[0, 1].exists(x, 1 / x > 1)": "division by zero",
    "int(object.data.a)": "type conversion error from 'string' to 'int'",
    "'abc'.substring(2, 1)": "invalid substring range. start: 2, end: 1",
    "'a'.matches(object.data.a + '(')": "error parsing regexp: missing closing ): `x(`",
    "optional.none().value()": "optional.none() dereference",
    "[1, 2].transformMapEntry(k, v, {1: k})": "insert failed: key 1 already exists",
    "semver('01.2.3')": 'Major number must not contain leading zeroes "01"',
    "url('/%zz')": 'URL parse error during conversion from string: parse "/%zz": invalid URL escape "%zz"',
    "ip('::ffff:192.0.2.1')": 'IPv4-mapped IPv6 address "::ffff:192.0.2.1" is not allowed',
}
REFUSALS = {
    "(1": "1:3: Syntax error: missing ')' at '<EOF>'",
    "true &&\n 1 + 1.0": "2:4: found no matching overload for '_+_' applied to '(int, double)'\n |  1 + 1.0\n | ...^",
    "request.uid": "undefined field 'uid'",
    "[1, 'a']": "expected type 'int' but found 'string'",
    "'a'.all(x, true)": "expression of type 'string' cannot be range of a comprehension",
    "duration('x')": "invalid duration argument",
    "'%d'.format(['a'])": "decimal clause can only be used on integers, was given string",
    "cel.bind(a, 1, a)": "undeclared reference to 'cel'",
    "object.`a-b`": "unsupported syntax: '`'",
    "int('x')": "program instantiation failed: type conversion error from 'string' to 'int'",
}


def outcome(api, expression):
    check = {"expression": "[variables.it].size() == 0", "messageExpression": "'%s'.format([dyn(variables.it)])"}
    with enforced(api, policy(api, check, variables=[{"name": "it", "expression": expression}])):
        return api.post(CONFIG_MAPS, config_map(a="x"))["message"].partition("denied request: ")[2]


@pytest.mark.parametrize(("expression", "value"), VALUES.items())
def test_expression_has_a_value(api, expression, value):
    assert outcome(api, expression) == value


@pytest.mark.parametrize(("expression", "error"), FAILURES.items())
def test_expression_fails_when_it_runs(api, expression, error):
    assert outcome(api, expression).endswith(f"fails to evaluate: {error}")


@pytest.mark.parametrize(("expression", "error"), REFUSALS.items())
def test_expression_is_refused_when_it_is_written(api, expression, error):
    (cause,) = api.post(POLICIES, policy(api, "true", variables=[{"name": "it", "expression": expression}])).causes
    assert error in cause
