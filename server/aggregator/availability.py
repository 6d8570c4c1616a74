"""The condition `Available` of an APIService that names a Service."""

from ...registry.egress.dialer import DialError
from ...registry.egress.endpoints import ServiceResolver
from ...registry.gocompat.text import quote
from ...registry.meta.objects import Object
from .extension_server import ExtensionServer

FAILED_CHECK = "FailedDiscoveryCheck"
PASSED = {"type": "Available", "status": "True", "reason": "Passed", "message": "all checks passed"}
SIMULATED = PASSED | {"reason": "Simulated", "message": "its pods do not answer, so kubesim serves the metrics itself"}


def _unavailable(reason: str, message: str) -> Object:
    return {"type": "Available", "status": "False", "reason": reason, "message": message}


def fault_of_service(reference: Object, service: Object | None, resolver: ServiceResolver) -> Object | None:
    namespace, name, number = reference["namespace"], reference["name"], reference["port"]
    subject = f"service/{name} in {quote(namespace)}"
    if service is None:
        return _unavailable("ServiceNotFound", f"{subject} is not present")
    if service["spec"]["type"] != "ClusterIP":
        return None
    names = [port.get("name", "") for port in service["spec"].get("ports", ()) if port["port"] == number]
    if not names:
        return _unavailable("ServicePortError", f"{subject} is not listening on port {number}")
    if not resolver.slices(namespace, name):
        return _unavailable("EndpointsNotFound", f"cannot find endpointslices for {subject}")
    if not resolver.ready(namespace, name, names[0]):
        lack = f"have no addresses with port name {quote(names[0])}"
        return _unavailable("MissingEndpoints", f"endpointslices for {subject} {lack}")
    return None


async def discovery_check(server: ExtensionServer) -> Object:
    """As on the real server, this one call does not verify the certificate."""
    path = "/apis/{group}/{version}".format_map(server.spec)
    url = f"https://{server.address}{path}"
    try:
        code = (await server.get(path, verify=False)).code
    except DialError as error:
        return _unavailable(FAILED_CHECK, f"failing or missing response from {url}: Get {quote(url)}: {error}")
    if not 200 <= code < 300:
        return _unavailable(FAILED_CHECK, f"failing or missing response from {url}: bad status from {url}: {code}")
    return PASSED
