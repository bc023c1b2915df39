"""Which windows are read, and which of their answers are worth a tuple."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from ..assertions import Assertion
from ..model import TagAndCorrectModel, TagAndCorrectProcessor
from .batching import in_batches
from .ranking import Ranking, rounded
from .reading import Candidate, read
from .tasks import Task
from .writing import write

_CANDIDATES_HELD = 256


@dataclass(frozen=True)
class Rounds:
    model: TagAndCorrectModel
    processor: TagAndCorrectProcessor
    threshold: float = 0.0
    decoding: dict[str, Any] = field(default_factory=dict)
    max_answer_tokens: int | None = None

    def run(self, tasks: list[Task], count: int) -> None:
        """Fill the tasks' rankings. Further rounds leave out the sentences that gave a fact."""
        for rounds_left in reversed(range(count)):
            candidates, tasks = self.candidates(tasks), []
            while held := list(islice(candidates, _CANDIDATES_HELD)):
                written = self._write_best(held)
                tasks += filter(None, (c.follow_up() for c in written if rounds_left))
            tasks = [task for task in tasks if task.found.has_room_for(task.ceiling)]
            if not tasks:
                break

    def candidates(self, tasks: Sequence[Task]) -> Iterator[Candidate]:
        work = partial(read, self.model, self.processor, self.threshold, self.max_answer_tokens)
        return in_batches(work, tasks, self.model.device)

    def _write_best(self, waiting: list[Candidate]) -> list[Candidate]:
        """Write tuples, best first, for as long as one could be among its pair's results."""
        waiting = sorted(waiting, key=lambda c: -rounded(c.score))
        written: list[Candidate] = []
        while waiting := [c for c in waiting if c.task.found.has_room_for(c.score)]:
            taken: Counter[Ranking] = Counter()
            now: list[Candidate] = []
            later: list[Candidate] = []
            for candidate in waiting:
                found = candidate.task.found
                # Without answer heads the score comes with the tuple, so none can wait.
                taken[found] += candidate.answer is not None
                (now if taken[found] <= found.size else later).append(candidate)
            self._write(now)
            waiting, written = later, written + now
        return written

    def _write(self, candidates: list[Candidate]) -> None:
        def work(batch: list[Candidate]) -> list[tuple[Candidate, Assertion]]:
            facts = write(self.model, self.processor, batch, self.decoding)
            return list(zip(batch, facts, strict=True))

        for candidate, fact in in_batches(work, candidates, self.model.device):
            if fact.score >= self.threshold:
                candidate.task.found.add(fact)
