"""The extractive method (section 4.3): every clause tuple of the passage, ranked."""

from collections.abc import Callable, Sequence

import torch
from spacy.tokens import Doc
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from tag_and_correct.data.clauses import find_clauses, word_clause
from tag_and_correct.data.parsing import CachedParser
from tag_and_correct.data.rows import Row
from tag_and_correct.data.selection import field_texts
from tag_and_correct.hardware import cpu_has_bf16, default_device
from tag_and_correct.model.text import sentence_spans

Fields = tuple[str, ...]
Ranker = Callable[[str, Sequence[str]], list[float]]
"""Scores statements as answers to a question."""


def extract(rows: Sequence[Row], parser: CachedParser, ranker: Ranker) -> list[list[str]]:
    sentences = [[row.passage[slice(*s)] for s in sentence_spans(row.passage)] for row in rows]
    parser.prepare(sentence for own in sentences for sentence in own)
    predictions = []
    for row, own in zip(rows, sentences, strict=True):
        found = sorted({fields for text in own for fields in candidates(parser[text])}) or [("",)]
        scores = ranker(row.question, [" ".join(fields) for fields in found])
        predictions.append(list(found[scores.index(max(scores))]))
    return predictions


def candidates(sentence: Doc) -> set[Fields]:
    """Each clause in full, at its shortest, and with each optional argument alone."""
    return {
        field_texts(wording)
        for clause in find_clauses(sentence)
        for wanted in (None, set(), *({argument.head} for argument in clause.arguments))
        if (wording := word_clause(clause, wanted)).tokens and all(wording.fields)
    }


def cross_encoder(name: str) -> Ranker:
    device = default_device()
    dtype = torch.bfloat16 if device.type == "cpu" and cpu_has_bf16() else torch.float32
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype).to(device)

    @torch.inference_mode()
    def rank(question: str, statements: Sequence[str]) -> list[float]:
        pairs = [(question, statement) for statement in statements]
        inputs = tokenizer(pairs, padding=True, truncation=True, return_tensors="pt")
        return model(**inputs.to(device)).logits[:, 0].tolist()

    return rank
