"""`niche-tui theory`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from niche_tui.cli import options
from niche_tui.common.errors import InputError
from niche_tui.common.text import counted, percent, power_of_ten

if TYPE_CHECKING:
    from niche_tui.papers.sizing import Forecast

MOST_GENERATIONS = 10**18


def theory(
    fitness_ratio: Annotated[str, Option(metavar="X", help="A's resources over B's.")] = "2",
    overlap: Annotated[str, Option(metavar="X", help="The share of A's resources that B uses too.")] = "1/3",
    population: Annotated[int, Option("-p", "--population", metavar="N", help="Number of individuals.")] = 50,
    generations: Annotated[
        int, Option("-g", "--generations", metavar="N", help="How long both niches should last, to size a population.")
    ] = 1000,
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    light: options.Light = False,
    plain: options.Plain = False,
) -> None:
    """Predict the fate of two niches under sharing, by Horn and Goldberg's model."""
    from niche_tui.cli.printing import print_json
    from niche_tui.problems.files import load_problem
    from niche_tui.problems.settings import settle
    from niche_tui.problems.species.problem import SpeciesSettings

    chosen = {"fitness_ratio": fitness_ratio, "overlap": overlap, "population": population}
    settings = settle(load_problem("two-niche"), chosen)
    if not 1 <= generations <= MOST_GENERATIONS:
        raise InputError(f"--generations must be from 1 to {MOST_GENERATIONS:.0e}, not {generations}.")

    from niche_tui.measures.two_niches import TwoNicheModel
    from niche_tui.papers.sizing import forecast, times_graph

    assert isinstance(settings, SpeciesSettings) and settings.fitness_ratio and settings.overlap is not None
    model = TwoNicheModel(settings.fitness_ratio, settings.overlap)
    answers = forecast(model, population, generations)
    if json:
        print_json(answers)
        return

    from niche_tui.cli.reports import print_graph, print_notes

    needed = answers.smallest_population or 0
    graph = times_graph(model, max(20, population, needed if needed <= 10 * population else 0))
    print_graph(graph, light=light, plain=plain)  # first, so that a short terminal keeps the answers
    print()
    for name, value in _in_words(answers).items():
        print(f"{name:<21}{value}")
    print_notes(["For shared fitness and proportionate selection.", "Extinction times are means, from an even split."])


def _in_words(answers: "Forecast") -> dict[str, str]:
    from niche_tui.measures.two_niches import EXACT_LIMIT

    share, regime, needed = answers.equilibrium, answers.regime, answers.smallest_population
    resting = "none: the species are alike, and only drift"
    if share is not None:
        resting = f"A {percent(share)}, B {percent(1 - share)}"
        resting += ": the overlap is complete, so one is lost" * (regime == "complete overlap")
    if answers.convergence_time is not None:
        converging = f"{answers.convergence_time:.2f} generations from one copy of A (beta {answers.beta:.3g})"
    else:
        reasons = {"no overlap": "1 generation, since there is no overlap", "drift": "none: there is no equilibrium"}
        converging = reasons.get(regime, "none: the equilibrium holds one copy of A or fewer")
    precision = "exact" if answers.exact else f"approximate: exact times end at {EXACT_LIMIT:,}"
    formulas = {"drift": "2 N ln 2", "complete overlap": "equation 14, which fails here"}
    lasting = f"both for {counted(answers.generations, 'generation')}"
    sized = f"none that can be run keeps {lasting}"
    if needed:
        sized = f"{'about ' * (needed > EXACT_LIMIT)}{needed:,} keeps {lasting}, on average"
    return {
        "Two niches": f"ratio {answers.fitness_ratio:g}, overlap {answers.overlap:g} "
        f"and population {answers.population:,}",
        "Equilibrium": resting,
        "Convergence time": converging,
        "Extinction time": f"{power_of_ten(answers.log10_extinction_time)} generations ({precision})",
        "  by approximation": f"{power_of_ten(answers.log10_extinction_time_approx)} generations "
        f"({formulas.get(regime, 'equation 14')})",
        "Smallest population": sized,
    }
