from tests.hooks.report.conftest import run, status

__all__ = ["run", "status"]
