import pytest

from support.objects import CONFIG_MAPS, config_map, names


@pytest.mark.parametrize("count", [0, 50, 110])
def test_a_long_list_is_whole_in_every_form(api, shared_cluster, count):
    stored = shared_cluster.apply([config_map(f"n{n:03}", text="x" * 5000) for n in range(count)], namespace=api.ns)
    listed = api.get(CONFIG_MAPS).ok()
    assert [{"kind": "ConfigMap", "apiVersion": "v1", **item} for item in listed["items"]] == stored
    assert api.get(CONFIG_MAPS, pretty=True).body == listed
    table = api.table(CONFIG_MAPS, includeObject="Object").ok()
    assert [row["object"] for row in table["rows"]] == stored
    assert [row["cells"][0] for row in table["rows"]] == names(stored)
