"""The rarer paths of the workload controllers."""

from ._observe import events, read
from ._paths import CLAIMS, DAEMONS, DEPLOYMENT, JOB, PODS, SET
from ._workload import (
    APPS,
    BATCH,
    CORE,
    change,
    create,
    has,
    items,
    job,
    names,
    pods,
    remove,
    replica_sets,
    settled,
    status,
    template,
    workload,
)

CRON = f"{BATCH}/cronjobs/web"
ROOM = {"storageClassName": "", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
CLAIM_TEMPLATES = [{"metadata": {"name": "data"}, "spec": ROOM}]
ROLLBACK = "deprecated.deployment.rollback.to"


def _told(api, kind):
    return sorted({line.partition(":")[0] for line in events(api, kind)})


def _tells(api, kind, reason, summary=lambda: None):
    settled(api, reason, lambda: reason in str(_told(api, kind)), lambda: [_told(api, kind), summary()])


def _cron_job(api, schedule, **spec):
    jobs = {"spec": {"template": template(outcome="Running", restartPolicy="Never")}}
    return create(api, f"{BATCH}/cronjobs", spec={"schedule": schedule, "jobTemplate": jobs, **spec}).body


def _last_ran(api, moment):
    change(api, f"{CRON}/status", {"status": {"lastScheduleTime": moment}})


def annotation_rolls_a_deployment_back(api):
    def state():
        found = read(api, DEPLOYMENT)
        return [found["metadata"]["annotations"], pods(api), [e for e in events(api, "Deployment") if "Rollback" in e]]

    workload(api, "deployments")
    has(api, DEPLOYMENT, readyReplicas=1)
    change(api, DEPLOYMENT, {"metadata": {"annotations": {"note": "two"}}, "spec": {"template": template("web:2")}})
    api.wait(3)
    for revision in ("7", "2", "0"):
        change(api, DEPLOYMENT, {"metadata": {"annotations": {ROLLBACK: revision}}})
        settled(api, revision, lambda: ROLLBACK not in state()[0], state)


def replica_set_leaves_a_finished_orphan_alone(api):
    create(api, PODS, "done", **template(restartPolicy="Never"))
    has(api, f"{PODS}/done", phase="Succeeded")
    workload(api, "replicasets")
    settled(api, "pods", lambda: status(api, f"{APPS}/replicasets/web").get("readyReplicas"), lambda: pods(api))


def stateful_set_reports_a_refused_claim(api):
    create(api, f"{CORE}/resourcequotas", spec={"hard": {"persistentvolumeclaims": "0"}})
    api.until(lambda: status(api, f"{CORE}/resourcequotas/web").get("used"), 90)
    workload(api, "statefulsets", volumeClaimTemplates=CLAIM_TEMPLATES)
    _tells(api, "StatefulSet", "FailedCreate", lambda: events(api, "StatefulSet"))


def stateful_set_leaves_a_claim_to_its_controller(api):
    holder = create(api, f"{CORE}/configmaps").body["metadata"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "web", "uid": holder["uid"], "controller": True}
    create(api, CLAIMS, "data-web-0", metadata={"ownerReferences": [owner]}, spec=ROOM)
    policy = {"whenDeleted": "Delete"}
    workload(api, "statefulsets", volumeClaimTemplates=CLAIM_TEMPLATES, persistentVolumeClaimRetentionPolicy=policy)
    _tells(api, "StatefulSet", "SuccessfulCreate", lambda: events(api, "StatefulSet"))


def stateful_set_restores_the_identity_of_a_pod(api):
    workload(api, "statefulsets")
    has(api, SET, readyReplicas=1)
    change(api, f"{PODS}/web-0", {"metadata": {"labels": {"statefulset.kubernetes.io/pod-name": None}}})
    _tells(api, "StatefulSet", "SuccessfulUpdate", lambda: [pods(api), events(api, "StatefulSet")])


def stateful_set_is_silent_about_a_taken_name(api):
    create(api, PODS, "web-0", spec=template()["spec"])
    workload(api, "statefulsets")
    api.wait(5)
    settled(api, "state", lambda: True, lambda: [status(api, SET), events(api, "StatefulSet")])


def daemon_set_replaces_a_failed_pod(api):
    workload(api, "daemonsets")
    has(api, DAEMONS, numberReady=1)
    change(api, f"{PODS}/{names(api, PODS)[0]}/status", {"status": {"phase": "Failed"}})
    _tells(api, "DaemonSet", "FailedDaemonPod", lambda: [pods(api), status(api, DAEMONS)])


def daemon_revisions_in_use_count_towards_the_limit(api):
    def numbers():
        return sorted(found["revision"] for found in items(api, f"{APPS}/controllerrevisions"))

    workload(api, "daemonsets", revisionHistoryLimit=1, updateStrategy={"type": "OnDelete"})
    has(api, DAEMONS, numberReady=1)
    for generation in (2, 3):
        change(api, DAEMONS, {"spec": {"template": template(f"web:{generation}")}})
        has(api, DAEMONS, observedGeneration=generation)
    settled(api, "revisions", lambda: True, numbers)


def job_backs_off_after_a_deleted_pod(api):
    job(api, "Running")
    has(api, JOB, ready=1)
    remove(api, f"{PODS}/{names(api, PODS)[0]}")
    has(api, JOB, failed=1)
    api.wait(2)
    api.note("pods", names(api, PODS))
    settled(api, "replaced", lambda: status(api, JOB).get("ready"), lambda: status(api, JOB))


def job_counts_an_adopted_pod(api):
    pod = template(outcome="Running", restartPolicy="Never")
    create(api, PODS, "stray", **pod)
    job(api, "Running", manualSelector=True, selector={"matchLabels": {"app": "web"}})
    has(api, JOB, ready=1)
    api.note("finalizers", read(api, f"{PODS}/stray")["metadata"].get("finalizers"))


def job_resumed_after_its_deadline(api):
    job(api, "Running", activeDeadlineSeconds=15)
    has(api, JOB, active=1)
    change(api, JOB, {"spec": {"suspend": True}})
    api.wait(17)
    change(api, JOB, {"spec": {"suspend": False}})
    api.wait(3)
    settled(api, "job", lambda: True, lambda: status(api, JOB))


def cron_job_sees_a_job_that_it_did_not_make(api):
    _cron_job(api, "0 0 1 1 *")
    api.kubectl("create", "job", "manual", "--from=cronjob/web")
    _tells(api, "CronJob", "UnexpectedJob", lambda: [events(api, "CronJob"), status(api, CRON)])


def cron_job_that_missed_many_times(api):
    def offsets():
        return [next(iter(found["metadata"]["annotations"].values()))[4:] for found in items(api, f"{BATCH}/jobs")]

    _cron_job(api, "0 0 1 1 *", timeZone="Asia/Tokyo")
    _last_ran(api, "1900-06-01T00:00:00Z")
    _tells(api, "CronJob", "SuccessfulCreate", offsets)


def cron_job_past_its_deadline_is_silent(api):
    _cron_job(api, "0 0 1 1 *", startingDeadlineSeconds=10)
    _last_ran(api, "2000-06-01T00:00:00Z")
    api.wait(3)
    settled(api, "state", lambda: True, lambda: [events(api, "CronJob"), names(api, f"{BATCH}/jobs")])


def cron_job_whose_day_never_comes(api):
    _cron_job(api, "0 0 31 2 *")
    _tells(api, "CronJob", "InvalidSchedule", lambda: events(api, "CronJob"))


def hash_of_a_template_with_old_volumes(api):
    secret = {"secretRef": {"name": "key"}}
    target = {"targetPortal": "10.0.0.1", "iqn": "iqn.2001-04.com.example:disk", "lun": 0, "chapAuthSession": True}
    sources = {
        "gcePersistentDisk": {"pdName": "disk"},
        "iscsi": target | secret,
        "glusterfs": {"endpoints": "peers", "path": "data"},
        "rbd": {"monitors": ["10.0.0.1"], "image": "disk"},
        "cephfs": {"monitors": ["10.0.0.1"], "user": "admin"},
        "fc": {"wwids": ["1"]},
        "azureDisk": {"diskName": "disk", "diskURI": "https://example.com/disk.vhd"},
        "scaleIO": {"gateway": "https://example.com", "system": "one", "volumeName": "disk"} | secret,
    }
    volumes = [{"name": kind.lower(), kind: source} for kind, source in sources.items()]
    workload(api, "deployments", template(volumes=volumes), replicas=0)
    api.until(lambda: names(api, f"{APPS}/replicasets"), 90)
    api.note("name", list(names(api, f"{APPS}/replicasets")[0]))


def another_spelling_of_a_quantity_is_no_new_revision(api):
    def needing(memory):
        pod = template()
        pod["spec"]["containers"][0]["resources"] = {"requests": {"memory": memory}}
        return pod

    workload(api, "deployments", needing("1Gi"))
    has(api, DEPLOYMENT, readyReplicas=1)
    change(api, DEPLOYMENT, {"spec": {"replicas": 2, "template": needing("1073741824")}})
    settled(api, "sets", lambda: status(api, DEPLOYMENT).get("readyReplicas") == 2, lambda: replica_sets(api))
