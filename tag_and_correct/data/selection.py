"""Choosing, among a sentence's clauses, the one that answers a question."""

from collections.abc import Iterable, Set
from itertools import pairwise

import regex
from spacy.tokens import Doc, Token

from ..model.text import Span, overlapping, word_spans
from .clauses import Clause, Piece, Wording, find_clauses, word_clause
from .question_words import FUNCTION_WORDS, content_stems, stem
from .rows import Skipped

MAX_WORDS = 32
MAX_ARGUMENTS = 4
MAX_SUBJECT_TOKENS = 22
# Costs and gains are in question words that the tuple repeats.
_COST_OF_A_WORD = 0.11
_WORDS_WORTH_A_KEYWORD, _WORDS_WORTH_A_MATCH = 5, 3
_PREDICATE_MATCH = 0.8
_COST_OF_DOUBT = 2.0
_IMPLIED = ("apposition", "title", "place", "possessive")
_OFF_TOPIC = "the clause is not about the question"
_PAST_QUESTION = regex.compile(r"\b(?:was|were|did|had)\b", regex.IGNORECASE)


def select_tuple(
    sentence: Doc, question: str, answer: Span, keywords: Set[str]
) -> Wording | Skipped:
    """The shortest clause that holds the `answer` characters and says what the question asks.

    `keywords` has the stems of the question's keywords, which earn an optional phrase its place.
    """
    clauses = find_clauses(sentence, past=bool(_PAST_QUESTION.search(question)))
    span = sentence.char_span(*answer, alignment_mode="expand")
    answer_words = {word for word in span or () if not (word.is_punct or word.is_space)}
    needed = {word for word in answer_words if word.lower_ not in FUNCTION_WORDS} or answer_words
    if not needed:
        return Skipped("the answer has no word")
    asked = content_stems(question)
    matches = {word: asked & _stems(word) for word in sentence if word not in answer_words}
    reason, candidates = "no clause holds the whole answer", []
    for clause in clauses:
        # `is consisting of` is not English, so a gerund stays in its main clause.
        if clause.kind == "gerund" or not needed <= set(word_clause(clause, answer_words).tokens):
            continue
        wording = _add_mentioned(clause, answer_words, matches, keywords)
        if fault := _fault(clause, wording, matches, needed):
            reason = fault
        else:
            candidates.append((_merit(clause, wording, matches), wording))
    if not candidates:
        return Skipped(reason)
    best = max(candidates, key=lambda pair: pair[0])[1]
    if _says_too_little(best, matches, asked):
        return Skipped(_OFF_TOPIC)
    return best


def field_texts(wording: Wording) -> tuple[str, ...]:
    """Each field's text, in whole words with the sentence's own spacing."""
    text = wording.tokens[0].doc.text
    words = word_spans(text)
    fields = []
    for field in wording.fields:
        written, last = "", -2
        for piece in field:
            if isinstance(piece, str):
                written, last = f"{written} {piece}", -2
                continue
            for index in overlapping(words, (piece.idx, piece.idx + len(piece))):
                if index != last:
                    start, end = words[index]
                    touching = index == last + 1 and words[last][1] == start
                    written += text[start:end] if touching else f" {text[start:end]}"
                    last = index
        fields.append(written.strip())
    return tuple(fields)


def _stems(word: Token) -> set[str]:
    if word.lower_ in FUNCTION_WORDS:
        return set()
    return content_stems(word.text) | {stem(word.lemma_)}


def _matched(words: Iterable[object], matches: dict[Token, set[str]]) -> set[str]:
    return {match for word in words if isinstance(word, Token) for match in matches.get(word, ())}


def _add_mentioned(
    clause: Clause, answer: set[Token], matches: dict[Token, set[str]], keywords: Set[str]
) -> Wording:
    """Grow the shortest wording by the phrases that the question mentions, where they are brief."""
    wanted, wording = answer, word_clause(clause, answer)
    for word, stems in matches.items():
        covered = _matched(wording.tokens, matches)
        if stems - covered:
            longer = word_clause(clause, wanted | {word})
            gained = _matched(longer.tokens, matches) - covered
            worth = _WORDS_WORTH_A_KEYWORD * len(gained & keywords)
            worth += _WORDS_WORTH_A_MATCH * len(gained - keywords)
            if gained and len(longer) - len(wording) <= worth + 1:
                wanted, wording = wanted | {word}, longer
    return wording


def _fault(
    clause: Clause, wording: Wording, matches: dict[Token, set[str]], answer: set[Token]
) -> str | None:
    subject, _, *arguments = wording.fields
    if (
        len(wording) > MAX_WORDS
        or len(arguments) > MAX_ARGUMENTS
        or len(subject) > MAX_SUBJECT_TOKENS
    ):
        return "the clause is too long"
    if not all(map(_is_complete, wording.fields)) or _fields_overlap(wording):
        return "the parse is broken"
    held, available = len(_matched(wording.tokens, matches)), len(_matched(matches, matches))
    # With no word of the question to go by, only the clause that states the answer will do.
    aside = clause.kind in _IMPLIED or clause.kind != "finite" and answer <= set(subject)
    if not held and aside or available > 1 and 3 * held <= available:
        return _OFF_TOPIC
    return None


def _is_complete(field: list[Piece]) -> bool:
    return bool(field) and getattr(field[-1], "dep_", "") not in ("cc", "det", "mark")


def _says_too_little(wording: Wording, matches: dict[Token, set[str]], asked: set[str]) -> bool:
    """Whether a long question is hardly touched, with no `it` or `the film` to stand for it."""
    subject = wording.fields[0]
    pronoun = any(getattr(word, "tag_", "").startswith("PRP") for word in subject)
    definite = len(subject) <= 3 and str(subject[0]).lower() in ("the", "this", "these")
    held = len(_matched(wording.tokens, matches))
    return len(asked) >= 4 and 4 * held < len(asked) and not (pronoun or definite)


def _fields_overlap(wording: Wording) -> bool:
    """Whether a token stands twice, or a word such as `cannot` is split between fields."""
    if len(set(wording.tokens)) < len(wording.tokens):
        return True
    field_of = {word: n for n, field in enumerate(wording.fields) for word in field}
    return any(
        before.idx + len(before) == word.idx
        and field_of[before] != field_of[word]
        and word.is_alpha
        for before, word in pairwise(sorted(wording.tokens))
    )


def _merit(clause: Clause, wording: Wording, matches: dict[Token, set[str]]) -> float:
    return (
        len(_matched(wording.tokens, matches))
        + _PREDICATE_MATCH * bool(_matched(clause.predicate, matches))
        - _COST_OF_A_WORD * len(wording)
        - _COST_OF_DOUBT * (1 - clause.confidence)
    )
