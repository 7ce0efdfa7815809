"""A MkDocs hook. The manual links to files of the project outside docs/, so each of those becomes a page."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
LINK = re.compile(r"\]\((?!http)([^)#\s]+)")


def on_files(files: Files, config: Any) -> Files:
    waiting = [DOCS / page.src_uri for page in files.documentation_pages()]
    while waiting:
        page = waiting.pop()
        for target in ((page.parent / link).resolve() for link in LINK.findall(page.read_text(encoding="utf-8"))):
            if target.is_file() and not files.get_file_from_path(uri := _place_of(target)):
                text = target.read_text(encoding="utf-8")
                if target.suffix == ".md":
                    waiting.append(target)
                else:
                    heading = f"---\nsearch: {{exclude: true}}\n---\n# `{target.relative_to(ROOT)}`"
                    text = f"{heading}\n\n````{target.suffix[1:]}\n{text}````\n"
                files.append(File.generated(config, uri, content=text, inclusion=InclusionLevel.NOT_IN_NAV))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    place = Path(page.file.src_uri)
    source = ROOT / place.relative_to("project").with_suffix("") if place.parts[0] == "project" else DOCS / place
    if source.suffix != ".md":
        return markdown
    return LINK.sub(
        lambda link: f"]({os.path.relpath(_place_of((source.parent / link[1]).resolve()), place.parent)}", markdown
    )


def _place_of(file: Path) -> str:
    return file.relative_to(DOCS).as_posix() if file.is_relative_to(DOCS) else f"project/{file.relative_to(ROOT)}.md"
