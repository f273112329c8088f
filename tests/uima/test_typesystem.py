import cassis
import pytest
from cas_tools import EXAMPLES

from cassis_segmenter.uima import names


def descriptor(*types, imports=""):
    return (
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">'
        f"<imports>{imports}</imports><types>{''.join(types)}</types></typeSystemDescription>"
    )


def described(name, supertype="uima.tcas.Annotation", more=""):
    return (
        f"<typeDescription><name>{name}</name><supertypeName>{supertype}</supertypeName>{more}"
        "</typeDescription>"
    )


def type_names(printed):
    return {each.name for each in cassis.load_typesystem(printed).get_types()}


def test_printing(cli):
    written = {
        names.NON_SENTENCE,
        names.CTAKES_SENTENCE,
        names.CTAKES_SEGMENT,
        names.DKPRO_SENTENCE,
    }
    assert type_names(cli("typesystem").out) >= written
    assert type_names(cli("typesystem", "--profile", "dkpro").out) & written == {
        names.NON_SENTENCE,
        names.DKPRO_SENTENCE,
    }
    custom = type_names(cli("typesystem", "--sentence-type", "a.B", "--no-non-sentences").out)
    assert "a.B" in custom
    assert not custom & written


def test_merging_is_idempotent_and_follows_the_files_profile(cli, tmp_path):
    once = tmp_path / "once.xml"
    assert cli("typesystem", EXAMPLES / "dkpro/TypeSystem.xml", "-o", once).code == 0
    assert cli("typesystem", once).out == once.read_text()
    assert type_names(once) >= {names.DKPRO_DIV, names.DKPRO_SENTENCE, names.NON_SENTENCE}
    assert names.CTAKES_SENTENCE not in type_names(once)


def test_merging_keeps_allowed_values_and_imports(cli, tmp_path):
    values = "<allowedValues><value><string>left</string></value></allowedValues>"
    (tmp_path / "part.xml").write_text(descriptor(described("a.Side", "uima.cas.String", values)))
    imports = '<import location="part.xml"/><import location="all.xml"/><import name="b.Types"/>'
    (tmp_path / "all.xml").write_text(descriptor(imports=imports))
    merged = cli("typesystem", tmp_path / "all.xml").out
    assert "<string>left</string>" in merged
    assert '<import name="b.Types"/>' in merged
    assert "location" not in merged


def test_a_conflict_is_named(cli, tmp_path):
    feature = "<name>sentenceNumber</name><rangeTypeName>uima.cas.String</rangeTypeName>"
    more = f"<features><featureDescription>{feature}</featureDescription></features>"
    (tmp_path / "a.xml").write_text(descriptor(described(names.CTAKES_SENTENCE, more=more)))
    ran = cli("typesystem", tmp_path / "a.xml")
    assert ran.code == 1
    assert "sentenceNumber is both" in ran.err


@pytest.mark.parametrize("name", ["ctakes/TypeSystem.xml", "inception/obama/TypeSystem.xml"])
def test_real_type_systems_gain_only_non_sentence(cli, data, name):
    source = data / "cas" / name
    assert type_names(cli("typesystem", source).out) - type_names(source) == {names.NON_SENTENCE}
