"""Following a transcript: every format, growth, rewinding."""

import pytest

from dsh_base.errors import Refusal
from dsh_hooks.transcripts import LogReader, Surface, read_header
from dsh_hooks.transcripts.messages import call_text
from tests.support.logs import Log, text_blocks


def texts(reader):
    return [item.text for item in reader.read_items() if item.text]


def test_each_format_gives_the_same_text(any_log):
    any_log.user("question")
    any_log.assistant("answer", reasoning="thought")
    any_log.tool("bash", {"command": 'echo "a\\b"'}, "output")
    reader = LogReader(any_log.path)
    assert texts(reader) == ["question", "thought\nanswer", 'bash\ncommand: echo "a\\b"', "output"]
    assert reader.warnings == []


def test_only_what_was_appended_is_read_again(any_log):
    any_log.user("one")
    reader = LogReader(any_log.path)
    assert texts(reader) == ["one"]
    assert texts(reader) == []
    any_log.user("two")
    assert not reader.rewound()
    assert texts(reader) == ["two"]


def test_stopping_halfway_through_a_frame_loses_nothing(log):
    log.user("one")
    reader = LogReader(log.path)
    assert next(reader.read_new()).seq == 0
    assert [event.seq for event in reader.read_new()] == [1]


def test_types_are_filtered_and_the_stream_is_dropped(log):
    log.user("one")
    log.assistant("two", usage={"inputTokens": 5})
    [event] = LogReader(log.path).read_new({"assistant/message"})
    assert event.data["usage"] == {"inputTokens": 5}
    assert "stream" not in event.data


@pytest.mark.parametrize("length", ["short", "a good deal longer than the first one was " * 9])
def test_a_rewritten_file_is_read_from_its_start(any_log, length):
    any_log.user("the first version of it")
    reader = LogReader(any_log.path)
    texts(reader)
    Log(any_log.root, version=any_log.version, compressed=any_log.compressed).user(length)
    assert reader.rewound()
    assert texts(reader) == [length]
    assert not reader.rewound()


def test_a_replace_spans_positions_and_not_numbers(any_log):
    any_log.user("one")
    kept = any_log.user("two")
    any_log.compact("first", keep=1)
    last = any_log.user("three")
    any_log.compact("second", keep=1)
    surface = Surface()
    shadowed = [seqs for event in LogReader(any_log.path).read_new() if (seqs := surface.apply(event))]
    assert shadowed[1][0] > shadowed[1][1] == kept
    assert surface.seqs == any_log.surface
    assert surface.seqs[1:] == [last]


def test_a_fork_names_its_parent_in_every_format(any_log):
    any_log.user("one")
    header = read_header(any_log.fork("child").path)
    assert (header.id, header.parent, header.is_seeded, header.cwd) == ("child", "s1", True, "/project")


def test_the_oldest_names_and_shapes_are_read_as_todays(root):
    log = Log(root, version=0)
    log.event("steering/message", {"turn": 1, "message": {"content": text_blocks("steer")}}, surface=True)
    log.event("tool/result", {"callId": "c", "content": text_blocks("bare"), "isError": False}, surface=True)
    log.event("compact/summary", {"summary": text_blocks("gist")})
    events = [(type(item).__name__, item.text) for item in LogReader(log.path).read_items()]
    assert events == [("UserMessage", "steer"), ("ToolResult", "bare"), ("Summary", "gist")]


def test_a_plain_file_saved_by_an_editor_reads_the_same(root):
    log = Log(root, compressed=False)
    log.user("one")
    log.user("two")
    log.path.write_bytes(b"\xef\xbb\xbf" + log.path.read_bytes().rstrip().replace(b"\n", b"\r\n\r\n"))
    reader = LogReader(log.path)
    assert (texts(reader), reader.warnings) == (["one", "two"], [])


def test_a_newer_format_is_refused_and_not_guessed_at(root):
    with pytest.raises(Refusal, match=r"format v5.*Upgrade"):
        LogReader(Log(root, version=5).path)


@pytest.mark.parametrize("content", [b"", b"hello\n", b'{"type":"turn/start","id":"a","version":4}\n'])
def test_a_file_without_a_header_is_refused(any_log, content):
    any_log.path.write_bytes(any_log.frame(content))
    with pytest.raises(Refusal, match="does not start with a session header"):
        read_header(any_log.path)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ('{"a": [1, {"b": "x\\ny"}], "c": null}', "tool\na:\n1\nb: x\ny\nc: null"),
        ('{"a": "\\u8d85\\ud83d"}', "tool\na: 超\ufffd"),
        ('{"cut off', 'tool\n{"cut off'),
        ("[" * 100_000, "tool\n" + "[" * 100_000),
    ],
    ids=["nested", "escaped", "not json", "too deep"],
)
def test_arguments_are_decoded_or_else_kept_as_written(arguments, text):
    assert call_text("tool", arguments) == text
