"""The files in /etc that a pod's containers are given."""

from pathlib import Path

from ..runtime import Mount, PodConfig

_LOCAL_HOSTS = (
    "127.0.0.1\tlocalhost",
    "::1\tlocalhost ip6-localhost ip6-loopback",
    "fe00::0\tip6-localnet",
    "fe00::0\tip6-mcastprefix",
    "fe00::1\tip6-allnodes",
    "fe00::2\tip6-allrouters",
)


def write_etc(pod: PodConfig, folder: Path) -> list[Mount]:
    files = {"hosts": _hosts(pod), "resolv.conf": _resolver(pod), "hostname": [pod.hostname]}
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return [Mount(folder / name, f"/etc/{name}") for name in files]


def _hosts(pod: PodConfig) -> list[str]:
    heading = f"# Kubernetes-managed hosts file{' (host network)' if pod.host_network else ''}."
    lines = [("\t".join((address, *names)), address in pod.addresses) for address, names in pod.hosts]
    own, aliases = ([line for line, is_own in lines if is_own == wanted] for wanted in (True, False))
    return [heading, *_LOCAL_HOSTS, *own, *(["", "# Entries added by HostAliases.", *aliases] if aliases else [])]


def _resolver(pod: PodConfig) -> list[str]:
    lines = [["search", *pod.dns.searches], *(["nameserver", each] for each in pod.dns.servers)]
    return [" ".join(line) for line in (*lines, ["options", *pod.dns.options]) if len(line) > 1]
