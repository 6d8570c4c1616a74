"""The scheduler with volumes and in preemption, and the rarer paths of the volume and endpoint controllers."""

from ._observed import events, messages
from ._paths import CLAIMS, PODS, SLICES, VOLUMES
from ._workload import CORE, change, create, has, items, remove, settled, status, template

SERVICES = f"{CORE}/services"
STORAGE = "/apis/storage.k8s.io/v1"
LATE = {"volumeBindingMode": "WaitForFirstConsumer"}


def _get(api, path):
    with api.unrecorded():
        return api.get(path).body


def _pause(api, seconds):
    """For the real controllers' caches, and for what they do only when they come by again."""
    for _ in range(seconds * 4):
        api.wait(0.25)


def _class(api, provisioner="example.com/disk", **fields):
    create(api, f"{STORAGE}/storageclasses", api.id, provisioner=provisioner, **fields)
    _pause(api, 1)


def _claim(api, name="data", mode="ReadWriteOnce", size="1Gi", **spec):
    room = {"accessModes": [mode], "resources": {"requests": {"storage": size}}, "storageClassName": api.id}
    create(api, CLAIMS, name, spec=room | spec)


def _volume(api, suffix="a", mode="ReadWriteOnce", **spec):
    source = {"csi": {"driver": f"{api.id}.example.com", "volumeHandle": suffix}}
    room = {"accessModes": [mode], "capacity": {"storage": "1Gi"}, "storageClassName": api.id}
    create(api, VOLUMES, f"{api.id}-{suffix}", spec=room | source | spec)


def _user(api, name="web", claims=("data",)):
    volumes = [{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims]
    create(api, PODS, name, **template(volumes=volumes))


def _waits(api, name="web"):
    path = f"{PODS}/{name}"
    settled(api, name, lambda: status(api, path)["conditions"], lambda: messages(api, path))


def _told(api, kind, reason):
    def found():
        return [told.replace(api.id, "ID") for told in events(api, kind) if reason in told]

    settled(api, reason, found, found)


def claim_for_one_pod_is_in_use(api):
    _volume(api, mode="ReadWriteOncePod")
    _claim(api, mode="ReadWriteOncePod")
    has(api, f"{CLAIMS}/data", phase="Bound")
    _user(api, "first")
    has(api, f"{PODS}/first", phase="Running")
    _user(api)
    _waits(api)
    remove(api, f"{PODS}/first")
    has(api, f"{PODS}/web", phase="Running")


def disk_is_in_use(api):
    volumes = [
        {"name": "data", "iscsi": {"targetPortal": "192.0.2.1", "iqn": f"iqn.2001-04.com.example:{api.id}", "lun": 0}}
    ]
    create(api, PODS, "first", **template(volumes=volumes))
    has(api, f"{PODS}/first", phase="Running")
    create(api, PODS, **template(volumes=volumes))
    _waits(api)


def node_has_its_most_volumes(api):
    driver = {"name": f"{api.id}.example.com", "nodeID": "a", "allocatable": {"count": 1}}
    create(api, f"{STORAGE}/csinodes", "node-0", spec={"drivers": [driver]})
    for name in ("one", "two"):
        _volume(api, name)
        _claim(api, name)
        has(api, f"{CLAIMS}/{name}", phase="Bound")
    _user(api, claims=("one", "two"))
    _waits(api)
    remove(api, f"{STORAGE}/csinodes/node-0")


def driver_has_too_little_storage(api):
    create(api, f"{STORAGE}/csidrivers", f"{api.id}.example.com", spec={"storageCapacity": True})
    _class(api, f"{api.id}.example.com", **LATE)
    capacities = f"{STORAGE}/namespaces/{{ns}}/csistoragecapacities"
    create(api, capacities, storageClassName=api.id, nodeTopology={}, capacity="1Gi")
    _claim(api, size="2Gi")
    _pause(api, 1)
    _user(api)
    _waits(api)
    _pause(api, 16)
    _told(api, "PersistentVolumeClaim", "WaitForPodScheduled")
    change(api, f"{capacities}/web", {"capacity": "2Gi"})

    def marks():
        return sorted(_get(api, f"{CLAIMS}/data")["metadata"].get("annotations", ()))

    settled(api, "asked", lambda: len(marks()) == 3, marks)


def late_claims_get_a_volume_each(api):
    _class(api, "kubernetes.io/no-provisioner", **LATE)
    _volume(api)
    has(api, f"{VOLUMES}/{api.id}-a", phase="Available")
    for name in ("one", "two"):
        _claim(api, name)
    _pause(api, 1)
    _user(api, claims=("one", "two"))
    _waits(api)
    _volume(api, "b")
    has(api, f"{PODS}/web", phase="Running")
    api.note("marks", [claim["metadata"]["annotations"] for claim in items(api, CLAIMS)])


def provisioner_gives_the_node_back(api):
    _class(api, **LATE)
    _claim(api)
    _pause(api, 1)
    _user(api)
    _told(api, "PersistentVolumeClaim", "ExternalProvisioning")
    api.note("waiting", status(api, f"{PODS}/web")["conditions"])
    change(api, f"{CLAIMS}/data", {"metadata": {"annotations": {"volume.kubernetes.io/selected-node": None}}})
    _waits(api)


def in_tree_provisioner_is_translated(api):
    _class(api, "kubernetes.io/aws-ebs")
    _claim(api)
    _told(api, "PersistentVolumeClaim", "ExternalProvisioning")
    _pause(api, 16)
    api.note("marks", _get(api, f"{CLAIMS}/data")["metadata"]["annotations"])


def claim_waits_to_be_expanded(api):
    _class(api, allowVolumeExpansion=True)
    _volume(api)
    _claim(api)
    has(api, f"{CLAIMS}/data", phase="Bound")
    change(api, f"{CLAIMS}/data", {"spec": {"resources": {"requests": {"storage": "2Gi"}}}})
    _told(api, "PersistentVolumeClaim", "ExternalExpanding")


def volume_cannot_be_recycled(api):
    _volume(api, persistentVolumeReclaimPolicy="Recycle")
    _claim(api)
    has(api, f"{CLAIMS}/data", phase="Bound")
    remove(api, f"{CLAIMS}/data")
    has(api, f"{VOLUMES}/{api.id}-a", phase="Failed")
    api.note("why", status(api, f"{VOLUMES}/{api.id}-a")["message"])


def _ranked(api, name, rank, *ports):
    create(api, "/apis/scheduling.k8s.io/v1/priorityclasses", f"{api.id}-{name}", value=rank)
    _pause(api, 1)
    spec = template(priorityClassName=f"{api.id}-{name}")["spec"]
    spec["containers"][0]["ports"] = [{"containerPort": port, "hostPort": port} for port in ports]
    create(api, PODS, name, spec=spec)


def preemption_would_not_make_enough_room(api):
    _ranked(api, "high", 30, 8201)
    _ranked(api, "low", 10, 8202)
    has(api, f"{PODS}/low", phase="Running")
    _ranked(api, "web", 20, 8201, 8202)
    _waits(api)


def node_names_contradict_each_other(api):
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [name]} for name in "ab"]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    create(api, PODS, **template(affinity=affinity))
    _waits(api)


