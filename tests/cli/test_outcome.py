from support.programs import kubesim
from support.workloads import events, pod, run, status


def outcome(kube, *arguments):
    return kubesim("outcome", *arguments, "--kubeconfig", kube.kubeconfig)


def test_a_run_is_scripted(kube):
    flags = ("-c", "main", "--exit-code", "3", "--after", "60", "--times", "1", "--logs", "no table\n")
    assert outcome(kube, "Failed", *flags).returncode == 0
    run(kube, pod(restartPolicy="Never"))
    kube.clock.advance(60)
    assert status(kube, "pod")["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 3
    assert kube.get("pod", "web", subresource="log") == {"text": "no table\n"}


def test_an_exec_gets_its_fixed_answer(kube):
    assert outcome(kube, "--exec", "check *", "--stderr", "sick", "--exit-code", "1").returncode == 0
    run(kube, pod(container={"readinessProbe": {"exec": {"command": ["check", "db"]}}}))
    assert events(kube, "Unhealthy") == ["Readiness probe failed: sick"]
