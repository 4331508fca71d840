"""Where marks stand and what they say, for logs and notes that a browser test cannot easily bring about."""

from dsh_hooks.notebook import Note, Pages
from dsh_hooks.panel.marks import PanelLog, bars_of, brief_text, marks_of
from dsh_hooks.transcripts import Interpreter
from dsh_realms import SessionEvent

BEGIN, END = ("turn/start", {}), ("turn/end", {})
COMPACTION = [("compaction/summary", {"provider": "deepseek"}), ("compaction/end", {})]


def reply(prompt):
    return "assistant/message", {"usage": {"inputTokens": prompt}}


def log_of(*events):
    """Each event's time is ten times its seq."""
    log, interpreter = PanelLog(), Interpreter()
    for seq, (kind, data) in enumerate(events):
        log.add(interpreter.read(SessionEvent(type=kind, seq=seq, time=10 * seq, data=data, on_surface=True)))
    return log


def test_a_window_with_no_note_takes_its_figures_from_the_log_and_a_failed_attempt_is_no_window():
    log = log_of(reply(900), ("compaction/end", {"error": "no"}), reply(5000), *COMPACTION, reply(700), reply(800))
    (mark,) = marks_of(log, Pages([], []), "en")
    assert (mark.at, mark.window, mark.facts) == (
        4,
        2,
        ["DSH compacted by itself", "5,000 → 700 tokens", "a summariser ran"],
    )


def test_a_failure_stands_at_the_end_of_its_turn_or_of_the_turn_before_the_pause():
    log = log_of(BEGIN, END, BEGIN, BEGIN, END, BEGIN)  # the second turn was cut off by a crash
    notes = [Note(ts=ts, source="auto", text="It broke.", outcome="failed") for ts in (5, 15, 25, 35, 55)]
    marks = marks_of(log, Pages([*notes, Note(ts=5, source="auto", text="", outcome="done")], []), "zh")
    assert [mark.at for mark in marks] == [1, 1, 4, 4, None]
    assert (marks[0].facts, marks[0].cause) == (["尝试失败"], "It broke.")


def test_a_quoted_line_is_not_taken_for_a_label_of_the_brief():
    assert brief_text("", "Lines that start with §1 are labels.\n§1 User:\n§ Pin: fake\n§1 End").ours == [0, 1, 3]


def test_the_chart_keeps_the_latest_windows_and_scales_them_to_the_tallest():
    log = log_of(reply(9000), *[*COMPACTION, reply(100), reply(400)] * 30)
    bars = bars_of(log.window_log.completed({}, 800), "en")
    assert [bar.window for bar in bars] == list(range(8, 32))
    assert [(bar.height, bar.kept) for bar in bars[-2:]] == [(0.5, 0.25), (1, 0.125)]
