"""From generated tokens to assertions, whose words are cut whole from the passage."""

from collections.abc import Sequence
from dataclasses import replace

from ..assertions import Assertion
from ..data.alignment import align, placed
from ..model import TagAndCorrectProcessor
from ..model.processing import Window
from ..model.text import PRONOUNS, Span, overlapping, split_words, widen
from .meaning import restore_meaning
from .passage import Passage

Step = tuple[int, int]
"""A generated token's id and its source position, which is -1 unless it was copied."""


def assemble(
    processor: TagAndCorrectProcessor,
    passage: Passage,
    window: Window,
    steps: Sequence[Step],
    answer: Sequence[int] | None,
    referent: Span | None,
    score: float,
) -> Assertion:
    fields = _split_fields(processor, steps)
    if processor.config.copies or any(source >= 0 for _, source in steps):
        words = _copied_words(processor, passage, window, fields)
    else:
        words = _aligned_words(processor, passage, window, fields)
    subject, predicate, *arguments = map(passage.phrase, restore_meaning(words, passage.word_at))
    if referent and subject.text.lower() in PRONOUNS and subject.spans:
        mention = widen(passage.words, referent)
        if mention[1] <= subject.spans[0][0]:
            subject = replace(subject, refers_to=passage.quote(mention))
    short = None
    if answer is not None:
        short = passage.quote(passage.with_closers(window.characters(*answer)))
    phrases = [subject, predicate, *arguments, *([short] if short else [])]
    edges = [edge for phrase in phrases for span in phrase.spans for edge in span] or window.span
    return Assertion(
        subject=subject,
        predicate=predicate,
        arguments=tuple(argument for argument in arguments if argument.text),
        answer=short,
        evidence=passage.quote(widen(passage.sentences, (min(edges), max(edges)))),
        score=score,
        passage=passage.index,
    )


def _split_fields(processor: TagAndCorrectProcessor, steps: Sequence[Step]) -> list[list[Step]]:
    config = processor.config
    fields: list[list[Step]] = [[]]
    for token, source in steps[1:]:
        if token == config.sep_token_id:
            break
        if token == config.split_token_id:
            fields.append([])
        else:
            fields[-1].append((token, source))
    return fields if len(fields) > 1 else [*fields, []]


def _copied_words(
    processor: TagAndCorrectProcessor, passage: Passage, window: Window, fields: list[list[Step]]
) -> list[list[int | str]]:
    """Any token of a word stands for the whole word, in the first field that copies it."""
    glue = dict(zip(processor.config.glue_token_ids, processor.config.glue_words, strict=False))
    seen: set[int] = set()
    written: list[list[int | str]] = []
    for field in fields:
        written.append([])
        for token, source in field:
            if source < 0:
                written[-1].append(glue[token])
                continue
            touched = overlapping(passage.words, window.characters(source, source))
            written[-1] += [word for word in touched if word not in seen]
            seen.update(touched)
    return written


def _aligned_words(
    processor: TagAndCorrectProcessor, passage: Passage, window: Window, fields: list[list[Step]]
) -> list[list[int | str]]:
    """A model that writes from a vocabulary does not say where its words come from."""
    texts = [processor.tokenizer.decode([token for token, _ in field]) for field in fields]
    field_words = [split_words(str(text)) for text in texts]
    inside = overlapping(passage.words, window.span)
    words = [passage.text[slice(*passage.words[index])] for index in inside]
    alignment = align(field_words, words, glue=processor.config.glue_words)
    return placed(field_words, alignment, inside)
