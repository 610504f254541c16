"""The words that change what a reference claims. Each cue has an example and a counterexample, which are tests.

Patterns see lower-case text in which each reference, and every other code span, is one `@`. In the examples, `X`
stands for the reference.
"""

from typing import Literal, NamedTuple

Position = Literal[
    "before",  # the pattern leads up to the reference, or to the list that it is an item of
    "clause",  # anywhere earlier in its clause
    "sentence",  # anywhere earlier in its sentence, or later in its clause
    "after",  # the pattern follows it at once
    "context",  # in a heading, an introducing line or a parent bullet above it
    "passage",  # anywhere in its paragraph or bullet
    "phrase",  # around words in running text, such as a version or a count, which the pattern has as `§`
    "remark",  # in the comment that ends its line
]
# Besides the tones: "pointer" sends the reader there, "reminder" cancels a quiet cue that it stands in, "run" says to
# run a command, and "warning" forbids `verify --run` to. Three make `fix` ask first: "rule" for a value, "placement"
# for a folder that got another name, and "blame" for anything.
Effect = Literal[
    "quiet", "guarded", "example", "naming", "made", "output", "pointer", "reminder", "run", "warning",
    "rule", "placement", "blame",
]  # fmt: skip


class Cue(NamedTuple):
    effect: Effect
    position: Position
    pattern: str
    example: str
    counterexample: str


# A cue's object follows within a few words. A preposition, a conjunction or another verb starts a different phrase.
_BREAK = "before|after|until|unless|when|then|first|please"
_PREPOSITIONS = "in|to|into|under|inside|at|from|by|via|on|of|with|for|and|through|per|against"
_VERBS = "is|are|lives?|use|using|see|run|running|execute|read|call|open|edit|update|check|consult|follow|following|try"
_WORDS = rf"(?: (?!(?:{_BREAK}|{_PREPOSITIONS}|{_VERBS})\b)[\w'-]+){{0,4}}"
_ANY_WORDS = rf"(?: (?!(?:{_BREAK})\b)[\w'-]+){{0,4}}"
_ZH_WORDS = r"(?:(?!运行|执行|阅读|查看|参考)[^,，;；@在到于见从]){0,6}"
_NOT = r"(?:\b(?:not|never|no longer|stop|avoid|without ever)|n['’]t)"
_ZH_NOT = r"(?:不要|不得|禁止|请勿|切勿|避免|不再|不能|无需|(?<![特分区类级识个])别)"
_USE = (
    "us(?:e|ing)|run(?:ning)?|call(?:ing)?|import(?:ing)?|add(?:ing)?|creat(?:e|ing)|commit(?:ting)?|put|place|rely|"
    "depend|refer(?:ence)?|reintroduce|recreate|bring back|look|have|pass(?:ing)?|write|invoke|restore|exists?|needs?"
)
# The rest of the reference's list and a noun for it, as in "X and Y files".
_REST = (
    r"(?:[\s,/、]*(?:(?:and|or|和|与)\s*)?@)*"
    r"(?: (?:file|folder|directory|module|script|package|target|command|function|class)s?)?"
)
_LAYOUT = "structure|layout|tree|files?|folders?|directories"
# A word that heads its phrase, as in "Issue template" and not in "Template engine".
_HEAD = rf"(?=\W*$|\s*[:(（]| (?:and|or|for|of|in|to|with)\b| (?:\w+ )?(?:{_LAYOUT})\b)"

