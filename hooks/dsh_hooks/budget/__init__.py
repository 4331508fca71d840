"""The budget line, the reminder before compaction, and the `remaining` tool."""
