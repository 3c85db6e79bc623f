from tests.manifests.conftest import _no_installer_settings, discover
from tests.sources.conftest import check_pin

__all__ = ["_no_installer_settings", "check_pin", "discover"]
