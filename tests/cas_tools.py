"""Building XMI for tests, and reading it back without the code under test."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

from lxml import etree

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples" / "notes"
XMI_ID = "{http://www.omg.org/XMI}id"
NAMESPACES = {
    "xmi": "http://www.omg.org/XMI",
    "cas": "http:///uima/cas.ecore",
    "textspan": "http:///org/apache/ctakes/typesystem/type/textspan.ecore",
    "syntax": "http:///org/apache/ctakes/typesystem/type/syntax.ecore",
    "dkpro": "http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore",
    "ours": "http:///cassis/segmenter/type.ecore",
    "x": "http:///org/example.ecore",
}
NOTE = (
    "HPI: Pt feels 😀 today. She saw Dr. Åberg at 4 p.m. for a cough\r\nthat began last week."
    "\r\n\r\nLABS:\r\nNa    K     Cl    BUN\r\n139   4.1   101   18\r\n140   3.9   99    21"
    "\r\n\r\nPlan: Rest <5 days & drink 🥛. Call if worse."
)


def xmi(text, *structures, extra=""):
    """`structures` are indexed, with the ids 10, 11, …; `extra` is XML put in as it is."""
    body = "".join(
        f'<{each} xmi:id="{number}" sofa="1"/>' for number, each in enumerate(structures, 10)
    )
    members = " ".join(str(10 + index) for index in range(len(structures)))
    body += (
        f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString={quoteattr(text)}/>'
        f'{extra}<cas:View sofa="1" members="{members}"/>'
    )
    used = " ".join(f'xmlns:{k}="{v}"' for k, v in NAMESPACES.items() if f"{k}:" in body)
    return f'<xmi:XMI {used} xmi:version="2.0"><cas:NULL xmi:id="0"/>{body}</xmi:XMI>'.encode()


def indexed(data, name):
    """The indexed elements of a type such as "textspan:Sentence", in text order."""
    root = etree.fromstring(data)
    members = " ".join(root.xpath("cas:View/@members", namespaces=NAMESPACES)).split()
    found = [each for each in root.findall(name, NAMESPACES) if each.get(XMI_ID) in members]
    return sorted(found, key=lambda each: int(each.get("begin")))


def covered(data, name):
    """The texts of those elements, cut out by UTF-16 offsets."""
    texts = []
    for each in indexed(data, name):
        (sofa,) = each.xpath(f"../cas:Sofa[@xmi:id='{each.get('sofa')}']", namespaces=NAMESPACES)
        units = (sofa.get("sofaString") or sofa.findtext("sofaString")).encode("utf-16-le")
        texts.append(
            units[2 * int(each.get("begin")) : 2 * int(each.get("end"))].decode("utf-16-le")
        )
    return texts


def everything_else(data, original):
    """A comparable form of a CAS without its sentences, non-sentences and the added Segment."""
    before = {each.get(XMI_ID) for each in etree.fromstring(original)}
    root = etree.fromstring(data)
    names = ("textspan:Sentence", "dkpro:Sentence", "ours:NonSentence")
    written = [each for name in names for each in root.findall(name, NAMESPACES)]
    written += [
        each
        for each in root.findall("textspan:Segment[@id='SIMPLE_SEGMENT']", NAMESPACES)
        if each.get(XMI_ID) not in before
    ]
    ids = {each.get(XMI_ID) for each in written}

    def form(element):
        return element.tag, dict(element.attrib), element.text, [form(each) for each in element]

    views = root.findall("cas:View", NAMESPACES)
    members = [
        (view.get("sofa"), member)
        for view in views
        for member in view.get("members", "").split()
        if member not in ids
    ]
    skipped = {*written, *views}
    return dict(root.attrib), [form(each) for each in root if each not in skipped], members
