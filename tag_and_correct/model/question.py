"""The keyword component's view of a question, as input to either tagger."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .text import Span, overlapping

# A label's place here is its row in trained weights, so these lists may only grow at their ends.
_TAGS = """CC CD DT EX FW IN JJ JJR JJS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : `` '' $ -LRB- -RRB- HYPH""".split()
_DEPENDENCIES = """ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp
    compound conj csubj csubjpass dative dep det dobj expl intj mark neg nmod npadvmod nsubj
    nsubjpass nummod oprd parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl
    xcomp""".split()
_NOT_GIVEN, _OTHER = 0, 1
_TAG_IDS, _DEPENDENCY_IDS = (
    {name: number for number, name in enumerate(names, _OTHER + 1)}
    for names in (_TAGS, _DEPENDENCIES)
)

Features = tuple[int, int, int]
NO_FEATURES: Features = (_NOT_GIVEN,) * 3


class QuestionWord(NamedTuple):
    text: str
    is_keyword: bool
    tag: str
    dependency: str

    @property
    def features(self) -> Features:
        tag = _TAG_IDS.get(self.tag, _OTHER)
        return 1 + self.is_keyword, tag, _DEPENDENCY_IDS.get(self.dependency, _OTHER)


def question_words(doc: Iterable[Any]) -> tuple[QuestionWord, ...]:
    """From a spaCy `Doc` that has been through `query_keywords`."""
    return tuple(
        QuestionWord(token.text, bool(token._.is_keyword), token.tag_, token.dep_)
        for token in doc
        if not token.is_space
    )


def token_features(
    question: str, words: Sequence[QuestionWord], offsets: Sequence[Span]
) -> list[Features]:
    """Give each of the question's tokens the features of its word, whatever the letter case."""
    features = [NO_FEATURES] * len(offsets)
    text, end = _lower(question), 0
    for word in words:
        start = text.find(_lower(word.text), end)
        if start >= 0:
            end = start + len(word.text)
            for token in overlapping(offsets, (start, end)):
                features[token] = word.features
    return features


def _lower(text: str) -> str:
    # `İ` would become two characters, and move the offsets.
    return "".join(character.lower()[0] for character in text)
