"""The formats of data files and snapshots."""

NEWEST_FORMAT = 2
FORMAT_1_KUBERNETES = "1.34"
KUBERNETES_VERSION = "kubernetesVersion"  # among a data file's settings, and in a snapshot's header


def format_for(kubernetes_version: str) -> int:
    """The oldest that can hold it. A reader of format 1 takes every file for 1.34, so it must refuse the others."""
    return 1 if kubernetes_version == FORMAT_1_KUBERNETES else 2
