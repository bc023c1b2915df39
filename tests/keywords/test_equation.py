import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tag_and_correct.keywords import Operand, Term

# A star marks a keyword.
CASES = {
    "posted(assignments, for_NLP)": """What/WP/attr/1 are/VBP/ROOT/1 the/DT/det/3
        *assignments/NNS/nsubj/1 *posted/VBN/acl/3 for/IN/prep/4 *NLP/NNP/pobj/5""",
    "beverage(cola)": "is/VBZ/ROOT/0 *cola/NN/nsubj/0 a/DT/det/3 *beverage/NN/attr/0",
    "tall(Big_Ben)": """how/WRB/advmod/1 *tall/JJ/acomp/2 is/VBZ/ROOT/2 *Big/NNP/compound/4
        *Ben/NNP/nsubj/2""",
    "wrote(Austen, books)": """*books/NNS/ROOT/0 that/WDT/dobj/3 *Austen/NNP/nsubj/3
        *wrote/VBD/relcl/0""",
    "capital(of_state) & borders(state, Utah)": """*capital/NN/ROOT/0 of/IN/prep/0
        *state/NN/pobj/1 that/WDT/nsubj/4 *borders/VBZ/relcl/2 *Utah/NNP/dobj/4""",
    "lakes(in_Peru)": """*lakes/NNS/ROOT/0 that/WDT/nsubj/2 are/VBP/relcl/0 *in/IN/prep/2
        *Peru/NNP/pobj/3""",
    "inspector_salary": "*inspector/NN/compound/1 *salary/NN/ROOT/1",
    "not_border(states, Utah)": """*states/NNS/nsubj/3 do/VBP/aux/3 not/RB/neg/3
        *border/VB/ROOT/3 *Utah/NNP/dobj/3""",
    "states(not_rivers)": """*states/NNS/nsubj/3 do/VBP/aux/3 n't/RB/neg/3 have/VB/ROOT/3
        *rivers/NNS/dobj/3""",
    "towns(not_with_schools)": "*towns/NNS/ROOT/0 with/IN/prep/0 *no/DT/det/3 *schools/NNS/pobj/1",
    "hotels(in_Rome, or_in_Pisa)": """*hotels/NNS/ROOT/0 in/IN/prep/0 *Rome/NNP/pobj/1
        or/CC/cc/2 *Pisa/NNP/conj/2""",
    "flights(to_Rome, or_from_Pisa)": """*flights/NNS/ROOT/0 to/IN/prep/0 *Rome/NNP/pobj/1
        or/CC/cc/1 from/IN/conj/1 *Pisa/NNP/pobj/4""",
    "sang(actors) & danced(actors)": """*actors/NNS/nsubj/1 *sang/VBD/ROOT/1 and/CC/cc/1
        *danced/VBD/conj/1""",
    "born(poets, in_Rome) & or_died(poets)": """*poets/NNS/ROOT/0 *born/VBN/acl/0 in/IN/prep/1
        *Rome/NNP/pobj/2 or/CC/cc/1 *died/VBD/conj/1""",
    "": "who/WP/attr/1 is/VBZ/ROOT/1 it/PRP/nsubj/1",
}


@pytest.mark.parametrize(("equation", "items"), CASES.items(), ids=list(CASES))
def test_equation(parse, equation, items):
    doc = parse(items.replace("*", ""))
    for token, item in zip(doc, items.split(), strict=True):
        token._.is_keyword = item.startswith("*")
    assert doc._.query_equation == equation


def test_the_papers_equation_is_a_string_and_a_structure(table_one):
    for index in (3, 4, 6):
        table_one[index]._.is_keyword = True
    equation = copy.deepcopy(table_one._.query_equation)
    assert equation == "posted(assignments, for_NLP)"
    arguments = (Operand("assignments", (3,)), Operand("NLP", (6,), ("for",)))
    assert equation.terms == (Term(Operand("posted", (4,)), arguments),)


def test_a_tree_deeper_than_the_stack(parse):
    doc = parse("x/NN/ROOT/0 " + " ".join(f"x/NN/appos/{head}" for head in range(1200)))
    for token in doc:
        token._.is_keyword = True
    assert len(doc._.query_equation.terms) == 1200


LABELS = "nsubj dobj attr prep pobj pcomp agent conj cc relcl neg amod compound prt punct".split()
WORDS = ["in/IN", "of/IN", "or/CC", "not/RB", "is/VBZ", "run/VB", "lakes/NNS", "-/HYPH"]


@given(st.data())
def test_no_tree_loses_a_selected_noun_or_verb(parse, data):
    order = data.draw(st.permutations(range(data.draw(st.integers(1, 8)))))
    items = {}
    for index in order:
        link = f"ROOT/{index}"
        if items:
            link = "{}/{}".format(*(data.draw(st.sampled_from(x)) for x in (LABELS, list(items))))
        items[index] = f"{data.draw(st.sampled_from(WORDS))}/{link}"
    doc = parse(" ".join(items[index] for index in sorted(items)))
    for token in doc:
        token._.is_keyword = data.draw(st.booleans())
    terms = doc._.query_equation.terms
    used = {i for term in terms for x in (term.predicate, *term.arguments) for i in x.tokens}
    selected = {token.i for token in doc if token._.is_keyword}
    content = {token.i for token in doc if token.text in ("run", "lakes") and token.dep_ != "neg"}
    assert selected & content <= used <= selected
