"""Results as JSON, one object on a line."""

import json
from typing import Any

_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def json_line(record: dict[str, Any]) -> str:
    # JSON allows these characters bare, but terminals obey some and readers end a line at others.
    return json.dumps(record, ensure_ascii=False).translate(_ESCAPES)
