"""Model folders: finding one, and what its `config.json` says."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

from cassis_segmenter.architectures import ARCHITECTURES, CHAR_LOGISTIC, CHAR_LSTM, PRETRAINED
from cassis_segmenter.errors import ModelError, needs_extra
from cassis_segmenter.segment.characters import CharacterEncoder, SurroundingsEncoder
from cassis_segmenter.segment.crf import DECODINGS, CrfTagger
from cassis_segmenter.segment.encoding import Tagger, TextEncoder
from cassis_segmenter.segment.words import WordEncoder

FORMAT = "cassis-segment-model"
FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
ONNX_FILE = "model.onnx"
WEIGHTS_FILE = "model.safetensors"
HUB_PREFIX = "hf://"
SPELLERS = {CHAR_LSTM: CharacterEncoder, CHAR_LOGISTIC: SurroundingsEncoder}

_BUNDLED = Path(__file__).parent.parent / "models"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class StoredEncoder(TextEncoder, Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    architecture: str
    window_size: int  # in rows
    network: dict[str, Any]  # the arguments of the architecture's network
    stacked: int = 0  # how often a new network was stacked on it
    transitions: list[list[float]] | None = None  # of a CRF
    decoding: str = "viterbi"  # of a CRF

    @classmethod
    def load(cls, folder: Path) -> "ModelConfig":
        try:
            stored = json.loads((folder / CONFIG_FILE).read_bytes())
        except (OSError, ValueError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise ModelError(
                f"{folder} is not a model folder: it has no {CONFIG_FILE} of the format "
                f"{FORMAT}. Make one with `cassis-segment train`"
            )
        version, architecture = stored.get("format_version"), stored.get("architecture")
        if version != FORMAT_VERSION or architecture not in ARCHITECTURES:
            raise ModelError(
                f"{folder} holds a {architecture!r} model in format {version}, which this "
                "release does not know; upgrade cassis-segment"
            )
        size, network = stored.get("window_size"), stored.get("network")
        if not isinstance(size, int) or size < 2 or not isinstance(network, dict):
            raise ModelError(f"{folder / CONFIG_FILE} needs a window_size and a network")
        rest = {key: stored[key] for key in ("stacked", "transitions", "decoding") if key in stored}
        config = cls(architecture=architecture, window_size=size, network=network, **rest)
        if config.decoding not in DECODINGS:
            raise ModelError(f"{folder / CONFIG_FILE}: decoding must be {' or '.join(DECODINGS)}")
        return config

    def decoded(self, tagger: Tagger) -> Tagger:
        """`tagger`, which runs the network, with the model's CRF if it has one."""
        return CrfTagger(tagger, self.transitions, self.decoding) if self.transitions else tagger

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}
        (folder / CONFIG_FILE).write_text(json.dumps(stored, indent=2) + "\n")


def load_encoder(folder: Path, config: ModelConfig) -> StoredEncoder:
    if config.architecture in SPELLERS:
        return SPELLERS[config.architecture](WordEncoder.load(folder))
    if config.architecture != PRETRAINED:
        return WordEncoder.load(folder)
    with needs_extra("torch", "A model with a pretrained encoder"):
        from cassis_segmenter.segment.pieces import PieceEncoder
    return PieceEncoder.load(folder)


def find_model(model: str | Path) -> Path:
    """The folder of a bundled name, a path or a hub id.

    Only `hf://owner/name` may download. A bare `owner/name` is looked up in the local cache, since
    a mistyped path looks the same and must not cause a network call.
    """
    name = str(model)
    bundled = sorted(path.parent.name for path in _BUNDLED.glob(f"*/{CONFIG_FILE}"))
    if isinstance(model, str) and name in bundled:
        return _BUNDLED / name
    if Path(name).is_dir():
        return Path(name)
    remedy = f"give a model folder, a bundled name ({', '.join(bundled)}) or {HUB_PREFIX}OWNER/NAME"
    hub_id = name.removeprefix(HUB_PREFIX)
    if isinstance(model, str) and _HUB_ID.fullmatch(hub_id):
        download = hub_id != name
        with needs_extra("torch", f"There is no folder {name}, and reading it as a hub id"):
            from huggingface_hub import snapshot_download
        try:
            files = [ONNX_FILE + "*", WEIGHTS_FILE, "*.json"]
            return Path(
                snapshot_download(hub_id, allow_patterns=files, local_files_only=not download)
            )
        except Exception as error:
            if download:
                raise ModelError(f"cannot download {name} ({type(error).__name__})") from None
            remedy = f"it is not in the Hugging Face cache; {HUB_PREFIX}{name} downloads it"
    raise ModelError(f"there is no model {name}: {remedy}")
