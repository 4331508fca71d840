"""Fit the estimate's weights to DeepSeek's V4 tokenizer, or measure them. Needs numpy and scipy to fit.

    python -m tests.tokens.fit_weights fit FOLDER       rewrites dsh_hooks/tokens/weights.py
    python -m tests.tokens.fit_weights measure FOLDER   prints the error for each kind of text

FOLDER holds a subfolder for each kind, with UTF-8 samples of about 4,000 characters. Measure on other text than was
fitted. The commonest Han characters are taken from the kinds named `chinese-*`, classical and traditional apart.
"""

import importlib
import json
import re
import sys
import textwrap
from collections import Counter
from itertools import accumulate
from pathlib import Path

from dsh_hooks.measure.tokens import estimator, weights
from tests.support.corpus import VOCABULARY, true_count, true_ids

COMMON = 500
PULL = 0.2
"""How hard a price is held to what its own pair was seen to cost. With no pull, prices also stand in for each other."""
USUAL_EXTRAS = [0.3, 1.0, 0.5, 0.5]

MODULE = '''"""Prices in hundredths of a token. Written by tests/hooks/measure/tokens/fit_weights.py."""

# fmt: off
PAIR_PRICES = bytes([
{rows}
])
# fmt: on
"""A row for each kind of character, and in it a column for the kind that follows, both in the order of `KINDS`."""

EXTRA_PRICES = {extras}
"""For each group of three digits, four-byte character, control character, and Han character that is not common."""

COMMON_HAN = (
{common}
)
"""These mostly join a neighbour in one token, and rarer ones mostly do not."""
'''


def write(prices, common):
    rows = [
        "    " + "".join(f"{price:3}, " for price in prices[16 * row : 16 * row + 16]) + f" # {kind.split(',')[0]}"
        for row, kind in enumerate(estimator.KINDS)
    ]
    lines = [f'    "{line}"' for line in textwrap.wrap(common, 50)]
    text = MODULE.format(rows="\n".join(rows), extras=tuple(prices[256:]), common="\n".join(lines))
    Path(weights.__file__).write_text(text, encoding="utf-8")
    importlib.reload(weights)
    importlib.reload(estimator)


def seen_prices(texts):
    """For each pair of kinds, the mean number of tokens that start in its second character."""
    vocabulary = json.loads(VOCABULARY.read_bytes())
    sizes = {id: len(token) for token, id in vocabulary["model"]["vocab"].items()}
    sizes |= {token["id"]: len(token["content"].encode()) for token in vocabulary["added_tokens"]}
    tokens, times = Counter(), Counter()
    for text in texts:
        packed, _ = estimator.features(text)
        pairs = bytearray(len(packed))
        pairs[::2], pairs[1::2] = packed[: (len(packed) + 1) // 2], packed[(len(packed) + 1) // 2 :]
        of_byte = [pair for pair, character in zip(pairs, text, strict=True) for _ in character.encode()]
        times.update(pairs)
        tokens.update(of_byte[start] for start in accumulate((sizes[id] for id in true_ids(text)[:-1]), initial=0))
    return [(tokens[pair] + 1) / (times[pair] + 1) for pair in range(256)]


def fit(samples):
    """Least squares on the relative error, with a little more weight on each sample of a small kind."""
    import numpy
    from scipy.optimize import lsq_linear

    modern = [kind for kind in samples if re.match("chinese-(?!classical|traditional)", kind)]
    han = Counter(re.findall("[一-龥]", "".join(text for kind in modern for text in samples[kind])))
    common = "".join(sorted(character for character, _ in han.most_common(COMMON)))
    usual = seen_prices(text for texts in samples.values() for text in texts) + USUAL_EXTRAS
    write([0] * len(usual), common)
    rows, targets = list(PULL * numpy.eye(len(usual))), [PULL * price for price in usual]
    for texts in samples.values():
        weight = (100 / len(texts)) ** 0.25
        for text in texts:
            pairs, extras = estimator.features(text)
            rows.append(numpy.r_[numpy.bincount(list(pairs), minlength=256), extras] * weight / true_count(text))
            targets.append(weight)
    prices = lsq_linear(numpy.array(rows), targets, bounds=(0.01, 2.55), method="bvls").x
    write([round(price * 100) for price in prices], common)


def measure(samples):
    print(f"{'kind':22}{'samples':>8}{'total':>8}{'median':>8}{'90th':>8}{'worst':>8}{'chars/4':>9}")
    for kind, texts in samples.items():
        errors = sorted(abs(estimator.estimate(text) / true_count(text) - 1) for text in texts)
        true = sum(map(true_count, texts))
        print(
            f"{kind:22}{len(texts):8}{sum(map(estimator.estimate, texts)) / true - 1:+8.1%}"
            + "".join(f"{errors[round(share * (len(errors) - 1))]:8.1%}" for share in (0.5, 0.9, 1))
            + f"{sum(map(len, texts)) / 4 / true - 1:+9.0%}"
        )


if __name__ == "__main__":
    action, folder = sys.argv[1:]
    kinds = sorted(Path(folder).iterdir())
    {"fit": fit, "measure": measure}[action](
        {kind.name: [path.read_bytes().decode() for path in sorted(kind.iterdir())] for kind in kinds}
    )
