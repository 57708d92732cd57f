"""`niche-tui theory`"""

from typing import Annotated

from typer import Option

from niche_tui.cli import options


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
    from niche_tui.papers.questions import checked_question

    question = checked_question(
        {"fitness_ratio": fitness_ratio, "overlap": overlap, "population": population, "generations": generations}
    )

    from niche_tui.papers import sizing

    answers = sizing.forecast(question)
    if json:
        print_json(answers)
        return

    from niche_tui.cli.reports import print_graph, print_notes

    print_graph(sizing.graph_of(answers), light=light, plain=plain)  # first, so that a short terminal keeps the answers
    print()
    for name, value in sizing.in_words(answers).items():
        print(f"{name:<21}{value}")
    print_notes(["For shared fitness and proportionate selection.", "Extinction times are means, from an even split."])
