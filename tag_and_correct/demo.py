"""A local web page that shows each step from a question to its fact."""

from functools import partial

import gradio
from spacy.language import Language

from .errors import InputError
from .extractor import Extractor
from .render import NO_ANSWER, page

_EXAMPLES = [
    (
        "When was the lighthouse built?",
        "Tides in the bay rise by nine metres. The lighthouse, built in 1858, guards the mouth of "
        "the estuary. Its last keeper left in 1974.",
    ),
    (
        "orsk mill owner",
        "Orsk Mill makes paper for banknotes. It is owned by the Reyes family of Lima.",
    ),
    ("Who painted the chapel?", "The Lune rises in Cumbria and reaches the sea at Plover Scar."),
]
_STYLE = """<style>
.tac mark.keyword { background: #f59e0b33; border-bottom: 2px solid #f59e0b; }
.steps h3 { margin: .8em 0 0; }
</style>"""


def explain(extractor: Extractor, nlp: Language, question: str, passage: str) -> str:
    """The steps, as HTML."""
    try:
        facts = extractor.extract(question, passage)
        query = nlp(question)
    except InputError as error:
        return page.error_html(f"This cannot be answered: {error}.")
    words = (
        page.mark(page.escape(token.text), "keyword" if token._.is_keyword else None)
        + token.whitespace_
        for token in query
    )
    steps = {
        "Keywords": page.block("".join(words)),
        "Query equation": page.block(f"<code>{page.escape(str(query._.query_equation))}</code>"),
    }
    if facts:
        drafts = extractor.extract(question, passage, tagging_only=True, threshold=0)
        steps["Tagger’s draft"] = page.block("".join(map(page.tuple_html, drafts)) or NO_ANSWER)
    steps["Corrected tuple"] = page.facts_html(facts) + page.LEGEND * bool(facts)
    return "".join(f"<h3>{title}</h3>{content}" for title, content in steps.items())


def build(extractor: Extractor, nlp: Language) -> gradio.Blocks:
    with gradio.Blocks(title="tag-and-correct", analytics_enabled=False) as app:
        gradio.Markdown("# tag-and-correct\nThe one fact in a passage that answers a question.")
        with gradio.Row():
            with gradio.Column():
                question = gradio.Textbox(_EXAMPLES[0][0], label="Question", max_lines=1)
                passage = gradio.Textbox(_EXAMPLES[0][1], label="Passage", lines=5)
                button = gradio.Button("Find the fact", variant="primary")
                labels = [asked for asked, _ in _EXAMPLES]
                gradio.Examples(
                    list(map(list, _EXAMPLES)), [question, passage], example_labels=labels
                )
            with gradio.Column():
                result = gradio.HTML(elem_id="result", elem_classes="steps")
        gradio.on(
            [button.click, question.submit, app.load],
            partial(explain, extractor, nlp),
            [question, passage],
            result,
            api_name="explain",
        )
    return app


def serve(app: gradio.Blocks, port: int | None = None) -> str:
    """Start the server in the background, for this machine alone, and return its address."""
    # Each of these would otherwise follow one of Gradio's environment variables.
    _, address, _ = app.launch(
        server_name="127.0.0.1",
        server_port=port,
        share=False,
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
        max_file_size=1,  # the page takes no uploads
        footer_links=[],
        head=page.STYLE + _STYLE,
        prevent_thread_lock=True,
        quiet=True,
    )
    return address
