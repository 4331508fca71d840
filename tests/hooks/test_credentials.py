"""Masking of made-up credentials, in a text and in the commands."""

import random
import subprocess
import sys
import uuid
from string import ascii_letters, ascii_uppercase, digits

import pytest

from dsh_hooks.credentials import mask, mask_cut_end
from tests.support.commands import run_command
from tests.support.logs import Log

chance = random.Random(7)


def made_up(length, letters=ascii_letters + digits):
    return "".join(chance.choices(letters, k=length))


def deepseek_key():
    return "sk-" + made_up(32, "0123456789abcdef")


KINDS = {
    "deepseek-api-key": deepseek_key,
    "openai-api-key": lambda: f"sk-proj-{made_up(74)}T3BlbkFJ{made_up(74)}",
    "anthropic-api-key": lambda: f"sk-ant-api03-{made_up(93)}AA",
    "github-pat": lambda: f"ghp_{made_up(36)}",
    "github-fine-grained-pat": lambda: f"github_pat_{made_up(22)}_{made_up(59)}",
}
SENTENCES = [
    "{}",
    "Use {}, and never push.",
    "It is {}.",
    "密钥是{}不要提交。",
    'KEY="{}"\r\n',
    "(**{}**)",
    "a\\n{}\\n",
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_key_is_named_and_the_words_around_it_stay(kind, sentence):
    for _ in range(30):
        assert mask(sentence.format(KINDS[kind]())) == sentence.format(f"[masked: {kind}]")


def test_a_pair_of_aws_keys():
    pair = f"aws_access_key_id = AKIA{made_up(16, ascii_uppercase + '234567')}\naws_secret_access_key = {made_up(40)}\n"
    assert mask(pair) == (
        "aws_access_key_id = [masked: aws-access-token]\naws_secret_access_key = [masked: aws-secret-access-key]\n"
    )


def test_a_password_in_a_url():
    sentence = "数据库是postgres://bob:{}@db.corp.net/shop，别改。"
    assert mask(sentence.format("hunter22x")) == sentence.format("[masked: generic-credential-uri]")


def test_a_private_key_keeps_its_line_numbers():
    def numbered(body):
        lines = ["-----BEGIN RSA PRIVATE KEY-----", *body, "-----END RSA PRIVATE KEY-----"]
        return "\n".join(f"{number}: {line}" for number, line in enumerate(lines, 1))

    assert mask(numbered([made_up(64), made_up(64), "q7Zx=="])) == numbered(["[masked: private-key]"] * 3)


def test_hashes_ids_and_code_stay():
    lines = [f"commit {made_up(40, '0123456789abcdef')}", str(uuid.UUID(int=chance.getrandbits(128)))]
    lines += [
        f'"integrity": "sha512-{made_up(86)}=="',
        f"toolu_01{made_up(22)}",
        "ta" + deepseek_key(),
        "key = os.environ['DEEPSEEK_API_KEY']",
    ]
    lines += ["git clone ssh://git@host:22/repo", 'url = f"postgres://{user}:{password}@db/shop"', "\ud800"]
    assert mask("\n".join(lines)) == "\n".join(lines)


def test_a_title_that_was_cut_inside_a_credential():
    assert mask_cut_end("用这个sk-4f9a1c77e0b2d") == "用这个[masked: possible credential]"
    assert mask_cut_end("Use postgres://bob:hunt") == "Use postgres://[masked: possible credential]"
    for title in ("Revert 4f9a1c77e0b2d9", "Open http://localhost:8080", "Fix internationalization"):
        assert mask_cut_end(title) == title


def test_ordinary_text_does_not_load_the_rules():
    code = (
        "import sys, dsh_hooks.credentials as c; c.mask('TestInit_FallsBackToStderr ' + 'a1' * 20); print(*sys.modules)"
    )
    assert "kingfisher" not in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("command", [("brief",), ("handoff", "Go on."), ("export", "--full"), ("report",), ("status",)])
def test_a_command_masks_unless_told_not_to_and_never_shows_what_is_forgotten(tmp_path, capsys, command):
    key, log = deepseek_key(), Log(tmp_path / "sessions", "s1")
    log.user(f"Zebrafinch has {key}. Never push to main.")
    log.event("session/title", {"title": f"Zebrafinch has {key[:22]}"})
    for padding in range(0, 400, 20):  # wherever a line is cut, some key lies across the cut
        log.tool("bash", {"command": f"echo {'a' * padding} {key}"}, f"{'b' * padding} {key}")
    assert run_command(capsys, tmp_path, "pin", "s1", f"The key is {key}").status == 0
    assert run_command(capsys, tmp_path, "forget", "s1", "Zebrafinch", "--yes").status == 0

    def shown(*options):
        out = ["--out", tmp_path / "page.html"] if command == ("report",) else []
        ran = run_command(capsys, tmp_path, command[0], "s1", *command[1:], *out, *options)
        assert ran.status == 0
        return out[1].read_text("utf-8") if out else ran.out

    masked, unmasked = shown(), shown("--unmasked")
    assert key[:8] not in masked and "masked: deepseek-api-key" in masked
    assert key in unmasked and "Zebrafinch" not in masked + unmasked
