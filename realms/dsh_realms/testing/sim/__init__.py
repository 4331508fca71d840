"""A host in one process that logs, meters and compacts as DSH does. tests/conformance/ holds it to the real one."""
