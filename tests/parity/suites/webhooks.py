"""Admission and conversion webhooks, served by the scenario itself on loopback."""

import time

from ._extensions import (
    ADMISSION,
    CONFIG_MAPS,
    CRDS,
    DEAD_URL,
    DEPLOYMENTS,
    INTEGER,
    PODS,
    SECRETS,
    Webhooks,
    add,
    allow,
    await_cached,
    config_map,
    definition,
    deny,
    deployment,
    gizmos,
    grant,
    install,
    match,
    mutate,
    obj,
    patched,
    permit,
    pod,
    prepare,
    version,
)

ONE = f"{CONFIG_MAPS}/one"


def _sign(letter):
    """Append a letter to data.trail."""
    return lambda request: patched(add("/data/trail", request["object"]["data"]["trail"] + letter))


def _named(name):
    return {"matchConditions": [{"name": "named", "expression": f"object.metadata.name == '{name}'"}]}


# What a webhook receives


def review_of_a_create(api):
    user = grant(api, permit("create", "configmaps"))
    with Webhooks(api) as server:
        server.register("mutating", server.hook(name="early"))
        server.register("validating", server.hook(name="late"))
        api.post(CONFIG_MAPS, config_map(a="1"), headers=user, fieldManager="alice")
        server.note_reviews()


def review_of_a_put_and_a_patch(api):
    prepare(api, CONFIG_MAPS, config_map(a="1"))
    with Webhooks(api) as server:
        server.register("validating", server.hook())
        api.put(ONE, config_map(a="2"))
        await_cached(api, ONE)
        api.patch(ONE, {"data": {"a": "3"}})
        server.note_reviews()


def review_of_an_apply_that_creates(api):
    with Webhooks(api) as server:
        server.register("validating", server.hook())
        api.apply(ONE, config_map(a="1"), "alice")
        server.note_reviews()


def review_of_a_delete(api):
    prepare(api, CONFIG_MAPS, config_map(a="1"))
    with Webhooks(api) as server:
        server.register("validating", server.hook(allow, match("configmaps", "DELETE")))
        api.delete(ONE, {"propagationPolicy": "Background"})
        server.note_reviews()


def review_of_status_and_scale(api):
    prepare(api, DEPLOYMENTS, deployment())
    with Webhooks(api) as server:
        server.register("validating", server.hook(allow, match("deployments/*", "UPDATE", group="apps")))
        api.patch(f"{DEPLOYMENTS}/one/status", {"status": {"replicas": 1}})
        await_cached(api, f"{DEPLOYMENTS}/one")
        api.patch(f"{DEPLOYMENTS}/one/scale", {"spec": {"replicas": 3}})
        server.note_reviews()


def review_in_the_first_version_that_the_server_knows(api):
    with Webhooks(api) as server:
        server.register("validating", server.hook(admissionReviewVersions=["v9", "v1beta1", "v1"]))
        api.post(CONFIG_MAPS, config_map())
        server.note_reviews()


def dry_run_reaches_webhooks_without_side_effects(api):
    with Webhooks(api) as server:
        server.register("mutating", server.hook(mutate(add("/data", {"a": "1"})), sideEffects="NoneOnDryRun"))
        api.post(CONFIG_MAPS, config_map(), dryRun="All")
        server.note_reviews()
        api.get(ONE)


# Mutation


def mutation_by_json_patch(api):
    operations = [
        add("/metadata/labels", {}),
        add("/metadata/labels/example.com~1a", "1"),
        {"op": "replace", "path": "/data/a", "value": "9"},
        {"op": "remove", "path": "/data/b"},
    ]
    with Webhooks(api) as server:
        server.register("mutating", server.hook(mutate(*operations)))
        api.post(CONFIG_MAPS, config_map(a="1", b="2"))
        api.get(ONE)


def mutation_is_defaulted_afterwards(api):
    with Webhooks(api) as server:
        server.register(
            "mutating", server.hook(mutate(add("/spec/containers/-", {"name": "side", "image": "side"})), match("pods"))
        )
        api.post(PODS, pod())


def mutation_is_validated_afterwards(api):
    with Webhooks(api) as server:
        server.register("mutating", server.hook(mutate(add("/data", {"bad key": "1"}))))
        server.register("validating", server.hook(name="late"))
        api.post(CONFIG_MAPS, config_map())
        server.note_calls()


def mutation_that_does_not_apply_fails_even_when_ignored(api):
    with Webhooks(api) as server:
        server.register(
            "mutating", server.hook(mutate({"op": "remove", "path": "/absent/field"}), failurePolicy="Ignore")
        )
        api.post(CONFIG_MAPS, config_map())


def mutation_of_a_custom_resource_is_pruned_and_defaulted(api):
    custom = gizmos(api, obj(a=INTEGER, b=INTEGER | {"default": 2}))
    with Webhooks(api) as server:
        server.register(
            "mutating", server.hook(mutate(add("/spec", {"a": 1, "unknown": 1})), match("gizmos", group=custom.group))
        )
        custom.create({})


