"""Turns a query into weighted terms. Only letters and digits reach the engine, so no query can be its syntax."""

from collections.abc import Container
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from dsh_hooks.history.folding import has_several_words
from dsh_hooks.history.words import UNSPACED, WORD, compiled, phrase, split_humps, stems

MINOR = 0.3
"""The weight of a term that helps to order hits but does not make one, such as a single Chinese character."""

_GROUP = 0.5
_WORD_BESIDE_GROUP = 0.6
_UNSPACED = f"[{UNSPACED}]"
_NOT_IN_NAMES = f"[{UNSPACED}'’]"
_QUOTED = r'(?<![A-Za-z0-9])["“「]([^"“”「」]+)["”」](?![A-Za-z0-9])'
_COMMON = """
    a about again all also am an and any are as at be been being but by can could d did didn do does doesn doing don for
    from had has have having he her here hers him his how i if in into is isn it its just ll m many may me might much
    must my no not of on or our re s shall she should so some t than that the their them then there these they this
    those to too us ve very was wasn we were what when where which while who whom whose why will with would you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_QUESTION_WORDS = "为什么|什么|怎么样|怎么|怎样|如何|多少|哪[个些里儿]?|是不是|有没有|是否|我们|[这那][个些]|[吗呢吧谁]"
_PARTICLES = frozenset("的了是在和与把被就也都还有个我你他它这那里没要过之")


class Term(NamedTuple):
    """Something that a passage holds or lacks: any of some phrases, most of which are a single word."""

    phrases: tuple[str, ...]
    weight: float = 1


class Query(NamedTuple):
    """The terms of a query, and which of them a hit must have."""

    terms: list[Term]
    """Those of most weight come first, and else they are in the order of the text."""
    major: set[int]
    """The positions of the terms that can make a hit."""
    quoted: set[int]
    parts: set[int]
    """If the query is one name or path, its parts. A hit must hold most of them, or else one of `whole`."""
    whole: set[int]
    """That name in one word, as "github" is for `GitHub`."""
    has_several_words: bool


def parse_query(text: str) -> Query:
    """Find the terms of any text. One with no letter or digit has none."""
    text = normalize("NFKC", text)
    quoted = [(words,) for words in map(phrase, compiled(_QUOTED).findall(text)) if words]
    telling = [
        word
        for word in compiled(WORD).findall(compiled(_QUESTION_WORDS).sub(" ", text))
        if word.casefold() not in _COMMON_WORDS
    ]
    telling = telling or compiled(WORD).findall(text)
    names = [
        name
        for name in text.split()
        if not compiled(_NOT_IN_NAMES).search(name) and len(compiled(WORD).findall(name)) > 1
    ]
    terms = [*map(Term, quoted), *(Term((phrase(name),), 0.5) for name in names)]
    for word in telling:
        terms += _unspaced_terms(word) if compiled(_UNSPACED).match(word) else _spaced_terms(word)
    weights: dict[tuple[str, ...], float] = {}
    for term in sorted(terms, key=lambda term: -term.weight):
        weights.setdefault(term.phrases, term.weight)
    parts = [(part,) for word in telling for part in _parts(word)]
    is_one_name = len(text.split()) == 1 and not compiled(_UNSPACED).search(text) and len(parts) > 1
    wholes = [(word.casefold(),) for word in telling if len(_parts(word)) > 1]

    def positions(among: Container[tuple[str, ...]]) -> set[int]:
        return {position for position, phrases in enumerate(weights) if phrases in among}

    return Query(
        terms=[Term(*each) for each in weights.items()],
        major=positions([phrases for phrases, weight in weights.items() if weight > MINOR]),
        quoted=positions(quoted),
        parts=positions(parts if is_one_name else ()),
        whole=positions(wholes),
        has_several_words=has_several_words(text),
    )


def _parts(word: str) -> list[str]:
    return [part for part in split_humps(word).casefold().split() if part not in _COMMON_WORDS]


def _spaced_terms(word: str) -> list[Term]:
    """Give a camel-case name whole and in parts."""
    return [term for each in {word.casefold(): None, **dict.fromkeys(_parts(word))} for term in _with_synonyms(each, 1)]


def _unspaced_terms(run: str) -> list[Term]:
    """Give each pair of letters, since nothing shows where the words end, and each letter as a minor term."""
    if len(run) == 1:
        return [Term((run,))]
    terms = [Term((letter,), MINOR) for letter in run if letter not in _PARTICLES]
    for start in range(len(run) - 1):
        pair = run[start : start + 2]
        terms += _with_synonyms(pair, 1 if _PARTICLES.isdisjoint(pair) or pair == run else 0.4)
        if group := _synonyms(run[start : start + 3]):
            terms.append(Term(group, _GROUP))
    return terms


def _with_synonyms(word: str, weight: float) -> list[Term]:
    """A word's group holds the word too, so a passage with the word itself gains by both terms."""
    if group := _synonyms(word):
        return [Term((phrase(word),), _WORD_BESIDE_GROUP * weight), Term(group, _GROUP)]
    return [Term((phrase(word),), weight)]


