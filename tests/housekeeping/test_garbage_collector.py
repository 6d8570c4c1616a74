import pytest

import kubesim

from support.consumers import core
from support.objects import names, widget, widget_definition

pytestmark = pytest.mark.kubesim(controllers="garbagecollector")


def owned_by(owner, name):
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "blockOwnerDeletion": True}
    return core(
        "Secret", name, {"ownerReferences": [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]}
    )


def secrets(kube):
    kube.settle()
    return names(kube.list("secrets"))


@pytest.mark.parametrize(("propagation", "left"), [("Background", 0), ("Foreground", 0), ("Orphan", 150)])
def test_many_dependents_follow_the_policy(kube, propagation, left):
    owner = kube.create(core("ConfigMap", "owner"))
    kube.apply([owned_by(owner, f"child-{number}") for number in range(150)])

    kube.delete("configmap", "owner", propagation=propagation)

    assert len(secrets(kube)) == left
    assert kube.list("configmaps") == []
    assert not any("ownerReferences" in secret["metadata"] for secret in kube.list("secrets"))


def test_new_owner_of_the_same_name_does_not_save_them(kube):
    owner = kube.create(core("ConfigMap", "owner"))
    kube.delete("configmap", "owner")
    kube.create(core("ConfigMap", "owner"))
    kube.create(owned_by(owner, "child"))
    assert secrets(kube) == []


def test_deleting_a_definition_collects_what_its_objects_owned(kube):
    kube.create(widget_definition())
    kube.create(owned_by(kube.create(widget("owner")), "child"))
    assert secrets(kube) == ["child"]

    kube.delete("crd", "widgets.example.com")

    assert secrets(kube) == []


def test_reference_is_judged_once_its_kind_is_served(kube):
    kube.create(owned_by(widget("ghost") | {"metadata": {"name": "ghost", "uid": "1"}}, "child"))
    assert secrets(kube) == ["child"]

    kube.create(widget_definition())

    assert secrets(kube) == []


def test_restored_family_is_kept_and_can_be_collected_again(kube):
    kube.create(owned_by(kube.create(core("ConfigMap", "owner")), "child"))
    saved = kube.snapshot()
    for _ in range(2):
        kube.delete("configmap", "owner")
        assert secrets(kube) == []
        kube.restore(saved)
        assert secrets(kube) == ["child"]


def test_deletion_is_finished_after_a_restart(tmp_path):
    with kubesim.Cluster(controllers="none", data=tmp_path / "db") as before:
        before.create(owned_by(before.create(core("ConfigMap", "owner")), "child"))
        before.delete("configmap", "owner", propagation="Foreground")
    with kubesim.Cluster(controllers="garbagecollector", data=tmp_path / "db") as after:
        assert secrets(after) == []
        assert "owner" not in names(after.list("configmaps"))


@pytest.mark.parametrize("ending", [lambda kube: kube.delete("event", "owner"), lambda kube: kube.clock.advance(3601)])
def test_what_an_event_owns_goes_with_it(kube, ending):
    event = kube.create(core("Event", "owner", involvedObject={"kind": "Pod", "name": "a", "namespace": "default"}))
    event["apiVersion"] = "events.k8s.io/v1"  # as a v1 Event it may own nothing
    kube.create(owned_by(event, "child"))
    kube.create(owned_by(event | {"metadata": {"name": "owner", "uid": "of-an-earlier-one"}}, "stale"))
    assert secrets(kube) == ["child"]
    ending(kube)
    assert secrets(kube) == []
