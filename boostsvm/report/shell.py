"""Commands that can be pasted into a shell."""

import os
import shlex
from collections.abc import Iterable


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A terminal would obey a control character. Bash and zsh read its code inside $'...'.
    codes = "".join(f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f"$'{codes}'"


def command_line(arguments: Iterable[str]) -> str:
    return " ".join(["boostsvm", *map(_shell_word, arguments)])
