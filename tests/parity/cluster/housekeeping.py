"""Garbage collection, namespaces, accounts, aggregated roles, quotas and disruption budgets."""

import base64

from ._observe import content, events, read
from ._paths import BUDGETS
from ._workload import CORE, SELECTOR, change, create, has, items, names, remove, settled, status, template, workload

SECRETS, ROLES = f"{CORE}/secrets", "/apis/rbac.authorization.k8s.io/v1/clusterroles"
QUOTAS = f"{CORE}/resourcequotas"
HOLD = ["example.com/hold"]


def _reference(owner, **options):
    meta = owner["metadata"]
    return {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": meta["name"],
        "uid": meta["uid"],
        **options,
    }


def _secret(api, name, *owners, **metadata):
    return create(api, SECRETS, name, metadata={"ownerReferences": list(owners), **metadata}).body


def _secrets(api, condition=lambda found: True):
    def summary():
        return {found["metadata"]["name"]: content(found)["metadata"] for found in items(api, SECRETS)}

    settled(api, "secrets", lambda: condition(summary()), summary)


def _widgets(api):
    group = f"{api.id}.example.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": versions,
    }
    create(api, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", f"widgets.{group}", spec=spec)
    path = f"/apis/{group}/v1/namespaces/{{ns}}/widgets"
    api.until(lambda: api.get(path).code == 200)
    return path, {"apiVersion": f"{group}/v1", "kind": "Widget"}


def dependent_stays_while_one_owner_does(api):
    first, second = _secret(api, "first"), _secret(api, "second")
    _secret(api, "child", _reference(first), _reference(second))
    remove(api, f"{SECRETS}/first")
    _secrets(api, lambda found: len(found["child"]["ownerReferences"]) == 1)
    remove(api, f"{SECRETS}/second")
    _secrets(api, lambda found: not found)


def only_a_reference_that_can_be_looked_up_counts(api):
    owner = _secret(api, "owner")
    _secret(api, "other-uid", _reference(owner, uid="00000000-0000-0000-0000-000000000000"))
    stranger = {"apiVersion": "nowhere.example.com/v1", "kind": "Thing", "name": "x", "uid": "1"}
    _secret(api, "unknown-kind", stranger)
    _secret(api, "good", _reference(owner))
    _secrets(api, lambda found: "other-uid" not in found)


def owner_in_another_namespace_is_absent(api):
    owner = create(api, "/api/v1/namespaces/kube-public/secrets", api.id).body
    _secrets(api)
    _secret(api, "child", _reference(owner))
    settled(api, "left", lambda: events(api, "Secret"), lambda: [names(api, SECRETS), events(api, "Secret")])


def namespaced_owner_never_takes_a_cluster_wide_dependent(api):
    owner = _secret(api, "owner")
    create(api, ROLES, api.id, metadata={"ownerReferences": [_reference(owner)]})
    remove(api, f"{SECRETS}/owner")
    settled(api, "role", lambda: True, lambda: content(read(api, f"{ROLES}/{api.id}")))


def foreground_deletion_runs_down_a_chain(api):
    top = _secret(api, "top")
    middle = _secret(api, "middle", _reference(top, blockOwnerDeletion=True))
    _secret(api, "bottom", _reference(middle, blockOwnerDeletion=True), finalizers=HOLD)
    _secret(api, "loose", _reference(top), finalizers=HOLD)
    _secrets(api)
    remove(api, f"{SECRETS}/top", propagationPolicy="Foreground")
    _secrets(api, lambda found: found["bottom"]["leaving"])
    change(api, f"{SECRETS}/bottom", {"metadata": {"finalizers": None}})
    _secrets(api, lambda found: "top" not in found)


def owners_in_a_circle_are_deleted_in_the_foreground(api):
    first = _secret(api, "first")
    second = _secret(api, "second", _reference(first, blockOwnerDeletion=True))
    change(api, f"{SECRETS}/first", {"metadata": {"ownerReferences": [_reference(second, blockOwnerDeletion=True)]}})
    _secrets(api)
    remove(api, f"{SECRETS}/first", propagationPolicy="Foreground")
    _secrets(api, lambda found: not found)


def orphan_finalizer_of_a_dependent_spares_its_own(api):
    top = _secret(api, "top")
    middle = _secret(api, "middle", _reference(top), finalizers=["orphan"])
    _secret(api, "bottom", _reference(middle))
    _secrets(api)
    remove(api, f"{SECRETS}/top")
    _secrets(api, lambda found: "middle" not in found)


def custom_resources_own_and_are_owned(api):
    path, kind = _widgets(api)
    widget = create(api, path, **kind, metadata={"ownerReferences": [_reference(_secret(api, "top"))]}).body
    _secret(api, "bottom", _reference(widget))
    remove(api, f"{SECRETS}/top")
    settled(api, "left", lambda: not names(api, SECRETS), lambda: names(api, path))


def namespace_says_what_holds_it(api):
    _secret(api, "held", finalizers=HOLD)
    create(api, f"{CORE}/configmaps", metadata={"finalizers": [*HOLD, "example.com/too"]})
    remove(api, CORE)
    settled(api, "namespace", lambda: "FinalizersRemain" in str(status(api, CORE)), lambda: content(read(api, CORE)))


def namespace_loses_its_pods_first(api):
    create(api, f"{CORE}/pods", metadata={"finalizers": HOLD}, spec=template(nodeSelector={"no": "node"})["spec"])
    _secret(api, "later")
    remove(api, CORE)
    settled(
        api, "held", lambda: status(api, CORE)["conditions"], lambda: [read(api, CORE)["status"], names(api, SECRETS)]
    )
    change(api, f"{CORE}/pods/web", {"metadata": {"finalizers": None}})
    api.until(lambda: api.get(CORE).code == 404, 90)


def namespace_keeps_the_finalizers_of_others(api):
    path = f"/api/v1/namespaces/{api.id}-held"
    create(api, "/api/v1/namespaces", f"{api.id}-held", spec={"finalizers": HOLD})
    remove(api, path)
    settled(api, "namespace", lambda: read(api, path)["spec"]["finalizers"] == HOLD, lambda: content(read(api, path)))


def account_and_authority_come_back(api):
    account, bundle = f"{CORE}/serviceaccounts/default", f"{CORE}/configmaps/kube-root-ca.crt"

    def summary():
        found = content(read(api, bundle))
        return [content(read(api, account)), found | {"data": {k: v[:27] for k, v in found["data"].items()}}]

    settled(api, "new", lambda: read(api, account) and read(api, bundle), summary)
    remove(api, account)
    change(api, bundle, {"data": {"ca.crt": "wrong", "more": "x"}})
    settled(api, "restored", lambda: read(api, account) and "more" not in read(api, bundle)["data"], summary)


def token_secret_is_filled_and_goes_with_its_account(api):
    def token_secret(name, account):
        annotations = {"kubernetes.io/service-account.name": account}
        create(api, SECRETS, name, type="kubernetes.io/service-account-token", metadata={"annotations": annotations})

    create(api, f"{CORE}/serviceaccounts", "robot", secrets=[{"name": "listed"}, {"name": "other"}])
    for name, account in (("kept", "robot"), ("listed", "robot"), ("stray", "nobody")):
        token_secret(name, account)
    _secrets(api, lambda found: "stray" not in found and "data" in read(api, f"{SECRETS}/kept"))
    data = read(api, f"{SECRETS}/kept")["data"]
    api.note("data", [sorted(data), data["namespace"]])
    with api.unrecorded():
        review = {"spec": {"token": base64.b64decode(data["token"]).decode()}}
        user = api.post("/apis/authentication.k8s.io/v1/tokenreviews", review)["status"]["user"]
    api.note("user", user)
    remove(api, f"{SECRETS}/listed")
    account = f"{CORE}/serviceaccounts/robot"
    settled(api, "listed", lambda: len(read(api, account)["secrets"]) == 1, lambda: read(api, account)["secrets"])
    remove(api, account)
    _secrets(api, lambda found: not found)


def default_roles_are_aggregated(api):
    api.until(lambda: len(read(api, f"{ROLES}/admin")["rules"] or ()) > 20, 90)
    settled(
        api,
        "roles",
        lambda: True,
        lambda: [content(read(api, f"{ROLES}/{name}")) for name in ("view", "edit", "admin")],
    )


def aggregated_role_follows_its_parts(api):
    def rule(verb):
        return {"apiGroups": [""], "resources": ["pods"], "verbs": [verb]}

    path, label = f"{ROLES}/{api.id}", {"part-of": api.id}
    create(
        api, ROLES, api.id, rules=[rule("delete")], aggregationRule={"clusterRoleSelectors": [{"matchLabels": label}]}
    )
    create(api, ROLES, f"{api.id}-b", metadata={"labels": label}, rules=[rule("get"), rule("list")])
    create(api, ROLES, f"{api.id}-a", metadata={"labels": label}, rules=[rule("watch"), rule("get")])
    settled(api, "both", lambda: len(read(api, path)["rules"] or ()) == 3, lambda: content(read(api, path)))
    change(api, f"{ROLES}/{api.id}-a", {"metadata": {"labels": None}})
    settled(api, "one", lambda: len(read(api, path)["rules"]) == 2, lambda: read(api, path)["rules"])
    remove(api, f"{ROLES}/{api.id}-b")
    settled(api, "none", lambda: not read(api, path)["rules"], lambda: read(api, path)["rules"])


def _quota(api, condition):
    path = f"{QUOTAS}/web"
    settled(api, "quota", lambda: condition(status(api, path).get("used", {})), lambda: read(api, path)["status"])


def quota_counts_what_is_there_and_gives_it_back(api):
    pod = template()
    pod["spec"]["containers"][0]["resources"] = {"limits": {"cpu": "250m", "memory": "64Mi"}}
    create(api, f"{CORE}/pods", "first", **pod)
    create(api, f"{CORE}/pods", "ended", spec=pod["spec"] | {"restartPolicy": "Never"})
    has(api, f"{CORE}/pods/ended", phase="Succeeded")
    create(api, f"{CORE}/services", spec={"type": "NodePort", "ports": [{"port": 80}]})
    counts = ("pods", "count/pods", "configmaps", "services.nodeports", "count/jobs.batch", "count/things.example.com")
    create(api, QUOTAS, spec={"hard": {"cpu": "2", "limits.memory": "1Gi", **dict.fromkeys(counts, "5")}})
    _quota(api, lambda used: used.get("pods") == "1")
    create(api, f"{CORE}/pods", "second", **pod)
    _quota(api, lambda used: used["pods"] == "2")
    remove(api, f"{CORE}/pods/first")
    remove(api, f"{CORE}/services/web")
    _quota(api, lambda used: used["pods"] == "1" and used["services.nodeports"] == "0")
    change(api, f"{QUOTAS}/web", {"spec": {"hard": {"cpu": None, "secrets": "1"}}})
    _quota(api, lambda used: "secrets" in used)


def quota_counts_only_its_scope(api):
    create(api, f"{CORE}/pods", "lasting", **template())
    create(api, f"{CORE}/pods", "brief", **template(activeDeadlineSeconds=3600))
    create(api, QUOTAS, spec={"hard": {"pods": "5", "count/secrets": "1"}, "scopes": ["Terminating"]})
    _quota(api, lambda used: used.get("pods") == "1")


def _budget(api, condition, **spec):
    create(api, BUDGETS, spec={"selector": SELECTOR, **spec})
    path = f"{BUDGETS}/web"
    settled(api, "budget", lambda: condition(status(api, path)), lambda: content(read(api, path)))


def budget_without_pods(api):
    _budget(api, lambda found: found["conditions"], minAvailable=1)
    api.note("events", events(api, "PodDisruptionBudget"))


def budget_of_a_deployment_follows_its_scale(api):
    workload(api, "deployments", replicas=4)
    _budget(api, lambda found: found.get("currentHealthy") == 4, maxUnavailable="30%")


def budget_counts_bare_pods(api):
    for name, outcome in (("a", None), ("b", None), ("c", "NotReady")):
        create(api, f"{CORE}/pods", name, **template(outcome=outcome))
    _budget(api, lambda found: found.get("currentHealthy") == 2, minAvailable=1)
    for name in "ab":
        api.post(
            f"{CORE}/pods/{name}/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        )
        settled(api, "budget", lambda: len(names(api, f"{CORE}/pods")) == 2, lambda: status(api, f"{BUDGETS}/web"))


def budget_cannot_scale_bare_pods(api):
    create(api, f"{CORE}/pods", **template())
    _budget(api, lambda found: found.get("currentHealthy"), maxUnavailable=1)


def budget_fails_safe_for_an_owner_without_a_scale(api):
    owner = _reference(_secret(api, "owner"), controller=True)
    pod = template()
    create(api, f"{CORE}/pods", metadata=pod["metadata"] | {"ownerReferences": [owner]}, spec=pod["spec"])
    _budget(api, lambda found: found["conditions"], maxUnavailable=1)
    api.note("events", events(api, "PodDisruptionBudget"))
