"""DSH's transcripts, formats v0 to v4, read and never written. Synchronous, and independent of the bus."""
