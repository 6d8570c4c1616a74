"""Who a request comes from, and what they may do."""

import base64
import json

from ._extensions import (
    ACCOUNTS,
    AUTHENTICATION,
    AUTHORIZATION,
    CONFIG_MAPS,
    DEPLOYMENTS,
    RBAC,
    SECRETS,
    account_token,
    as_user,
    bearer,
    config_map,
    deployment,
    grant,
    permit,
    prepare,
    role_binding,
    settle_roles,
    who_am_i,
)

NO_TOKEN = {"Authorization": ""}
RBAC_GROUP = "rbac.authorization.k8s.io"
ROLES, BINDINGS = f"{RBAC}/namespaces/{{ns}}/roles", f"{RBAC}/namespaces/{{ns}}/rolebindings"
ONE = f"{CONFIG_MAPS}/one"


def _review_token(api, token, **spec):
    return api.post(f"{AUTHENTICATION}/tokenreviews", {"spec": {"token": token, **spec}})


# Authentication


def no_token_is_anonymous_and_forbidden(api):
    for path in (CONFIG_MAPS, "/api/v1/nodes/one", "/apis", "/metrics"):
        api.get(path, headers=NO_TOKEN)


def no_token_is_enough_for_health_and_version(api):
    for path in ("/healthz", "/livez", "/readyz"):
        api.get(path, headers=NO_TOKEN)
    with api.unrecorded():
        code = api.get("/version", headers=NO_TOKEN).code
    api.note("/version", code)


def bad_token_is_unauthorised_everywhere(api):
    for path in (CONFIG_MAPS, "/healthz", "/no/such/path"):
        api.get(path, headers=bearer("wrong"))


def administrator_reviews_itself(api):
    who_am_i(api, {})


def token_request_gets_defaults(api):
    prepare(api, ACCOUNTS, {"metadata": {"name": "robot"}})
    api.post(f"{ACCOUNTS}/robot/token", {"spec": {}})
    api.post(f"{ACCOUNTS}/robot/token", {"spec": {"audiences": ["vault"], "expirationSeconds": 600}})


def token_request_is_validated(api):
    prepare(api, ACCOUNTS, {"metadata": {"name": "robot"}})
    api.post(f"{ACCOUNTS}/absent/token", {"spec": {}})
    bound = [
        {"boundObjectRef": {"apiVersion": "v1", "kind": kind, "name": "absent"}} for kind in ("Secret", "ConfigMap")
    ]
    for spec in ({"expirationSeconds": 60}, *bound):
        api.post(f"{ACCOUNTS}/robot/token", {"spec": spec})


def token_holds_the_usual_claims(api):
    claims = json.loads(base64.urlsafe_b64decode(account_token(api, expirationSeconds=1200).split(".")[1] + "=="))
    issued = claims["iat"]
    api.note("claims", claims | {name: claims[name] - issued for name in ("iat", "nbf", "exp")})


def token_authenticates_as_the_account(api):
    headers = bearer(account_token(api))
    who_am_i(api, headers)
    api.get(CONFIG_MAPS, headers=headers)


def token_for_another_audience_passes_only_a_review_for_it(api):
    token = account_token(api, audiences=["vault"])
    who_am_i(api, bearer(token))
    _review_token(api, token, audiences=["vault", "other"])
    _review_token(api, token)


def token_ends_with_its_account(api):
    headers = bearer(account_token(api))
    api.delete(f"{ACCOUNTS}/robot")
    api.until(lambda: who_am_i(api, headers).code == 401, 40)
    who_am_i(api, headers)


def token_ends_with_the_secret_it_is_bound_to(api):
    prepare(api, SECRETS, {"metadata": {"name": "anchor"}})
    headers = bearer(account_token(api, boundObjectRef={"apiVersion": "v1", "kind": "Secret", "name": "anchor"}))
    who_am_i(api, headers)
    api.delete(f"{SECRETS}/anchor")
    api.until(lambda: who_am_i(api, headers).code == 401, 40)  # the real server remembers a good token for 10 s
    who_am_i(api, headers)


def token_review_of_good_bad_and_empty_tokens(api):
    for token in (account_token(api), "wrong", ""):
        _review_token(api, token)


# Impersonation


def impersonation_sets_user_groups_uid_and_extra(api):
    who_am_i(api, as_user("alice"))
    who_am_i(
        api, as_user("alice", "red", "blue") | {"Impersonate-Uid": "7", "Impersonate-Extra-Example.com%2fteam": "web"}
    )