def mutations_run_by_configuration_name_then_position(api):
    with Webhooks(api) as server:
        server.register("mutating", server.hook(_sign("c"), name="c"), name="second")
        server.register("mutating", server.hook(_sign("b"), name="b"), server.hook(_sign("a"), name="a"), name="first")
        api.post(CONFIG_MAPS, config_map(trail=">"))


def reinvocation_follows_a_later_change(api):
    with Webhooks(api) as server:
        again = server.hook(_sign("a"), name="again", reinvocationPolicy="IfNeeded")
        server.register("mutating", again, server.hook(_sign("b"), name="once", **_named("changed")))
        for name in ("changed", "unchanged"):
            api.post(CONFIG_MAPS, config_map(name, trail=">"))
            server.note_calls()


def mutated_fields_have_no_owner(api):
    with Webhooks(api) as server:
        server.register("mutating", server.hook(mutate(add("/data/added", "hook"), add("/data/a", "hook"))))
        api.apply(ONE, config_map(a="1"), "alice")
        api.apply(ONE, config_map(added="mine"), "bob")
        api.patch(ONE, {"data": {"c": "1"}}, fieldManager="carol")


# Denials and warnings


def denial_carries_code_reason_and_message(api):
    statuses = {
        "bare": {},
        "message": {"message": "no"},
        "coded": {"code": 409, "reason": "Conflict", "message": "no"},
        "low": {"code": 200, "reason": "Why"},
    }
    with Webhooks(api) as server:
        server.register("validating", server.hook(lambda request: deny(**statuses[request["name"]])(request)))
        for name in statuses:
            api.post(CONFIG_MAPS, config_map(name))
        api.get(CONFIG_MAPS)


def denial_by_a_mutating_webhook_stops_the_chain(api):
    with Webhooks(api) as server:
        server.register("mutating", server.hook(deny(code=403, message="no"), name="first"), server.hook(name="second"))
        server.register("validating", server.hook(name="late"))
        api.post(CONFIG_MAPS, config_map())
        server.note_calls()


def denial_of_a_delete_keeps_the_object(api):
    prepare(api, CONFIG_MAPS, config_map())
    with Webhooks(api) as server:
        server.register("validating", server.hook(deny(message="keep it"), match("configmaps", "DELETE")))
        api.delete(ONE)
        api.delete(CONFIG_MAPS)
        api.get(ONE)


def warnings_reach_the_client_once(api):
    with Webhooks(api) as server:
        server.register(
            "validating",
            server.hook(lambda request: {"allowed": request["name"] == "good", "warnings": ['a "b"', "c", "c"]}),
        )
        api.post(CONFIG_MAPS, config_map("good"))
        api.post(CONFIG_MAPS, config_map("bad"))


# Failures


def unreachable_webhook_follows_the_failure_policy(api):
    dead = {"clientConfig": {"url": DEAD_URL}}
    with Webhooks(api) as server:
        server.register(
            "validating",
            server.hook(name="strict", **dead),
            server.hook(allow, match("secrets"), name="lenient", failurePolicy="Ignore", **dead),
        )
        api.post(CONFIG_MAPS, config_map())
        api.post(SECRETS, {"metadata": {"name": "one"}})


def slow_webhook_times_out(api):
    def slow(_request):
        time.sleep(4)
        return {"allowed": False}

    with Webhooks(api) as server:
        lenient = server.hook(slow, match("secrets"), name="lenient", timeoutSeconds=1, failurePolicy="Ignore")
        server.register("validating", server.hook(slow, timeoutSeconds=1), lenient)
        with api.unrecorded():  # the message depends on which of two timers fires first
            failure = api.post(CONFIG_MAPS, config_map())
        api.note("timed out", [failure.code, failure["reason"]])
        api.post(SECRETS, {"metadata": {"name": "one"}})


def malformed_answers_are_failures(api):
    answers = {
        "crash": (500, "broken"),
        "empty": (200, '{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}'),
        "uid": {"uid": "other", "allowed": True},
        "patch": patched(add("/data", {})),
    }
    with Webhooks(api) as server:
        server.register("validating", server.hook(lambda request: answers[request["name"]]))
        for name in answers:
            api.post(CONFIG_MAPS, config_map(name))


def webhook_with_an_untrusted_certificate_is_not_called(api):
    with Webhooks(api) as server:
        hook = server.hook()
        del hook["clientConfig"]["caBundle"]
        server.register("validating", hook)
        api.post(CONFIG_MAPS, config_map())
        server.note_calls()


# Matching


