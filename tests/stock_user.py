"""Uses a checkpoint as someone does who has transformers and not our package. test_hub.py runs it.

python stock_user.py FOLDER REPOSITORY TEXT
"""

import json
import sys
from pathlib import Path

from datasets import Dataset
from transformers import (
    AutoModel,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)

sys.modules["msa_fmf"] = None  # importing it now fails
folder, repository, text = sys.argv[1:]
seen = {}

tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModel.from_pretrained(folder, trust_remote_code=True)
seen["module"] = type(model).__module__
seen["tags"] = model(**tokenizer(text, return_tensors="pt")).logits[0].argmax(-1).tolist()
seen["from folder"] = pipeline("aspect-extraction", model=folder, trust_remote_code=True)(text)
extract = pipeline("aspect-extraction", model=repository, trust_remote_code=True, min_score=0.5)
seen["from hub"] = extract(text)
extract.save_pretrained("copy")
stock = pipeline(
    "token-classification", model=repository, trust_remote_code=True, aggregation_strategy="simple"
)
seen["stock spans"] = [[entity["start"], entity["end"]] for entity in stock(text)]


def align(row):
    """As in the token classification tutorial of transformers."""
    pieces = tokenizer(row["tokens"], truncation=True, is_split_into_words=True)
    words = pieces.word_ids()
    pieces["labels"] = [
        -100 if word in (None, previous) else row["tags"][word]
        for previous, word in zip([None, *words], words, strict=False)
    ]
    return pieces


def accuracy(prediction):
    logits, labels = prediction
    return {"accuracy": (logits.argmax(-1) == labels)[labels != -100].mean()}


rows = [
    {"tokens": ["The", "wi-fi", "is", "loud", "."], "tags": [0, 0, 0, 1, 0]},
    {"tokens": ["We", "got", "a", "bouillabaisse", "here"], "tags": [1, 2, 0, 0, 0]},
]
dataset = Dataset.from_list(rows * 2).map(align)
trainer = Trainer(
    AutoModelForTokenClassification.from_pretrained(repository, trust_remote_code=True, num_labels=3),
    TrainingArguments(
        "run", max_steps=40, learning_rate=0.03, use_cpu=True, save_strategy="no", report_to=[]
    ),
    data_collator=DataCollatorForTokenClassification(tokenizer),
    train_dataset=dataset,
    processing_class=tokenizer,
    compute_metrics=accuracy,
)
seen["accuracy before"] = trainer.evaluate(dataset)["eval_accuracy"]
trainer.train()
seen["accuracy after"] = trainer.evaluate(dataset)["eval_accuracy"]
trainer.save_model("tuned")
trainer.model.push_to_hub("me/tuned")
tokenizer.push_to_hub("me/tuned")
for source in ("tuned", "me/tuned"):
    seen[source] = pipeline("aspect-extraction", model=source, trust_remote_code=True)("The wi-fi is loud.")
Path("seen.json").write_text(json.dumps(seen))
