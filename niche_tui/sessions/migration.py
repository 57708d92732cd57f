"""Bringing what an earlier format stored up to date, in memory. The file is never changed."""

from typing import Any, TypeVar

from msgspec.structs import replace

from niche_tui.common.records import FORMAT, Offers, Outline

Document = TypeVar("Document", bound=Any)
"""A session's header, or a comparison."""


def upgraded(document: Document) -> Document:
    if document.format == 1:
        document = replace(document, outline=_outline_of_format_1(document.outline, "table" in document.problem))
        if not document.outline.outside:  # explicit sharing had no scaling, whatever the default is now
            document = replace(document, settings={"scaling": 1.0} | document.settings)
    return replace(document, format=FORMAT)


def _outline_of_format_1(outline: Outline, of_table: bool) -> Outline:
    """Format 1 told what a problem offers by what it called the individuals, and an outside loop by `tunable`."""
    if not outline.tunable:
        return replace(outline, outside=True, individuals="individuals", offers=Offers(variation=False))
    if outline.individuals == "species":
        return replace(outline, offers=Offers(variation=False, lasting_niches=True, team=True))
    if outline.individuals == "programs":
        return replace(outline, size_unit="node")
    outline = replace(outline, size_unit="condition", offers=Offers(lasting_niches=True, team=True, held_out=of_table))
    return replace(outline, description="", reading=outline.description) if of_table else outline