def object_selector_looks_at_the_old_and_the_new_object(api):
    with Webhooks(api) as server:
        server.register("validating", server.hook(objectSelector={"matchLabels": {"checked": "yes"}}))
        api.post(CONFIG_MAPS, config_map())
        for labels in ({"checked": "yes"}, {"checked": None}, {"other": "x"}):
            await_cached(api, ONE)
            api.patch(ONE, {"metadata": {"labels": labels}})
            server.note_calls()


def namespace_selector_follows_the_labels_of_the_namespace(api):
    selector = {
        "matchLabels": {"kubernetes.io/metadata.name": api.ns},
        "matchExpressions": [{"key": "guarded", "operator": "Exists"}],
    }
    with Webhooks(api) as server:
        server.register("validating", server.hook(deny(), namespaceSelector=selector))
        api.post(CONFIG_MAPS, config_map("before"))
        api.patch("/api/v1/namespaces/{ns}", {"metadata": {"labels": {"guarded": "yes"}}})
        api.until(lambda: api.post(CONFIG_MAPS, config_map("probe"), dryRun="All").code != 201)
        api.post(CONFIG_MAPS, config_map("after"))


def match_conditions_skip_call_or_fail(api):
    with Webhooks(api) as server:
        server.register(
            "validating", server.hook(matchConditions=[{"name": "wanted", "expression": "object.data.check == 'yes'"}])
        )
        for name, data in (("called", {"check": "yes"}), ("skipped", {"check": "no"}), ("failed", {"other": "x"})):
            api.post(CONFIG_MAPS, config_map(name, **data))
        server.note_calls()


def match_policy_equivalent_converts_the_object(api):
    old = match("horizontalpodautoscalers", group="autoscaling", versions=["v1"])
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    with Webhooks(api) as server:
        equivalent = server.hook(mutate(add("/spec/targetCPUUtilizationPercentage", 42)), old, name="equivalent")
        server.register("mutating", equivalent, server.hook(deny(), old, name="exact", matchPolicy="Exact"))
        api.post(
            "/apis/autoscaling/v2/namespaces/{ns}/horizontalpodautoscalers", {"metadata": {"name": "one"}, "spec": spec}
        )
        server.note_reviews()


def configuration_is_validated_and_defaulted(api):
    with Webhooks(api) as server:
        hook = server.hook(allow, match("probes", group=api.id), clientConfig={"url": DEAD_URL})
    for change in (
        {"sideEffects": "Some"},
        {"timeoutSeconds": 31},
        {"name": "short"},
        {"clientConfig": {"url": "http://127.0.0.1:1/"}},
        {},
    ):
        api.post(
            f"{ADMISSION}/mutatingwebhookconfigurations", {"metadata": {"name": api.id}, "webhooks": [hook | change]}
        )


# Conversion: v1 has spec.size, v2 calls it spec.count


def _convert(request):
    wanted = request["desiredAPIVersion"]
    old, new = ("size", "count") if wanted.endswith("/v2") else ("count", "size")
    converted = [item | {"apiVersion": wanted} for item in request["objects"]]
    for item in converted:
        if old in item.get("spec", {}):
            item["spec"] = {new: item["spec"][old]}
    return {"result": {"status": "Success"}, "convertedObjects": converted}


def _two_versions(api, server, answer=_convert):
    return install(
        api, version(spec=obj(size=INTEGER)), version("v2", obj(count=INTEGER)), conversion=server.conversion(answer)
    )


def conversion_serves_both_versions(api):
    with Webhooks(api) as server:
        old = _two_versions(api, server)
        old.at("v2").create({"count": 1})
        api.get(old.one)
        old.change({"size": 2})
        api.get(old.at("v2").path)


def conversion_review_of_a_read(api):
    with Webhooks(api) as server:
        old = _two_versions(api, server)
        prepare(api, old.path, old.body({"size": 1}))
        server.take()
        api.get(old.at("v2").one)
        api.note("last request received", server.take()[-1]["review"]["request"])


def conversion_carries_ownership_across_versions(api):
    with Webhooks(api) as server:
        old = _two_versions(api, server)
        old.apply("alice", {"size": 1})
        old.at("v2").apply("bob", {"count": 2})
        old.at("v2").apply("bob", {"count": 2}, force=True)


def conversion_failure_is_reported(api):
    with Webhooks(api) as server:
        old = _two_versions(api, server, lambda _request: {"result": {"status": "Failure", "message": "cannot"}})
        prepare(api, old.path, old.body({"size": 1}))
        api.get(old.at("v2").one)


def conversion_settings_are_validated(api):
    webhook = {"clientConfig": {"url": DEAD_URL}, "conversionReviewVersions": ["v9"]}
    for conversion in (
        {"strategy": "Webhook"},
        {"strategy": "None", "webhook": webhook},
        {"strategy": "Webhook", "webhook": webhook},
        {"strategy": "Magic"},
    ):
        api.post(CRDS, definition(api, conversion=conversion))
