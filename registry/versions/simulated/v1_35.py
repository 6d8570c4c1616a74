"""The gates whose default changes in 1.35."""

SIMULATED: tuple[str, ...] = (
    "AuthorizePodWebsocketUpgradeCreatePermission",
    "CSIServiceAccountTokenSecrets",
    "ClearingNominatedNodeNameAfterBinding",
    "ContainerRestartRules",
    "DeploymentReplicaSetTerminatingReplicas",
    "EnvFiles",
    "HPAConfigurableTolerance",
    "HostnameOverride",
    "ImageVolume",
    "KubeletEnsureSecretPulledImages",
    "MutableCSINodeAllocatableCount",
    "NominatedNodeNameForExpectation",
    "PodTopologyLabelsAdmission",
)
INVISIBLE: tuple[str, ...] = (
    # How the control plane's own informers and the scheduler do their work
    "InOrderInformersBatchProcess",
    "InformerResourceVersion",
    "OpportunisticBatching",
    "WatchListClient",
    # These allow settings that a default kubelet or server does not make
    "KubeletCrashLoopBackOffMax",
    "StructuredAuthenticationConfigurationJWKSMetrics",
)
NEEDS: dict[str, tuple[str, ...]] = {}
