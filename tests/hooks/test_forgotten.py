"""The record of forgotten texts finds them again without holding them."""

import base64
import json
import random

import pytest

from dsh_hooks.forgotten import BLANK, Forgotten, records_folder
from dsh_realms import Refusal


def test_it_blanks_what_a_plain_replace_would():
    chance = random.Random(1)
    for _ in range(300):
        secret = "<" + "".join(chance.choices("aeim密码🔑", k=chance.randint(2, 12))) + ">"
        text = "".join(chance.choices([secret, secret[:-1], secret[1:], "a", "密", " "], k=20))
        assert Forgotten.from_texts([secret]).blank(text) == text.replace(secret, BLANK)


def test_other_spellings_go_too():
    secret = 'Müller said "C:\\keys"\nand left'
    quoted = json.dumps(secret, ensure_ascii=False)[1:-1]
    spellings = [secret.upper(), secret.replace("\n", "\r\n"), secret.replace("\n", " "), quoted]
    spellings += [
        secret.replace("ü", "u\u0308"),
        json.dumps(secret)[1:-1],
        json.dumps(quoted, ensure_ascii=False)[1:-1],
    ]
    assert {Forgotten.from_texts([secret]).blank(f"({each})") for each in spellings} == {f"({BLANK})"}


def test_overlapping_texts_leave_no_rest_and_a_blank_is_not_blanked_again():
    forgotten = Forgotten.from_texts(["abcdef", "defghi", "gotten"])
    assert forgotten.blank(forgotten.blank("1 abcdefghi 2")) == f"1 {BLANK} 2"


def test_an_event_keeps_its_structure_and_its_arguments_stay_json():
    arguments = '{"pin": 7391, "7391": "\\u0074ext", "id": "bash"}'
    data = {"content": [{"type": "text", "text": "a text"}, {"id": "c7391", "name": "bash", "arguments": arguments}]}
    said, called = Forgotten.from_texts(["text", "7391", "bash"]).blank_data(data)["content"]
    assert said == {"type": "text", "text": f"a {BLANK}"} and (called["id"], called["name"]) == ("c7391", "bash")
    assert json.loads(called["arguments"]) == {"pin": BLANK, BLANK: BLANK, "id": BLANK}


def test_the_record_adds_up_and_holds_no_text(tmp_path):
    assert not Forgotten.of(tmp_path, ["one"])
    stamps = set()
    for secret in ("harbour-7391", "quay-2208"):
        Forgotten.from_texts([secret]).save(tmp_path, "one")
        stamps.add(Forgotten.of(tmp_path, ["one"]).stamp)
    assert Forgotten.of(tmp_path, ["fork", "one"]).blank("harbour-7391, quay-2208") == f"{BLANK}, {BLANK}"
    assert len(stamps) == 2 and not Forgotten.of(tmp_path, ["other"])
    record = (records_folder(tmp_path) / "one.json").read_bytes()
    assert b"harbour" not in record and base64.b64encode(b"harbou") not in record


def test_a_damaged_record_is_refused_and_not_taken_for_empty(tmp_path):
    Forgotten.from_texts(["harbour-7391"]).save(tmp_path, "one")
    (records_folder(tmp_path) / "one.json").write_text("{")
    with pytest.raises(Refusal, match=r"one\.json is damaged"):
        Forgotten.of(tmp_path, ["one"])
