"""Populations. Each kind of problem has a module here that only makes a hits matrix and offspring."""

POPULATIONS = {
    "species": "niche_tui.genomes.species:SpeciesPopulation",
    "boolean": "niche_tui.genomes.boolean:BooleanPopulation",
    "lists": "niche_tui.genomes.lists:ListsPopulation",
    "rules": "niche_tui.genomes.rule_forms:rule_population",
}
