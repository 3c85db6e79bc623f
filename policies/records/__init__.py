"""The records of the two specs, as frozen types that validate themselves."""
