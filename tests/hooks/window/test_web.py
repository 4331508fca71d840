"""The routes, `/window` and hot reload, on the real `dsh web`."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dsh_hooks.cli import main
from dsh_hooks.setup import install, uninstall
from dsh_realms.testing import DshError
from dsh_realms.testing.model import Reply, ScriptedModel
from dsh_realms.testing.web import WebDsh
from tests.support.windows import TWO_MODELS, children, sent, until

API = "/dsh-window/api"
SMALL = {"provider": "deepseek-official", "model": "small"}

PROBE = """
export const inject = ['llm', 'webServer']
export function apply(ctx) {
  const wrapped = () => Object.hasOwn(ctx.llm[Symbol.for('cordis.original')], 'prepareCall')
  const handler = (_, response) => response.end(JSON.stringify(wrapped()))
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/probe', handler }))
  // As an SDK client's cap does, this is proposed once and then carried from one request to the next.
  ctx.on('agent/request', async ({ agent }, next) => {
    const config = await next()
    const first = agent.session.id.startsWith('capped') && !agent.session.requestHeader()
    return first ? { ...config, maxTokens: 100000 } : config
  })
}
"""


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("window")
    install(folder / "home", config={"presets": ["64K", "160K", "300K", "2M"]})
    with WebDsh(folder / "home", folder / "work", ScriptedModel(), rows=[TWO_MODELS]) as running:
        yield running


def state(web, session, query=""):
    return web.http("GET", f"{API}/state?sessionId={session}{query}").json()


def choose(web, session, window, **more):
    return web.http("POST", f"{API}/set", {"sessionId": session, "window": window, **more})


def test_the_state_gives_dshs_rule_by_default_and_the_chosen_window_after_a_choice(web):
    session = web.create_session()
    official = {"mode": "official", "ratio": 0.8, "headroom": 65_536, "reserved": 256_000, "threshold": 678_464}
    assert state(web, session) == {
        "ok": True,
        "sessionId": session,
        "base": 1_000_000,
        "override": None,
        "effective": 1_000_000,
        "presets": [163_840, 307_200],
        "compaction": official,
        "labels": {"1000000": "1M", "163840": "160K", "307200": "300K"},
        "refused": None,
    }
    narrowed = choose(web, session, 307_200).json()
    assert narrowed == state(web, session)
    assert (narrowed["override"], narrowed["effective"]) == (307_200, 307_200)
    assert narrowed["compaction"] == {
        "mode": "window",
        "ratio": 1,
        "headroom": 0,
        "reserved": 76_800,
        "threshold": 307_200,
    }
    wide = choose(web, session, 950_000).json()["compaction"]
    assert (wide["mode"], wide["threshold"]) == ("official", 1_000_000 - 237_500 - 65_536)
    assert choose(web, session, 1_000_000).json()["compaction"] == official


def test_a_window_can_be_set_before_its_session_exists(web):
    assert choose(web, "not-yet", 307_200).status == 200
    web.run("go", web.create_session(session="not-yet"))
    assert sent(web, "not-yet") == (307_200, 76_800)


def test_a_running_step_keeps_its_window(web):
    session, asked, chosen = web.create_session(), threading.Event(), threading.Event()

    def overflow_once_chosen(request):
        asked.set()
        assert chosen.wait(60)
        return Reply(overflow=True)

    web.model.queue("long " * 4000, overflow_once_chosen, session=session)
    web.run("first", session)
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(web.run, "second", session)
        assert asked.wait(60)
        choose(web, session, 307_200)
        chosen.set()
        assert turn.result().reason == "completed"
    web.run("third", session)
    assert [step.max_tokens for step in web.model.steps(session)] == [256_000, 256_000, 256_000, 76_800]


def test_the_command_sets_shows_and_clears(web):
    session = web.create_session("minimal")
    assert "Window: 1M (1,000,000), the model's default." in web.command("/window", session)
    assert "Compacts at 307,200, the chosen window." in web.command("/window  300k ", session)
    with pytest.raises(DshError, match=r"allowed range: 128K \(131,072\) to 1M \(1,000,000\)"):
        web.command("/window 64K", session)
    web.run("go", session)
    assert sent(web, session) == (307_200, 76_800)
    assert "Window: 300K (307,200)" in web.command("/window", session)
    assert "Compacts at 678,464, by DSH's own rule." in web.command("/window Default", session)
    web.run("go on", session)
    assert sent(web, session) == (1_000_000, 256_000)


def test_the_latest_wish_wins_between_a_flag_and_a_command(web):
    session = web.create_session()
    main(["--home", str(web.home), "window", session, "160K"])
    web.command("/window 300K", session)
    web.run("go", session)
    assert sent(web, session)[0] == 307_200
    main(["--home", str(web.home), "window", session, "160K"])
    assert state(web, session)["override"] == 163_840


def test_a_refused_flag_shows_in_the_state_until_the_next_choice(web):
    session = web.create_session()
    main(["--home", str(web.home), "window", session, "2M"])
    assert "allowed range" in state(web, session)["refused"]
    assert "was refused" in web.command("/window", session)
    assert choose(web, session, None).json()["refused"] is None


def test_the_smaller_window_holds_for_a_named_model(web):
    session = web.create_session()
    choose(web, session, 307_200)
    small = state(web, session, "&provider=deepseek-official&model=small")
    assert [small[key] for key in ("base", "override", "effective", "presets")] == [
        200_000,
        307_200,
        200_000,
        [163_840],
    ]
    assert choose(web, session, 307_200, **SMALL).status == 400
    assert state(web, session, "&provider=nobody&model=nothing")["base"] is None


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"[" * 30_000,
        b"\xff\xfe",
        b'{"sessionId": "s", "window": 307200}' + b" " * 65_536,
        {"window": 307_200},
        {"sessionId": "", "window": 307_200},
        {"sessionId": "s" * 300, "window": 307_200},
        {"sessionId": "s", "size": 307_200},
        *({"sessionId": "s", "window": each} for each in (0, -1, 131_071, 1_000_001, 307_200.5, True, "", [], 10**30)),
    ],
    ids=lambda body: repr(body)[:50],
)
def test_a_bad_body_gets_400_with_a_cause(web, body):
    response = web.http("POST", f"{API}/set", body)
    assert (response.status, response.json()["ok"]) == (400, False)
    assert response.json()["error"] and " failed: " not in response.json()["error"]
    assert state(web, "s")["override"] is None


@pytest.mark.parametrize(
    ("method", "name", "allowed"), [("POST", "state", "GET"), ("GET", "set", "POST"), ("DELETE", "health", "GET")]
)
def test_a_wrong_method_gets_405(web, method, name, allowed):
    response = web.http(method, f"{API}/{name}")
    assert (response.status, response.headers["Allow"]) == (405, allowed)


def test_a_local_program_needs_no_login(web):
    assert web.http("POST", f"{API}/set", {"sessionId": "local", "window": 307_200}, login=False).status == 200


@pytest.mark.parametrize("login", [False, True])
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.test", "Origin": "http://example.test"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_another_site_gets_403(web, headers, login):
    body = {"sessionId": "foreign", "window": 307_200}
    for method, path, data in [("POST", "set", body), ("GET", "state?sessionId=x", None), ("GET", "health", None)]:
        assert web.http(method, f"{API}/{path}", data, login=login, headers=headers).status == 403
    assert state(web, "foreign")["override"] is None


def test_reloads_keep_windows_with_one_wrapper_and_one_child_and_uninstalling_restores_the_host(tmp_path):
    home, probe = tmp_path / "home", tmp_path / "probe.mjs"
    probe.write_text(PROBE)
    install(home)
    with WebDsh(home, tmp_path / "work", ScriptedModel(), rows=[{"insert": [{"id": "probe", "name": probe}]}]) as web:
        names = [web.create_session(session=name) for name in ("narrow", "capped-narrow", "stock", "capped-stock")]
        stock = [(1_000_000, 256_000), (1_000_000, 100_000)] * 2

        def round_of_turns():
            for name in names:
                web.run("go", name)
            return [sent(web, name) for name in names]

        def health():
            response = web.http("GET", f"{API}/health")
            return response.json() if response.status == 200 else {}

        def call_settings(name):
            header = [each["data"]["header"] for each in web.events(name) if each["type"] == "request/header"][-1]
            return header["config"], header.get("adapterDefaults")

        def reload(ratio, **more):
            (old,) = children(web) or [None]
            install(home, config={"completionRatio": ratio, **more})
            until(lambda: health().get("settings", {}).get("completionRatio") == ratio, "the reload")
            assert old not in children(web) and len(children(web)) == 1

        for name in names[:2]:
            choose(web, name, 307_200)
        assert round_of_turns() == [(307_200, 76_800)] * 2 + stock[2:]
        for ratio, cap in (0.125, 38_400), (0.3, 92_160):
            reload(ratio)
            assert round_of_turns() == [(307_200, cap)] * 2 + stock[2:]
        assert health()["sessions"] == 2
        assert health()["diagnostics"] == {"prepareCall": 1, "maxTokensRestores": 1, "narrowedCalls": 2}

        install(home, config={"enabled": False})
        until(lambda: web.http("GET", f"{API}/health").status == 404 and not children(web), "the switch")
        until(lambda: round_of_turns() == stock, "the default")
        reload(0.25, enabled=True)
        assert round_of_turns() == [(307_200, 76_800)] * 2 + stock[2:]

        assert web.http("GET", "/probe").json() is True
        uninstall(home)
        until(lambda: web.http("GET", "/probe").json() is False and not children(web), "the unload")
        assert round_of_turns() == stock
        assert [call_settings(name) for name in names[:2]] == [call_settings(name) for name in names[2:]]


def test_windows_lapse_when_their_hook_is_turned_off(tmp_path):
    home = tmp_path / "home"
    install(home)
    with WebDsh(home, tmp_path / "work", ScriptedModel()) as web:
        session = web.create_session()
        choose(web, session, 307_200)
        (home / "context-budget" / "config.toml").write_text("[hooks.window]\nenabled = false\n")
        (child,) = children(web)
        child.kill()
        web.wait_for_log("Python is running again")
        web.run("go", session)
        assert sent(web, session) == (1_000_000, 256_000)
        assert web.http("GET", f"{API}/health").status == 404


def test_the_manual_shows_the_real_answers(web):
    manual = (Path(__file__).parents[3] / "docs" / "window.md").read_text(encoding="utf-8")
    example = json.loads(manual.partition("```json")[2].partition("```")[0])
    real = choose(web, "main", "300K").json()
    assert real.keys() == example.keys()
    assert all(real[key] == example[key] for key in example.keys() - {"presets", "labels"})
    for size in "full", "900K", "300K", "128K":
        rule = choose(web, "main", size).json()["compaction"]
        assert f"{size} | {rule['reserved']:,} | {rule['threshold']:,} |" in manual.replace("`", "")
