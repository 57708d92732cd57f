"""The charts of one run. The screen and exported figures both draw these."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from niche_tui.charts.graphs import Graph, Hue, Role, Series
from niche_tui.charts.history import Band
from niche_tui.charts.scene import Scene
from niche_tui.charts.theme import symbol
from niche_tui.common.arrays import Floats
from niche_tui.common.records import Outline
from niche_tui.common.text import percent, plain
from niche_tui.sessions.tally import outcome
from niche_tui.sessions.timeline import Timeline

MOST_LINES = 3  # more species than this make a stream
HELD_OUT: Hue = 0
MOST_CAPTIONS = 100
LARGEST_DRAWN = 1e300
LOG_OF_ZERO = -400.0  # finite, so that it can be drawn; ten to this power is 0 as a float


def title(timeline: Timeline) -> str:
    seed = "" if timeline.settings.seed is None else f", seed {timeline.settings.seed}"
    return f"{timeline.header.outline.name}, {timeline[0].treatment}{seed}: {outcome(timeline.summary())}"


def graphs(timeline: Timeline) -> list[Graph]:
    """The whole run, for a figure."""
    last = len(timeline) - 1
    scene = Scene(timeline, last, (0, max(last, 1)))
    moments = np.unique(np.linspace(0, last, MOST_CAPTIONS).round().astype(int)).tolist()
    captions = [(moment, timeline.tally.narrator.at(timeline[moment]).text) for moment in moments]
    first = niches(scene)._replace(captions=captions)
    if scene.outline.offers.cases:
        return [first, error(scene), cover_variance(scene), cover(scene), *metrics(scene)]
    return [
        first,
        landscape(scene) if scene.outline.landscape else niche_counts(scene),
        fitness(scene),
        distance(scene),
    ]


def niches(scene: Scene) -> Graph:
    return _species_lines(scene) if 0 < len(scene.outline.species) <= MOST_LINES else stream(scene)


def stream(scene: Scene) -> Graph:
    """Only lasting niches show their equilibrium: that of guilds jumps about from one generation to the next."""
    outline, x = scene.outline, scene.x
    shows_equilibrium = outline.offers.lasting_niches and outline.has_equilibrium
    resting = {band.id: band.equilibrium for band in scene.bands}
    series, highest = [], max((shares.max() for _, shares in scene.stream), default=0)
    for band, shares in reversed(scene.stream):
        hue = scene.history.hues[band.id]
        level = resting.get(band.id, 0.0) if shows_equilibrium else None
        minor = level is None and isinstance(hue, int) and shares.max() < highest / 4
        short = _short_name(scene, band, hue)
        name = f"{band.id}: {band.name}" if outline.landscape else band.name
        series.append(Series(name, x, shares, hue, short_label=short, equilibrium=level, minor=minor))
    rest = (1 - sum((band.y for band in series), np.zeros(len(x)))).round(4).clip(0)
    level = max(0.0, 1 - sum(band.equilibrium or 0 for band in series)) if shows_equilibrium else None
    others = Series("rest", x, rest, Role.OTHERS, equilibrium=level)
    graph = _graph(scene, "Niche proportions", "share of population", [others, *series], scale="percent", top=1)
    ribbon = None if outline.offers.lasting_niches else variety(scene)
    return graph._replace(form="stream", ribbon=ribbon, smooth=outline.offers.variation)


def _short_name(scene: Scene, band: Band, hue: Hue) -> str:
    if scene.outline.landscape:
        return band.id
    if not scene.outline.offers.cases:
        return band.id.rpartition(" ")[2]
    if scene.outline.has_rules:
        return symbol(hue) if isinstance(hue, int) else ""
    return without_shared_word(band.name, scene.outline.groups)


def without_shared_word(name: str, groups: Sequence[str]) -> str:
    """A guild's name in short, or nothing if it cannot be shortened."""
    word = shared_word(groups)
    return name.replace(word, "", 1) if word else ""


def tightest_name(name: str, groups: Sequence[str]) -> str:
    """A guild's name without the word that all groups share. The single digits of many groups run together."""
    word = shared_word(groups)
    ends = name.removeprefix(word).split()
    if word and len(groups) > 5 and all(len(end) == 1 for end in ends):
        return "".join(ends)
    return name.replace(word, "", 1)


def shared_word(names: Sequence[str]) -> str:
    """The first word of them all, with its space, if they have one in common."""
    word = names[0].partition(" ")[0] + " " if names else ""
    return word if len(names) > 1 and all(name.startswith(word) for name in names) else ""


def variety(scene: Scene) -> Series | None:
    """One wide band may be many behaviours or one, and this tells which."""
    distances = scene.samples["mean_distance"]
    if np.isnan(distances).all():
        return None
    start = scene.timeline[0].mean_distance or np.nanmax(distances)
    return Series("variety", scene.x, np.minimum(distances / max(start, 1e-12), 1), Role.COVER)


