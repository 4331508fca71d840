import dsh_realms
from dsh_realms import testing


def exported(package):
    return " ".join(name for name in sorted(package.__all__) if getattr(package, name))


def test_the_runtime_exports_these_names():
    assert vars(dsh_realms).keys() >= {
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
