"""What to answer to each of the commands that UIMA's Vinci client sends."""

import time
from collections.abc import Callable, Iterable

from cassis_segmenter.document import Segmentation
from cassis_segmenter.errors import InputError
from cassis_segmenter.remote.vinci.frames import Node
from cassis_segmenter.remote.vinci.trees import FrameDocument, to_node, to_tree
from cassis_segmenter.uima import xml
from cassis_segmenter.uima.annotator import Job, profiles_for
from cassis_segmenter.uima.hierarchy import Hierarchy
from cassis_segmenter.uima.options import Options
from cassis_segmenter.uima.typesystem import Descriptor, written_types
from cassis_segmenter.uima.xcas import XcasFile

Address = tuple[str, int]

_RESULTS = {"IsStateless": "true", "IsReadOnly": "false", "GetSupportedXCasVersions": "2"}
_PROPERTIES = {
    "modifiesCas": "true",
    "multipleDeploymentAllowed": "true",
    "outputsNewCASes": "false",
}


def _frame(*children: Node) -> Node:
    return Node("vinci:FRAME", children=list(children))


def _group(name: str, values: dict[str, str]) -> Node:
    return Node(name, children=[Node(*pair) for pair in values.items()])


def error_frame(cause: str) -> Node:
    """The client throws this as an exception."""
    return _frame(Node("vinci:ERROR", f"cassis-segment: {cause}"))


class Service:
    """Holds no state of a request, so that threads may share it."""

    def __init__(
        self,
        segment: Callable[[list[str]], Iterable[Segmentation]],
        options: Options,
        hierarchy: Hierarchy,
    ) -> None:
        self._segment, self._options, self._hierarchy = segment, options, hierarchy
        self._metadata = _metadata(options)

    def reply_to(self, request: Node, address: Address) -> Node | None:
        """None if the client waits for no reply. `address` is where it can reach this service."""
        command = request.child("vinci:COMMAND")
        match command.text if command else None:
            case "resolve":  # we stand in for the name server too, under any name
                place = {"HOST": address[0], "PORT": str(address[1]), "INSTANCE": "0"}
                return _frame(Node("LEVEL", "0"), _group("SERVER", place))
            case "GetMeta":
                return _frame(self._metadata)
            case "Annotate" | "ProcessCas":
                return _frame(self._annotate(request))
            case "BatchProcessComplete":
                return None
            case "CollectionProcessComplete":
                return _frame()
            case str(question) if question in _RESULTS:
                return _frame(Node("Result", _RESULTS[question]))
        raise InputError("the frame has no command that this service knows")

    def _annotate(self, request: Node) -> Node:
        started = time.monotonic()
        data = request.child("DATA")
        keys = data and data.child("KEYS")
        if keys is None:
            raise InputError("the frame holds no XCAS; the descriptor's protocol must be Vinci")
        root = to_tree(keys)
        job = Job(XcasFile(FrameDocument(root), self._hierarchy), self._options)
        job.apply(self._segment(job.texts))
        milliseconds = round(1000 * (time.monotonic() - started))
        return Node("DATA", children=[Node("TAE:AnnotationTime", str(milliseconds)), to_node(root)])


def _metadata(options: Options) -> Node:
    """The client adds these types to its CAS before it sends one, so `auto` needs them all."""
    profiles = {"ctakes", "dkpro"} if options.profile == "auto" else profiles_for((), options)
    names = sorted(written_types(profiles, options.sentence_type, options.non_sentences))
    outputs = Node("outputs", children=[Node("type", name) for name in names])
    parts = [
        Node("name", "cassis-segment"),
        to_node(xml.parse(Descriptor().declare(names).to_bytes())),
        Node("capabilities", children=[Node("capability", children=[outputs])]),
        _group("operationalProperties", _PROPERTIES),
    ]
    return Node("analysisEngineMetaData", children=parts)
