"""What is served follows the stored definitions, however those came to be there."""

import pytest

import kubesim

from support.definitions import STRING, definition, fields, gizmo, version

NAME = "gizmos.example.com"
COLORED = version(
    spec=fields(color=STRING | {"default": "red"}, size=STRING), selectableFields=[{"jsonPath": ".spec.color"}]
)


def cluster(**options):
    return kubesim.Cluster(controllers="none", **options)


def test_restart_serves_and_selects_by_the_latest_schema(tmp_path):
    with cluster(data=tmp_path / "data") as kube:
        kube.create(definition(version(spec=fields(size=STRING))))
        kube.create(gizmo({"size": "s"}))
        kube.patch("crd", NAME, {"spec": {"versions": [COLORED]}})

    with cluster(data=tmp_path / "data") as kube:
        assert [found["spec"] for found in kube.list("gizmos", fields="spec.color=red")] == [
            {"color": "red", "size": "s"}
        ]


def test_restart_goes_on_with_a_deletion(tmp_path):
    with cluster(data=tmp_path / "data") as kube:
        kube.create(definition())
        kube.create(gizmo(finalizers=["example.com/hold"]))
        kube.delete("crd", NAME)

    with cluster(data=tmp_path / "data") as kube:
        kube.settle()
        kube.patch("gizmos", "one", {"metadata": {"finalizers": None}})
        kube.settle()
        assert kube.list("crd") == []


def test_restore_takes_definitions_away_and_brings_them_back(bare):
    without = bare.snapshot()
    bare.create(definition(COLORED))
    bare.create(gizmo())
    with_gizmos = bare.snapshot()

    bare.restore(without)
    with pytest.raises(kubesim.ApiError, match="doesn't have a resource type"):
        bare.list("gizmos")
    bare.restore(with_gizmos)

    assert bare.get("gizmos", "one")["spec"] == {"color": "red"}


def test_restore_brings_the_earlier_schema_back(bare):
    bare.create(definition(version(spec=fields(size=STRING))))
    bare.create(gizmo({"size": "s"}))
    saved = bare.snapshot()
    bare.patch("crd", NAME, {"spec": {"versions": [COLORED]}})

    bare.restore(saved)

    assert bare.get("gizmos", "one")["spec"] == {"size": "s"}


def test_clusters_from_one_snapshot_do_not_share_a_change(bare):
    bare.create(definition(COLORED))
    saved = bare.snapshot()

    with cluster(snapshot=saved) as first, cluster(snapshot=saved) as second:
        first.delete("crd", NAME)
        first.settle()
        assert second.create(gizmo())["spec"] == {"color": "red"}
