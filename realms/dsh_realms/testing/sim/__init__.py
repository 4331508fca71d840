"""A host in one process that logs, meters and compacts as DSH does. Conformance tests hold it to the real one."""