def _species_lines(scene: Scene) -> Graph:
    x, spread = scene.x, 2 * scene.samples["sd"]
    theory, observed = [], []
    for band in sorted(scene.bands, key=scene.history.place):
        level, path = scene.follow(band.id, "equilibrium"), scene.follow(band.id, "expected")
        ahead = np.append(x, scene.view[1])  # the latest equilibrium runs on to the edge
        level, margin = np.append(level, level[-1]), np.append(spread, spread[-1])
        note = f"equilibrium of {band.name}: {percent(level[-1])}"
        edges = ((level - margin).clip(0), (level + margin).clip(max=1))
        theory.append(Series("", ahead, level, Role.THEORY, "dashed", edges, note=note))
        moving = np.append(np.abs(np.diff(path)) > 0.002, False)
        observed.append(Series("", x, np.where(moving | np.roll(moving, 1), path, np.nan), Role.THEORY, "beaded"))
        observed.append(Series(band.name, x, scene.follow(band.id), scene.hue(band.id)))
        if parent := scene.parent:
            theory.append(Series("", parent.x, parent.follow(band.id), Role.PARENT))
    observed.sort(key=lambda series: series.style == "beaded")
    return _graph(scene, "Niche proportions", "share of population", theory + observed, scale="percent", top=1)


def error(scene: Scene) -> Graph:
    """A member of a team covers only a part by design, so their mean error would say nothing."""
    team = scene.outline.offers.team
    name = "unused resources" if scene.outline.species else "rule set" if team else "best"
    series = _parent_trace(scene, "best_error")
    if not team:
        middle = "median" if scene.frame.graded else "mean"
        series.append(Series(middle, scene.x, scene.samples[f"{middle}_error"], Role.SECONDARY, "dotted"))
    if scene.outline.has_formula:
        series += _held_out_errors(scene)
    series.append(Series(name, scene.x, scene.samples["best_error"], Role.OBSERVED))
    return on_error_scale(_graph(scene, "Error", "", series), graded=scene.frame.graded)


def _held_out_errors(scene: Scene) -> list[Series]:
    """Those of the best answer so far."""
    champions = scene.timeline.tally.champions
    errors = np.array([np.nan, *(champion.check_error for _, champion in champions)], float)
    errors = errors[np.searchsorted([generation for generation, _ in champions], scene.x, side="right")]
    return [] if np.isnan(errors).all() else [Series("held out", scene.x, errors, HELD_OUT, "dashed")]


def metrics(scene: Scene) -> list[Graph]:
    """An outside loop's own figures. A line joins the generations that have one."""
    found: list[Graph] = []
    for values, name in zip(scene.samples["metrics"].T, scene.history.metrics, strict=False):
        if not (known := ~np.isnan(values)).any():
            continue
        graph = _graph(scene, plain(name), "", [Series(name, scene.x[known], values[known], len(found))])
        low, high = float(values[known].min()), float(values[known].max())
        if low < 0:
            found.append(graph._replace(bottom=low, top=max(high, low * 0.999)))
        else:
            found.append(on_error_scale(graph, graded=True)._replace(y_label=""))
    return found


def on_error_scale(graph: Graph, *, graded: bool) -> Graph:
    """Graded errors that are tiny, or span over a factor of 30, get a logarithmic axis, which shows 0 at its foot."""
    if not graded:
        return graph._replace(y_label="share of cases wrong", scale="percent")
    values = np.concatenate([series.y for series in graph.series])
    values = values[values > 0]
    if not len(values) or 0.005 <= values.max() <= 30 * values.min():
        return graph._replace(y_label="error")

    def log(errors: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.maximum(np.log10(errors), LOG_OF_ZERO))

    logs = [
        series._replace(y=log(series.y), spread=series.spread and (log(series.spread[0]), log(series.spread[1])))
        for series in graph.series
    ]
    bottom, top = float(np.floor(np.log10(values.min()))), float(np.ceil(np.log10(values.max())))
    return graph._replace(y_label="error", series=logs, scale="log10", bottom=bottom, top=max(top, bottom + 1))


def cover_variance(scene: Scene) -> Graph:
    observed, level = scene.samples["cover_variance"], scene.samples["equilibrium_cover_variance"]
    gap = (level, np.maximum(level, observed))
    series = [
        *_parent_trace(scene, "cover_variance"),
        Series(scene.aim_in_full, scene.x, level, Role.THEORY, "dashed", gap, short_label=scene.aim),
        Series("observed", scene.x, observed, Role.OBSERVED, short_label="now"),
    ]
    return _graph(scene, "Cover variance", "variance", series)


