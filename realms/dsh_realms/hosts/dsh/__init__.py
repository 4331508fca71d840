"""The real DSH as a host: the Cordis plugin in `plugin/`, and the Python end of its bridge."""
