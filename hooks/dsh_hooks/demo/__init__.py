"""The demo: a task that does not fit in one window, and a scripted model that sees it through."""
