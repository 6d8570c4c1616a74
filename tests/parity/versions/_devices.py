"""What the scheduler and the controllers do with devices. Each scenario has a driver and a class of its own."""

from ..cluster._observe import content, read
from ..cluster._observed import events, messages, unnamed
from ..cluster._workload import CORE, change, create, items, remove, settled, status, template

GATES = "DRAConsumableCapacity=true,DRADeviceBindingConditions=true,DRAExtendedResource=true"
GROUP, PODS = "/apis/resource.k8s.io/v1", f"{CORE}/pods"
CLAIMS = f"{GROUP}/namespaces/{{ns}}/resourceclaims"


def _driver(api):
    return f"{api.id}.example.com"


def _config(api, word):
    return {"opaque": {"driver": _driver(api), "parameters": {"word": word}}}


def _offer(api, devices, place=None, **of_class):
    selector = {"cel": {"expression": f"device.driver == '{_driver(api)}'"}}
    create(api, f"{GROUP}/deviceclasses", api.id, spec={"selectors": [selector], **of_class})
    pool = {"name": "pool", "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": _driver(api), "pool": pool, "devices": devices, **(place or {"nodeName": "node-0"})}
    create(api, f"{GROUP}/resourceslices", api.id, spec=spec)
    for _ in range(8):  # for the caches of the real scheduler and of quota admission
        api.wait(0.25)


def _plain(names):
    return [{"name": name} for name in names]


def _request(api, name="one", **options):
    return {"name": name, "exactly": {"deviceClassName": api.id, **options}}


def _user(api, name, *requests, **devices):
    """A pod and its claim, once the scheduler has judged them."""
    create(api, CLAIMS, name, spec={"devices": {"requests": list(requests), **devices}})
    create(api, PODS, name, **template(resourceClaims=[{"name": "devices", "resourceClaimName": name}]))
    api.until(lambda: status(api, f"{PODS}/{name}")["conditions"] or _allocation(api, name), 90)


def _allocation(api, name):
    return read(api, f"{CLAIMS}/{name}")["status"].get("allocation")


def _verdict(api, name):
    return [told for told in messages(api, f"{PODS}/{name}") if told.startswith("PodScheduled")]


def _note_all(api, label="claims"):
    def summary():
        claims = {found["metadata"]["name"]: found["status"] for found in items(api, CLAIMS)}
        return [[name, held, _verdict(api, name)] for name, held in claims.items()]

    settled(api, label, lambda: True, summary)


def _told(api, word):
    def found():
        return [told for told in events(api, "Pod") if word in told]

    settled(api, word, found, found)


def configuration_goes_with_the_requests(api):
    _offer(api, _plain("abc"), config=[_config(api, "class")])
    ways = [{"name": name, "deviceClassName": api.id, "count": count} for name, count in (("many", 3), ("few", 1))]
    scopes = (["one", "two"], ["two/many"], ["two/few"], [])
    config = [_config(api, "-".join(scope)) | {"requests": scope} for scope in scopes]
    _user(api, "web", _request(api), {"name": "two", "firstAvailable": ways}, config=config)
    _note_all(api)


def faults_of_a_claim_are_errors(api):
    _offer(api, [{"name": "a", "attributes": {"bus": {"int": 0}}}, {"name": "b"}])
    on_bus = [{"cel": {"expression": f"device.attributes['{_driver(api)}'].bus == 0"}}]
    _user(api, "all", _request(api, allocationMode="All"), constraints=[{"matchAttribute": f"{_driver(api)}/bus"}])
    _user(api, "greedy", _request(api, count=20), _request(api, "two", count=20))
    _user(api, "lucky", _request(api, selectors=on_bus))
    _user(api, "unlucky", _request(api, selectors=on_bus))
    _note_all(api)


