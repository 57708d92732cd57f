"""Populations. Each kind of problem has a module here that only makes a hits matrix and offspring."""

POPULATIONS = {
    "species": "niche_tui.genomes.species:SpeciesPopulation",
    "boolean": "niche_tui.genomes.programs.boolean:BooleanPopulation",
    "lists": "niche_tui.genomes.programs.lists:ListsPopulation",
    "rules": "niche_tui.genomes.rules.forms:rule_population",
}
