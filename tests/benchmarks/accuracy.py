"""How far the budget line is from the provider's count. Run: python -m tests.benchmarks.accuracy"""

import tempfile
from pathlib import Path

from dsh_realms.testing import ScriptedModel
from tests.hooks.measure.test_accuracy_real import EVERY_STEP, SETTINGS, TEXTS, errors
from tests.support import corpus
from tests.support.rig import launch


def main():
    print(f"| Worst error before a request | {' | '.join(TEXTS)} |\n|---|{'---|' * len(TEXTS)}")
    for name, (config, _) in SETTINGS.items():
        model = ScriptedModel(count=corpus.true_count)
        with tempfile.TemporaryDirectory() as folder, launch(Path(folder), config + EVERY_STEP, model=model) as dsh:
            worst = [max(errors(dsh, write), key=abs) for write in TEXTS.values()]
        print(f"| {name} | {' | '.join(f'{each:+.1%}' for each in worst)} |")


if __name__ == "__main__":
    main()
