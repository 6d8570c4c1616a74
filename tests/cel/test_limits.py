"""An expression that would take too long or too much memory is stopped, with a reason."""

import pytest

from support.admission import CONFIG_MAPS, POLICIES, config_map, enforced, policy

CHARACTERS = "object.data.short.split('')"
COSTLY = {
    "nested loops": (f"{CHARACTERS}.all(a, {CHARACTERS}.all(b, true))", "actual cost limit exceeded"),
    "doubling text": ("['a']" + ".map(s, s + s + s + s + s + s + s + s)" * 12 + " == []", "actual cost limit exceeded"),
    "doubling lists": ("[[1]]" + ".map(l, l + l + l + l + l + l + l + l)" * 12 + " == []", "64 MiB of new values"),
    "squaring text": ("object.data.long.replace('a', object.data.long) == ''", "64 MiB of new values"),
    "comparing a vast tree": ("[1]" + ".map(x, dyn([x, x, x, x, x, x]))" * 14 + ".all(x, x == x)", "processor time"),
    "a vast pattern": ("object.data.long.matches('(a|b)*a(a|b){900}c')", "the pattern is too large"),
}
OVERSIZED = {
    "long": ("'" + "a" * 100_000 + "' == ''", "code point size exceeds limit"),
    "doubling macros": ("optional.of(1)" + ".optMap(x, x)" * 200, "more than 10000 parts"),
    "wide": ("||".join(["1==1"] * 4000), "more than 10000 parts"),
    "with a vast type": ("[1]" + ".map(x, {x: x})" * 20 + " == []", "no type with more than 500 parts"),
    "with a deep type": ("[1]" + ".map(x, [[[x]]])" * 160, "or 255 levels"),
    "with a vast pattern": ("'a'.matches('((a{1000}){1000}){1000}')", "invalid matches argument"),
}


def large():
    return config_map(short="a" * 2000, long="a" * 100_000)


@pytest.mark.parametrize(("expression", "reason"), COSTLY.values(), ids=COSTLY)
def test_costly_expression_is_stopped(api, expression, reason):
    with enforced(api, policy(api, expression)):
        answer = api.post(CONFIG_MAPS, large())
    assert answer.code == 422
    assert reason in answer["message"]


def test_logic_cannot_absorb_the_cost_limit(api):
    with enforced(api, policy(api, COSTLY["squaring text"][0] + " || true")):
        assert api.post(CONFIG_MAPS, large()).code == 422


def test_long_loop_within_the_cost_limit_runs(api):
    with enforced(api, policy(api, "object.data.long.substring(80000).split('').all(letter, letter == 'a')")):
        assert api.post(CONFIG_MAPS, large()).code == 201


def test_validations_share_a_budget(api):
    asking = "authorizer.requestResource.check('get').allowed()"
    with enforced(api, policy(api, *[asking] * 28)):
        assert api.post(CONFIG_MAPS, config_map("within")).code == 201
    with enforced(api, policy(api, *[asking] * 29)):
        assert "running out of cost budget" in api.post(CONFIG_MAPS, config_map("over"))["message"]


@pytest.mark.parametrize(("expression", "reason"), OVERSIZED.values(), ids=OVERSIZED)
def test_oversized_expression_is_refused(api, expression, reason):
    (cause,) = api.post(POLICIES, policy(api, expression)).causes
    assert reason in cause
