"""Two transformer models as features of a text. They download by name on first use.

[features]
positivity = { python = "models:positivity", setup = "sentiment_model" }
entities = { python = "models:entities", setup = "entity_model" }

With `calls = { batch = N }`, name `positivity_of_each` and `entities_of_each` instead.
"""

import functools
from collections.abc import Iterator

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ENTITIES = "dslim/bert-base-NER"
KINDS = {"PER": "person", "LOC": "location", "ORG": "organisation", "MISC": "other"}
# Texts in one pass through a model. Each is padded to the longest, so more would waste time.
GROUP = 16

# The probability of each label: one dict for the text, or one for each of its tokens.
Scores = list[dict[str, float]]


class Classifier:
    def __init__(self, name: str, head: str) -> None:
        # Imported here, so that an experiment can be checked where these are not installed.
        import torch
        import transformers

        torch.set_num_threads(1)  # so that seconds on the clock are seconds of one core
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._inference_mode = torch.inference_mode
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._tokens = functools.partial(tokenizer, truncation=True, max_length=512)
        self._model = getattr(transformers, head).from_pretrained(name).eval()
        config = self._model.config
        self._labels = [config.id2label[index] for index in range(config.num_labels)]

    def __call__(self, text: str) -> Scores:
        return next(self._together([text]))

    def each(self, texts: list[str]) -> list[Scores]:
        """Texts of like length go through the model together."""
        lengths = [len(tokens) for tokens in self._tokens(texts)["input_ids"]]
        by_length = sorted(range(len(texts)), key=lengths.__getitem__)
        found: dict[int, Scores] = {}
        for start in range(0, len(texts), GROUP):
            group = by_length[start : start + GROUP]
            found.update(zip(group, self._together([texts[i] for i in group]), strict=True))
        return [found[index] for index in range(len(texts))]

    def _together(self, texts: list[str]) -> Iterator[Scores]:
        tokens = self._tokens(texts, padding=True, return_tensors="pt")
        with self._inference_mode():
            scores = self._model(**tokens).logits.softmax(-1)
        padded = scores.reshape(len(texts), -1, len(self._labels)).tolist()
        for rows, length in zip(padded, tokens["attention_mask"].sum(-1).tolist(), strict=True):
            yield [dict(zip(self._labels, row, strict=True)) for row in rows[:length]]


def load(name: str, head: str) -> Classifier:
    classify = Classifier(name, head)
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


def _kinds(tokens: Scores) -> set[str]:
    tags = {max(token, key=token.__getitem__) for token in tokens[1:-1]}  # without [CLS] and [SEP]
    return {KINDS[tag.partition("-")[2]] for tag in tags - {"O"}}


def entities(text: str) -> set[str]:
    """The kinds of thing that the text names: person, location, organisation, other."""
    return _kinds(entity_model()(text))


def positivity_of_each(text: list[str]) -> list[float]:
    return [scores[0]["POSITIVE"] for scores in sentiment_model().each(text)]


def entities_of_each(text: list[str]) -> list[set[str]]:
    return [_kinds(tokens) for tokens in entity_model().each(text)]
