"""Tells from its wording whether a sentence is a standing rule or a one-off request, in English and Chinese.

This only decides what goes first when not everything fits. Many rules have no telltale word ("Docker isn't available
here"), so a sentence counts as one-off only when it shows signs of that, and otherwise outlasts those that do.
"""

import re
from typing import Literal

Reading = Literal["rule", "statement", "doubtful", "one-off"]
"""A "statement" shows no clear sign either way. A "doubtful" one has signs of a one-off, but also of more."""


class _Cues:
    """Patterns to look for in a plain sentence, listed with commas. The English ones match only whole words."""

    def __init__(self, english: str, chinese: str) -> None:
        words, phrases = ("|".join(each.strip() for each in listed.split(",")) for listed in (english, chinese))
        # Each pattern begins with a plain letter, after a space for English, because `re` skips ahead to those quickly.
        self._words = re.compile(rf" (?:{words})\b")
        self._phrases = re.compile(phrases)

    def are_in(self, plain: str) -> bool:
        return bool(self._words.search(plain) or (not plain.isascii() and self._phrases.search(plain)))


_RULE = _Cues(
    r"""never(?<=^ never), always, never(?! [a-z]+(?:[^s]s|ed)\b), do(?<!i do)(?<!we do)(?:n'?t| not),
    must(?:n't)?, shall, avoid, refrain, forbidden, prohibited, banned, mandatory, allowed, off.limits, hands off,
    under no, at all (?:times|costs), whenever, every time, each time, from (?:now|here) on, going forward,
    in (?:the )?future, next time, henceforth, by default, as a rule, in general, conventions?, policy, rules?,
    prefer\w*, rather, instead of, i (?:really )?(?:hate|dislike|like|love),
    do(?:n'?t| not) (?:want|like|use|allow|need), remember, keep in mind, bear in mind, make sure,
    be sure, ensure, be careful, important, stop \w+ing, quit \w+ing, keep \w+ing, no more, no longer, any ?more,
    i (?:said|meant|told you), stick (?:to|with), for the rest of""",
    r"""不要, 不许, 不准, 不得, 不能(?!把), 不可, 不允许, 不用, 不必, 无需,
    别(?<![分特区类级识个告性差错]别)(?![的人名]), 勿, 禁, 必须, 务必, 一定, 千万, 永远, 始终, 总是, 老是, 一律,
    统一, 每次, 每当, 凡是, 以后, 今后, 往后, 下次, 从现在, 默认, 约定, 规定, 规范, 规矩, 规则, 习惯, 原则, 喜欢,
    讨厌, 偏好, 宁可, 宁愿, 尽量, 优先, 避免, 记住, 记得, 切记, 注意, 小心, 确保, 保证, 保持, 重要, 而不是, 说过,
    说错, 说好""",
)
"""Words that lay down a rule, state a preference or correct the model."""

_GENERAL = _Cues(
    r"""every\w*, each, all, any\w*, no, not, nothing, only, should(?:n't)?, ha(?:ve|s) to, needs?, unless, if, when,
    before, after, until, without, use[sd]?, keep, leave, stays?, we, our, here, you, your \w+s, new \w+s,
    at (?:most|least), first(?=\W*$), along with, defaults?, counts? as, belongs?, a(?<=^ a) \w+ \w+ (?:is|means)""",
    r"""所有, 任何, 全部, 每, 都, 只, 仅, 应该, 应当, 要, 得, 如果, 遇到, 之前, 之后, 前先, 的时候,
    时(?<![超小]时)[，要请先], 除非, 不是, 我们, 咱们, 这里, 用(?<![调作引费]用)(?![户到]), 最多, 至少, 接下来,
    你(?![看排刚]), 前(?<![之以目当提眼]前)(?![端面缀台天]), 完(?![成整全善])(?!.*[吗了]), 先.*再""",
)
"""Words that often make a sentence hold beyond one occasion."""

