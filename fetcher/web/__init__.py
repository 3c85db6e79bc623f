"""The only door to the network. `run.fetch_all` is the way in."""

import sys

# With rich and click installed, httpx loads its own command line, which trebles its import time.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
