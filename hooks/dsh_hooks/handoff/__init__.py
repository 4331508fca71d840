"""Handing a task to another session."""
