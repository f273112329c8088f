<?xml version="1.0" encoding="UTF-8"?>
<!-- An aggregate with the remote segmenter. Your tokenizer and the rest go after it. -->
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>false</primitive>
  <delegateAnalysisEngineSpecifiers>
    <delegateAnalysisEngine key="Sentences">
      <import location="SentenceSegmenter.xml"/>
    </delegateAnalysisEngine>
  </delegateAnalysisEngineSpecifiers>
  <analysisEngineMetaData>
    <name>Aggregate</name>
    <flowConstraints>
      <fixedFlow>
        <node>Sentences</node>
      </fixedFlow>
    </flowConstraints>
    <operationalProperties>
      <modifiesCas>true</modifiesCas>
      <multipleDeploymentAllowed>true</multipleDeploymentAllowed>
      <outputsNewCASes>false</outputsNewCASes>
    </operationalProperties>
  </analysisEngineMetaData>
</analysisEngineDescription>