_OCCASION = _Cues(
    r"""today, yesterday, this morning, just now, ticket \W?\w*.?\d+, line \d+, have a look, take a look,
    i'?m (?:seeing|getting), i (?:get|got|see|saw|could), failed, throws, crashe[sd], typo, reported, reproduce,
    walk me, that worked, hmm+, go on, go ahead, continue""",
    r"""看看, 试试, 讲讲, 帮我, 今天, 昨天, 刚才, 这次, 接着, 继续, 下一个, 工单 ?\d, 第 ?\d+ ?行, 挂了, 就报, 不出来,
    少了, 排查, 反馈, 错别字, 可以了""",
)
"""Words that tie a sentence to the moment: reports of a fault, small talk, and asking for one thing now."""

_PERHAPS_OCCASION = _Cues(
    r"now, again, still, next(?! to), last \w+, fails, failing, broken, missing, reports",
    "一下, 现在, 还是, 报错, 异常, 复现, 吧",
)
"""Words that do so less surely, since rules have them too: "We still support Python 3.9"."""

_COURTESY = re.compile(r"^\W*(?:thanks|thank you|ok|okay|great|谢谢|好的)\b\W*(?:(?:and|but) )?")

_TASK = re.compile(
    r"""\W*(?:(?:please|now|then|and|also|next|ok|okay|let's|we\ need\ an?)\W+)*
        (?:add|fix|write|create|make|build|implement|run|rename|move|delete|remove|revert|undo|update|change|bump|split
          |merge|refactor|explain|describe|summari[sz]e|show|list|find|check|look|read|open|try|test|debug|investigate
          |track|profile|draft|review|tackle|do|migration|convert|replace|install|generate|port(?!\ \d)|clean)\b
      | \W*(?:请|再|先|然后)?(?:把|给|将|删|撤销|添加|新增|修|实现|创建|写|跑|运行|解释|总结|检查|查|重构|需要一个)""",
    re.VERBOSE,
)
_PARTICULAR = re.compile(r"\b(?:the|this|that|these|those|it|an?)\b|\w[_./]\w|\d|[这那该]|[个段份]|加上")
_OF_A_KIND = re.compile(r" \w+ (?:(?!the |an? |th[eo]se |your |my |\d)[a-z]+ )?(?!this|its|does)[a-z]+[^\Wsu]s ")
"""A verb and a plural with no article, as in "Write commit messages in the imperative"."""
_NAME = re.compile(r"[a-z][_./][a-z]|(?<![\d.])\d\d")
"""A name in the code, a path, or a number that is no version."""
_BEFORE_A_WORD = re.compile(r"[-(\"“*\n\t：]")
_QUESTION = re.compile(r"[?？]\W*$")
_POINTER = re.compile(r"\b(?:its?|th(?:is|at|ese|ose|e[my]|eir|ere)|same)\b|[它这那其该此]")
_TOO_SHORT_ALONE = 12


def states_a_rule(sentence: str) -> bool:
    """Tell whether a sentence has a word that lays down a rule, states a preference or corrects."""
    return _RULE.are_in(_plain(sentence))


def refers_back(sentence: str) -> bool:
    """Tell whether a sentence may need the one before it: it has a word such as "it", or is too short to name much."""
    return len(sentence) <= _TOO_SHORT_ALONE or bool(_POINTER.search(sentence.lower()))


def read_sentence(sentence: str) -> Reading:
    """Tell how a sentence reads."""
    plain = _plain(sentence)
    is_question = bool(_QUESTION.search(plain))
    if _RULE.are_in(plain):
        return "statement" if is_question else "rule"
    if not (plain := _COURTESY.sub(" ", plain)).strip():
        return "one-off"
    is_perhaps_for_now = _PERHAPS_OCCASION.are_in(plain)
    is_for_now = is_question or _OCCASION.are_in(plain) or (is_perhaps_for_now and _NAME.search(plain))
    if _GENERAL.are_in(plain) or (_OF_A_KIND.match(plain) and not _NAME.search(plain)):
        return "doubtful" if is_for_now else "statement"
    is_task = _TASK.match(plain) and _PARTICULAR.search(plain)
    return "one-off" if is_for_now or is_perhaps_for_now or is_task else "statement"


def _plain(sentence: str) -> str:
    """Return a sentence in lower case, with a space before every English word."""
    return " " + _BEFORE_A_WORD.sub(" ", sentence.lower().replace("’", "'"))
