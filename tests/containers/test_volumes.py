import asyncio
import stat
import tempfile
from contextlib import suppress

import pytest

import kubesim

from support.functions import entered, mounting, secret, state, task
from support.objects import config_map
from support.workloads import events, pod, run

CONF = {"name": "conf", "configMap": {"name": "conf"}}
SCRATCH = {"name": "scratch", "emptyDir": {}}
TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def visible(path):
    return sorted(entry.name for entry in path.iterdir() if not entry.name.startswith(".."))


def review(kube, token, audiences):
    body = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "metadata": {}}
    return kube.create(body | {"spec": {"token": token, "audiences": audiences}})["status"]


def test_a_config_map_is_updated_by_turning_one_link(kube):
    run(kube, config_map("conf", a="1", b="2") | {"binaryData": {"raw": "/wA="}})
    folder = entered(kube, mounting(CONF)).path("/conf")
    first = (folder / "..data").resolve()
    assert (str((folder / "a").readlink()), (folder / "raw").read_bytes()) == ("..data/a", b"\xff\0")

    kube.patch("configmap", "conf", {"data": {"a": "3", "b": None, "c": "4"}})

    assert (visible(folder), (folder / "a").read_text(), first.exists()) == (["a", "c", "raw"], "3", False)
    kube.delete("configmap", "conf")
    assert (folder / "a").read_text() == "3"


def test_an_optional_source_comes_and_goes(kube):
    folder = entered(kube, mounting({"name": "tls", "secret": {"secretName": "tls", "optional": True}})).path("/tls")
    assert visible(folder) == []
    kube.create(secret("tls", key="k"))
    assert (folder / "key").read_text() == "k"
    kube.delete("secret", "tls")
    assert visible(folder) == []


@pytest.mark.parametrize(("context", "modes"), [({}, (0o400, 0o700, 0o777)), ({"fsGroup": 5}, (0o440, 0o740, 0o2777))])
def test_items_have_paths_and_modes(kube, context, modes):
    run(kube, config_map("conf", a="1", b="2", c="3"))
    items = [{"key": "a", "path": "deep/er/a"}, {"key": "b", "path": "b", "mode": 0o700}]
    volume = {"name": "conf", "configMap": {"name": "conf", "items": items, "defaultMode": 0o400}}

    c = entered(kube, mounting(volume, SCRATCH, securityContext=context))

    assert visible(c.path("/conf")) == ["b", "deep"]
    assert tuple(mode(c.path(path)) for path in ("/conf/deep/er/a", "/conf/b", "/scratch")) == modes


def test_a_missing_item_keeps_the_pod_from_starting(kube):
    volume = {"name": "conf", "configMap": {"name": "conf", "items": [{"key": "b", "path": "b"}]}}
    run(kube, config_map("conf", a="1"), mounting(volume))

    why = "configmap references non-existent config key: b"
    assert events(kube, "FailedMount") == [f'MountVolume.SetUp failed for volume "conf" : {why}']


def test_a_projected_volume_joins_its_sources_and_follows_the_pod(kube):
    run(kube, secret("keys", key="k"))
    items = [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]
    token = {"path": "token", "audience": "vault"}
    sources = [{"secret": {"name": "keys"}}, {"downwardAPI": {"items": items}}, {"serviceAccountToken": token}]
    c = entered(kube, mounting({"name": "all", "projected": {"sources": sources}}))

    kube.patch("pod", "web", {"metadata": {"labels": {"tier": "db"}}})

    assert (c.path("/all/key").read_text(), c.path("/all/labels").read_text()) == ("k", 'app="web"\ntier="db"')
    user = review(kube, c.path("/all/token").read_text(), ["vault"])["user"]
    assert user["extra"]["authentication.kubernetes.io/pod-name"] == ["web"]
    assert not review(kube, c.path(TOKEN).read_text(), ["vault"]).get("authenticated")


def test_a_token_is_renewed_before_it_expires(kube, monkeypatch):
    monkeypatch.setattr("kubesim.controllers.kubelet.volumes.tokens._LONGEST_USE", 0.05)
    path = entered(kube, pod()).path(TOKEN)
    seen = set()

    async def watch():
        while len(seen) < 2:
            with suppress(FileNotFoundError):  # between following the link and opening the file
                seen.add(path.read_text())
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(watch(), 30))
    assert all(review(kube, token, [])["authenticated"] for token in seen)


def test_a_sub_path_keeps_the_file_that_it_started_with(kube):
    run(kube, config_map("conf", a="1"))
    c = entered(kube, mounting(CONF, mount={"subPath": "a"}))
    kube.patch("configmap", "conf", {"data": {"a": "2"}})
    assert c.path("/conf").read_text() == "1"


