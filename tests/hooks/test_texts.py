import importlib
import pkgutil
import re
from string import Formatter

import dsh_hooks
from dsh_realms import Text


def test_each_text_has_the_same_blanks_in_both_languages():
    modules = [
        each.name for each in pkgutil.walk_packages(dsh_hooks.__path__, "dsh_hooks.") if each.name.endswith("texts")
    ]
    values = [
        value
        for name in [*modules, "dsh_realms.config.texts", "dsh_realms.core.texts"]
        for value in vars(importlib.import_module(name)).values()
    ]
    values += [each for value in values if isinstance(value, dict) for each in value.values()]
    texts = [value for value in values if isinstance(value, Text)]
    assert len(texts) > 100
    for text in texts:
        english, chinese = ({name for _, name, _, _ in Formatter().parse(each) if name} for each in text)
        assert english == chinese, text
        assert re.search("[\u4e00-\u9fff（：，]", text.zh) or not re.search(r"[a-z]{4} [a-z]{2}", text.zh), text
