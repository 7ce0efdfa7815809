"""The pretrained models that turn a text into a graph. spaCy, transformers and torch are imported on first use."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.files import users_path

DEFAULT_PARSER = "en_core_web_sm"
DEFAULT_ENCODER = "google-bert/bert-base-uncased"
TEXTS_PER_BATCH = 32


def missing_text_packages(parser: str) -> list[str]:
    """A sentence for each thing to install. The encoder is not among them: it is downloaded when first used."""
    problems = []
    if absent := [package for package in ("spacy", "transformers") if find_spec(package) is None]:
        problems.append(
            f"Graphs of text need {' and '.join(absent)}. "
            'In the project\'s folder, with .venv active, run `pip install -e ".[text]"`.'
        )
    if not (users_path(parser).is_dir() or (parser.isidentifier() and find_spec(parser))):
        problems.append(f"The spaCy parser '{parser}' is neither installed nor a folder. {_parser_remedy(parser)}")
    return problems


def _parser_remedy(parser: str) -> str:
    package = parser if parser.isidentifier() else DEFAULT_PARSER
    return (
        f"With .venv active, run `python -m spacy download {package}`, "
        "or set `parser` in params.yaml to the name or folder of a spaCy pipeline with a dependency parser."
    )


class Parser:
    """A spaCy pipeline that makes one dependency tree of each text, however many sentences it holds."""

    def __init__(self, name: str) -> None:
        import spacy

        self.name = name
        try:
            unused = ["tagger", "attribute_ruler", "lemmatizer", "ner"]
            self.pipeline = spacy.load(str(users_path(name)), exclude=unused)
        except Exception as error:  # spaCy has no one error type for a model that it cannot read
            raise UserError(f"Cannot load the parser '{name}' ({_summary(error)}). {_parser_remedy(name)}") from None

    def words(self, text: str) -> list[str]:
        return [token.text for token in self.pipeline.make_doc(text)]

    def heads(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, the position of each word's head, [words]. The root is its own head."""
        documents = [self.pipeline.make_doc(text) for text in texts]
        for document in documents:
            for token in document:
                token.is_sent_start = token.i == 0
        trees = []
        for document in self.pipeline.pipe(documents):
            if (roots := sum(token.head.i == token.i for token in document)) != 1:
                raise UserError(
                    f"The parser '{self.name}' made {roots} trees of the text '{document.text}', and one is needed. "
                    + _parser_remedy(DEFAULT_PARSER)
                )
            trees.append(np.array([token.head.i for token in document], np.int32))
        return trees


class Encoder:
    """A frozen transformer, on the GPU if there is one."""

    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        location = str(users_path(name))
        try:
            # Byte-level tokenizers, such as RoBERTa's, need the prefix to take a list of words. BERT's ignores it.
            self.tokenizer = AutoTokenizer.from_pretrained(location, add_prefix_space=True)
            self.model = AutoModel.from_pretrained(location, use_safetensors=True).float().eval().to(self.device)
            if self.device == "cpu" and torch.backends.mkldnn.is_available():
                _multiply_with_onednn(self.model)
            self.embed([["a", "trial"], ["run"]])  # a model that is no text encoder loads, and fails only here
        except Exception as error:  # the hub, the tokenizer and the model each have their own error types
            raise UserError(
                f"Cannot load the encoder '{name}' ({_summary(error)}). Set `encoder` in params.yaml to the Hugging "
                f"Face name or the folder of a text encoder with safetensors weights, such as {DEFAULT_ENCODER}. "
                "Without a network, copy the model from another machine and give its folder."
            ) from None

    def embed(self, texts: Sequence[list[str]]) -> list[np.ndarray]:
        """For each list of words, the mean last-layer state of each word's pieces: [words, width], float16."""
        by_length = sorted(range(len(texts)), key=lambda row: len(texts[row]))  # so that batches need little padding
        features = {}
        for start in range(0, len(texts), TEXTS_PER_BATCH):
            rows = by_length[start : start + TEXTS_PER_BATCH]
            pieces = self.tokenizer(
                [texts[row] for row in rows], is_split_into_words=True, padding=True, return_tensors="pt"
            )
            for place, (row, states) in enumerate(zip(rows, self._last_layer(pieces), strict=True)):
                features[row] = _mean_by_word(states, pieces.word_ids(place), len(texts[row]))
        return [features[row] for row in range(len(texts))]

    def _last_layer(self, pieces: Any) -> np.ndarray:
        """[texts, pieces, width]."""
        import torch

        with torch.inference_mode():
            return self.model(**pieces.to(self.device)).last_hidden_state.cpu().numpy()


def _multiply_with_onednn(model: Any) -> None:
    """Send the linear layers through oneDNN, still in float32: torch's default, MKL, is half as fast on AMD."""
    import torch

    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0].to_mkldnn())
            layer.register_forward_hook(lambda _, inputs, output: output.to_dense())


def _mean_by_word(states: np.ndarray, word_of_piece: list[int | None], words: int) -> np.ndarray:
    """[pieces, width] to [words, width]. Special pieces belong to no word, and a word without pieces gets zeros."""
    membership = np.array([[owner == word for owner in word_of_piece] for word in range(words)], np.float32)
    return (membership @ states / membership.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float16)


def _summary(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
