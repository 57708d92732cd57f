"""Which treatments a problem is offered, and by which keys."""

from niche_tui.common.records import Outline
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import suited


def treatment_keys(outline: Outline) -> dict[str, str]:
    """Each suited treatment's key, which is its place in the registry. Those past the ninth have none."""
    keys = dict(zip(TREATMENTS, "123456789", strict=False))
    return {name: keys.get(name, "") for name in suited(outline.offers)}
