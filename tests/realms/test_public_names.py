import subprocess
import sys

import dsh_realms
from dsh_realms import testing


def exported(package):
    return " ".join(name for name in sorted(package.__all__) if getattr(package, name))


def test_the_runtime_exports_these_names():
    assert {name for name in dsh_realms.__all__ if hasattr(dsh_realms, name)} >= {
        "CallOptions",
        "Clock",
        "Compacted",
        "Compaction",
        "CompactionEnd",
        "ConfigError",
        "Context",
        "Engine",
        "Event",
        "HookConfig",
        "HostError",
        "Limit",
        "Limits",
        "Message",
        "Middleware",
        "Model",
        "Models",
        "Next",
        "NoArguments",
        "NotSmaller",
        "Opening",
        "PreStep",
        "Refusal",
        "Request",
        "Retry",
        "Runtime",
        "Section",
        "Session",
        "SessionClosed",
        "SessionEvent",
        "Sessions",
        "Settings",
        "Size",
        "Snapshot",
        "Step",
        "Suite",
        "load_plan",
        "open_runtime",
    }


def test_the_test_kit_exports_these_names():
    assert exported(testing) == (
        "Call Dsh DshError FakeClock ModelRequest Reply ScriptedModel Sim Turn WebDsh"
        " bundled_command call run_headless say"
    )


def test_importing_the_packages_loads_no_dependency():
    code = "import sys, dsh_hooks, dsh_realms.testing; print(sorted({'anyio', 'msgspec'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
