import pytest

from dsh_hooks.transcripts import LogReader, ToolResult, ending_of


@pytest.mark.parametrize(
    ("output", "persistent", "state"),
    [
        ("fine", False, "ok"),
        ("fine", True, "unknown"),
        ("fine\n[Command finished with exit code 0]", True, "ok"),
        ("boom\n[exit code: 2]", False, "failed"),
        ("boom\n[exit code: -1]\n\n(Omitted 9 bytes. Full formatted result stored at: x)", False, "failed"),
        ("[exit code: 2]\nand later output", False, "ok"),
        ("slow\n[timed out after 200ms]\n[killed by signal: SIGTERM]", False, "timed out"),
        ("[shell killed by signal: SIGKILL]", True, "killed"),
        ("[shell exited: code 0]", True, "unknown"),
        ("started background job bash-1", False, "background"),
    ],
)
def test_the_closing_lines_of_a_result_say_how_its_command_ended(any_log, output, persistent, state):
    any_log.tool("bash", {"command": "x"} | ({} if persistent else {"description": "Run"}), output)
    (result,) = [item for item in LogReader(any_log.path).read_items() if isinstance(item, ToolResult)]
    assert ending_of(result).state == state


def test_a_call_that_a_crash_cut_off_has_not_failed(log):
    log.assistant(calls=[("c1", "bash", '{"command": "make deploy"}')])
    message = {"source": {"callId": "c1"}, "isError": True, "content": []}
    log.event("tool/result", {"message": message, "error": {"code": "TOOL_OUTCOME_UNKNOWN"}}, surface=True)
    *_, result = LogReader(log.path).read_items()
    assert ending_of(result).state == "unknown"
