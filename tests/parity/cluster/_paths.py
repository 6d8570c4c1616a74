"""Where the scenarios about controllers keep their objects. Most are called `web`."""

from ._workload import APPS, BATCH, CORE

DEPLOYMENT, SET, DAEMONS = f"{APPS}/deployments/web", f"{APPS}/statefulsets/web", f"{APPS}/daemonsets/web"
JOB, PODS, CLAIMS = f"{BATCH}/jobs/web", f"{CORE}/pods", f"{CORE}/persistentvolumeclaims"
VOLUMES, CLASSES = "/api/v1/persistentvolumes", "/apis/storage.k8s.io/v1/storageclasses"
BUDGETS = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets"
SLICES = "/apis/discovery.k8s.io/v1/namespaces/{ns}/endpointslices"
