"""Which `apiVersion`s are Kubernetes' own. Any other is a custom resource's, or another tool's."""

from collections.abc import Iterator

from policies.items.item import Item, Place
from policies.items.kubernetes import api_item

# Custom resources have groups under k8s.io too, such as gateway.networking.k8s.io.
_GROUPS = frozenset({"apps", "autoscaling", "batch", "extensions", "policy"}) | {
    f"{name}.k8s.io"
    for name in (
        *("admissionregistration", "apiextensions", "apiregistration", "authentication"),
        *("authorization", "certificates", "coordination", "discovery", "events"),
        *("flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource"),
        *("scheduling", "settings", "storage", "storagemigration"),
    )
}
# Many tools write `apiVersion: v1`, so there the kind decides.
_CORE_KINDS = frozenset(
    {"ConfigMap", "Endpoints", "LimitRange", "Namespace", "Node", "PersistentVolume", "Pod"}
    | {"PersistentVolumeClaim", "PodTemplate", "ReplicationController", "ResourceQuota"}
    | {"Secret", "Service", "ServiceAccount"}
)


def built_in(api_version: str, kind: str, place: Place) -> Iterator[Item]:
    kind = kind.removesuffix("List")
    group, _, version = api_version.rpartition("/")
    is_own = group in _GROUPS if group else version == "v1" and kind in _CORE_KINDS
    if is_own and kind.isalnum() and version.isalnum():
        yield api_item(kind, str(api_version), place)
