import pytest

import kubesim

from support.objects import config_map
from support.workloads import manifest, workload

HOOK = {
    "name": "chart.example.com",
    "clientConfig": {"service": {"namespace": "default", "name": "web"}},
    "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}
CHART = [
    workload("Deployment"),
    manifest("Service", "web", selector={"app": "web"}, ports=[{"port": 443}]) | {"apiVersion": "v1"},
    {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "chart"},
        "webhooks": [HOOK],
    },
]


def test_a_webhook_with_nothing_behind_it_blocks_writes_by_default(kube):
    kube.apply(CHART)
    with pytest.raises(kubesim.ApiError, match="failed calling webhook"):
        kube.apply(config_map("a"))


def test_it_can_be_skipped_with_a_warning():
    with kubesim.Cluster(load=CHART, unmapped_webhooks="allow") as kube:
        kube.settle()
        with pytest.warns(kubesim.ApiWarning, match='skipped the webhook "chart.example.com".*--service default/web'):
            assert kube.apply(config_map("a"))["metadata"]["uid"]


def test_one_that_is_mapped_is_still_called():
    services = {"default/web": "https://127.0.0.1:1"}
    with (
        kubesim.Cluster(load=CHART, unmapped_webhooks="allow", services=services) as kube,
        pytest.raises(kubesim.ApiError, match="connection refused"),
    ):
        kube.apply(config_map("a"))
