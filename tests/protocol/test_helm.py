import json
import subprocess

from support.files import write_files
from support.objects import deployment, names
from support.programs import require

HOOK = """apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ .Release.Revision }}
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: migrate}]}
"""


def test_a_chart_is_installed_upgraded_rolled_back_and_removed(kube, tmp_path):
    def helm(*arguments):
        subprocess.run([require("helm"), *arguments, "--wait", "--timeout=60s"], check=True, cwd=tmp_path)

    def images():
        kube.clock.advance(60)
        return [pod["spec"]["containers"][0]["image"] for pod in kube.list("pods", labels="app=web")]

    template = json.dumps(deployment(replicas=2, image="web:{{ .Values.tag }}"))
    chart = {"Chart.yaml": {"apiVersion": "v2", "name": "web", "version": "1.0.0"}, "values.yaml": {"tag": 1}}
    write_files(tmp_path, chart | {"templates/web.yaml": template, "templates/hook.yaml": HOOK})
    helm("install", "web", ".")
    assert images() == ["web:1"] * 2
    helm("upgrade", "web", ".", "--set", "tag=2")
    assert (images(), names(kube.list("jobs"))) == (["web:2"] * 2, ["migrate-2"])
    helm("rollback", "web", "1")
    assert images() == ["web:1"] * 2
    helm("uninstall", "web")
    assert images() == kube.list("secrets") == []
