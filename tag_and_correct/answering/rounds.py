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
from .reading import Candidate, Job, read
from .writing import write

_CANDIDATES_HELD = 256


@dataclass(frozen=True)
class Rounds:
    model: TagAndCorrectModel
    processor: TagAndCorrectProcessor
    threshold: float = 0.0
    decoding: dict[str, Any] = field(default_factory=dict)

    def run(self, jobs: list[Job], count: int) -> None:
        """Fill the jobs' rankings. A further round reads without the sentences that gave a fact."""
        for rounds_left in reversed(range(count)):
            candidates, jobs = self.candidates(jobs), []
            while held := list(islice(candidates, _CANDIDATES_HELD)):
                written = self._write_best(held)
                jobs += filter(None, (c.follow_up() for c in written if rounds_left))
            jobs = [job for job in jobs if job.found.has_room_for(job.ceiling)]
            if not jobs:
                break

    def candidates(self, jobs: Sequence[Job]) -> Iterator[Candidate]:
        work = partial(read, self.model, self.processor, threshold=self.threshold)
        return in_batches(work, jobs, self.model.device)

    def _write_best(self, waiting: list[Candidate]) -> list[Candidate]:
        """Write tuples, best first, for as long as one could be among its pair's results."""
        waiting = sorted(waiting, key=lambda c: -rounded(c.score))
        written: list[Candidate] = []
        while waiting := [c for c in waiting if c.job.found.has_room_for(c.score)]:
            taken: Counter[Ranking] = Counter()
            now: list[Candidate] = []
            later: list[Candidate] = []
            for candidate in waiting:
                found = candidate.job.found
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
                candidate.job.found.add(fact)
