import re

from tests.projects import ROOT


def blocks(page, language):
    """The code that a page of the manual prints."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
