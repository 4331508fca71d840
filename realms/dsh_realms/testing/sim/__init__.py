"""A host that behaves as DSH does, in this process and on a fake clock."""
