"""Text as comparable terms: stems, with both languages' synonyms folded together, and pairs of Han characters."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from stilltrue.language.chinese import HAN, simplified
from stilltrue.text.patterns import lazy

_STOP = frozenset(
    (
        "a an the and or of to in on at for from by with as is are be been was were it its this that these "
        "those i we you they he she my our your me us do does did done have has had will would should shall "
        "must can could may might need needs please always ever never not no dont don t s re ll ve any all "
        "each every some so then than if when whenever while just also very really make sure ensure remember "
        "first use uses using used there here what which how why into up out about one get let via otherwise "
        "rather instead avoid time but only new before after prior"
    ).split()
)
_STOP_HAN = (
    "一定要|记得|务必|必须|应该|需要|总是|始终|永远|不要|不能|不得|禁止|避免|切勿|请勿|使用|之前|以前|之后|以后|每次|一个|一下|这个|那个|"
    "而不是|可以|我们|时候|所有|帮我|否则|[的了在是和与及或把被请要先都就也再用时前后别不我你它个吗呢吧给对从到为]"
)
# The first word of a row stands for all of them.
_SYNONYMS = (
    "run execute invoke launch 运行 执行 跑",
    "commit 提交",
    "push 推送",
    "test 测试",
    "lint linter",
    "delete remove erase drop 删除 删掉 移除",
    "add create introduce 添加 新增 增加 创建 新建",
    "change modify edit alter update 修改 更改 编辑 更新 改动",
    "check verify confirm validate 检查 确认 验证 校验",
    "backup 备份",
    "database db 数据库",
    "migrate migration 迁移",
    "config configuration configure setting 配置 设置",
    "dependency dep 依赖",
    "folder directory dir 目录 文件夹",
    "file 文件",
    "install installation 安装",
    "deploy deployment 部署",
    "release publish 发布",
    "error failure fail 错误 报错 失败 出错",
    "fix repair mend 修复",
    "doc documentation document 文档",
    "secret credential 密钥 凭证",
    "branch 分支",
    "merge 合并",
    "build compile 构建 编译",
    "reply answer respond response 回复 回答",
    "short brief concise terse 简洁 简短",
    "repo repository 仓库",
    "environment env 环境",
    "cache 缓存",
    "log 日志",
    "pin lock 锁定 固定",
    "version 版本",
    "format formatter 格式化",
    "code 代码",
    "user 用户",
    "timeout 超时",
    "production prod 生产",
)
_TOKEN = rf"[{HAN}]+|[^\W_{HAN}]+"  # takes milliseconds to compile, so only text that needs it pays
_HUMP = lazy(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def fold(text: str) -> str:
    text = text if text.isascii() else simplified(unicodedata.normalize("NFKC", text)).replace("’", "'")
    return text.lower()


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Returns the Snowball stem of an English word, which is the same for `apply`, `applies` and `applied`."""
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared between threads


_CANONICAL = {stem(word): stem(row.split()[0]) for row in _SYNONYMS for word in row.split()}
_HAN_WORDS = "(" + "|".join(sorted((w for w in _CANONICAL if not w.isascii()), key=len, reverse=True)) + ")"


def tokens(text: str) -> list[str]:
    """Returns the words and runs of Han characters, in order, with nothing dropped."""
    return re.findall("[a-z0-9]+" if text.isascii() else _TOKEN, fold(text))


def terms(text: str) -> list[str]:
    found: list[str] = []
    for token in tokens(_HUMP.sub(" ", text).replace("back up", "backup").replace("Back up", "backup")):
        if token[0] >= "\u3400":
            found += _han_terms(token)
        elif token not in _STOP:
            found.append(_CANONICAL.get(root := stem(token), root))
    return found


def _han_terms(run: str) -> list[str]:
    found: list[str] = []
    for index, piece in enumerate(re.split(_HAN_WORDS, run)):
        if index % 2:
            found.append(_CANONICAL[piece])
        else:
            found += (part[at : at + 2] for part in re.split(_STOP_HAN, piece) for at in range(len(part) - 1))
    return found
