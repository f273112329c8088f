"""The names of the types and views that matter here."""

CTAKES_PREFIX = "org.apache.ctakes."
DKPRO_PREFIXES = ("de.tudarmstadt.ukp.dkpro.", "org.dkpro.")

_CTAKES = "org.apache.ctakes.typesystem.type."
_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type."

NON_SENTENCE = "cassis.segmenter.type.NonSentence"
CTAKES_SENTENCE = _CTAKES + "textspan.Sentence"
CTAKES_SEGMENT = _CTAKES + "textspan.Segment"
CTAKES_TOKEN = _CTAKES + "syntax.BaseToken"
CTAKES_DOCUMENT_ID = _CTAKES + "structured.DocumentID"
DKPRO_METADATA = "de.tudarmstadt.ukp.dkpro.core.api.metadata.type.DocumentMetaData"
DKPRO_SENTENCE = _DKPRO + "Sentence"
DKPRO_DIV = _DKPRO + "Div"
DKPRO_TOKEN = _DKPRO + "Token"

WHOLE_TEXT_SEGMENT = "SIMPLE_SEGMENT"
INITIAL_VIEWS = ("_InitialView", "_DefaultTextSofaName")  # the second is from UIMA 1
CDA_VIEW = "plaintext"

# What is known without a type system.
SUPERTYPES = {_DKPRO + name: DKPRO_DIV for name in ("Document", "Heading", "Paragraph")}

# Features of stock cTAKES and DKPro types that are never references.
STOCK_PLAIN_FEATURES = frozenset(
    """id tokenNumber sentenceNumber segmentId segmentID sentenceID typeID numType numPosition
    capitalization discoveryTechnique polarity uncertainty historyOf index code oid normalizedForm
    canonicalForm partOfSpeech chunkType suggestion nodeValue
    documentID documentId documentTitle order""".split()  # noqa: SIM905
)
