"""`freshness.toml`."""

from fetcher.settings.file import FILE_NAME, Settings, Watch, load_settings
from fetcher.settings.leaderboard import Leaderboard

__all__ = ["FILE_NAME", "Leaderboard", "Settings", "Watch", "load_settings"]
