"""The beta versions that go with the gates of 1.34."""

from ..suites._samples import collection, location, sample, submit

RUNTIME_CONFIG = "resource.k8s.io/v1beta1=true,resource.k8s.io/v1beta2=true,storage.k8s.io/v1beta1=true"
_V1BETA1, _V1BETA2 = "resource.k8s.io/v1beta1", "resource.k8s.io/v1beta2"


def _in_both(api, body, other):
    submit(api, body)
    api.get(location(body | {"apiVersion": other}))
    api.table(collection(body), fieldSelector=f"metadata.name={body['metadata']['name']}")


def _claim(api, api_version, request):
    return sample(api, "resourceclaim", apiVersion=api_version, spec={"devices": {"requests": [request]}})


def flat_request(api):
    _in_both(api, _claim(api, _V1BETA1, {"name": "gpu", "deviceClassName": "gpu"}), _V1BETA2)


def request_with_alternatives(api):
    request = {"name": "gpu", "firstAvailable": [{"name": "big", "deviceClassName": "gpu"}]}
    _in_both(api, _claim(api, _V1BETA2, request), _V1BETA1)


def admin_access(api):
    submit(api, _claim(api, _V1BETA2, {"name": "gpu", "exactly": {"deviceClassName": "gpu", "adminAccess": True}}))


def basic_device(api):
    devices = [{"name": "gpu-0", "basic": {"attributes": {"model": {"string": "a"}}}}]
    _in_both(api, sample(api, "resourceslice", apiVersion=_V1BETA1, spec={"devices": devices}), _V1BETA2)


def device_class(api):
    _in_both(api, sample(api, "deviceclass", apiVersion=_V1BETA2), _V1BETA1)


def attributes_class(api):
    submit(api, sample(api, "volumeattributesclass", apiVersion="storage.k8s.io/v1beta1"))


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        flat_request,
        request_with_alternatives,
        admin_access,
        basic_device,
        device_class,
        attributes_class,
    )
}
