"""Old revisions expire as the cluster's clock runs."""

import pytest

from support.objects import CONFIG_MAPS, config_map, names


@pytest.fixture
def api(bare, own_api):
    bare.apply([config_map("a"), config_map("b")])
    return own_api


def first_page(api):
    return api.get(f"{CONFIG_MAPS}?limit=1")["metadata"]


def next_page(api, metadata):
    return api.get(f"{CONFIG_MAPS}?limit=1&continue={metadata['continue']}")


@pytest.mark.parametrize("quiet_for", [0, 299, 301, 86400])
def test_a_token_lasts_five_minutes_at_least_and_ten_at_most(quiet_for, api, bare):
    bare.clock.advance(quiet_for)
    page = first_page(api)

    bare.clock.advance(240)
    assert names(next_page(api, page)["items"]) == ["b"]

    bare.clock.advance(361)
    refusal = next_page(api, page)
    assert (refusal.code, refusal["reason"]) == (410, "Expired")
    rest = next_page(api, refusal["metadata"])
    assert names(rest["items"]) == ["b"]
    assert int(rest["metadata"]["resourceVersion"]) > int(page["resourceVersion"])


def test_an_expired_revision_cannot_be_listed_but_can_be_watched_from(api, bare):
    version = first_page(api)["resourceVersion"]
    bare.clock.advance(601)
    bare.create(config_map("c"))

    assert api.get(f"{CONFIG_MAPS}?resourceVersion={version}&resourceVersionMatch=Exact").code == 410
    assert api.get(f"{CONFIG_MAPS}?resourceVersion={version}&resourceVersionMatch=NotOlderThan").code == 200
    with api.watch(CONFIG_MAPS, resourceVersion=version) as events:
        assert next(events)["object"]["metadata"]["name"] == "c"
