"""What ranked search finds, and in which order."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dsh_hooks.history.ranked.scoring import MAX_RANKED
from tests.support import corpus
from tests.support.logs import Log

TEXTS = {
    "pool": "We doubled the pool size of the orders database.",
    "callback": "支付回调的超时改成了三十秒",
    "profile": "loadUserProfile failed in api/users.py",
    "gateway": "the timeout of the payments gateway",
    "name": "MAX_RETRY_COUNT is read by HTTPServer",
    "café": "Ｗide letters in the Café",
}


@pytest.fixture
def ranked(find):
    """The seqs of the ranked hits, the best first."""
    return lambda log, query, **options: [hit.entry.seq for hit in find(log, query, match="ranked", **options).hits]


def pad(log):
    """Keep the messages before and after from being neighbours."""
    for write in (log.assistant, log.user, log.assistant, log.user):
        write("Nothing here.")


def apart(log, *texts):
    return [(log.user(text), pad(log))[0] for text in texts]


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("database pool", "pool"),
        ("how big is the pool for orders", "pool"),
        ("doubling", "pool"),
        ("数据库", "pool"),
        ("回调 超时", "callback"),
        ("支付为什么超时", "callback"),
        ("user profile", "profile"),
        ("users.py failure", "profile"),
        ("load_user_profile", "profile"),
        ("LOADUSERPROFILE", "profile"),
        ("src/api/users.py", "profile"),
        ("gateway timeout", "gateway"),
        ("gateway deadline", "gateway"),
        ("maxRetryCount", "name"),
        ("http server", "name"),
        ("wide cafe", "café"),
    ],
)
def test_words_are_found_in_any_order_and_form(log, ranked, query, meant):
    seqs = dict(zip(TEXTS, apart(log, *TEXTS.values()), strict=True))
    assert ranked(log, query)[0] == seqs[meant]


@pytest.mark.parametrize("query", ["zebra", "the zebra of it", "斑马", "zebraUserCrossing", "?!"])
def test_common_words_and_a_small_part_of_a_name_make_no_hit(log, ranked, query):
    apart(log, *TEXTS.values())
    assert ranked(log, query) == []


def test_the_word_itself_outranks_its_synonym(log, ranked):
    assert apart(log, "we remove it", "we delete it") == ranked(log, "remove")


def test_a_quoted_phrase_must_stand_whole_unless_it_stands_nowhere(log, ranked):
    whole, scattered = apart(log, "a long text about the connection pool of the service", "pool connection")
    assert ranked(log, '"connection pool"') == ranked(log, "“connection pools”") == [whole]
    assert set(ranked(log, '"pool service connection"')) >= {whole, scattered}


@pytest.mark.parametrize(
    "form",
    [
        '"{}',
        "({} AND",
        "{} NOT pool",
        "-{}",
        "{}*",
        "NEAR({}, 2)",
        "text: {}",
        "^{} OR",
        "[{}]'; --",
        "{}\0",
        "\ud800{}",
    ],
)
def test_the_engines_syntax_is_only_text(log, ranked, form):
    [seq] = apart(log, TEXTS["pool"])
    assert ranked(log, form.format("orders"))[0] == seq


@settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(text=st.text(st.characters(codec="utf-8") | st.sampled_from(list(' "*-()aB超时é')), min_size=1, max_size=30))
def test_any_text_can_be_indexed_and_asked_for(root, find, text):
    log = Log(root)
    log.user(f"{text} heron")
    [hit] = find(log, f"heron {text}", match="ranked").hits
    assert hit.entry.text == f"{text} heron"[hit.offset :]


def test_an_answer_is_found_by_the_words_of_its_question(log, ranked):
    pad(log)
    question = log.user("Which port does staging listen on?")
    for _ in range(5):
        log.tool("bash", {"command": "true"}, "fine")
    answer = log.assistant("8443.")
    log.user("Thanks.")
    assert ranked(log, "staging port")[0] == question
    assert answer in ranked(log, "staging port")


def test_a_result_is_found_by_the_words_of_its_call(log, ranked):
    assert list(log.tool("bash", {"command": "du -sh build/assets"}, "41M")) == ranked(log, "assets du")


def test_of_two_equal_messages_the_one_whose_neighbour_has_the_other_word_comes_first(log, ranked):
    log.user("And the invoices?")
    beside = log.assistant("They are kept for seven years.")
    pad(log)
    [alone] = apart(log, "They are kept for eleven years.")
    order = ranked(log, "invoices years")
    assert order.index(beside) < order.index(alone)


def test_what_was_said_outranks_later_tool_output_that_is_as_relevant(log, ranked):
    [said] = apart(log, "quota exceeded")
    _, printed = log.tool("bash", {}, "quota exceeded")
    assert ranked(log, "exceeded quota")[:2] == [said, printed]


def test_one_line_of_a_long_result_with_all_the_words_outranks_what_merely_follows_the_question(log, ranked):
    line = "outage of the importer, filed as ticket INC-1"
    _, result = log.tool("read", {}, f"{corpus.english(6_000)}\n{line}\n{corpus.english(6_000, 1)}")
    pad(log)
    question = log.user("Which ticket was the importer's outage filed under?")
    call, _ = log.tool("read", {"file_path": "day-3.log"}, "nothing")
    order = ranked(log, "as which ticket was the importer's outage filed")
    assert order[0] == question and order.index(result) < order.index(call)


def test_fifty_results_that_are_nearly_the_same_do_not_fill_the_page(log, ranked):
    [cause] = apart(log, "After a long look at everything: the worker hit a timeout since DNS was down all morning.")
    for number in range(50):
        log.tool("bash", {}, f"worker timeout in run {number}, id {number * 7919:x}")
    assert cause in ranked(log, "timeout worker", limit=5)


def test_the_snippet_is_where_most_words_meet_and_its_offset_is_true(log, find):
    line = "\nThe ibis valves were leaking badly.\n"
    text = f"An ibis. {corpus.chinese(3_000)} A valve. {corpus.english(40_000)}{line}{corpus.english(9_000, 1)} leak"
    log.tool("read", {}, text)
    hit = find(log, "leak valve ibis", match="ranked").hits[0]
    assert hit.parts()[1] == "ibis valves were leaking"
    assert (text[hit.offset :].startswith(hit.entry.text), hit.length) == (True, len(text))


def test_a_hit_has_the_same_label_as_an_exact_one_in_every_format(any_log, find):
    _, result = any_log.tool("bash", {}, "the heron flew")
    any_log.prune(result, "the heron…")
    any_log.compact("a heron left")
    any_log.tool("context_history_search", {"query": "heron"}, "the heron flew")
    any_log.user("heron again")
    exact, by_words = ({hit.entry for hit in find(any_log, "heron", match=way).hits} for way in ("exact", "ranked"))
    assert exact == by_words
    assert {entry.state for entry in exact} == {"shadowed", "log-only", "current"}


def test_sessions_are_ranked_together_and_a_forks_inheritance_counts_once(log, find):
    apart(log, "heron and ibis")
    child = log.fork("child")
    child.user("heron")
    hits = [hit for hit in find([child, log], "ibis heron", match="ranked").hits if "heron" in hit.entry.text]
    assert [(hit.session_id, hit.entry.text) for hit in hits] == [("s1", "heron and ibis"), ("child", "heron")]


def test_only_the_best_hundred_are_ranked(log, find):
    for number in range(2 * MAX_RANKED):
        log.user(f"heron {number}")
    found = find(log, "herons", match="ranked", limit=1000)
    assert (len(found.hits), found.total, found.cursor) == (MAX_RANKED, MAX_RANKED, None)
