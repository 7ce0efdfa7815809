"""A user's text stays text in Markdown."""

import re

# Only what would take effect, since every backslash shows on the terminal.
MARKUP = re.compile(r"[\\`*|~$>]|<(?=[^\s\d])|&(?=[\w#]+;)|(?<=\])[(\[]|(?<![^\W_])_|_(?![^\W_])|^#|^[+-](?= )")


def escape(text: str) -> str:
    return MARKUP.sub(lambda match: f"\\{match[0]}", " ".join(text.split()))
