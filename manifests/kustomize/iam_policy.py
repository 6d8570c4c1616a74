"""The built-in plugin that makes a ServiceAccount for GKE's Workload Identity."""

from collections.abc import Iterator
from typing import Literal

from .folder import Folder
from .generators import Generator
from .model import Model
from .resources import Resource
from .workspace import Metadata


class CloudAccount(Model):
    name: str = ""
    project_id: str = ""


class IAMPolicyGenerator(Generator):
    cloud: Literal["gke"]
    kubernetes_service: Metadata = Metadata()
    service_account: CloudAccount = CloudAccount()

    def generate(self, folder: Folder) -> Iterator[tuple[Resource, str]]:
        address = f"{self.service_account.name}@{self.service_account.project_id}.iam.gserviceaccount.com"
        made = Resource({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {}})
        made.set_metadata("name", self.kubernetes_service.name)
        made.set_metadata("namespace", self.kubernetes_service.namespace)
        made.set_metadata("annotations", {"iam.gke.io/gcp-service-account": address})
        yield made, "create"
