"""Treatments: how a population's results decide who breeds and who survives. Each has a file, with its settings."""

from typing import TYPE_CHECKING

from niche_tui.common.registry import Registry

if TYPE_CHECKING:
    from niche_tui.treatments.treatment import Treatment

TREATMENTS: "Registry[type[Treatment]]" = Registry(
    "treatments",
    {
        "raw": "niche_tui.treatments.raw:Raw",
        "shared": "niche_tui.treatments.shared:Shared",
        "ramped": "niche_tui.treatments.ramped:Ramped",
        "lexicase": "niche_tui.treatments.lexicase:Lexicase",
        "explicit": "niche_tui.treatments.explicit:Explicit",
        "clearing": "niche_tui.treatments.clearing:Clearing",
        "crowding": "niche_tui.treatments.crowding:Crowding",
        "restricted": "niche_tui.treatments.restricted:Restricted",
    },
)
"""In the order of their keys on the screen."""
