"""Records what Hugging Face Transformers makes of some prompts, for the tests of the T5 importer and engine.

    pip install torch transformers
    python scripts/reference/t5.py

Writes two files to test/embedded/fixtures: t5-reference.json for the real flan-t5-small, and t5-tiny-reference.json for
the made-up weights of test/support/tiny-models.ts, which cover the variants that flan-t5 lacks.
"""

import json
import zlib
from pathlib import Path

import torch
import transformers
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

REPO, REVISION = "google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"
FIXTURES = Path(__file__).resolve().parents[2] / "test" / "local" / "fixtures"

POLICY = "Returns are accepted within 14 days of delivery. Refunds take five working days."
ORDERS = " ".join(f"Order {n} left the depot on day {n % 7}." for n in range(30))
CASES = [
    ({"Text": POLICY}, {"text": "Are returns accepted within 14 days? Answer yes or no."}),
    ({"Text": POLICY}, {"text": "Do refunds take a month? Answer yes or no."}),
    ({"Premise": POLICY, "Hypothesis": "You have 30 days."}, {"text": "Does the premise entail the hypothesis?"}),
    (
        {"Reply": "I have cancelled your order."},
        {"text": "Was something done?", "yesWhen": "Yes if it reports an action.", "noWhen": "No if it only explains."},
    ),
    ({"Text": "  Zoé’s “café” costs €4.50 –\tthe ﬁrst…\r\n\r\nis   free.\n"}, {"text": "Is the first one free? "}),
    ({"Text": "Orders < $50 ship {free} 🎉🎉 today™."}, {"text": "Is shipping mentioned?"}),
    ({}, {"text": "Is the sky blue?"}),
    # Longer than the furthest distance that the position bias tells apart.
    ({"Text": ORDERS}, {"text": "Did order 3 leave the depot?"}),
]


def probability_of_yes(model, tokens, yes, no):
    start = torch.tensor([[model.config.decoder_start_token_id]])
    with torch.no_grad():
        chances = model(input_ids=torch.tensor([tokens]), decoder_input_ids=start).logits[0, 0].double().softmax(-1)
    return round((chances[yes].sum() / chances[yes + no].sum()).item(), 6)


def record_real():
    tokenizer = AutoTokenizer.from_pretrained(REPO, revision=REVISION)
    model = T5ForConditionalGeneration.from_pretrained(REPO, revision=REVISION).eval()
    vocabulary = tokenizer.get_vocab()
    yes, no = ([i for piece, i in vocabulary.items() if piece.lstrip("▁").lower() == word] for word in ("yes", "no"))
    cases = []
    for state, question in CASES:
        prompt = "\n".join([f"{label}: {text}" for label, text in state.items()] + list(question.values()))
        tokens = tokenizer(prompt).input_ids
        probability = probability_of_yes(model, tokens, yes, no)
        cases.append({"state": state, "question": question, "tokens": tokens, "probability": probability})
    return {"model": f"{REPO}@{REVISION}"}, cases


def tiny_values(name, count):
    """The same numbers as `tinyValues` in test/support/tiny-models.ts."""
    state, values = zlib.adler32(name.encode()) % 2147483646 + 1, []
    for _ in range(count):
        state = state * 48271 % 2147483647
        values.append(state / 2147483647 - 0.5)
    return torch.tensor(values) * 0.6 + (1 if "norm" in name else 0)


def record_tiny():
    letters = "abcdefghijklmnopqrstuvwxyz:?"
    text = "the quick brown fox jumps over the lazy dog?"
    tokens = [3 if letter == " " else 8 + letters.index(letter) for letter in " " + text] + [1]
    cases = []
    for feed_forward in ("relu", "gated-gelu"):
        for tied in (True, False):
            variant = {"feed_forward_proj": feed_forward, "tie_word_embeddings": tied}
            sizes = dict(vocab_size=40, d_model=32, d_kv=16, num_heads=4, d_ff=64, num_layers=2, num_decoder_layers=3)
            distances = dict(relative_attention_num_buckets=8, relative_attention_max_distance=20)
            model = T5ForConditionalGeneration(T5Config(**sizes, **distances, **variant, decoder_start_token_id=0))
            for name, weight in model.named_parameters():
                weight.data = tiny_values(name, weight.numel()).reshape(weight.shape)
            head = tiny_values("shared.weight" if tied else "lm_head.weight", 40 * 32).reshape(40, 32)
            model.lm_head.weight = torch.nn.Parameter(head)
            probability = probability_of_yes(model.eval(), tokens, [4, 5], [6, 7])
            cases.append({"variant": variant, "text": text, "probability": probability})
    return {}, cases


for file, record in (("t5-reference.json", record_real), ("t5-tiny-reference.json", record_tiny)):
    about, cases = record()
    about |= {"transformers": transformers.__version__, "torch": torch.__version__}
    lines = ",\n".join(json.dumps(case, ensure_ascii=False, separators=(",", ":")) for case in cases)
    (FIXTURES / file).write_text(f'{{"recordedFrom":{json.dumps(about)},"cases":[\n{lines}\n]}}\n', encoding="utf-8")
