import json
import os

import pytest
import yaml

from support.http import Api
from support.objects import CONFIG_MAPS, config_map, deployment, names
from support.programs import kubesim


def control(cluster, *arguments):
    done = kubesim(*arguments, env=os.environ | {"KUBECONFIG": str(cluster.kubeconfig)})
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_faults_are_added_listed_and_cleared(bare, own_api):
    number = control(bare, "fault", "add", "--verb", "get,list", "--resource", "cm", "--status", 503).strip()
    assert own_api.get(CONFIG_MAPS).code == 503
    assert json.loads(control(bare, "fault", "list"))["hits"] == 1
    control(bare, "fault", "clear", number)
    assert own_api.get(CONFIG_MAPS).code == 200
    assert control(bare, "requests", "--refused").startswith("503 list configmaps default by admin")


def test_a_snapshot_is_saved_and_restored(bare, tmp_path):
    bare.create(config_map("a"))
    control(bare, "snapshot", tmp_path / "saved")
    bare.delete("cm", "a")
    control(bare, "restore", tmp_path / "saved")
    assert names(bare.list("cm")) == ["a"]


def test_the_clock_outcomes_usage_and_logs_are_set(kube):
    control(kube, "outcome", "ImagePullBackOff", "--image", "nginx:1")
    kube.apply(deployment())
    assert int(control(kube, "clock", "advance", "730d")[:4]) == kube.clock.now().year
    (pod,) = kube.list("pods")
    assert pod["status"]["containerStatuses"][0]["state"]["waiting"]["reason"] == "ImagePullBackOff"
    control(kube, "outcome", "--clear")
    control(kube, "logs", pod["metadata"]["name"], "hello\n")
    control(kube, "usage", "--cpu", "250m", "-l", "app=web")
    control(kube, "settle")
    assert kube.list("pods.metrics.k8s.io")[0]["containers"][0]["usage"]["cpu"] == "250m"
    assert kube.get("pod", pod["metadata"]["name"], subresource="log") == {"text": "hello\n"}


def test_rbac_prints_what_a_user_needed(bare):
    with Api(bare.kubeconfig_for("alice")) as alice:
        alice.get(CONFIG_MAPS), alice.get("/version")
    (role,) = yaml.safe_load_all(control(bare, "rbac", "alice"))
    assert (role["kind"], role["metadata"]["namespace"]) == ("Role", "default")
    assert role["rules"] == [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}]


def test_blame_and_history_name_who_wrote_what(bare):
    bare.apply(config_map("a", size="1", note="\x1b[2J"), manager="helm")
    changed = bare.patch("cm", "a", {"data": {"size": "2"}}, manager="operator")
    blamed = control(bare, "blame", "cm/a")
    owners = {
        line.partition("|")[2].split(":")[0].strip(): line.partition("|")[0].strip() for line in blamed.splitlines()
    }
    assert (owners["size"], owners["note"], owners["name"]) == ("operator", "helm", "")
    assert "\x1b" not in blamed
    assert kubesim("blame", stdin=yaml.safe_dump(changed)).stdout == blamed
    bare.delete("cm", "a")
    _, second, third = control(bare, "history", "cm/a").split("revision ")[1:]
    assert "by operator" in second and '-  size: "1"\n+  size: "2"' in second
    assert "deleted" in third


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["blame", "cm/missing"], 'configmaps "missing" not found'),
        (["history", "web"], "is not KIND/NAME"),
        (["fault", "add", "--verb", "get"], "needs a status"),
        (["clock", "advance", "soon"], "not a duration"),
        (["rbac", "nobody"], "no request from"),
        (["outcome", "Exploded"], "CrashLoopBackOff"),
    ],
)
def test_a_mistake_says_what_is_wrong(shared_cluster, arguments, cause):
    done = kubesim(*arguments, "--kubeconfig", shared_cluster.kubeconfig)
    assert done.returncode == 1 and done.stderr.startswith("error: ") and cause in done.stderr


def test_only_the_admin_of_a_kubesim_server_is_served(bare, tmp_path):
    assert "not the admin" in kubesim("settle", "--kubeconfig", bare.kubeconfig_for("alice")).stderr
    (tmp_path / "other").write_text(bare.kubeconfig.read_text().replace('"kubesim"', '"production"'))
    assert "is not kubesim's kubeconfig" in kubesim("settle", "--kubeconfig", tmp_path / "other").stderr
