"""Two transformer models as features of a text. They download by name on first use.

[features]
positivity = { python = "models:positivity", setup = "sentiment_model" }
entities = { python = "models:entities", setup = "entity_model" }
"""

import functools
from collections.abc import Callable

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ENTITIES = "dslim/bert-base-NER"
KINDS = {"PER": "person", "LOC": "location", "ORG": "organisation", "MISC": "other"}

# The probability of each label: one dict for the text, or one for each of its tokens.
Classifier = Callable[[str], list[dict[str, float]]]


def load(name: str, head: str) -> Classifier:
    # Imported here, so that an experiment can be checked where these are not installed.
    import torch
    import transformers

    torch.set_num_threads(1)  # so that seconds on the clock are seconds of one core
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = getattr(transformers, head).from_pretrained(name).eval()
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def classify(text: str) -> list[dict[str, float]]:
        tokens = tokenizer(text, truncation=True, max_length=512, return_tensors="pt")
        with torch.inference_mode():
            rows = model(**tokens).logits.softmax(-1).reshape(-1, len(labels)).tolist()
        return [dict(zip(labels, row, strict=True)) for row in rows]

    classify("The first call is slow, so it is made before costs are measured.")
    return classify


@functools.cache
def sentiment_model() -> Classifier:
    return load(SENTIMENT, "AutoModelForSequenceClassification")


@functools.cache
def entity_model() -> Classifier:
    return load(ENTITIES, "AutoModelForTokenClassification")


def positivity(text: str) -> float:
    """The probability that the text is positive rather than negative."""
    return sentiment_model()(text)[0]["POSITIVE"]


def is_positive(text: str) -> bool:
    return positivity(text) > 0.5


def entities(text: str) -> set[str]:
    """The kinds of thing that the text names: person, location, organisation, other."""
    tokens = entity_model()(text)[1:-1]  # without [CLS] and [SEP]
    tags = {max(token, key=token.__getitem__) for token in tokens}
    return {KINDS[tag.partition("-")[2]] for tag in tags - {"O"}}
