"""The narrator's words. Each sentence states what the frames show, and promises no outcome."""

import re
from typing import Literal, NamedTuple

from niche_tui.common.records import Frame, Niche, Outline, Values
from niche_tui.common.text import counted, error_text, percent, plain
from niche_tui.sessions.situations import Situation, largest_share, solution_share, treatment_in
from niche_tui.treatments import TREATMENTS
from niche_tui.treatments.treatment import Treatment, suited

Tone = Literal["good", "bad", "neutral"]
LONGEST_NAME = 18
OVERSHOOT = "sharing under tournaments overshoots"


class Note(NamedTuple):
    kind: str
    text: str  # the most important words come first
    verdict: str  # two or three words, for a race
    tone: Tone = "neutral"
    advice: str | None = None  # a treatment that answers it
    setting: Values | None = None  # a change of setting that answers it
    headline: str = ""  # a short fact for the top line


class Wording:
    """One frame in one situation. There is a method for each kind of situation, under that kind's name."""

    def __init__(self, outline: Outline, situation: Situation, frame: Frame, settings: Values) -> None:
        self._outline, self._situation, self._frame = outline, situation, frame
        self._treatment = treatment = treatment_in(frame, outline)
        self._overshoots = treatment is not None and _shares_in_tournaments(treatment, settings)
        self._since, self._waited = f"{situation.since:,}", frame.generation - situation.since
        self._error = self._error_text(frame.best_error)

    def note(self) -> Note:
        note: Note = getattr(self, self._situation.kind)()
        return note

    def solved(self) -> Note:
        if self._outline.offers.team:
            answer = "together the rules get every training row right"
        else:
            share = solution_share(self._frame)
            holders = f"{percent(share)} of the {self._outline.individuals} are" if share else "the best is"
            answer = f"{holders} right on every case"
        return self._note(f"Solved{self._when('since')}: {answer}.", "solved", "good")

    def lost(self) -> Note:
        now = (
            f"the best error is back at {self._error}" if self._frame.best_error else "none is right on every case now"
        )
        return self._trouble(f"Solution lost{self._when('at')}: {now}.", "solution lost")

    def unsteady(self) -> Note:
        return self._note("The solution comes and goes: it is found, but does not hold its place.", "comes and goes")

    def fitted(self) -> Note:
        text = "Fitted but not solved: the best passed the cases that selection sees, but not all the rest."
        if self._outline.outside:
            text = "Fitted but not solved: the best passed a sample of the cases, and was not tried on them all."
        return self._note(text, "fitted, not solved")

    def invalid(self) -> Note:
        frame = self._frame
        count = f"{frame.invalid:,} of {frame.population:,}" if frame.invalid else "lately, many"
        return self._note(f"Invalid individuals: {count} could not be evaluated.", "many invalid", "bad")

    def collapsed(self) -> Note:
        frame, who = self._frame, self._outline.individuals
        alike = "behave alike" if frame.graded else "get the same cases right"
        if frame.niche_count == 1:
            fact = f"all {frame.population:,} {who} {alike}"
        elif frame.mean_distance is None or largest_share(frame) >= 0.5:
            fact = f"{percent(largest_share(frame))} of the {who} {alike}"
        else:
            gap = percent(frame.mean_distance)
            fact = (
                f"two {who} differ by only {gap} in reward"
                if frame.graded
                else f"two {who} differ on only {gap} of the cases"
            )
        return self._trouble(f"Collapsed: {fact}, and the best error is {self._error}.", "collapsed")

    def stalled(self) -> Note:
        text = f"Stalled for {self._waited:,} generations"
        if self._situation.oscillating and self._overshoots:
            return self._note(f"{text}, and oscillating: {OVERSHOOT}.", "stalled", "bad", calm=True)
        if groups := self._groups():
            return self._trouble(f"{text}: {groups}.", "stalled")
        return self._trouble(
            f"{text}: no gain on a best error of {self._error_text(self._situation.error)}.", "stalled"
        )

    def settled(self) -> Note:
        best = self._error_text(self._situation.error)
        text = f"Settled at {best} error: no better {self._outline.individuals} for {self._waited:,} generations."
        return self._note(f"{text} What is left may be noise.", "settled")

    def slipping(self) -> Note:
        earlier = f"{self._error_text(self._situation.error)} of generation {self._since}"
        return self._trouble(f"Slipping back: the best error has been well above the {earlier}.", "slipping back")

    def uncovered(self) -> Note:
        text = f"Cases left out: {self._groups()}. None of the {self._outline.individuals} gets any of those right."
        return self._trouble(text, "cases lost")

    def oscillating(self) -> Note:
        text = "Oscillating: cover swings back and forth from one generation to the next."
        if self._overshoots:
            text = f"Oscillating: {OVERSHOOT}, so the rare and the common keep changing places."
        return self._note(text, "oscillating", "bad" if self._outline.species else "neutral", calm=True)

    def switched(self) -> Note:
        text = f"Switched to {_name(self._frame.treatment)} at generation {self._since}: too early to see a change."
        return self._note(text, "just switched")

    def varied(self) -> Note:
        return self._note(f"More varied since the switch at {self._since}, but with no gain yet.", "more varied")

    def recovering(self) -> Note:
        before = self._situation.error_before
        change = f"the best error fell from {self._error_text(before)} to {self._error}"
        if self._frame.best_error >= before:
            change = f"the best error fell for a time, and is {self._error} now"
        return self._note(f"Recovering since the switch at {self._since}: {change}.", "recovering", "good")

    def improving(self) -> Note:
        text = f"Improving: the best error is {self._error}"
        if groups := self._groups():
            return self._note(f"{text}, but {groups}.", "improving", "good")
        return self._note(f"{text}{self._last_gain()}.", "improving", "good")

    def searching(self) -> Note:
        return self._note(f"Searching: the best error is {self._error}, with no gain yet.", "searching")

    def extinct(self) -> Note:
        text, niche = f"{_name(self._situation.species)} died out{self._when('at')}", self._species()
        verdict = self.alone().verdict if self._frame.niche_count == 1 else f"{_name(self._situation.species)} extinct"
        if niche and self._frame.unique and niche.equilibrium < 1e-6:
            return self._note(f"{text}: even sharing's equilibrium has no place for it.", verdict)
        if self._overshoots and self._treatment and not self._treatment.FOLLOWS_TIME:  # else sharing may have faded
            return self._note(f"{text}: {OVERSHOOT}.", verdict, "bad", calm=True)
        if niche:
            text += f", though sharing's equilibrium gives it {percent(niche.equilibrium)}"
        return self._note(f"{text}.", verdict, "bad")

    def alone(self) -> Note:
        last = _name(self._frame.niches[0].id) if self._frame.niches else "one species"
        text = f"Only {last} is left. Offspring are copies, so no treatment can bring a species back."
        return self._note(text, f"only {last} left", "bad")

    def doomed(self) -> Note:
        name, niche = _name(self._situation.species), self._species()
        if self._frame.predicted:
            text = f"In theory {name} is doomed: its rivals leave it too little, so its equilibrium share is 0."
            return self._note(text, f"{name} doomed")
        text = f"In theory {name} is doomed: its fitness is below the mean, and being rare earns it nothing."
        if niche and niche.equilibrium > 1e-6:
            return self._trouble(text, f"{name} doomed")
        return self._note(text, f"{name} doomed", "bad")

    def resting(self) -> Note:
        where = "the shares that theory predicts" if self._frame.predicted else "the shares that sharing would give"
        text = f"At equilibrium: {self._frame.niche_count:,} species stay near {where}."
        return self._note(text, "at equilibrium", "good")

    def shifting(self) -> Note:
        frame = self._frame
        if frame.unique is False or not frame.niches:
            return self._note("Shares can drift: more than one mix of these species is an equilibrium.", "drifting")
        niche = max(frame.niches, key=lambda niche: round(niche.equilibrium - niche.share, 6))
        source = "theory predicts" if frame.predicted else "sharing's equilibrium is"
        if frame.approximate:
            source += " about"
        text = f"{_name(niche.id)} holds {percent(niche.share)} now, and {source} {percent(niche.equilibrium)}."
        return self._note(text, "off equilibrium")

    def _note(self, text: str, verdict: str, tone: Tone = "neutral", calm: bool = False) -> Note:
        """`calm` suggests the selection that does not overshoot, where overshooting is the cause."""
        setting: Values | None = {"selection": "proportionate"} if calm and self._overshoots else None
        return Note(self._situation.kind, text, verdict, tone, None, setting, self._headline())

    def _trouble(self, text: str, verdict: str) -> Note:
        return self._note(text, verdict, "bad")._replace(advice=self._remedy())

    def _remedy(self) -> str | None:
        remedy = self._treatment.REMEDY if self._treatment else None
        if remedy and TREATMENTS[remedy].objection(self._outline.offers):
            remedy = _next_keeper(self._frame.treatment, self._outline)
        return remedy

    def _error_text(self, error: float) -> str:
        return error_text(error, self._frame.graded)

    def _when(self, word: str) -> str:
        """Nothing in the generation itself, which the summary and the screen both name already."""
        return f" {word} generation {self._since}" if self._waited else ""

    def _last_gain(self) -> str:
        return f"; its last clear gain was at {self._since}" if self._waited else ""

    def _headline(self) -> str:
        frame, species = self._frame, self._outline.species
        if species:
            return f"{frame.niche_count:,} of {len(species):,} species alive"
        if frame.solved:
            return ""
        if self._situation.kind in ("lost", "unsteady"):
            return "solution lost"
        if self._situation.uncovered:
            return f"{self._some_groups(self._situation.uncovered)} lost"
        if self._situation.at_chance:
            return f"{self._some_groups(self._situation.at_chance)} at chance"
        return f"{counted(frame.lost_cases, 'case')} lost" if frame.lost_cases else ""

    def _groups(self) -> str:
        """A clause about the groups of cases that are lost, or else at chance, if any are."""
        places, state = self._situation.uncovered, "lost"
        if not places:
            places, state = self._situation.at_chance, "at chance"
        if len(places) == 1:
            return f"{_name(self._outline.groups[places[0]])} is {state}"
        return f"{self._some_groups(places)} are {state}" if places else ""

    def _some_groups(self, places: tuple[int, ...]) -> str:
        return f"{len(places)} of {len(self._outline.groups)} {groups_noun(self._outline.groups)}"

    def _species(self) -> Niche | None:
        return next((niche for niche in self._frame.niches if niche.id == self._situation.species), None)


def groups_noun(groups: list[str]) -> str:
    """Such as addresses, if the groups are called address 0, address 1 and so on."""
    word = groups[0].partition(" ")[0]
    numbered = all(name.removeprefix(f"{word} ").isdigit() for name in groups)
    if not numbered or not word.isalpha() or len(word) > LONGEST_NAME or re.search("([^s]s|y)$", word):
        return "groups"
    return f"{word}es" if word.endswith(("ss", "x", "ch", "sh")) else f"{word}s"


def _next_keeper(treatment: str, outline: Outline) -> str | None:
    """The first treatment after this one that suits the problem and keeps niches."""
    names = suited(outline.offers)
    later = names[names.index(treatment) + 1 :] if treatment in names else []
    return next((name for name in later if TREATMENTS[name].KEEPS_NICHES), None)


def _shares_in_tournaments(treatment: type[Treatment], settings: Values) -> bool:
    return settings.get("selection") == "tournament" and treatment.SHARES


def _name(name: str) -> str:
    return plain(name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…")
