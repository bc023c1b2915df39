"""Clauses around a verb: finite, relative, participial and coordinated."""

from collections.abc import Iterator

from spacy.tokens import Token

from . import lexicon
from .clause import Argument, Clause, Piece, be, children, first_conjunct

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
_COMPLEMENTS = ("dobj", "attr", "acomp", "dative", "oprd", "ccomp", "xcomp")
_ADJUNCTS = ("prep", "agent", "advmod", "npadvmod", "advcl")
_FINITE = ("VBD", "VBP", "VBZ", "MD")


def verb_clauses(verb: Token, past: bool) -> Iterator[Clause]:
    """The clause that this verb heads, once for each phrase that can be its subject."""
    if not _is_verb(verb) or any(map(_extends_predicate, verb.children)):
        return
    chain = _verb_chain(verb)
    top = _subject_holder(chain[0])
    if not _is_claimed(top):
        return
    words = [word for link in chain for word in _verb_group(link)]
    if any(word.tag_ in _FINITE for word in words):
        yield from _finite_clauses(chain, top, sorted(words))
    elif chain[0].tag_ in ("VBN", "VBG") and not children(top, "aux", "auxpass", "mark"):
        yield from _participial_clauses(chain, top, sorted(words), past)


def _finite_clauses(chain: list[Token], top: Token, words: list[Token]) -> Iterator[Clause]:
    subjects = children(top, *_SUBJECTS)
    if not subjects:
        return
    subject, arguments = subjects[0], _arguments(chain, top)
    arguments += [Argument(other, required=True) for other in subjects[1:]]
    relative = first_conjunct(top)
    if relative.dep_ != "relcl":
        if not any(map(_is_open_pronoun, [subject, *(a.head for a in arguments if a.required)])):
            arguments = [a for a in arguments if not _is_open_pronoun(a.head)]
            yield Clause(_finite_kind(top), subject, list(words), arguments)
            for place in _locations(chain[-1]) if _finite_kind(top) == "finite" else ():
                yield Clause("location", subject, list(words), [Argument(place, required=True)])
        return
    before_verb = top.doc[top.left_edge.i : top.i]
    pronoun = next(filter(_is_open_pronoun, before_verb), None)
    for noun in _names_for(relative.head):
        if pronoun is None and top != relative:
            yield Clause("finite", subject, list(words), arguments)
        elif pronoun is None:
            if not any(a.head.dep_ in _COMPLEMENTS or _is_stranded(a.head) for a in arguments):
                filled = [Argument(noun, required=True), *arguments]
                yield Clause("relative", subject, list(words), filled, _cut_at(relative))
        elif not any(_is_stranded(argument.head) for argument in arguments):
            filled = _with_relative_pronoun(arguments, pronoun, noun)
            yield Clause(
                "relative", subject, list(words), filled, _cut_at(relative), {pronoun.i: noun}
            )


def _locations(verb: Token) -> list[Token]:
    """`Mora is a city in Minnesota` also says that Mora is in Minnesota."""
    nouns = [noun for noun in children(verb, "attr") if noun.lemma_.lower() in lexicon.PLACE_NOUNS]
    if verb.lemma_ != "be" or children(verb, "neg", "expl") or not nouns:
        return []
    return [
        word
        for word in nouns[0].subtree
        if word.dep_ == "prep"
        and word.lower_ in lexicon.LOCATIVE_PREPOSITIONS
        and any(inner.ent_type_ in lexicon.PLACES for inner in word.subtree)
        and not any(_is_verb(above) for above in word.ancestors if verb.is_ancestor(above))
    ]


def _with_relative_pronoun(
    arguments: list[Argument], pronoun: Token, noun: Token
) -> list[Argument]:
    """The phrase that a relative clause is about is never optional."""
    filled = []
    for argument in arguments:
        if argument.head == pronoun and pronoun.tag_ == "WRB":
            if pronoun.lower_ == "where" or noun.ent_type_ in lexicon.TIMES:
                filled.append(Argument(pronoun, required=False, glue="in"))
        elif argument.head.is_ancestor(pronoun):
            filled.append(Argument(argument.head, required=True))
        else:
            filled.append(argument)
    return filled


