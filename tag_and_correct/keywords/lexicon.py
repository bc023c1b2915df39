"""The closed classes of English: the only words that a keyword model may see."""

from spacy.tokens import Token

PREPOSITIONS = frozenset(
    """aboard about above across after against along alongside amid among amongst around as at
    before behind below beneath beside besides between beyond by despite down during except for
    from in inside into like near of off on onto out outside over past per since than through
    throughout till to toward towards under underneath unlike until up upon versus via with within
    without""".split()
)
# Each word stands for its lemma, so that a small training set covers every form.
_FORMS = {
    "be": "be am is are was were been being 're 'm",
    "have": "have has had having 've",
    "do": "do does did",
    "a": "a an",
    "not": "not n't",
}
_OTHERS = """the this that these those all any another both each either every neither no some such
    other many much more most less least few fewer fewest several what which who whom whose when
    where why how i me my we us our you your he him his she her it its they them their there
    someone somebody something anyone anybody anything everyone everybody everything and or but nor
    if whether because while although can could may might must shall should will would 's never
    ever also still only too so"""
_CLOSED_CLASS = {word: word for word in (*PREPOSITIONS, *_OTHERS.split())} | {
    form: lemma for lemma, forms in _FORMS.items() for form in forms.split()
}


def closed_class_word(token: Token) -> str | None:
    """The token's word, unless it is of an open class, as the name `US` and the noun `will` are."""
    word = _CLOSED_CLASS.get(token.lower_.replace("’", "'"))
    if word and token.tag_.startswith("NN") and not word.endswith(("one", "body", "thing")):
        return None
    return word


def is_word(token: Token) -> bool:
    return not (token.is_punct or token.is_space)
