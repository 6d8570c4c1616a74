import pytest

import kubesim

from support.consumers import PODS, core, pod
from support.http import Api


@pytest.fixture
def cluster():
    with kubesim.Cluster(controllers="serviceaccount") as running:
        yield running


def mounts(created):
    return [mount["mountPath"] for mount in created["spec"]["containers"][0].get("volumeMounts", ())]


def test_pod_needs_no_account_where_nothing_would_make_one(api):
    assert "serviceAccountName" not in api.post(PODS, pod()).ok()["spec"]


def test_pod_in_a_namespace_that_was_just_made_gets_the_default_account(cluster):
    with Api(cluster.kubeconfig, "new") as api:
        api.post("/api/v1/namespaces", core("Namespace", "new")).ok()
        assert api.post(PODS, pod()).ok()["spec"]["serviceAccountName"] == "default"


@pytest.mark.parametrize(
    ("of_account", "of_pod", "mounted"),
    [(None, None, True), (False, None, False), (False, True, True), (True, False, False)],
)
def test_pod_has_the_last_word_on_mounting_the_token(cluster, of_account, of_pod, mounted):
    cluster.create(core("ServiceAccount", "robot", automountServiceAccountToken=of_account))
    created = cluster.create(pod(serviceAccountName="robot", automountServiceAccountToken=of_pod))
    assert mounts(created) == ["/var/run/secrets/kubernetes.io/serviceaccount"] * mounted


def test_pull_secrets_of_the_account_are_only_a_default(cluster):
    cluster.patch("serviceaccount", "default", {"imagePullSecrets": [{"name": "shared"}]})
    assert cluster.create(pod("a"))["spec"]["imagePullSecrets"] == [{"name": "shared"}]
    assert cluster.create(pod("b", imagePullSecrets=[{"name": "own"}]))["spec"]["imagePullSecrets"] == [{"name": "own"}]


def test_account_can_limit_the_secrets_that_its_pods_use(cluster):
    enforcing = {"annotations": {"kubernetes.io/enforce-mountable-secrets": "true"}}
    cluster.create(core("ServiceAccount", "robot", enforcing, secrets=[{"name": "listed"}]))

    def using(name):
        return pod(name, serviceAccountName="robot", volumes=[{"name": "v", "secret": {"secretName": name}}])

    cluster.create(using("listed"))
    with pytest.raises(kubesim.ApiError, match="service account robot does not reference that secret"):
        cluster.create(using("other"))
