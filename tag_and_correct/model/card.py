"""The model card, written from the config alone so that every way of publishing gives one."""

import re
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from .configuration import TagAndCorrectConfig

TASK = "question-aware-open-ie"
# The blank card of transformers says this too.
GENERATED = "This model card has been automatically generated."

_TEXT = """---
{metadata}
---

<!-- {generated} Remove this line to keep your edits when you push again. -->

# {title}

Given a question and an English passage, this model returns the fact that answers it, as a tuple
`(subject; predicate; arguments)`. {abilities}

## Use

With the `tag-and-correct` package, which gives offsets and scores and reads passages of any length:

```python
from tag_and_correct import Extractor

passage = "The map was drawn by Ada Reyes."
print(Extractor.from_pretrained("{name}").extract("Who drew the map?", passage))
```

With transformers alone:

```python
from transformers import AutoModel, AutoTokenizer

model = AutoModel.from_pretrained("{name}", trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained("{name}", trust_remote_code=True)
inputs = tokenizer("Who drew the map?", "The map was drawn by Ada Reyes.", return_tensors="pt")
print(tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True))
```

## Training

{training}

## Scores

{scores}
"""
_COPIES = "It copies the passage's words, adds only glue words, and marks the short answer."
_WRITES = "It writes from a vocabulary, so a tuple may hold words that the passage lacks."


def model_card(config: TagAndCorrectConfig, name: str) -> ModelCard:
    """`name` is the Hub id or the folder that the examples load."""
    run, title = config.training_run or {}, name.rpartition("/")[2]
    results = [
        EvalResult(
            TASK,
            re.sub(r"\W", "-", data, flags=re.ASCII),
            data,
            metric,
            value,
            dataset_split="validation",
        )
        for data, scores in run.get("scores", {}).items()
        for metric, value in scores.items()
        if metric != "rows"
    ]
    metadata = ModelCardData(
        language="en",
        library_name="transformers",
        tags=["tag-and-correct", TASK, "open-information-extraction", "question-answering"],
        base_model=run.get("base_model"),
        model_name=title,
        eval_results=results or None,
    )
    return ModelCard(
        _TEXT.format(
            metadata=metadata.to_yaml(),
            generated=GENERATED,
            title=title,
            name=name,
            abilities=_COPIES if config.copies else _WRITES,
            training=_training(run) if run else "The checkpoint holds no record of its training.",
            scores=_scores(run) if results else "None were recorded for these weights.",
        )
    )


def _training(run: dict[str, Any]) -> str:
    settings = _table(("Setting", "Value"), list(run["settings"].items()))
    files = _table(("Data", "Rows trained on"), list(run["rows"].items()))
    return f"Started from {run['start']}.\n\n{files}\n\n{settings}"


def _scores(run: dict[str, Any]) -> str:
    before = run.get("scores_before")
    rows = [
        (data, metric, value, *([before[data][metric]] if before else []))
        for data, scores in run["scores"].items()
        for metric, value in scores.items()
    ]
    header = ("Data", "Measure", "This model", *(["Before fine-tuning"] if before else []))
    return f"In percent, on the validation rows.\n\n{_table(header, rows)}"


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
