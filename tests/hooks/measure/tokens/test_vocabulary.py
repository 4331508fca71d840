import json
import random

import pytest
from tokenizers import Tokenizer

from dsh_base.errors import Refusal
from dsh_hooks.measure.tokens import vocabulary
from tests.support import corpus

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
SPLIT = {"type": "Split", "pattern": {"Regex": r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+"}, "behavior": "Isolated"}
SPLIT |= {"invert": False}
BITS = [*"ab Z09\n\r\t.,'\"_-{}<>|中文龥龦かナ・ー，。é\u0301Я😀\u200b\xa0\x00\x1b½٣", "  ", "the", "1234", "'s"]


def in_sequence(*splits):
    return {"type": "Sequence", "pretokenizers": [*splits, BYTE_LEVEL | {"use_regex": False}]}


def jumbles(count):
    rng = random.Random(3)
    return ["".join(rng.choices(BITS, k=rng.randint(1, 30))) for _ in range(count)]


@pytest.fixture(scope="module")
def count():
    return vocabulary.load(corpus.VOCABULARY)


@pytest.fixture(scope="module")
def small():
    """DeepSeek's first merges, as a byte-level file with the usual pattern."""
    file = json.loads(corpus.VOCABULARY.read_bytes())
    file["model"]["merges"] = file["model"]["merges"][:3000]
    file["model"]["vocab"] = {token: id for token, id in file["model"]["vocab"].items() if id < 3259}
    return file | {"added_tokens": [], "normalizer": None, "pre_tokenizer": BYTE_LEVEL}


def save(folder, file, encoding="utf-8"):
    path = folder / "tokenizer.json"
    path.write_text(json.dumps(file, ensure_ascii=False), encoding=encoding)
    return path


@pytest.mark.parametrize("write", [corpus.chinese, corpus.english, corpus.code, corpus.json_text])
def test_long_text_counts_exactly_as_in_tokenizers(count, write):
    text = write(60_000, 2)
    assert count(text) == corpus.true_count(text)


def test_jumbled_scripts_count_exactly_as_in_tokenizers(count):
    assert [text for text in ["", *jumbles(3000)] if count(text) != corpus.true_count(text)] == []


@pytest.mark.parametrize("pre_tokenizer", [BYTE_LEVEL, in_sequence(SPLIT)])
def test_a_file_with_one_pattern_counts_exactly_as_in_tokenizers(tmp_path, small, pre_tokenizer):
    path = save(tmp_path, small | {"pre_tokenizer": pre_tokenizer})
    ours, theirs = vocabulary.load(path), Tokenizer.from_file(str(path)).compile()
    texts = [corpus.english(40_000), corpus.code(3000), *jumbles(500)]
    assert list(map(ours, texts)) == [len(theirs.encode(text, add_special_tokens=False)) for text in texts]


def test_merges_as_pairs_and_a_byte_order_mark_change_nothing(tmp_path, small):
    text = corpus.english(2000)
    plain = vocabulary.load(save(tmp_path, small))(text)
    model = small["model"] | {"merges": [merge.split(" ") for merge in small["model"]["merges"]]}
    assert vocabulary.load(save(tmp_path, small | {"model": model}, "utf-8-sig"))(text) == plain


def test_the_spelling_of_a_special_token_is_text(count):
    assert corpus.true_count("<｜end▁of▁sentence｜>") == 1 < count("<｜end▁of▁sentence｜>")


def test_a_lone_surrogate_counts_as_a_replacement_character(count):
    assert count("cut \ud83d here") == corpus.true_count("cut \ufffd here")


@pytest.mark.parametrize("character", "a \n=中")
def test_a_megabyte_of_one_character_is_counted(count, character):
    assert count(character * 2**20) == 1024 * corpus.true_count(character * 1024)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": {"type": "WordPiece", "vocab": {}}}, "WordPiece"),
        ({"normalizer": {"type": "Lowercase"}}, "Lowercase"),
        ({"pre_tokenizer": {"type": "Metaspace"}}, "not byte-level"),
        ({"pre_tokenizer": None}, "not byte-level"),
        ({"pre_tokenizer": in_sequence(SPLIT, SPLIT)}, "2 patterns"),
        ({"pre_tokenizer": in_sequence(SPLIT | {"behavior": "Removed"})}, "more than split"),
        ({"pre_tokenizer": in_sequence(SPLIT | {"pattern": {"Regex": "(a"}})}, "(?i)parenthes"),
        ({"model": {"merges": ["中 文"]}}, "not spelt in bytes"),
    ],
)
def test_a_file_that_would_be_miscounted_is_refused_with_the_cause(tmp_path, small, change, cause):
    with pytest.raises(Refusal, match=cause):
        vocabulary.load(save(tmp_path, small | change))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!doctype html>", "JSON is malformed"),
        (b'{"tokenizer_class": "LlamaTokenizerFast"}', "missing required field `model`"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b" " * (2**20 + 1), "larger than 1 MB"),
    ],
    ids=["web page", "tokenizer_config.json", "pointer", "oversized"],
)
def test_another_kind_of_file_is_refused_with_the_cause(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(vocabulary, "MAX_FILE_BYTES", 2**20)
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        vocabulary.load(tmp_path / "file")


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match=r"absent\.json cannot be read"):
        vocabulary.load(tmp_path / "absent.json")
