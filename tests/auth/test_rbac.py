import subprocess

import pytest

import kubesim

from support.consumers import CORE
from support.http import Api
from support.objects import CONFIG_MAPS, config_map
from support.programs import require
from support.users import RBAC, as_user, grant, rule, whoami

ROLES, BINDINGS = f"{RBAC}/namespaces/{{ns}}/roles", f"{RBAC}/namespaces/{{ns}}/rolebindings"
RBAC_GROUP = "rbac.authorization.k8s.io"


def test_change_to_a_binding_holds_from_the_next_request(api):
    grant(api, "ann", rule("list", "configmaps"))
    assert api.get(CONFIG_MAPS, headers=as_user("ann")).code == 200

    api.patch(f"{BINDINGS}/ann", {"subjects": [{"kind": "Group", "name": "ops"}]}).ok()

    assert api.get(CONFIG_MAPS, headers=as_user("ann"))["message"] == (
        'configmaps is forbidden: User "ann" cannot list resource "configmaps" '
        f'in API group "" in the namespace "{api.ns}"'
    )
    assert api.get(CONFIG_MAPS, headers=as_user("ann", group="ops")).code == 200


@pytest.mark.parametrize(
    ("selector", "code"),
    [("metadata.name=mine", 200), ("metadata.name=other", 403), ("metadata.name!=mine", 403), ("", 403)],
)
def test_rule_with_names_allows_a_list_of_only_that_name(api, selector, code):
    grant(api, "ann", rule("list", "configmaps", resourceNames=["mine"]))
    assert api.get(CONFIG_MAPS, fieldSelector=selector, headers=as_user("ann")).code == code


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        (rule("get", "pods"), 201),
        (rule("get", "pods", resourceNames=["one"]), 201),
        (rule("get", "deployments/scale", "apps"), 201),
        (rule("get list", "pods"), 403),
        (rule("*", "pods"), 403),
        (rule("get", "pods/log"), 403),
        (rule("get", "pods", "*"), 403),
        (rule("get", "secrets"), 403),
        (rule("get", "secrets", resourceNames=[""]), 201),
        (rule("get", "secrets", resourceNames=["mine"]), 201),
    ],
)
def test_role_may_grant_only_what_its_author_holds(api, wanted, code):
    held = (rule("get", "pods"), rule("get", "*/scale", "apps"), rule("get", "secrets", resourceNames=["mine", ""]))
    grant(api, "ann", rule("create", "roles", RBAC_GROUP), *held)
    assert api.post(ROLES, {"metadata": {"name": "new"}, "rules": [wanted]}, headers=as_user("ann")).code == code


@pytest.mark.parametrize("style", ["merge", "apply"])
def test_patch_cannot_escalate_either(api, style):
    grant(api, "ann", rule("patch", "roles", RBAC_GROUP))
    patch = {
        "apiVersion": f"{RBAC_GROUP}/v1",
        "kind": "Role",
        "metadata": {"name": "ann"},
        "rules": [rule("*", "*", "*")],
    }
    options = {"fieldManager": "ann", "force": True} if style == "apply" else {}

    reply = api.patch(f"{ROLES}/ann", patch, style, headers=as_user("ann"), **options)

    assert "is attempting to grant RBAC permissions not currently held" in reply["message"]


def test_role_with_too_many_combinations_to_check_is_refused(api):
    grant(api, "ann", rule("create", "roles", RBAC_GROUP))
    many = " ".join(f"word{number}" for number in range(400))

    reply = api.post(ROLES, {"metadata": {"name": "huge"}, "rules": [rule(many, many)]}, headers=as_user("ann"))

    assert (reply.code, "too many to check" in reply["message"]) == (403, True)


def test_impersonation_is_limited_to_the_names_granted(bare, own_api):
    grant(own_api, "ann", rule("impersonate", "users", resourceNames=["bob"]), everywhere=True)
    with Api(bare.kubeconfig_for("ann")) as ann:
        assert whoami(ann, as_user("bob"))["username"] == "bob"
        assert whoami(ann, as_user("admin")) == 403
        assert whoami(ann, as_user("bob", group="system:masters")) == 403


def test_default_roles_work_in_a_new_cluster():
    with kubesim.Cluster(controllers="clusterrole-aggregation") as cluster, Api(cluster.kubeconfig) as api:
        binding = {"roleRef": {"kind": "ClusterRole", "name": "view"}, "subjects": [{"kind": "User", "name": "ann"}]}
        api.post(BINDINGS, {"metadata": {"name": "ann"}, **binding}).ok()

        assert api.get(CONFIG_MAPS, headers=as_user("ann")).code == 200
        assert api.get(f"{CORE}/secrets", headers=as_user("ann")).code == 403
        assert api.post(CONFIG_MAPS, config_map("a"), headers=as_user("ann")).code == 403


def test_kubectl_tells_a_user_who_they_are_and_what_they_may_do(shared_cluster, api, tmp_path):
    grant(api, "ann", rule("get list", "pods"))
    flags = ["--kubeconfig", shared_cluster.kubeconfig_for("ann"), "--cache-dir", tmp_path, "--namespace", api.ns]

    def kubectl(*words):
        return subprocess.run([require("kubectl"), *flags, "auth", *words], capture_output=True, text=True).stdout

    assert kubectl("whoami").splitlines()[1].split() == ["Username", "ann"]
    assert "pods [] [] [get list]" in [" ".join(line.split()) for line in kubectl("can-i", "--list").splitlines()]
    assert kubectl("can-i", "delete", "pods") == "no\n"