def ports_of_endpoints_are_in_their_order(api):
    create(api, PODS, **template())
    has(api, f"{PODS}/web", phase="Running")
    ports = [{"name": f"p{n}", "port": 80 + n, **({"appProtocol": "http"} if n % 2 else {})} for n in range(8)]
    create(api, SERVICES, spec={"selector": {"app": "web"}, "ports": ports})

    def order():
        subsets = _get(api, f"{CORE}/endpoints/web").get("subsets", ())
        return " ".join(port["name"] for subset in subsets for port in subset["ports"])

    settled(api, "order", order, order)
    change(api, f"{SERVICES}/web", {"metadata": {"labels": {"new": "label"}}})

    def stamps():
        written = [_get(api, f"{CORE}/endpoints/web"), *items(api, SLICES)]
        return [sorted(obj["metadata"].get("annotations", ())) for obj in written]

    settled(api, "stamps", lambda: True, stamps)


def hints_need_zones(api):
    annotations = {"service.kubernetes.io/topology-mode": "Auto"}
    spec = {"selector": {"app": "web"}, "ports": [{"port": 80}]}
    create(api, SERVICES, metadata={"annotations": annotations}, spec=spec)
    _told(api, "Service", "TopologyAwareHints")


def endpoints_go_with_a_service_without_a_selector(api):
    create(api, SERVICES, spec={"ports": [{"port": 80}]})
    create(api, f"{CORE}/endpoints", subsets=[{"addresses": [{"ip": "192.0.2.1"}], "ports": [{"port": 80}]}])
    _pause(api, 1)
    remove(api, f"{SERVICES}/web")
    settled(api, "left", lambda: True, lambda: len(items(api, f"{CORE}/endpoints")))


def pod_is_under_two_budgets(api):
    for name in ("one", "two"):
        spec = {"selector": {"matchLabels": {"app": "web"}}, "minAvailable": 1}
        create(api, "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets", name, spec=spec)
    _pause(api, 1)
    create(api, PODS, **template())

    def told():
        return sorted({found.partition(":")[0] for found in events(api, "Pod") if "Multiple" in found})

    settled(api, "told", told, told)
