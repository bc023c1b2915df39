"""The closed lists of words that the clause rules need."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Without one of these adverbs, a statement claims something else.
HEDGES = _words(
    """not never no rarely seldom hardly scarcely barely almost nearly allegedly reportedly
    supposedly reputedly probably possibly perhaps likely apparently falsely wrongly mistakenly
    incorrectly erroneously unsuccessfully longer neither nor sometimes occasionally formerly
    partly partially first last only originally previously"""
)
CONNECTIVES = _words(
    """also however then thus therefore moreover furthermore nevertheless nonetheless meanwhile
    additionally hence so indeed instead consequently likewise similarly too yet"""
)
CONTRASTS = _words("although though while whereas whilst")
CONDITIONS = _words("if unless whether lest provided")
# What follows these verbs is not claimed to be so.
NON_FACTIVE_VERBS = _words(
    """deny doubt hope wish fear worry imagine pretend suppose assume ask wonder question expect
    predict demand propose recommend request require dispute refute reject promise warn"""
)
OPINION_VERBS = _words("believe claim argue think suggest allege feel speculate contend assert")
SPEECH_VERBS = OPINION_VERBS | _words(
    "say tell add state write note report explain announce declare comment remark recall ask"
)
# Their participles name a lasting state, not a past event.
STATIVE_VERBS = _words(
    """locate situate know call base use consider find compose surround headquarter refer
    associate relate connect own operate measure define term speak border follow"""
)
# Nouns that say nothing without their modifier.
LIGHT_NOUNS = _words(
    """one ones those that anyone anything everyone everything someone something people person
    thing things way fact idea belief view notion claim ability attempt right"""
)
RANKING_WORDS = _words("first second third fourth fifth last only same next main sole no")
# Prepositions that tend to complete a verb instead of placing it in time or space.
COMPLEMENT_PREPOSITIONS = _words("of to as with from for into on upon about against between")
EXAMPLE_PREPOSITIONS = _words("including like as")
PLACES = _words("GPE LOC FAC")
TIMES = _words("DATE TIME")
# With a clause after them, their `it` stands for nothing.
IMPERSONAL_VERBS = _words("be become seem appear take remain turn follow happen")
# What is called one of these in a place, is in that place.
PLACE_NOUNS = _words(
    """city town village hamlet borough suburb municipality township community settlement county
    district province region state country territory area place neighborhood neighbourhood island
    archipelago peninsula lake river bay valley desert mountain range peak volcano park reserve
    forest building tower castle palace church cathedral temple mosque museum stadium arena school
    college university hospital airport station port bridge dam hotel resort site seat capital"""
)
LOCATIVE_PREPOSITIONS = _words("in on at near within along off")
