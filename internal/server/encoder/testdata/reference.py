"""Writes reference.jsonl: what onnxruntime and Hugging Face's tokenizer make of some texts with all-MiniLM-L6-v2.

It also prints onnxruntime's time for the prompt of BenchmarkEncode, on one thread.

    pip install onnxruntime 'tokenizers<0.23' huggingface_hub numpy
"""
import json, pathlib, timeit

import numpy, onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

PROMPT = "why does the build fail on the main branch"
TEXTS = [
    PROMPT,
    "",
    "Déploie l'appli à Zürich, ¿vale? İstanbul STRAßE cafe\u0301 ΟΔΟΣ",
    "请帮我写发布说明。リリースノートを書いてください 릴리스 노트 작성 𠀀",
    "Напиши отчёт مرحبا नमस्ते สวัสดี",
    "fix user_id→getUser() in C++ ($5 ^ 2|3) 🚀👍🏽 “quoted” — ｆｕｌｌ ﬁle",
    "tab\there\r\nzero\u200bwidth\x00 soft\u00adhyphen\u00a0space\x0bfeed\u0085next \ufffd [MASK] x[SEP]y [cls]",
    "a" * 101 + " antidisestablishmentarianism " + "b" * 100,
    " ".join(f"Step {i} rotates the signing keys and checks the gateway." for i in range(60)),
]

tokenizer = Tokenizer.from_file(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)


def embed(text):
    ids = numpy.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = session.run(None, inputs)[0][0].mean(0)
    return ids[0][1:-1], mean / numpy.linalg.norm(mean)


with open(pathlib.Path(__file__).with_suffix(".jsonl"), "w") as out:
    for text in TEXTS:
        tokens, vector = embed(text)
        row = {"text": text, "tokens": tokens.tolist(), "vector": [round(float(v), 4) for v in vector]}
        print(json.dumps(row, separators=(",", ":")), file=out)
times = sorted(timeit.repeat(lambda: embed(PROMPT), number=1, repeat=300))
print(f"best {times[0] * 1000:.1f} ms, median {times[150] * 1000:.1f} ms")
