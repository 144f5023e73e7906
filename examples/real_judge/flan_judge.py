"""A judge on the CPU: a FLAN-T5 model says yes or no in one forward pass."""

import functools

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


@functools.cache
def load(name):
    return AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)


@torch.inference_mode()
def score(item):
    tokenizer, model = load(item["model"])
    inputs = tokenizer(item["prompt"], return_tensors="pt")
    start = torch.tensor([[model.config.decoder_start_token_id]])
    logits = model(**inputs, decoder_input_ids=start).logits[0, 0]
    yes, no = (logits[tokenizer(word).input_ids[0]] for word in ("yes", "no"))
    return {
        "score": "yes" if yes > no else "no",
        "served_model": item["model"],
        "input_tokens": inputs.input_ids.shape[1],
        "output_tokens": 1,
    }