CUES = (
    # Not to be used.
    Cue(
        "quiet",
        "before",
        rf"{_NOT}(?: ever| directly| manually| need to| be)? (?:{_USE}){_ANY_WORDS}",
        "Do not use X.",
        "Do not commit before you run X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:instead of|rather than|in place of|discouraged|not|never|no|nor|avoid|no more)(?: the| an?| in| from)?",
        "Prefer the new way instead of X.",
        "Instead of guessing, read X.",
    ),
    Cue(
        "quiet",
        "before",
        rf"{_NOT} (?:add|write|create|keep|leave)\b[^@]{{0,60}} that (?:promote|use|mention|name|call|import|need)s?",
        "Do not add docs, tests, or features that promote X.",
        "Do not add features without docs that cite X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:instead of|rather than) (?:using|passing|calling|importing|running|setting)(?: the| an?)?",
        "Ask the loop instead of passing X.",
        "Instead of asking, pass X.",
    ),
    Cue("quiet", "before", r"❌[^@✅]*|~~", "❌ X", "❌ guess ✅ X"),
    Cue(
        "quiet",
        "before",
        rf"{_ZH_NOT}再?(?:直接)?(?:使用|用|运行|执行|调用|引用|导入|创建|提交|添加)?{_ZH_WORDS}",
        "不要使用 X。",
        "特别是 X。",
    ),
    Cue("quiet", "before", rf"(?:而不是|而非|取代|替代|没有){_ZH_WORDS}", "用新的而不是 X。", "没有问题，见 X。"),
    Cue(
        "guarded",
        "before",
        rf"{_NOT}(?: ever| directly| manually)? (?:hand-)?(?:edit|modify|touch|change|delete|remove)\w*{_ANY_WORDS}",
        "Never edit X by hand.",
        "Never edit code before reading X.",
    ),
    Cue(
        "guarded",
        "before",
        rf"{_ZH_NOT}(?:手动|直接)?(?:修改|编辑|改动|改|动|删除){_ZH_WORDS}",
        "不要手动修改 X。",
        "先修改 X。",
    ),
    Cue(
        "reminder",
        "clause",
        r"forget|without|unless|\bsure\b|不要忘|别忘",
        "Never commit without running X.",
        "Never commit X.",
    ),
    # Gone.
    Cue(
        "quiet",
        "before",
        rf"\b(?:remov(?:ed|ing)|delet(?:ed|ing)|dropped|retired|deprecated|renamed|moved|replace[ds]|supersedes|merged|migrated){_WORDS}",
        "We removed X.",
        "Deleted users are handled in X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:moved|renamed|migrated|split|extracted|ported|merged)(?: [\w'-]+){0,3} (?:from|out of)",
        "It was split out of X.",
        "Tokens come from X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:formerly|previously|originally|(?<!is )(?<!re )(?<!be )used to)(?: [\w'-]+){0,3}",
        "Tokens used to live in X.",
        "It is used to load X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:was|were|lived)(?: in| at| called| named)?|\b(?:old|former|obsolete|original|legacy)",
        "The entry point was X.",
        "The entry point is X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:(?<!is )(?<!re )shipped|started|began)(?: [\w'-]+){0,3} as(?: an?)?",
        "Phase 1 shipped this as an X.",
        "It is shipped as an X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:commit|tag|version)s? that (?:still )?(?:contains?|ha[sd])",
        "Check out a tag that still contains X.",
        "Open the folder that contains X.",
    ),
    Cue(
        "quiet",
        "before",
        rf"(?:删除|删掉|移除|废弃|弃用|原来|原先|旧的|旧版){_ZH_WORDS}",
        "我们删除了 X。",
        "删除用户的逻辑在 X。",
    ),
    Cue(
        "quiet",
        "before",
        r"(?:原来|原先|曾经|(?:^|[,，\s])[以之]前)[^,，@]{0,4}[在于是]|[以之]前的",
        "以前在 X。",
        "提交之前检查 X。",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(（:：,—–-]*(?:which |that )?(?:(?:is|are|was|were|has|have|had|been|got|now|since|long|all|"
        r"both|will|be) )+"
        r"(?:removed|deleted|gone|dropped|retired|deprecated|obsolete|renamed|moved|replaced|merged|split|superseded|"
        r"optional|generated|created|git-?ignored|ignored|not (?:used|needed|tracked|committed|checked))\b",
        "X was removed last year.",
        "X has the removed users.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(（:：,—–|-]*(?:now )?(?:removed|deleted|gone|deprecated|obsolete|planned|optional|new|todo|"
        r"generated|"
        r"auto-?generated|git-?ignored|to be \w+|not yet\b.*|future|legacy, removed)\s*"
        r"(?:$|[)）,.;|]|(?:in|on|by|at|during|since|after|from)\b)",
        "X (planned)",
        "X: new users start here.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(（:：,—–-]*(?:(?:moved|renamed) to|replaced (?:by|with)|became|is now @|now @|use @ instead)",
        "X moved to the server.",
        "X moves files to the server.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(,]*(?:is |are )?(?:no longer|do(?:es)? ?n['o’]t exist|never existed|"
        r"(?<!is )(?<!re )used to (?:be|live|hold)|must not|should not be used)",
        "X no longer exists.",
        "X is used to hold tokens.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(（,，]*(?:文件|目录|模块)?(?:已经?|被|已被)(?:删除|移除|废弃|弃用|移[到至动]|迁移|重命名|改名|改为|合并|拆分|过时)",
        "X 已经删除了。",
        "X 负责删除用户。",
    ),
    # Still to be made, made at run time, or perhaps not there.
    Cue(
        "made",
        "before",
        rf"\b(?:creates|generates|produces|emits|outputs|writes){_WORDS}",
        "The build writes X.",
        "The build reads X.",
    ),
    Cue(
        "quiet",
        "before",
        rf"\b(?:creat(?:e|ing)|generate|produce|scaffold|emit|output|write|touch|delete|remove){_WORDS}",
        "Create X if you need tokens.",
        "To create a release run X.",
    ),
    Cue(
        "quiet",
        "before",
        rf"\badd (?:a|an|new){_WORDS}|\b(?:new|planned) (?:file|folder|directory|module|script)(?: at| in)?",
        "Add a new X.",
        "Add new providers to X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:create|add) an?(?: new)?(?: [\w-]+){1,2} (?:at|named|called)",
        "Create a test file at X.",
        "Create a test, then look at X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:saved?|saves|written|writes|outputs?|generate[sd]|exported|logs?|cached|downloaded)"
        r"(?: [\w'-]+){0,3} (?:to|as|into)",
        "The report is saved to X.",
        "Saving is done in X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:temporary|temp|scratch|throwaway) (?:files?|scripts?|notes?|work|outputs?)\b[^@]{0,60} (?:in|into|"
        r"under|to)",
        "Put temporary scripts in X.",
        "Temporary tokens are in X.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:generated|created|produced) (?:in|at|under)|^\W*generated(?: [\w-]+){1,6} (?:in|under)|\b(?:copy|cp|"
        r"rename) @ (?:to|as)|\bif there is an?",
        "Copy `a.env` to X.",
        "Copy X to the server.",
    ),
    Cue(
        "quiet",
        "before",
        rf"(?:创建|新建|新增|生成){_ZH_WORDS}|(?:输出|保存|写入|导出)[到至为]",
        "结果保存到 X。",
        "创建版本时运行 X。",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}(?:[^@.;]{{0,30}}\b(?:if (?:it |they |one )?(?:exists?|present|any|available|missing|needed)|"
        r"when present)|~~| (?:exists|is present)\b)",
        "Read X if it exists.",
        "Read X if you change tokens.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}[\s(（]*(?:不再|不存在|如果存在|待创建|可选|自动生成|は削除|を削除|を作成)",
        "X（可选）",
        "X 里有可选参数。",
    ),
    Cue(
        "quiet",
        "remark",
        r"\((?:[^()]*\b)?(?:generated|ignored|planned|removed|optional|new)\b",
        "```sh\npython X  # the client (also generated)\n```",
        "```sh\npython X  # lists generated files\n```",
    ),
    # What stands above it.
    Cue(
        "quiet",
        "context",
        r"\b(?:removed|deleted|deprecated|obsolete|retired|formerly)(?: \w+){0,2}\W*$|\bno longer\b.*:\W*$",
        "## Removed files\n\n- X",
        "## Deleted users and how to restore them\n\n- X",
    ),
    Cue(
        "quiet",
        "context",
        r"anti-?patterns?|\bdon['’]?ts?\W*$|\b(?:do not|never) (?:use|run)\W*$|\bavoid\W*$|^\W*(?:bad\W*$|wrong\W*$|"
        r"incorrect\b|❌)",
        "Never run:\n\n- X",
        "## Bad requests\n\n- X",
    ),
    Cue(
        "quiet",
        "context",
        r"\bto (?:create|delete|remove)\W*$|^\W*new files\b|\bnew files(?: \w+){0,2}\W*$|\b(?:creates?|generates?)"
        r"(?: the following|"
        r" these)?(?: \w+)?:\W*$",
        "## Files to create\n\n- X",
        "## How to create a release\n\n- X",
    ),
    Cue(
        "quiet",
        "context",
        r"^\W*(?:planned|proposed|future|roadmap|change ?log|recent changes|release notes|(?:version |"
        r"change )?history\W*$|"
        r"before\W*$|old\b)",
        "## Roadmap\n\n- X",
        "## Before you commit\n\n- X",
    ),
    Cue("quiet", "context", r"已删除|已废弃|已移除|更新日志|变更记录|计划中", "## 已删除\n\n- X", "## 删除用户\n\n- X"),
    Cue(
        "quiet",
        "before",
        r"\b(?:was|were|has been|have been|had been|got) (?:\w+ly )?(?:done|built|made|written|\w+ed) (?:following|"
        r"according to|per|from|based on|as (?:\w+ed|laid out) in)(?: the)?|\b(?:we|i|it) followed",
        "The work was done following X.",
        "The work is done following X.",
    ),
    Cue(
        "quiet",
        "after",
        rf"{_REST}(?: (?:variable|secret|token)s?)?[\s(,:—–-]*(?:which )?(?:is |are )?(?:automatically )?(?:set|"
        r"provided|supplied|injected|exported) (?:automatically )?by (?:the )?(?:ci|github|gitlab|runner|platform|"
        r"host|actions)",
        "X is supplied by CI.",
        "X is supplied by the settings.",
    ),
    Cue(
        "quiet",
        "before",
        r"\b(?:ci|actions|gitlab|runner|platform) (?:automatically )?(?:sets|provides|supplies|injects|exports)"
        r"(?: the)?",
        "CI supplies X.",
        "CI reads X.",
    ),
    # Words in running text that tell of another time.
    Cue(
        "quiet",
        "phrase",
        r"\b(?:since|as of|until|before|prior to|pre|post|after|(?:up|down) from|(?:\w+ed|new|bug|regression|broke|"
        r"broken|change|changes) (?:in|on|with|at|against)|older than|below|under|dropp\w+(?: \w+){0,2}|legacy)"
        r"[\s(-]*(?:the )?§",
        "Cached since X.",
        "Cached by X.",
    ),
    Cue(
        "quiet",
        "phrase",
        r"\b(?:upgrad|migrat|mov|bump|switch|updat|went|grew|reduc|increas|rais|lower|chang)"
        r"\w*(?: [\w@'-]+){0,4} (?:to|from)[\s(]*§|§\s*(?:→|->|=>|to)\s*v?\d[\d.]*+(?! [a-z]{3})|\d\s*(?:→|->|=>)\s*§",
        "We upgraded to X.",
        "We run on X.",
    ),
    Cue(
        "quiet",
        "phrase",
        r"§\)?[\s,]*(?:was|were|had|introduced|added|removed|deleted|changed|modified|created|updated|dropped|broke|"
        r"fixed|renamed|shipped|released|made|passed|failed|and (?:earlier|below|older)|or (?:earlier|below|older))\b",
        "X introduced the cache.",
        "X has the cache.",
    ),
    Cue(
        "rule",
        "clause",
        r"\b(?:must|should|prefer|favou?r|still|though|although|because|keep|stay|stick|pin|pinned|always|never|only|"
        r"exceed|do not|don['’]t)\b|"
        r"必须|保持",
        "Keep it at X.",
        "It is at X.",
    ),
    Cue(
        "placement",
        "clause",
        r"\b(?:go(?:es)?|belongs?|stays?|(?:must|should|shall) (?:\w+ )?(?:live|be|reside|sit))(?: \w+){0,2} (?:in|"
        r"into|under)\b|"
        r"\b(?:put|place|keep|add|create)\b[^@]{0,60} (?:in|into|under|to)\b|放[在到入]",
        "Public packages go in X.",
        "Public packages are in X.",
    ),
    Cue(
        "placement",
        "after",
        r" (?:is|are) (?:only |reserved |strictly )?(?:for|where)\b| (?:must|should|may) (?:only|not|never)\b",
        "X is only for public packages.",
        "X has the public packages.",
    ),
    Cue(
        "blame",
        "after",
        rf"{_REST}[\s,]*(?:(?:instead|will|would|silently|just|simply|also|then|actually) )*(?:breaks?\b(?! (?:down|up|"
        r"out))|broke|"
        r"fails?(?= *[.,;]|$| (?:to|silently|with)\b)|crashes|causes?|leads? to|results? in|conflicts|collides|shadows|"
        r"(?:is|are|gets?) (?:\w+ly )?(?:wrong|a typo|a mistake|invalid|rejected|skipped|(?:not|never) (?:read|"
        r"loaded|found|"
        r"discovered|recogni[sz]ed|picked up|supported|valid))|(?:do(?:es)? ?n['o’]t|won['’]t|will not|never)"
        r" (?:work|load|"
        r"be (?:read|loaded|found|discovered|picked up)))|\s*(?:会导致|导致|不生效|无效)",
        "X breaks discovery.",
        "X breaks down the input.",
    ),
    Cue(
        "blame",
        "clause",
        r"\b(?:mistake|typo|wrong (?:name|path|place|file)|wrongly|mistakenly|incorrectly|pitfall|(?:breaks|fails|"
        r"broke|failed) (?:if|when))\b",
        "A common mistake is to write to X.",
        "A common task is to write to X.",
    ),
    Cue(
        "naming",
        "clause",
        r"\b(?:name|call|calling|spell|spelling|renaming) (?:it|them|the \w+ file)(?: to| as)? $|\ban? (?:file|"
        r"folder) called \W?$",
        "Calling it X is best.",
        "Call it from X.",
    ),
    Cue(
        "quiet",
        "context",
        r"\b(?:projects?|servers?|apps?|plugins?|sites?) (?:that are )?(?:built|created|generated|scaffolded|made)"
        r" (?:with|on|from|by|using) (?:this|it|the (?:template|framework|cli))\b|\b(?:consumer|downstream|"
        r"scaffolded|generated|user['’]s|new) (?:project|app|server)(?:['’]s)? (?:structure|layout|looks)",
        "## Layout of projects built with this\n\n- X",
        "## Layout of this project\n\n- X",
    ),
    # Examples.
    Cue(
        "naming",
        "clause",
        r"\bnam(?:e|es|ed|ing)\b.*(?:\beg\b|such as|\blike\b|for example)|\bnam(?:ed|ing)\b|\b(?:relative|absolute)"
        r" (?:path|link|import)s?\b|(?:camel|pascal|snake|"
        r"kebab)[ _-]?case",
        "Name it well, e.g. X.",
        "The name is in X.",
    ),
    Cue(
        "naming",
        "context",
        rf"\bnaming(?:{_HEAD}| (?:conventions?|patterns?|rules)\b)",
        "## Naming conventions\n\n- X",
        "## Naming service\n\n- X",
    ),
    Cue(
        "example",
        "clause",
        r"\be\.g\b|\beg\b|\bexamples?\b|for instance|such as|\blike\b|\bsay\b|\bsample\b|例如|比如|示例|譬如|例[:：]",
        "Keep modules small, e.g. X.",
        "See the example. Then read X.",
    ),
    Cue(
        "example",
        "clause",
        r"\bwould\b|\bcould\b|\bwill (?:be|live|go)\b|\bconsider\b|\byour\b|\[ \]",
        "A parser would go in X.",
        "The parser goes in X.",
    ),
    Cue(
        "example",
        "context",
        r"\bexamples?\b|\be\.g\b|\btodo\b|\bnext steps\b|\b(?:adding|creating) (?:an? )?new\b|示例|例[如:：]|模板",
        "## Examples\n\n- X",
        "# Example shop\n\n- X",
    ),
    Cue(
        "example",
        "context",
        rf"\b(?:sample|template|recommended|suggested){_HEAD}",
        "## Suggested layout\n\n- X",
        "## Template engine\n\n- X",
    ),
    Cue(
        "output",
        "context",
        r"\boutputs?\b|\bartifacts\b|\bgenerated\b|\bruntime\b|\b(?:sample|template|recommended|suggested|naming)\b",
        "## Runtime\n\n- X",
        "## Running\n\n- X",
    ),
    Cue(
        "output",
        "context",
        r"\b(?:generates|produces|writes|creates|emits)\b.*:\W*$",
        "The build generates both kinds in two folders:\n\n- X",
        "The build reads both kinds from two folders:\n\n- X",
    ),
    Cue(
        "example",
        "passage",
        r"\b(?:that|other|another|separate|sibling|their|upstream|external|target|user'?s'?|consumer'?s?) "
        r"(?:repo|repositor|project|codebase|checkout)|\brepo\s+`[\w.-]+/|`[\w.-]+/[\w.-]+` repo|另一个(?:仓库|项目)|"
        r"其他(?:仓库|项目)",
        "In that repo, the entry point is X.",
        "In this repo, the entry point is X.",
    ),
    Cue(
        "pointer",
        "before",
        r"(?:\b(?:see|read|refer to|documented in|described in|defined in|lives? in)|参见|详见|参考)(?: also| the)?",
        "See also X.",
        "We see errors from X.",
    ),
    # Commands for `verify --run`.
    Cue(
        "run",
        "before",
        r"(?:\b(?:re-?run|run|execute|use|with|via|using|by running|after running|then)|运行|执行|使用|用)"
        r"(?: [\w'-]+){0,3}",
        "Check with X.",
        "The deploy job calls X.",
    ),
    Cue("run", "before", r"[:：]|^\W*\|[^@]*\|", "Tests: X", "It is like X"),
    Cue(
        "run",
        "after",
        r"\s*$|\.\s|\.$|\s*[|:：—–-]| (?:to \w+|before|after|first)\b| (?:runs|checks|verifies|tests|lints|builds|"
        r"passes|(?:must|should) (?:pass|succeed))\b",
        "X must pass.",
        "X is what the old job did.",
    ),
    Cue(
        "warning",
        "sentence",
        rf"(?:{_NOT}\b|\b(?:no|nor|cannot|instead of|rather than)\b|{_ZH_NOT}|❌|🚫|⛔)(?! forget|忘)",
        "Never, whatever happens, run X.",
        "Don't forget to run X.",
    ),
    Cue(
        "warning",
        "sentence",
        r"\b(?:danger\w*|destr\w+|forbid\w*|prohibit\w*|banned|blocked|denied|unsafe|careful|caution|warning|irreversibl\w+|"
        r"wipes?|deletes?|erases?|lose|loses|breaks?|broke|mistake|wrong|bad|ran|production|ask\w*|permission|approval)\b|危险|慎用",
        "X - wipes the database",
        "X - runs the tests",
    ),
    Cue(
        "warning",
        "sentence",
        r"\b(?:if|unless|only|in case|last resort|when(?:ever)? (?:you|we|it|someone) (?:runs?|uses?))\b|如果|万一|"
        r"除非",
        "If the cache is corrupt, run X.",
        "Before a commit, run X.",
    ),
)
