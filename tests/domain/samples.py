"""The sample files, the ways that editors save them, and the code blocks of the docs."""

import codecs
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
RECORD = ROOT / "tests" / "fixtures" / "sample-record.json"
NOTATION = ROOT / "tests" / "fixtures" / "sample-game.txt"

SAVED_AS = {
    "Notepad": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 LE, unmarked": lambda text: text.encode("utf-16-le"),
    "UTF-16 BE, unmarked": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "classic Mac lines": lambda text: text.replace("\n", "\r").encode(),
    "line ends converted twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "DOS": lambda text: text.encode() + b"\x1a",
    "padded": lambda text: ("\n\n" + text.replace("\n", " \t\n\n  ")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
