"""Only what can be listed is served as a Table."""

import pytest

TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"
REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
REVIEW = {"spec": {"resourceAttributes": {"verb": "get", "resource": "pods"}}}
POD = "/api/v1/namespaces/default/pods/web"


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", REVIEWS),
        ("POST", "/apis/authentication.k8s.io/v1/tokenreviews"),
        ("POST", "/api/v1/namespaces/default/serviceaccounts/default/token"),
        ("POST", f"{POD}/eviction"),
        ("POST", f"{POD}/binding"),
        ("GET", f"{POD}/resize"),
        ("GET", f"{POD}/ephemeralcontainers"),
        ("PUT", "/api/v1/namespaces/missing/finalize"),
        ("GET", "/apis/certificates.k8s.io/v1/certificatesigningrequests/a/approval"),
        ("GET", "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims/a/status"),
    ],
)
def test_a_table_is_not_acceptable(method, path, api):
    assert api.request(method, path, None if method == "GET" else {}, headers={"Accept": TABLE}).code == 406


def test_the_next_choice_is_taken_instead(api):
    answer = api.post(REVIEWS, REVIEW, headers={"Accept": f"{TABLE},application/json"})

    assert answer["kind"] == "SelfSubjectAccessReview"


def test_a_status_has_the_table_of_its_kind(api):
    assert api.table("/api/v1/namespaces/default/status")["rows"][0]["cells"][:2] == ["default", "Active"]


def test_rows_have_the_metadata_of_their_objects_whatever_looks_like_managed_fields(api):
    path = "/apis/apps/v1/namespaces/default/controllerrevisions"
    nested = {"a": 1, "managedFields": [{"manager": "inner"}]}
    api.post(path, {"metadata": {"name": "plain"}, "data": nested, "revision": 1})
    api.post(path, {"metadata": {"name": "odd"}, "data": nested, "revision": 1})
    untracked = api.post(path, {"metadata": {"name": "untracked"}, "data": nested, "revision": 1}).ok()
    api.put(f"{path}/untracked", {**untracked, "metadata": untracked["metadata"] | {"managedFields": [{}]}})
    api.patch(f"{path}/odd?fieldManager=}}]}}", {"metadata": {"labels": {"a": "b"}}})

    listed = [item["metadata"] for item in api.get(path)["items"]]

    assert [len(meta.get("managedFields", ())) for meta in listed] == [2, 1, 0]
    assert [row["object"]["metadata"] for row in api.table(path)["rows"]] == listed


LABELS = {"app": "a", "app.example.com/part": "b"}
TEMPLATE = {
    "metadata": {"labels": LABELS},
    "spec": {"nodeSelector": LABELS, "containers": [{"name": "a", "image": "a"}]},
}


@pytest.mark.parametrize(
    ("group", "plural", "body"),
    [
        ("api/v1", "services", {"spec": {"selector": LABELS, "ports": [{"port": 80}]}}),
        ("api/v1", "podtemplates", {"template": TEMPLATE}),
        ("api/v1", "replicationcontrollers", {"spec": {"template": TEMPLATE}}),
        ("apis/apps/v1", "daemonsets", {"spec": {"selector": {"matchLabels": LABELS}, "template": TEMPLATE}}),
    ],
)
def test_a_map_of_labels_is_sorted_by_whole_terms(group, plural, body, api):
    path = f"/{group}/namespaces/default/{plural}?dryRun=All"

    table = api.post(path, {"metadata": {"name": "sorted"}, **body}, headers={"Accept": TABLE})

    assert "app.example.com/part=b,app=a" in table["rows"][0]["cells"]
