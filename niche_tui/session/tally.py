"""What has happened in a run so far, gathered from its frames alone."""

from typing import Literal, NamedTuple

from niche_tui.records import Champion, Frame, Header, Status, Summary


class Milestone(NamedTuple):
    generation: int
    kind: Literal["fitted", "solved", "extinct"]
    species: str = ""


class Tally:
    def __init__(self, header: Header) -> None:
        self._header = header
        self.last: Frame | None = None
        self.milestones: list[Milestone] = []
        self.champions: list[tuple[int, Champion]] = []
        self._fitted_at: int | None = None
        self._solved_at: int | None = None

    def add(self, frame: Frame) -> None:
        self.last = frame
        if frame.champion:
            self.champions.append((frame.generation, frame.champion))
        if frame.fitted and self._fitted_at is None:
            self._fitted_at = frame.generation
            self.milestones.append(Milestone(frame.generation, "fitted"))
        if frame.solved and self._solved_at is None:
            self._solved_at = frame.generation
            self.milestones.append(Milestone(frame.generation, "solved"))
        for species in frame.extinct:
            self.milestones.append(Milestone(frame.generation, "extinct", species))

    @property
    def champion(self) -> Champion | None:
        return self.champions[-1][1] if self.champions else None

    def summary(self, status: Status) -> Summary:
        last, champion, seed = self.last, self.champion, self._header.settings.get("seed")
        summary = Summary(
            status=status,
            seed=seed if isinstance(seed, int) else None,
            generations=last.generation if last else 0,
            fitted_at=self._fitted_at,
            solved_at=self._solved_at,
            best_error=champion.error if champion else last.best_error if last else None,
            best=champion.text if champion else None,
            check_error=champion.check_error if champion else None,
        )
        if last and self._header.outline.individuals == "species":
            summary.surviving = last.niche_count
            summary.first_extinction = next((m.generation for m in self.milestones if m.kind == "extinct"), None)
        if champion and self._header.outline.individuals == "rules":
            summary.rules = champion.text.split("\n")
            summary.test_accuracy = None if champion.check_error is None else 1 - champion.check_error
        if champion and (accuracy := champion.accuracy):
            summary.training_accuracy, summary.test_accuracy = accuracy.training, accuracy.test
            summary.baseline_class, summary.baseline_accuracy = accuracy.commonest, accuracy.baseline
            summary.recall, summary.unseen_accuracy = accuracy.recall, accuracy.unseen
            summary.test_rows, summary.repeated_test_rows = accuracy.test_rows, accuracy.repeated_rows
        return summary


def outcome(summary: Summary) -> str:
    """The result in a few words."""
    if summary.surviving is not None:
        lost = summary.first_extinction
        return f"{summary.surviving} species left, " + ("none lost" if lost is None else f"first lost at {lost:,}")
    fitted, solved = summary.fitted_at, summary.solved_at
    if fitted is None or fitted == solved:
        return "not solved" if solved is None else f"solved at {solved:,}"
    return f"fitted at {fitted:,}, " + ("not solved" if solved is None else f"solved at {solved:,}")
