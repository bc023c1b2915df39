"""QA-SRL Bank 2: for each verb of a sentence, a question about each of its arguments."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...model.text import Span
from ..rows import Row, Skipped
from .treebank import detokenize

_PLACEHOLDERS = ("someone", "something")
_LONGEST_FILLER = 60


def rows(record: dict[str, Any], default_id: str) -> Iterator[Row | Skipped]:
    passage, tokens = detokenize(record["sentencetokens"])
    sentence = record.get("sentenceid", default_id)
    for index, verb in record["verbentries"].items():
        labels = list(verb["questionLabels"].values())
        answers = [_agreed_answer(label, tokens) for label in labels]
        fillers = {
            _role(label): passage[slice(*answer)]
            for label, answer in zip(labels, answers, strict=True)
            if answer and answer[1] - answer[0] <= _LONGEST_FILLER
        }
        for number, (label, answer) in enumerate(zip(labels, answers, strict=True)):
            if answer is None:
                yield Skipped("QA-SRL's judges rejected the question")
                continue
            yield Row(
                id=f"{sentence}-{index}-{number}",
                question=_name_placeholders(label, fillers),
                passage=passage,
                article=sentence,
                answer=answer,
            )


def _agreed_answer(label: dict[str, Any], tokens: list[Span]) -> Span | None:
    judgments = label["answerJudgments"]
    valid = [judgment for judgment in judgments if judgment["isValid"]]
    if 2 * len(valid) <= len(judgments):
        return None
    votes = Counter(tuple(span) for judgment in valid for span in judgment["spans"])
    first, end = votes.most_common(1)[0][0]
    return tokens[first][0], tokens[end - 1][1]


def _role(label: dict[str, Any]) -> str | None:
    """Whether the question asks for the verb's agent or its patient."""
    slots = label["questionSlots"]
    if slots["wh"] not in ("who", "what"):
        return None
    if slots["subj"] == "_":
        return "patient" if label["isPassive"] else "agent"
    if slots["obj"] == slots["prep"] == "_" and not label["isPassive"]:
        return "patient"
    return None


def _name_placeholders(label: dict[str, Any], fillers: dict[str | None, str]) -> str:
    """`What did someone eat?` becomes `What did Ada eat?`, from the verb's other answers."""
    slots = label["questionSlots"]
    roles = {"subj": "patient" if label["isPassive"] else "agent", "obj": "patient"}
    if label["isPassive"]:
        roles["obj"] = ""
    names = iter([fillers.get(roles[slot]) for slot in roles if slots[slot] in _PLACEHOLDERS])
    words = label["questionString"].rstrip("?").split()
    return " ".join(w in _PLACEHOLDERS and next(names, None) or w for w in words) + "?"