def _participial_clauses(
    chain: list[Token], top: Token, words: list[Token], past: bool
) -> Iterator[Clause]:
    verb, anchor = chain[0], first_conjunct(top)
    if own := children(top, *_SUBJECTS):
        with_phrase = anchor.dep_ == "pcomp" and anchor.head.lower_ == "with"
        subjects = own if with_phrase or anchor.dep_ == "advcl" else []
    elif anchor.dep_ == "acl":
        subjects = _names_for(anchor.head)
    elif anchor.dep_ == "advcl":
        subjects = children(_subject_holder(anchor.head), "nsubj", "nsubjpass")
    else:
        return
    arguments = _arguments(chain, top)
    passive = verb.tag_ == "VBN"
    # A participle tells of an event when a name or a date goes with it, or the sentence is past.
    event = verb.sent.root.tag_ in ("VBD", "VBN") or any(word.ent_type_ for word in verb.subtree)
    past = past or passive and event and verb.lemma_ not in lexicon.STATIVE_VERBS
    for subject in subjects:
        if arguments and not _is_open_pronoun(subject):
            kept = [word for word in words if word.lower_ != "being"]
            predicate: list[Piece] = [be(subject, past), *kept]
            kind = "participle" if passive or not kept else "gerund"
            yield Clause(kind, subject, predicate, arguments, _cut_at(anchor))


def _cut_at(modifier: Token) -> set[int]:
    """The modifier, and the items listed after it, which it is not about."""
    listed = children(modifier.head, "cc", "conj") if modifier.dep_ != "advcl" else []
    return {modifier.i, *(word.i for word in listed if word.i > modifier.i)}


def _names_for(noun: Token) -> list[Token]:
    """The noun, and the one that it renames: `Oslo` for `a city` in `Oslo is a city founded...`."""
    if noun.pos_ in ("PRON", "DET") or any(word.lower_ == "no" for word in children(noun, "det")):
        return []
    if noun.dep_ == "appos":
        return [noun.head, noun]
    if noun.dep_ == "attr" and not children(noun.head, "neg", "expl"):
        subjects = children(_subject_holder(noun.head), "nsubj")
        named = [word for word in subjects if not _is_open_pronoun(word) and word.tag_ != "DT"]
        return [*named, noun]
    return [noun]


def _is_verb(token: Token) -> bool:
    modifier = token.dep_ in ("aux", "auxpass", "amod", "compound", "prep")
    return token.tag_.startswith("VB") and not modifier


def _is_open_pronoun(token: Token) -> bool:
    return token.tag_ in ("WDT", "WP", "WP$", "WRB")


def _is_stranded(token: Token) -> bool:
    return token.dep_ in ("prep", "agent") and not token.n_rights


def _shares_subject(verb: Token) -> bool:
    # In a list of verbs without `and`, the parser often mislabels the later ones.
    listed = verb.dep_ in ("dep", "advcl") and verb.tag_ in _FINITE and not children(verb, "mark")
    coordinated = verb.dep_ == "conj" or listed and verb.i > verb.head.i
    return coordinated and _is_verb(verb.head) and not children(verb, *_SUBJECTS)


def _subject_holder(verb: Token) -> Token:
    """The verb itself, or the earlier conjunct whose subject it shares."""
    while _shares_subject(verb):
        verb = verb.head
    return verb


def _extends_predicate(verb: Token) -> bool:
    """True of `use` in `began to use`, where nothing but adverbs parts the two verbs."""
    if verb.dep_ != "xcomp" or not _is_verb(verb) or not _is_verb(verb.head):
        return False
    between = verb.doc[verb.head.i + 1 : verb.i]
    light = all(word.dep_ in ("aux", "auxpass", "neg", "prt", "advmod") for word in between)
    return verb.i > verb.head.i and light and verb.head.lemma_ not in ("be", "include", "involve")


def _verb_chain(verb: Token) -> list[Token]:
    holder = _subject_holder(verb)
    return [*_verb_chain(holder.head), verb] if _extends_predicate(holder) else [verb]


def _verb_group(verb: Token) -> list[Token]:
    """The verb with its auxiliaries, particle, negation and hedges, shared ones included."""
    group = [verb, *children(verb, "aux", "auxpass", "neg", "prt")]
    for adverb in children(verb, "advmod", "preconj"):
        # `not always` and `not necessarily` deny less than `not` does.
        if adverb.lower_ in lexicon.HEDGES or adverb.i and adverb.nbor(-1).dep_ == "neg":
            group += adverb.subtree
    if _shares_subject(verb) and verb.tag_ not in _FINITE and not children(verb, "aux"):
        contrast = any(word.lower_ == "but" for word in children(verb.head, "cc"))
        shared = [w for w in _verb_group(verb.head) if w.dep_ in ("aux", "auxpass", "neg")]
        if children(verb, "auxpass") or verb.tag_ != "VBN":
            shared = [word for word in shared if word.dep_ != "auxpass"]
        if verb.head.lemma_ == "be" and verb.tag_ != "VB":
            shared.append(verb.head)
        if not any(word.tag_ in _FINITE for word in group):
            group += [word for word in shared if not (contrast and word.dep_ == "neg")]
    return group


