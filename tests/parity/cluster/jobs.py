"""Jobs and CronJobs."""

from ._observed import events, made, messages, reaches
from ._paths import JOB, PODS
from ._workload import BATCH, change, create, items, job, names, pods, remove, settled, status, template

INDEXED = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}


def _ends(api, condition):
    reaches(api, JOB, lambda: [messages(api, JOB), events(api, "Job"), made(api, PODS)], conditions=f"{condition}=True")


def _on_exit_code(action):
    return {"rules": [{"action": action, "onExitCodes": {"operator": "In", "values": [1]}}]}


def work_queue_ends_with_its_pods(api):
    job(api, parallelism=2)
    _ends(api, "Complete")


def indexed_pods_know_their_index(api):
    job(api, **INDEXED)
    _ends(api, "Complete")
    api.note("env", [pod["spec"]["containers"][0]["env"] for pod in items(api, PODS)])


def failed_pod_is_tried_again(api):
    job(api, "Failed", backoffLimit=1)
    _ends(api, "Failed")


def each_index_has_its_own_limit(api):
    job(api, "Failed", backoffLimitPerIndex=1, **INDEXED)
    _ends(api, "Failed")


def failure_policy_fails_the_job(api):
    job(api, "Failed", podFailurePolicy=_on_exit_code("FailJob"))
    _ends(api, "Failed")


def failure_policy_fails_an_index(api):
    job(
        api,
        "Failed",
        backoffLimitPerIndex=3,
        maxFailedIndexes=0,
        podFailurePolicy=_on_exit_code("FailIndex"),
        **INDEXED | {"parallelism": 1},
    )
    _ends(api, "Failed")


def success_policy_ends_the_job_early(api):
    job(api, successPolicy={"rules": [{"succeededIndexes": "0"}]}, **INDEXED | {"parallelism": 1})
    _ends(api, "Complete")


def job_passes_its_deadline(api):
    job(api, "Running", activeDeadlineSeconds=8)
    _ends(api, "Failed")


def job_is_suspended_and_resumed(api):
    job(api, "Running", suspend=True)
    reaches(api, JOB, lambda: pods(api), conditions="Suspended=True")
    change(api, JOB, {"spec": {"suspend": False}})
    reaches(api, JOB, lambda: made(api, PODS), ready=1)
    change(api, JOB, {"spec": {"suspend": True}})
    reaches(api, JOB, lambda: [pods(api), events(api, "Job")], active=0, terminating=0)


def deleted_pod_counts_as_failed(api):
    job(api, "Running", backoffLimit=0)
    reaches(api, JOB, ready=1)
    remove(api, f"{PODS}/{names(api, PODS)[0]}")
    _ends(api, "Failed")


def pods_of_a_deleted_job_are_let_go(api):
    job(api, "Running")
    reaches(api, JOB, ready=1)
    remove(api, JOB)
    settled(api, "pods", lambda: "job-tracking" not in str(items(api, PODS)), lambda: pods(api))


def job_of_another_controller_is_left_alone(api):
    job(api, managedBy="example.com/queue")
    reaches(api, JOB, lambda: pods(api))


def cron_job_starts_a_job_and_waits_for_it(api):
    path = f"{BATCH}/cronjobs/web"
    spec = {"template": template(outcome="Running", restartPolicy="Never")}
    job_template = {"metadata": {"labels": {"team": "a"}}, "spec": spec}
    create(
        api,
        f"{BATCH}/cronjobs",
        spec={"schedule": "* * * * *", "concurrencyPolicy": "Forbid", "jobTemplate": job_template},
    )

    def summary():
        jobs = [
            [found["labels"], list(found["annotations"]), found["owners"], found["managers"]]
            for found in made(api, f"{BATCH}/jobs")
        ]
        return [[sorted(reference) for reference in status(api, path)["active"]], jobs]

    settled(api, "started", lambda: status(api, path).get("active"), summary)
