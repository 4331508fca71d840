"""Where `report` writes. What the page shows is tested in a browser."""


def test_a_report_replaces_an_earlier_one_and_makes_its_folder(tmp_path, log, run):
    out = tmp_path / "my 报告/r.html"
    assert run("report", "s", "--out", out).status == 0
    log.event("session/title", {"title": "A later title"})
    assert str(out) in run("report", "s", "--out", out).out
    assert "A later title" in out.read_text("utf-8")


def test_a_report_is_never_written_over_a_transcript_or_a_folder(tmp_path, log, run):
    before = log.path.read_bytes()
    notes = tmp_path / "context-budget/notes/s1.jsonl"
    for out, cause in ((log.path, "never written to"), (tmp_path, "not a file"), (notes, "among the notes")):
        ran = run("report", "s1", "--out", out)
        assert ran.status == 2 and cause in ran.err
    assert log.path.read_bytes() == before


def test_an_unknown_session_writes_nothing(tmp_path, log, run):
    assert run("report", "other", "--out", tmp_path / "r.html").status == 2
    assert not (tmp_path / "r.html").exists()
