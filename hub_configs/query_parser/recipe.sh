#!/usr/bin/env bash
# Trains a query parser and a keyword model like the bundled ones, into WORK/{parser,keywords}.
#   hub_configs/query_parser/recipe.sh DATA WORK
# DATA is laid out as docs/keywords.md says. TEACHER, LARGE and SMALL may name pipelines' folders.
set -euo pipefail
data=$1 work=$2 here=$(dirname "$0")
export PYTHONPATH=$here/../../benchmarks${PYTHONPATH:+:$PYTHONPATH}
mkdir -p "$work"

python "$here/corpus.py" "$data" "$work" "${TEACHER:-en_core_web_trf}"
python "$here/shrink.py" "${LARGE:-en_core_web_lg}" "$work/start"
python -m spacy train "$here/config.cfg" --code "$here/speed_up.py" --output "$work/run" \
  --paths.train "$work/train.spacy" --paths.dev "$work/held-out.spacy" --paths.start "$work/start"
python "$here/export.py" "$work/run/model-last" "$work/parser"
cp "$work/start/LICENSE" "$work/parser"  # the weights descend from that pipeline's
python "$here/train_crf.py" "$data" "$work/parser" "${SMALL:-en_core_web_sm}" "$work/keywords"
