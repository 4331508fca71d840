"""Scenarios for the simulated host: what one holds, playing it, and the timeline of what happened."""