def an_administrator_takes_a_device_from_nobody(api):
    change(
        api, f"/api/v1/namespaces/{api.ns}", {"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}}
    )
    _offer(api, _plain("ab"))
    _user(api, "before", _request(api))
    _user(api, "monitor", _request(api, allocationMode="All", adminAccess=True))
    _user(api, "next", _request(api))
    _user(api, "third", _request(api))
    _note_all(api)


def capacity_is_shared_by_its_policy(api):
    capacity = {
        "memory": {"value": "10Gi", "requestPolicy": {"default": "1Gi", "validRange": {"min": "1Gi", "step": "2Gi"}}},
        "lanes": {"value": "16", "requestPolicy": {"default": "1", "validValues": ["1", "4", "8"]}},
    }
    _offer(api, [{"name": "a", "allowMultipleAllocations": True, "capacity": capacity}])
    wishes = {
        "1-default": {},
        "2-rounded": {"memory": "1500M", "lanes": "2"},
        "3-invalid": {"lanes": "9"},
        "4-unknown": {"ports": "1"},
        "5-large": {"memory": "6Gi"},
        "6-small": {"memory": "1Mi"},
    }
    for name, requests in wishes.items():
        _user(api, name, _request(api, capacity={"requests": requests}))
    _note_all(api)


def capacity_chooses_among_whole_devices(api):
    _offer(api, [{"name": name, "capacity": {"memory": {"value": size}}} for name, size in (("a", "1"), ("b", "8"))])
    for name in ("first", "second"):
        _user(api, name, _request(api, capacity={"requests": {"memory": "2"}}))
    _note_all(api)


def one_claim_has_several_shares(api):
    shared = {"allowMultipleAllocations": True, "capacity": {"memory": {"value": "8"}}}
    _offer(api, [{"name": name, "attributes": {"id": {"string": name}}, **shared} for name in "ab"])
    some = {"capacity": {"requests": {"memory": "1"}}}
    _user(api, "1-counted", _request(api, count=2, **some))
    _user(api, "2-twice", _request(api, **some), _request(api, "two", **some))
    apart = [{"distinctAttribute": f"{_driver(api)}/id"}]
    _user(api, "3-apart", _request(api, **some), _request(api, "two", **some), constraints=apart)
    _user(api, "4-whole", _request(api))
    _note_all(api)


def _offer_with_conditions(api):
    conditions = {"bindingConditions": ["Attached"], "bindingFailureConditions": ["Broken"], "bindsToNode": True}
    _offer(api, [{"name": "a", **conditions}], {"allNodes": True})
    _user(api, "web", _request(api))
    _told(api, "BindingConditionsPending")


def _report(api, kind):
    condition = {"type": kind, "status": "True", "reason": "Tried", "message": "so it is"}
    condition["lastTransitionTime"] = "2025-01-01T00:00:00Z"
    report = {"driver": _driver(api), "pool": "pool", "device": "a", "conditions": [condition]}
    change(api, f"{CLAIMS}/web/status", {"status": {"devices": [report]}})


def a_pod_waits_for_binding_conditions(api):
    _offer_with_conditions(api)
    _note_all(api, "waiting")
    api.note("nominated", status(api, f"{PODS}/web").get("nominatedNodeName"))
    _report(api, "Attached")
    api.until(lambda: _verdict(api, "web"), 90)
    _note_all(api, "bound")


def a_failed_binding_is_tried_anew(api):
    _offer_with_conditions(api)
    _report(api, "Broken")
    _told(api, "PreBind")
    api.until(lambda: _allocation(api, "web") and "devices" not in status(api, f"{CLAIMS}/web"), 90)
    _note_all(api)


def a_taint_evicts_who_does_not_tolerate_it(api):
    _offer(api, _plain("abcd"))
    tolerations = {
        "1-none": [],
        "2-always": [{"key": "hot", "operator": "Exists", "effect": "NoExecute"}],
        "3-a-while": [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 3000}],
        "4-any-effect": [{"operator": "Exists"}],
    }
    for name, tolerated in tolerations.items():
        _user(api, name, _request(api, tolerations=tolerated))
    _note_all(api)
    tainted = [device | {"taints": [{"key": "hot", "effect": "NoExecute"}]} for device in _plain("abcd")]
    for label, devices in (("Marking", tainted), ("Cancelling", _plain("abcd"))):
        change(api, f"{GROUP}/resourceslices/{api.id}", {"spec": {"devices": devices}})
        if label == "Marking" or read(api, f"{PODS}/3-a-while"):
            _told(api, label)
        api.note("left", [pod["metadata"]["name"] for pod in items(api, PODS)])


def all_devices_include_the_tainted(api):
    _offer(api, [{"name": "a"}, {"name": "b", "taints": [{"key": "hot", "effect": "NoSchedule"}]}])
    _user(api, "picky", _request(api, allocationMode="All"))
    _user(api, "tolerant", _request(api, allocationMode="All", tolerations=[{"key": "hot", "operator": "Exists"}]))
    _note_all(api)


def _wanting(name, resource, count, **more):
    return {"name": name, "image": "web:1", "resources": {"limits": {resource: str(count), "cpu": "1m"}}, **more}


def _note_extended(api, name):
    def summary():
        made = [content(claim) | {"status": claim["status"]} for claim in items(api, CLAIMS)]
        found = status(api, f"{PODS}/{name}").get("extendedResourceClaimStatus", {})
        return [made, unnamed(found.get("resourceClaimName", "")), found.get("requestMappings"), _verdict(api, name)]

    settled(api, name, lambda: _verdict(api, name), summary)


def an_extended_resource_is_met_by_devices(api):
    gpu = f"{_driver(api)}/gpu"
    _offer(api, _plain("abcdefghijkl"), extendedResourceName=gpu)
    first = [_wanting("early", gpu, 4), _wanting("sidecar", gpu, 1, restartPolicy="Always"), _wanting("late", gpu, 4)]
    create(api, PODS, spec={"initContainers": first, "containers": [_wanting("main", gpu, 2)]})
    _note_extended(api, "web")
    create(api, PODS, "greedy", spec={"containers": [_wanting("main", gpu, 13)]})
    _note_extended(api, "greedy")
    remove(api, f"{PODS}/web")
    api.until(lambda: not items(api, CLAIMS), 90)


def devices_count_against_quota_under_each_name(api):
    gpu, implicit = f"{_driver(api)}/gpu", f"deviceclass.resource.kubernetes.io/{api.id}"
    _offer(api, _plain("abcdef"), extendedResourceName=gpu)
    names = (f"requests.{gpu}", f"requests.{implicit}", f"{api.id}.deviceclass.resource.k8s.io/devices")
    create(api, f"{CORE}/resourcequotas", spec={"hard": dict.fromkeys(names, "4")})
    path = f"{CORE}/resourcequotas/web"
    settled(api, "empty", lambda: status(api, path).get("used"), lambda: status(api, path))
    for name, resource in (("explicit", gpu), ("implicit", implicit)):
        create(api, PODS, name, spec={"containers": [_wanting("main", resource, 1)]})
        settled(api, name, lambda name=name: _verdict(api, name), lambda: status(api, path))
    for name, count in (("fits", 1), ("exceeds", 4)):
        spec = {"devices": {"requests": [_request(api, count=count)]}}
        api.post(CLAIMS, {"metadata": {"name": name}, "spec": spec})
        settled(api, name, lambda: True, lambda: status(api, path))


SCENARIOS = {
    name: scenario
    for name, scenario in globals().items()
    if getattr(scenario, "__module__", "") == __name__ and not name.startswith("_")
}
