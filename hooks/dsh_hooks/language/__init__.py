"""The language in which each session's user writes."""
