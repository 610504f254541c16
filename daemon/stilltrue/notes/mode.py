"""The self-improvement mode: a setting, or the value under its heading in SOUL.md."""

import re

from stilltrue import config, homes
from stilltrue.language.words import fold
from stilltrue.system import known_encodings

_SPELLINGS = {"被动": "passive", "主动": "active", "严格": "strict"}


def current(settings: config.Settings) -> str:
    if settings.promotion_mode:
        return settings.promotion_mode
    soul = fold(known_encodings.read_or_empty(homes.global_file("SOUL.md")))
    section = re.search(r"(?ms)^#+ *(?:自改进模式|self-improve\w* mode).*?$(.*?)(?=^#|\Z)", soul)
    value = section and re.search(r"(?:模式|mode)[*\s]*:[*`\s]*(passive|active|strict|被动|主动|严格)", section[1])
    return _SPELLINGS.get(value[1], value[1]) if value else "active"
