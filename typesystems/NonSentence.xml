<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>NonSentence</name>
  <description>The one type that cassis-segment defines.</description>
  <version>1</version>
  <types>
    <typeDescription>
      <name>cassis.segmenter.type.NonSentence</name>
      <description>Text that is not made of sentences: a table, a rule, markup, a page header or footer.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
    </typeDescription>
  </types>
</typeSystemDescription>
