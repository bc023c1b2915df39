#!/usr/bin/env bash
# Trains a checkpoint like the bundled one from the public files. Run it again to resume.
#   hub_configs/base/recipe.sh DATA WORK [training options]
# DATA is laid out as docs/data.md says. PARSER may name a spaCy pipeline or its folder.
set -euo pipefail
data=$1 work=$2
shift 2
mkdir -p "$work"

derive() {
  local rows=$work/$1.jsonl
  shift
  [ -e "$rows" ] || tag-and-correct derive "$@" -o "$rows" --parser "${PARSER:-en_core_web_trf}"
}

derive squad "$data"/squad/train-v1.1.json*
derive qed "$data"/qed/train.jsonl*
derive qasrl "$data"/qasrl/{dev,test}.jsonl*
derive qamr "$data"/qamr/{dev,test}.tsv*
derive unanswerable "$data"/unanswerable/{squad,nq}-train.json*

accelerate launch -m tag_and_correct.train --preset "$(dirname "$0")" --output_dir "$work/run" \
  --train_files "$work"/{squad,qed,qasrl,qamr,unanswerable}.jsonl --repeats 10 8 1 1.5 6 \
  --teacher deepset/roberta-base-squad2 --taught_files "$work"/{squad,qamr}.jsonl \
  --calibration_files "$work"/{squad,qed}.jsonl "$@"
python -m tag_and_correct.training.export "$work/run" "$work/checkpoint"
