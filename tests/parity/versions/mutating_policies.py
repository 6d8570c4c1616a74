"""MutatingAdmissionPolicy, in all three of its versions."""

from ..scenarios import Choices
from ..suites._extensions import (
    CONFIG_MAPS,
    DEPLOYMENTS,
    FREE_OBJECT,
    INTEGER,
    PODS,
    STRING,
    array,
    config_map,
    deployment,
    gizmos,
    grant,
    keyed,
    match,
    obj,
    permit,
    pod,
    prepare,
)
from ._mutating import GROUP, applying, binding, enforce, patching, policy, setting, try_each

CLUSTER = Choices(
    "1.36", runtime_config="admissionregistration.k8s.io/v1beta1=true,admissionregistration.k8s.io/v1alpha1=true"
)
POLICIES, BINDINGS = f"{GROUP}/v1/mutatingadmissionpolicies", f"{GROUP}/v1/mutatingadmissionpolicybindings"
PARAMETERS = {"apiVersion": "v1", "kind": "ConfigMap"}


def every_version_serves_the_same_objects(api):
    for version in ("v1", "v1beta1", "v1alpha1"):
        api.post(f"{GROUP}/{version}/mutatingadmissionpolicies", policy(api, setting("a", "'b'"), name=version))
        api.post(f"{GROUP}/{version}/mutatingadmissionpolicybindings", binding(api, version, paramRef={"name": "p"}))
        api.get(f"{GROUP}/{version}/mutatingadmissionpolicies/{api.id}-v1")
    api.patch(f"{POLICIES}/{api.id}-v1beta1", {"spec": {"paramKind": PARAMETERS}})
    api.table(f"{POLICIES}/{api.id}-v1beta1")
    api.table(f"{BINDINGS}/{api.id}-v1alpha1")
    api.delete(f"{POLICIES}/{api.id}-v1beta1")


def invalid_policies_and_bindings(api):
    good = setting("a", "'b'")
    for body in (
        {"metadata": {"name": "empty"}},
        policy(api, good, reinvocationPolicy="Always", failurePolicy="Maybe", paramKind={"kind": "a b"}),
        policy(api, good, resources=[match("pods", "DELETE", "GET")]),
        policy(api, {}, {"patchType": "Merge"}, {"patchType": "JSONPatch"}, applying(" ")),
        policy(api, patching("op: 'add'") | good, good | patching("op: 'add'")),
        policy(api, good, variables=[{"name": "a", "expression": "Object{}"}, {"name": "", "expression": ""}]),
        policy(api, good, matchConditions=[{"name": "a", "expression": "jsonpatch.escapeKey('a') == 'a'"}]),
        policy(api, good, name="a.static.k8s.io"),
    ):
        api.post(POLICIES, body, dryRun="All")
    api.post(BINDINGS, {"metadata": {"name": "empty"}})
    api.post(BINDINGS, binding(api, matchResources={"resourceRules": [match("pods", "DELETE")]}, paramRef={}))


def expressions_are_type_checked(api):
    for mutation in (
        *map(applying, ("object", "{'a': 1}", "Object.spec{}", "Other{a: b}", "Object{a: b}", "Object{?a: 1}")),
        *map(applying, ("Object{a: params.a}", "Object{a: variables.a}", ".Object{a: Object.a{b: 1}.b}")),
        applying("Object{a: [Object.a{}, Object.b{}]}"),
        patching(),
        patching("op: 1, path: 'a', from: true"),
        patching("op: 'add', path: jsonpatch.escapeKey(1)"),
        {"patchType": "JSONPatch", "jsonPatch": {"expression": "JSONPatch{}"}},
    ):
        api.post(POLICIES, policy(api, mutation), dryRun="All")