def impersonating_an_account_adds_its_groups(api):
    who_am_i(api, as_user(f"system:serviceaccount:{api.ns}:robot"))


def impersonating_a_group_needs_a_user(api):
    with api.unrecorded():  # the message prints a Go structure
        code = who_am_i(api, {"Impersonate-Group": "red"}).code
    api.note("code", code)


def impersonation_needs_permission(api):
    robot = bearer(account_token(api))
    grant(
        api,
        permit("impersonate", "users", resourceNames=["alice"]),
        to={"kind": "ServiceAccount", "name": "robot", "namespace": api.ns},
        cluster=True,
    )
    for headers in (as_user("alice"), as_user("bob"), as_user("alice", "red")):
        who_am_i(api, robot | headers)


# Roles


def any_user_may_read_discovery_but_no_objects(api):
    user = as_user(api.id)
    api.get("/apis/apps", headers=user)
    for path in (
        CONFIG_MAPS,
        ONE,
        DEPLOYMENTS,
        f"{DEPLOYMENTS}/one/scale",
        "/api/v1/namespaces/{ns}",
        "/api/v1/nodes",
        f"/apis/{api.id}/v1/things",
    ):
        api.get(path, headers=user)


def each_method_needs_its_own_verb(api):
    user = grant(api, permit("get create", "configmaps"))
    api.post(CONFIG_MAPS, config_map(), headers=user)
    api.get(ONE, headers=user)
    api.get(CONFIG_MAPS, headers=user)
    api.get(CONFIG_MAPS, headers=user, watch=True, timeoutSeconds=1)
    api.put(ONE, config_map(), headers=user)
    api.patch(ONE, {}, headers=user)
    api.delete(ONE, headers=user)
    api.delete(CONFIG_MAPS, headers=user)


def apply_needs_create_for_a_new_object(api):
    prepare(api, CONFIG_MAPS, config_map())
    user = grant(api, permit("patch", "configmaps"))
    api.apply(ONE, config_map(a="1"), "alice", headers=user)
    api.apply(f"{CONFIG_MAPS}/new", config_map("new"), "alice", headers=user)


def resource_names_limit_a_rule(api):
    user = grant(api, permit("get list create", "configmaps", resourceNames=["one"]))
    api.get(ONE, headers=user)
    api.get(f"{CONFIG_MAPS}/two", headers=user)
    api.get(CONFIG_MAPS, headers=user)
    api.get(CONFIG_MAPS, headers=user, fieldSelector="metadata.name=one")
    api.post(CONFIG_MAPS, config_map(), headers=user)


def subresources_need_rules_of_their_own(api):
    prepare(api, DEPLOYMENTS, deployment())
    user = grant(api, permit("get", "*/scale", "apps"), permit("patch", "deployments", "apps"))
    api.get(f"{DEPLOYMENTS}/one/scale", headers=user)
    api.get(f"{DEPLOYMENTS}/one", headers=user)
    api.patch(f"{DEPLOYMENTS}/one/status", {}, headers=user)


def wildcards_cover_verbs_resources_and_groups(api):
    user = grant(api, permit("*", "configmaps"), permit("list", "*", "apps"), permit("get", "jobs", "*"))
    api.delete(ONE, headers=user)
    for path in (DEPLOYMENTS, "/apis/batch/v1/namespaces/{ns}/jobs/one", SECRETS):
        api.get(path, headers=user)


def role_binding_confines_a_cluster_role(api):
    prepare(
        api, f"{RBAC}/clusterroles", {"metadata": {"name": api.id}, "rules": [permit("get list", "configmaps nodes")]}
    )
    prepare(api, BINDINGS, role_binding("one", "ClusterRole", api.id, api.id))
    settle_roles(api)
    for path in (CONFIG_MAPS, "/api/v1/namespaces/default/configmaps", "/api/v1/configmaps", f"/api/v1/nodes/{api.id}"):
        api.get(path, headers=as_user(api.id))


def cluster_role_binding_reaches_everywhere(api):
    user = grant(api, permit("get", "configmaps nodes"), cluster=True)
    for path in (f"/api/v1/namespaces/default/configmaps/{api.id}", f"/api/v1/nodes/{api.id}", "/api/v1/nodes"):
        api.get(path, headers=user)


