"""Both decoders through plain transformers calls."""

from transformers import AutoModel, AutoTokenizer

import tag_and_correct

model = AutoModel.from_pretrained(tag_and_correct.BUNDLED_CHECKPOINT)
tokenizer = AutoTokenizer.from_pretrained(tag_and_correct.BUNDLED_CHECKPOINT)
inputs = tokenizer(
    "When was the lighthouse built?",
    "The lighthouse, built in 1858, guards the mouth of the estuary.",
    return_tensors="pt",
)

print("draft:    ", *tokenizer.batch_decode(model.generate(**inputs, tagging_only=True)))
output = model.generate(**inputs, num_beams=4, return_dict_in_generate=True)
print("corrected:", *tokenizer.batch_decode(output.sequences))
for token, tag in zip(inputs.tokens(), output.tags[0], strict=True):
    if tag:
        print(f"  {token:12}{model.config.tag_names[tag]}")