def _is_claimed(verb: Token) -> bool:
    """False in a condition, and in what is denied, feared or hoped for."""
    verb = first_conjunct(verb) if not children(verb, "mark") else verb
    if any(word.lower_ in lexicon.CONDITIONS for word in children(verb, "mark")):
        return False
    if verb.dep_ == "ccomp" and verb.i > verb.head.i:
        return verb.head.lemma_ not in lexicon.NON_FACTIVE_VERBS and not children(verb.head, "neg")
    return True


def _finite_kind(verb: Token) -> str:
    anchor = first_conjunct(verb)
    opinion = anchor.dep_ == "ccomp" and anchor.head.lemma_ in lexicon.OPINION_VERBS
    return "opinion" if opinion or anchor.dep_ == "acl" else "finite"


def _arguments(chain: list[Token], top: Token) -> list[Argument]:
    """What follows the verb comes first, then what was fronted."""
    verb = chain[-1]
    group = {word for link in chain for word in _verb_group(link)}
    heads = [child for link in chain for child in children(link, *_COMPLEMENTS, *_ADJUNCTS)]
    if top != chain[0] and (subjects := children(top, *_SUBJECTS)):
        heads += [word for word in children(top, *_ADJUNCTS, "dobj") if word.i < subjects[0].i]
    for partner in children(verb, "conj"):
        # `designed and built the tower`: both verbs take what follows the second.
        if partner.i - verb.i <= 2 and _shares_subject(partner):
            heads += [word for word in partner.rights if word.dep_ in (*_COMPLEMENTS, *_ADJUNCTS)]
    heads = [
        head
        for head in heads
        if head not in group
        and not _extends_predicate(head)
        and not _is_spliced(head)
        and not _is_contrast(head)
        and not _shares_subject(head)
        and not (head.lower_ in lexicon.CONNECTIVES and head.dep_ == "advmod")
        and not head.is_punct
    ]
    heads.sort(key=lambda head: (head.i < verb.i and head.dep_ not in _COMPLEMENTS, head.i))
    return [Argument(head, _is_required(head, verb, heads)) for head in heads]


def _is_spliced(clause: Token) -> bool:
    """The parser hangs a clause that ends in a semicolon or comma on the next clause's verb."""
    earlier = clause.dep_ == "ccomp" and clause.i < clause.head.i
    parted = any(word.text == ";" for word in clause.doc[clause.i : clause.head.i])
    return earlier and (parted or clause.head.lemma_ not in lexicon.SPEECH_VERBS)


def _is_contrast(clause: Token) -> bool:
    """`although it rained` is a fact of its own, and adds nothing to the main clause's."""
    marked = any(word.lower_ in lexicon.CONTRASTS for word in children(clause, "mark"))
    return marked and bool(children(clause, *_SUBJECTS))


def _is_required(head: Token, verb: Token, siblings: list[Token]) -> bool:
    if head.dep_ in _COMPLEMENTS:
        return True
    if head.dep_ == "advcl":
        return any(word.lower_ in lexicon.CONDITIONS for word in children(head, "mark"))
    if head.dep_ == "npadvmod":
        return head.left_edge.i == verb.i + 1 and head.ent_type_ not in lexicon.TIMES
    if head.tag_ == "RBR":
        return any(word.lower_ == "than" for word in siblings)
    if head.dep_ != "prep" or head.i < verb.i:
        return False
    objects = children(head, "pobj")
    if any(word.ent_type_ in lexicon.TIMES for word in objects):
        return False
    earlier = [word for word in siblings if verb.i < word.i < head.i and word.dep_ != "advmod"]
    if head.lower_ in ("as", "into"):
        return len(earlier) <= 1
    if verb.lemma_ == "be":
        return not earlier
    # `believed in God` and `came under fire` need their phrase; `died in Lima` does not.
    active = verb.tag_ != "VBN" or not children(verb, "auxpass") and bool(children(verb, "aux"))
    idiom = active and head.i == verb.i + 1 and not any(word.ent_type_ for word in objects)
    return idiom or not earlier and head.lower_ in lexicon.COMPLEMENT_PREPOSITIONS