def apply_configurations(api):
    def spec(fields):
        return applying(f"Object{{spec: Object.spec{{{fields}}}}}")

    try_each(
        api,
        PODS,
        pod(automountServiceAccountToken=False),
        spec("initContainers: [Object.spec.initContainers{name: 'mesh', image: 'mesh:1', restartPolicy: 'Always'}]"),
        spec("containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'my/' + c.image})"),
        spec("containers: [Object.spec.containers{name: 'main', args: ['a']}]"),
        spec("nodeSelector: {'a': 'b'}"),
        spec("containers: [Object.spec.other{name: 'main'}]"),
        spec("containers: [Object.spec.containers{image: 'a'}]"),
        spec("colour: 'red'"),
        spec("hostNetwork: 'yes'"),
        spec("hostname: object.spec.subdomain"),
        spec("?hostname: object.spec.?subdomain, ?subdomain: optional.of(namespaceObject.metadata.name)"),
        spec("activeDeadlineSeconds: 5u, terminationGracePeriodSeconds: 2.0, dnsPolicy: null"),
        spec("activeDeadlineSeconds: -1"),
        applying("Object{metadata: Object.metadata{annotations: {'by': request.operation}, finalizers: ['a.io/b']}}"),
        resources=[match("pods")],
    )


def json_patches(api):
    try_each(
        api,
        DEPLOYMENTS,
        deployment(),
        patching("op: 'replace', path: '/spec/replicas', value: object.spec.replicas + 2"),
        patching("op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a.io/b'), value: 'c'"),
        patching("op: 'remove', path: '/spec/replicas'", "op: 'copy', from: '/kind', path: '/metadata/labels/kind'"),
        patching("op: 'add', path: '/spec/paused', value: true", "op: 'test', path: '/spec/replicas', value: 7"),
        patching("op: 'test', path: '/spec/replicas', value: 1", "op: 'add', path: '/spec/paused', value: true"),
        patching("op: 'add', path: '/spec/strategy', value: Object.spec.strategy{type: 'Recreate'}"),
        patching("op: 'add', path: '/spec/strategy', value: Object.spec.strategy{rollingUpdate: Object.other{}}"),
        patching("op: 'add', path: '/spec/template/spec/containers/-', value: {'name': 'b', 'image': 'b'}"),
        patching("op: 'remove', path: '/spec/missing'"),
        patching("op: 'add', path: '/a/b', value: 1"),
        patching("op: 'jump', path: '/a'"),
        patching("op: 'add', path: '/spec/colour', value: 'red'"),
        patching("op: 'add', path: '/spec/replicas', value: 'many'"),
        resources=[match("deployments", group="apps")],
    )


def custom_resources(api):
    spec = obj(
        size=INTEGER | {"default": 3}, tags=array(STRING), parts=keyed(obj(name=STRING), "name"), free=FREE_OBJECT
    )
    custom = gizmos(api, spec)
    try_each(
        api,
        custom.path,
        {
            "apiVersion": f"{custom.group}/v1",
            "kind": "Gizmo",
            "metadata": {"name": "one"},
            "spec": {"parts": [{"name": "a"}]},
        },
        applying("Object{spec: Object.spec{parts: [Object.spec.parts{name: 'b'}], free: {'a': 1}}}"),
        applying("Object{spec: Object.spec{tags: ['a']}}"),
        applying("Object{spec: Object.spec{colour: 'red'}}"),
        patching("op: 'replace', path: '/spec', value: {'tags': ['a']}"),
        resources=[match("gizmos", group=custom.group)],
    )


def each_mutation_sees_the_last_also_through_variables(api):
    variables = [{"name": "count", "expression": "string(object.data.size())"}]
    mutations = (setting(key, "variables.count") for key in "bc")
    enforce(
        api,
        policy(api, *mutations, setting("old", "oldObject.data.a"), variables=variables, failurePolicy="Ignore"),
        binding(api),
    )
    api.post(CONFIG_MAPS, config_map(a="1"))
    api.patch(f"{CONFIG_MAPS}/one", {"data": {"a": "2"}})
    api.delete(f"{CONFIG_MAPS}/one")


def only_those_that_ask_are_invoked_again(api):
    objects = []
    for name in ("IfNeeded", "Never"):
        counting = setting(name, f"object.data.?{name}.orValue('') + 'x'")
        objects += [policy(api, counting, name=name.lower(), reinvocationPolicy=name), binding(api, name.lower())]
    enforce(api, *objects)
    api.post(CONFIG_MAPS, config_map(a="1"))


