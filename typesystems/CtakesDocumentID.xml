<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>CtakesDocumentID</name>
  <description>The cTAKES type that names a CAS which cassis-segment makes from plain text.</description>
  <version>1</version>
  <types>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.structured.DocumentID</name>
      <description>Which document this is.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription>
          <name>documentID</name>
          <description>The note's file name.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
  </types>
</typeSystemDescription>
