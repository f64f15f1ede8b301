"""Records what Transformers makes of a few conversations, for the tests of the imported model.

    pip install torch transformers
    python scripts/reference/llama.py > test/embedded/fixtures/llama-reference.json

An argument names another repository or folder of the Llama architecture.
"""

import json
import sys

import torch
import transformers

MODEL = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
LIKELIEST = 5

POLICY = " ".join(f"Parcels to zone {zone} arrive in {zone + 2} days." for zone in range(1, 21))
CONVERSATIONS = [
    [("user", "What is the capital of France?")],
    [("system", "You answer billing questions."), ("user", "Order #48213 cost $1,299.50.  Isn't that   too much?")],
    [("user", "Say hello."), ("assistant", "Hello!"), ("user", "\n Café, naïve, 東京, 🙂\ttabs\r\nand {{ braces }} $& \n\n")],
    [("user", "Returns take 14 days.\n\nIs a return period stated? Answer Yes or No.")],
    [("system", POLICY), ("user", "How long does a parcel to zone 3 take?")],
]

tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)

cases = []
for turns in CONVERSATIONS:
    messages = [{"role": role, "content": content} for role, content in turns]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    # tokenizer.json decides, as it does for the import. Some tokenizer classes rebuild its splitting rules.
    tokens = transformers.PreTrainedTokenizerFast(
        tokenizer_file=transformers.utils.cached_file(MODEL, "tokenizer.json")
    ).encode(prompt, add_special_tokens=False)
    with torch.no_grad():
        top = model(torch.tensor([tokens])).logits[0, -1].softmax(-1).topk(LIKELIEST)
    likeliest = [[token, round(p, 5)] for token, p in zip(top.indices.tolist(), top.values.tolist())]
    cases.append(json.dumps({"messages": messages, "tokens": tokens, "next": likeliest}, ensure_ascii=False))

about = json.dumps({"model": MODEL, "transformers": transformers.__version__, "torch": torch.__version__})
print(f'{{"recorded": {about}, "cases": [\n' + ",\n".join(cases) + "\n]}")