def built_in_plugins_see_what_a_policy_added(api):
    limits = [{"type": "Container", "default": {"cpu": "1"}}]
    prepare(api, "/api/v1/namespaces/{ns}/limitranges", {"metadata": {"name": "one"}, "spec": {"limits": limits}})
    sidecar = applying("Object{spec: Object.spec{containers: [Object.spec.containers{name: 'mesh', image: 'mesh:1'}]}}")
    enforce(api, policy(api, sidecar, resources=[match("pods", "CREATE")]), binding(api))
    api.post(PODS, pod(automountServiceAccountToken=False))


def match_conditions(api):
    conditions = [{"name": "wanted", "expression": "object.data.wanted == 'yes'"}]
    enforce(
        api, policy(api, setting("a", "'b'"), setting("c", "object.data.d"), matchConditions=conditions), binding(api)
    )
    for data in ({"wanted": "no"}, {"wanted": "yes", "d": "e"}, {"wanted": "yes"}, {"other": "1"}):
        api.post(CONFIG_MAPS, config_map(**data), dryRun="All")


def parameters(api):
    for name in "ab":
        prepare(api, CONFIG_MAPS, config_map(name, {"role": "parameter"}, value=name * 2))
    copying = applying("Object{data: {params.metadata.name: params.data.value}}")
    references = {
        "named": {"name": "a", "parameterNotFoundAction": "Deny"},
        "selected": {"selector": {"matchLabels": {"role": "parameter"}}, "parameterNotFoundAction": "Deny"},
        "missed": {"name": "c", "parameterNotFoundAction": "Deny"},
        "optional": {"name": "c", "parameterNotFoundAction": "Allow"},
        "unknown": {"name": "a", "parameterNotFoundAction": "Deny"},
    }
    objects = []
    for name, reference in references.items():
        kind = {"apiVersion": "example.com/v1", "kind": "Missing"} if name == "unknown" else PARAMETERS
        objects += [policy(api, copying, name=name, paramKind=kind), binding(api, name, paramRef=reference)]
        objects[-2]["spec"]["matchConstraints"]["objectSelector"] = {"matchLabels": {"case": name}}
    enforce(api, *objects)
    api.until(lambda: api.post(CONFIG_MAPS, config_map(labels={"case": "named"}), dryRun="All").code == 201)
    for name in references:
        api.post(CONFIG_MAPS, config_map(labels={"case": name}), dryRun="All")


def the_author_must_be_able_to_read_the_parameters(api):
    resources = "mutatingadmissionpolicies mutatingadmissionpolicybindings"
    user = grant(api, permit("create", resources, "admissionregistration.k8s.io"), cluster=True)
    api.post(POLICIES, policy(api, setting("a", "'b'"), paramKind=PARAMETERS), headers=user)
    api.post(BINDINGS, binding(api, paramRef={"name": "a", "parameterNotFoundAction": "Deny"}), headers=user)


def an_equivalent_version_is_patched_in_the_policys_version(api):
    rule = match("horizontalpodautoscalers", group="autoscaling", versions=["v2"])
    enforce(
        api, policy(api, patching("op: 'add', path: '/spec/minReplicas', value: 2"), resources=[rule]), binding(api)
    )
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 3}
    api.post("/apis/autoscaling/v1/namespaces/{ns}/horizontalpodautoscalers", {"metadata": {"name": "a"}, "spec": spec})


def list_functions(api):
    expressions = (
        "['b', 'c', 'a'].sort().join()",
        "['ccc', 'a', 'bb'].sortBy(s, -s.size()).reverse().join()",
        "[['a'], ['b', 'a']].flatten().distinct().join()",
        "string([[[1], [2]], [[3]]].flatten(2).size())",
        "lists.range(5).slice(1, 3).map(n, string(n)).join()",
        "['a'].slice(0, 2).join()",
        "['a'].slice(1, 0).join()",
        "string([[1]].flatten(-1).size())",
        "string([dyn(1), dyn('a')].sort().size())",
        "string(lists.range(900).distinct().size())",
    )
    try_each(api, CONFIG_MAPS, config_map(), *(setting("result", text) for text in expressions))
    for text in ("[{}].sort()", "[1].sortBy(n, [n])", "'a'.sortBy(n, n)", "[1].sortBy(1, 1)", "[1].flatten()"):
        api.post(POLICIES, policy(api, setting("result", text)), dryRun="All")
