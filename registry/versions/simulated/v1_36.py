"""The gates whose default changes in 1.36."""

SIMULATED: tuple[str, ...] = (
    "AllowServiceExternalIPs",
    "ComponentFlagz",
    "ComponentStatusz",
    "ConstrainedImpersonation",
    "DRAConsumableCapacity",
    "DRADeviceBindingConditions",
    "DRADeviceTaints",
    "DRAExtendedResource",
    "DRAPartitionableDevices",
    "DRAResourceClaimGranularStatusAuthorization",
    "ExtendWebSocketsToKubelet",
    "InPlacePodLevelResourcesVerticalScaling",
    "InPlacePodVerticalScalingInitContainers",
    "MutablePodResourcesForSuspendedJobs",
    "MutableSchedulingDirectivesForSuspendedJobs",
    "MutatingAdmissionPolicy",
    "NodeDeclaredFeatures",
    "RelaxedServiceNameValidation",
    "ResourceHealthStatus",
    "ResourceHealthStatusMessage",
    "RestartAllContainersOnContainerExits",
    "ServiceCIDRStatusFieldWiping",
    "StrictIPCIDRValidation",
)
INVISIBLE: tuple[str, ...] = (
    # How the control plane's own clients, informers and caches do their work
    "AtomicFIFO",
    "ClientsAllowCARotation",
    "ClientsAllowTLSCacheGC",
    "StaleControllerConsistencyDaemonSet",
    "StaleControllerConsistencyJob",
    "StaleControllerConsistencyReplicaSet",
    "StaleControllerConsistencyStatefulSet",
    "UnlockWhileProcessingFIFO",
    "WatchCacheInitializationPostStartHook",
    # A kubelet's own settings and timing
    "CustomCPUCFSQuotaPeriod",
    "NodeLogQuery",
    "PLEGOnDemandRelist",
    "ReloadKubeletClientCAFile",
    # No kind that is served has a rule that it enforces
    "DeclarativeValidationBeta",
    # Nothing sets its fields, and /status keeps them in both positions
    "CRDObservedGenerationTracking",
    # It needs a second server
    "UnknownVersionInteroperabilityProxy",
)
_DEVICES, _RESIZING, _DECLARING = "DynamicResourceAllocation", "InPlacePodVerticalScaling", "NodeDeclaredFeatures"
NEEDS: dict[str, tuple[str, ...]] = {
    **{gate: (_DEVICES,) for gate in SIMULATED if gate.startswith("DRA")},
    **{gate: ("AtomicFIFO",) for gate in INVISIBLE if gate.startswith("Stale")},
    "DRADeviceBindingConditions": (_DEVICES, "DRAResourceClaimDeviceStatus"),
    "DRAResourceClaimGranularStatusAuthorization": (_DEVICES, "DRAResourceClaimDeviceStatus"),
    "ExtendWebSocketsToKubelet": (_DECLARING,),
    "InPlacePodLevelResourcesVerticalScaling": (_RESIZING, "PodLevelResources", _DECLARING),
    "InPlacePodVerticalScalingInitContainers": (_RESIZING, _DECLARING),
    "ResourceHealthStatus": (_DEVICES,),
    "ResourceHealthStatusMessage": ("ResourceHealthStatus",),
    "RestartAllContainersOnContainerExits": ("ContainerRestartRules", _DECLARING),
}
