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
