"""The half of Freshness that touches the world. Internal: programs use the commands' JSON."""

__version__ = "0.1.0"