def cover(scene: Scene) -> Graph:
    """A rule covers few cases by design, so rules' cover is measured against the equilibrium's."""
    heights: Floats = scene.samples["cover"]
    brightness, label = heights, "share of population"
    if scene.outline.has_rules:
        heights = brightness = np.minimum(heights / np.maximum(scene.samples["equilibrium_cover"], 1e-9), 1)
        label = "of the cover at equilibrium"
    elif scene.frame.graded:
        label = "reward, relative to the generation"
    elif not scene.outline.offers.team:
        chance = np.array(scene.timeline.tally.chance(scene.frame.cover), float)
        brightness = ((heights - chance) / np.maximum(1 - chance, 1e-9)).clip(0, 1)
        label = "from chance to mastered"
    series = [
        Series(name, scene.x, heights[:, lane], Role.COVER, brightness=brightness[:, lane])
        for lane, name in enumerate(scene.outline.groups)
    ]
    return _graph(scene, "Cover by case", label, series, scale="percent", top=1, form="lanes")


def landscape(scene: Scene) -> Graph:
    view = scene.landscape
    across, up, *_ = [*(name for name, _ in view.variables), "fitness"]
    return Graph(f"Generation {scene.cursor:,}", across, up, [], landscape=view)


def fitness(scene: Scene) -> Graph:
    series = [
        *_parent_trace(scene, "best_fitness"),
        Series("median", scene.x, scene.samples["median_fitness"], Role.SECONDARY, "dotted"),
        Series("best", scene.x, scene.samples["best_fitness"], Role.OBSERVED),
    ]
    return on_fitness_scale(_graph(scene, "Fitness", "", series), minimised=scene.outline.minimised)


def on_fitness_scale(graph: Graph, *, minimised: bool) -> Graph:
    """The axis fits the values, since 0 need mean nothing. A cost that falls towards 0 is shown as an error is."""
    values = np.concatenate([series.y for series in graph.series])
    values = values[~np.isnan(values)].clip(-LARGEST_DRAWN, LARGEST_DRAWN)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    graph = graph._replace(of_fitness=True)
    if minimised and low >= 0 and (logarithmic := on_error_scale(graph, graded=True)).scale == "log10":
        graph = logarithmic
    else:
        margin = 0 if high - low > max(1e-6 * abs(high), 1e-9) else max(abs(high), 1) / 10
        graph = graph._replace(bottom=low - margin, top=high + margin)
    return graph._replace(y_label="fitness (less is better)" if minimised else "fitness")


def distance(scene: Scene) -> Graph:
    series = _parent_trace(scene, "mean_distance")
    if scene.radius is not None:
        series.append(Series("radius", np.array(scene.view, float), np.full(2, scene.radius), Role.SECONDARY, "dashed"))
    series.append(Series("mean", scene.x, scene.samples["mean_distance"], Role.OBSERVED))
    return _graph(scene, "Mean distance", "between two individuals", series)


def niche_counts(scene: Scene) -> Graph:
    series = [
        *_parent_trace(scene, "effective_niches"),
        Series("all", scene.x, scene.samples["niche_count"], Role.SECONDARY, "dotted"),
        Series("effective", scene.x, scene.samples["effective_niches"], Role.OBSERVED),
    ]
    return _graph(scene, "Clusters", "number", series, scale="count")


def raced_figure(outline: Outline) -> tuple[str, str]:
    """The title of what runs of this problem are compared on, and its name in a frame."""
    if outline.landscape:
        return "Peaks held", "peaks_held"
    if outline.species:
        return "Unused resources", "best_error"
    return ("Best error", "best_error") if outline.offers.cases else ("Best fitness", "best_fitness")


def best_errors(runs: Sequence[tuple[Scene, str, Hue]], start: int | None) -> Graph:
    """Several runs, each with a name and a colour. Before `start` they have one past."""
    first, series = runs[0][0], []
    title, figure = raced_figure(first.outline)
    if start is not None:
        past = first.samples[first.x <= start]
        series.append(Series("", past["generation"], past[figure], Role.SECONDARY))
    for scene, name, hue in runs:
        own = scene.samples[scene.x >= (start or 0)]
        series.append(Series(name, own["generation"], own[figure], hue))
    graph = Graph(title, "generation", "", series, span=first.view)
    if first.outline.landscape:
        return graph._replace(scale="count", top=len(first.outline.landscape.peaks))
    if not first.outline.offers.cases:
        return on_fitness_scale(graph, minimised=first.outline.minimised)
    return on_error_scale(graph, graded=any(scene.frame.graded for scene, _, _ in runs))


def _parent_trace(scene: Scene, figure: str) -> list[Series]:
    return [Series("", scene.parent.x, scene.parent.samples[figure], Role.PARENT)] if scene.parent else []


def _graph(scene: Scene, title: str, y_label: str, series: Sequence[Series], **options: Any) -> Graph:
    return Graph(title, "generation", y_label, series, marks=scene.marks, span=scene.view, **options)