def non_resource_urls_match_exactly_or_by_prefix(api):
    user = grant(api, {"verbs": ["get"], "nonResourceURLs": ["/livez/*", f"/{api.id}"]}, cluster=True)
    for path in ("/livez/ping", "/readyz/ping", f"/{api.id}/below"):
        api.get(path, headers=user)
    api.post("/livez/ping", {}, headers=user)


def groups_and_accounts_are_subjects(api):
    robot = bearer(account_token(api))
    grant(api, permit("list", "configmaps"), to={"kind": "Group", "name": "red"}, name="group")
    grant(api, permit("list", "secrets"), to={"kind": "ServiceAccount", "name": "robot"}, name="account")
    for headers in (as_user("alice", "red"), as_user("red"), robot):
        api.get(CONFIG_MAPS, headers=headers)
    api.get(SECRETS, headers=robot)


def deleting_a_role_revokes_it_and_the_refusal_says_so(api):
    user = grant(api, permit("list", "configmaps"))
    api.get(CONFIG_MAPS, headers=user)
    api.delete(f"{ROLES}/{api.id}-granted")
    settle_roles(api)
    api.get(CONFIG_MAPS, headers=user)


def role_may_hold_only_what_its_author_has(api):
    user = grant(api, permit("create", "roles", RBAC_GROUP), permit("get", "configmaps"))
    api.post(
        ROLES,
        {"metadata": {"name": "same"}, "rules": [permit("get", "configmaps", resourceNames=["one"])]},
        headers=user,
    )
    api.post(ROLES, {"metadata": {"name": "more"}, "rules": [permit("get list", "configmaps secrets")]}, headers=user)


def escalate_verb_lifts_that_limit(api):
    user = grant(api, permit("create escalate", "roles", RBAC_GROUP))
    api.post(ROLES, {"metadata": {"name": "more"}, "rules": [permit("get", "secrets")]}, headers=user)


def binding_needs_the_permissions_or_the_bind_verb(api):
    for name in ("bindable", "other"):
        prepare(api, ROLES, {"metadata": {"name": name}, "rules": [permit("get", "secrets")]})
    user = grant(
        api,
        permit("create", "rolebindings", RBAC_GROUP),
        permit("bind", "roles", RBAC_GROUP, resourceNames=["bindable"]),
    )
    for role in ("bindable", "other", "absent", f"{api.id}-granted"):
        api.post(BINDINGS, role_binding(f"to-{role}", "Role", role, "bob"), headers=user)


# Access reviews


def subject_access_review_names_the_binding(api):
    grant(api, permit("get", "configmaps"))
    attributes = {"namespace": api.ns, "resource": "configmaps"}
    for spec in (
        {"user": api.id, "resourceAttributes": attributes | {"verb": "get"}},
        {"user": api.id, "resourceAttributes": attributes | {"verb": "delete"}},
        {"groups": ["system:masters"], "nonResourceAttributes": {"verb": "get", "path": "/any"}},
    ):
        api.post(f"{AUTHORIZATION}/subjectaccessreviews", {"spec": spec})


def access_reviews_are_validated(api):
    api.post(f"{AUTHORIZATION}/subjectaccessreviews", {"spec": {}})
    api.post(
        f"{AUTHORIZATION}/selfsubjectaccessreviews", {"spec": {"resourceAttributes": {}, "nonResourceAttributes": {}}}
    )
    api.post(f"{AUTHORIZATION}/selfsubjectrulesreviews", {"spec": {}})


def self_and_local_access_reviews(api):
    user = grant(api, permit("get", "configmaps"))
    attributes = {"namespace": api.ns, "resource": "configmaps", "verb": "get"}
    for verb in ("get", "list"):
        api.post(
            f"{AUTHORIZATION}/selfsubjectaccessreviews",
            {"spec": {"resourceAttributes": attributes | {"verb": verb}}},
            headers=user,
        )
    api.post(
        f"{AUTHORIZATION}/namespaces/{{ns}}/localsubjectaccessreviews",
        {"spec": {"user": api.id, "resourceAttributes": attributes}},
    )


def rules_review_lists_what_a_user_may_do(api):
    user = grant(api, permit("get", "configmaps", resourceNames=["one"]))
    with api.unrecorded():
        status = api.post(f"{AUTHORIZATION}/selfsubjectrulesreviews", {"spec": {"namespace": api.ns}}, headers=user)[
            "status"
        ]
    in_order = {
        key: sorted(status[key], key=lambda rule: sorted(rule.items())) for key in ("resourceRules", "nonResourceRules")
    }
    api.note("rules", status | in_order)
