"""Try the model on a web page that only this machine can reach."""

import argparse
import os
import time
from importlib.util import find_spec

from ..errors import InputError
from ..extractor import Extractor
from . import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    common.add_model_argument(parser)


def run(args: argparse.Namespace) -> None:
    if not find_spec("gradio"):
        raise InputError("the demo needs Gradio: in a clone, run pip install '.[demo]'")
    if args.port is not None and not 0 < args.port < 65536:
        raise InputError(f"the port must be between 1 and 65535, not {args.port}")
    # Parts of Gradio read this, and not the page's own setting.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # Gradio and spaCy are slow to import, and the other commands need not wait for them.
    from .. import demo
    from ..keywords import load_pipeline

    app = demo.build(Extractor.from_pretrained(args.model), load_pipeline())
    print(f"The demo is at {demo.serve(app, args.port)} until you press Ctrl-C.", flush=True)
    while True:
        time.sleep(3600)