def test_an_empty_dir_is_shared_in_the_pod_and_goes_with_it(kube):
    kube.container(container="first")(lambda c: c.path("/all/web/note").write_text("hi") and None)
    kube.container(container="zero")(lambda c: c.path("/all/web").mkdir())
    whole = [{"name": "scratch", "mountPath": "/all"}]
    inits = [{"name": name, "image": "i", "volumeMounts": whole} for name in ("zero", "first")]
    env = [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
    manifest = mounting(SCRATCH, mount={"subPathExpr": "$(POD)"}, container={"env": env}, initContainers=inits)

    note = entered(kube, manifest).path("/scratch/note")

    assert note.read_text() == "hi"
    kube.delete("pod", "web")
    kube.settle()
    assert not note.exists()


def test_a_volume_may_lie_in_another(kube):
    run(kube, config_map("conf", a="1"))
    mounts = [{"name": "conf", "mountPath": "/etc/app/conf"}, {"name": "scratch", "mountPath": "/etc/app"}]
    c = entered(kube, pod(volumes=[CONF, SCRATCH], container={"volumeMounts": mounts, "workingDir": "/etc"}))

    assert c.path("app/conf/a").read_text() == (c.path("/") / "etc/app/conf/a").read_text() == "1"


def test_a_claim_outlives_its_pod_and_goes_with_its_volume(kube):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    run(kube, {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec})
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}
    entered(kube, mounting(volume)).path("/data/row").write_text("1")
    kube.delete("pod", "web")

    row = entered(kube, mounting(volume, name="next")).path("/data/row")

    assert row.read_text() == "1"
    kube.delete("pod", "next")
    kube.delete("pvc", "data")
    kube.settle()
    assert not row.exists()


def test_a_host_path_is_on_the_simulated_node(kube, tmp_path):
    (tmp_path / "real").write_text("the host's")
    volume = {"name": "node", "hostPath": {"path": str(tmp_path)}}

    entered(kube, mounting(volume)).path("/node/note").write_text("hi")

    assert visible(entered(kube, mounting(volume, name="other")).path("/node")) == ["note"]
    assert visible(tmp_path) == ["real"]


def test_a_link_on_the_node_does_not_lead_to_the_host(kube, tmp_path):
    entered(kube, mounting({"name": "node", "hostPath": {"path": "/"}})).path("/node/out").symlink_to(tmp_path)
    kube.container(name="other")(lambda c: c.wait())

    run(kube, mounting({"name": "node", "hostPath": {"path": "/out/made"}}, name="other"))

    assert "a link leads out of the volume" in state(kube, "other")["waiting"]["message"]
    assert visible(tmp_path) == []


def test_a_sub_path_does_not_follow_a_link_out_of_its_volume(kube, tmp_path):
    kube.container(container="first")(lambda c: c.path("/all/out").symlink_to(tmp_path))
    kube.container(container="main")(lambda c: c.wait())
    inits = [{"name": "first", "image": "i", "volumeMounts": [{"name": "scratch", "mountPath": "/all"}]}]

    run(kube, mounting(SCRATCH, mount={"subPath": "out/made"}, initContainers=inits))

    assert (
        state(kube)["waiting"]["message"] == 'failed to prepare subPath for volumeMount "scratch" of container "main"'
    )
    assert visible(tmp_path) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..", "unable to provision SubPath `..`: must not contain '..'"),
        ("/tmp", "error SubPath `/tmp` must not be an absolute path"),
        ("", "missing value for PART"),
    ],
)
def test_a_sub_path_expression_is_checked_once_it_is_expanded(kube, text, message):
    env = [{"name": "PART", "value": text}]
    run(kube, mounting(SCRATCH, mount={"subPathExpr": "$(PART)"}, container={"env": env}))
    assert state(kube) == {"waiting": {"reason": "CreateContainerConfigError", "message": message}}


def test_a_volume_of_a_driver_cannot_be_mounted(kube):
    kube.container()(lambda c: c.wait())
    run(kube, mounting({"name": "share", "nfs": {"server": "files", "path": "/"}}))
    assert state(kube)["waiting"]["message"] == 'kubesim cannot mount volume "share": it has no nfs volumes'


def test_a_termination_message_is_reported(kube):
    kube.container()(lambda c: c.path("/dev/termination-log").write_text("bye") and None)
    run(kube, task())
    assert state(kube)["terminated"]["message"] == "bye"


def test_only_functions_use_the_disk_and_closing_frees_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with kubesim.Cluster() as kube:
        before = visible(tmp_path)
        run(kube, config_map("conf", a="1"), mounting(CONF, SCRATCH, name="scripted"))
        assert visible(tmp_path) == before
        c = entered(kube, mounting(CONF, SCRATCH))
        token = c.path(TOKEN)
        c.path("/scratch/locked").mkdir(0)
    assert (visible(tmp_path), token.exists()) == ([], False)
