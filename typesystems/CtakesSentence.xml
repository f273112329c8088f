<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>CtakesSentence</name>
  <description>The cTAKES types that cassis-segment writes.</description>
  <version>1</version>
  <types>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textspan.Sentence</name>
      <description>A sentence, a complete fragment or a table row.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>sentenceNumber</name>
          <description>Counts from 0 through the view.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>segmentId</name>
          <description>The id of the Segment that holds it.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textspan.Segment</name>
      <description>A section of a note.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>id</name>
          <description>Identifies the kind of section.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>preferredText</name>
          <description>The standard name of the section.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>tagText</name>
          <description>Its heading in the note.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
  </types>
</typeSystemDescription>
