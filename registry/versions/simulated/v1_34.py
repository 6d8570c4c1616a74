"""The gates whose default changes in 1.34."""

SIMULATED = (
    "DRAAdminAccess",
    "DRAPrioritizedList",
    "DynamicResourceAllocation",
    "KubeletServiceAccountTokenForCredentialProviders",
    "MatchLabelKeysInPodTopologySpreadSelectorMerge",
    "PodLevelResources",
    "PodObservedGenerationTracking",
    "PreferSameTrafficDistribution",
    "StatefulSetSemanticRevisionComparison",
    "TokenRequestServiceAccountUIDValidation",
    "VolumeAttributesClass",
    "WatchList",
)
INVISIBLE = (
    "DRASchedulerFilterTimeout",
    "DetectCacheInconsistency",
    "DisableAllocatorDualWrite",
    "ExternalServiceAccountTokenSigner",
    "KubeletPSI",
    "KubeletPodResourcesDynamicResources",
    "KubeletPodResourcesGet",
    "KubeletPodResourcesListUseActivePods",
    "ListFromCacheSnapshot",
    "PreventStaticPodAPIReferences",
    "SizeBasedListCostEstimate",
    "StructuredAuthenticationConfigurationEgressSelector",
    "WindowsGracefulNodeShutdown",
)
NEEDS: dict[str, tuple[str, ...]] = {}