def _synonyms(word: str) -> tuple[str, ...]:
    """Return a word's whole group as phrases for the engine, or nothing. Any form of an English word finds it."""
    return _by_stem().get(stems(phrase(word)), ())


@cache
def _by_stem() -> dict[tuple[str, ...], tuple[str, ...]]:
    groups = [tuple(map(phrase, line.split())) for line in _SYNONYMS.splitlines()]
    return {stems(words): group for group in groups for words in group}


_SYNONYMS = """
    fail failure error exception crash broke broken abort 失败 错误 报错 异常 出错 崩溃
    bug problem issue fault defect 问题 缺陷 故障
    warn warning complain 警告 告警 报警
    fix solve solution repair resolve workaround 修复 解决 修好 修正
    cause reason because why 原因 因为 导致 由于
    hang hung stuck freeze frozen stall 卡住 卡死 挂起 阻塞
    timeout deadline 超时
    slow latency lag sluggish 缓慢 变慢 延迟 耗时
    fast faster quick speed performance 速度 性能 加速
    big bigger biggest large larger largest huge size 大小 体积 容量
    small smaller smallest tiny
    old older oldest legacy outdated 旧版 历史 过时
    new newer newest latest 最新 新版
    max maximum limit cap longest quota 最多 最大 上限 限制
    min minimum least lowest 最少 最小 最低 至少 下限
    increase raise grow grew enlarge bump 增加 提高 增大 调大
    decrease reduce lower shrink shrank fell 减少 降低 减小 缩小 降到
    add insert append introduce 添加 新增 加上
    remove delete drop erase purge clean 删除 移除 去掉 清理 删掉
    change modify edit alter touch adjust 修改 改动 更改 调整 改成 改为
    replace swap switch substitute 替换 换成 改用
    create make made generate 创建 生成 新建
    write wrote written 写入
    save store persist keep kept retain retention 保存 存储 保留 存放
    run ran execute invoke 运行 执行
    start begin began launch boot 启动 开始
    stop halt kill terminate 停止 终止 暂停
    choose chose chosen pick select decide decision 选择 决定 选用
    option alternative approach 方案 做法 选项 办法
    reject refuse deny decline 拒绝 否决
    allow permit permission approve approval 允许 权限 批准 审批
    forbid forbidden prohibit never 禁止 不许 不能 不要
    require requirement constraint rule policy must 要求 规则 规定 必须 约束
    check verify validate confirm 检查 验证 校验 确认
    find found search lookup 查找 搜索 排查
    show display print output 显示 打印 输出
    send sent notify notification alert 发送 通知 提醒
    build built compile bundle 构建 编译 打包
    deploy deployment release ship publish rollout 部署 发布 上线
    rollback revert undo restore 回滚 回退 撤销 恢复
    upgrade update 升级 更新
    migrate migration 迁移
    retry reconnect attempt 重试 重连
    duplicate twice double repeat 重复 两次
    missing absent undefined lack 缺少 缺失 丢失
    invalid wrong incorrect bad 无效 不对 非法
    remaining todo left pending unresolved 待办 剩余 遗留 还没
    folder directory dir 目录 文件夹
    file path 文件 路径
    function method func def 函数 方法
    argument parameter param flag 参数
    variable var 变量
    config configuration setting 配置 设置
    environment env 环境
    library package dependency module 依赖 模块
    repository repo 仓库
    branch 分支
    commit 提交
    version 版本
    test spec 测试 用例
    log 日志
    database db 数据库
    query sql 查询
    index 索引
    cache 缓存
    memory ram rss 内存
    disk storage 磁盘 硬盘
    lock mutex 加锁 死锁
    concurrent parallel race 并发 并行
    batch chunk 批量 批次 每批
    job task 任务 作业
    server host hostname machine 服务器 主机 机器
    port 端口
    url address 地址 网址 链接
    api endpoint interface 接口
    request 请求
    response reply 响应 返回
    connection 连接
    production prod 生产 线上
    login signin auth authentication 登录 认证
    secret credential password token 密码 密钥 凭证
    encrypt cipher 加密
    certificate cert 证书
    user customer client 用户 客户
    email mail 邮件
    phone mobile 电话 手机
    colour color 颜色
    documentation docs readme 文档 说明
    price cost budget 价格 成本 费用 预算
"""
"""Words that programmers use for one another. Whoever has forgotten one tends to try the next.

A conversation in Chinese has code and output in English, so each line holds both. It also holds the forms that
stemming does not join, such as "wrote" and "write".
"""
