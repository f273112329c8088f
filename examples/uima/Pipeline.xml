<?xml version="1.0" encoding="UTF-8"?>
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>false</primitive>
  <delegateAnalysisEngineSpecifiers>
    <delegateAnalysisEngine key="Sentences">
      <import name="cassis.segmenter.RemoteSegmenter"/>
    </delegateAnalysisEngine>
  </delegateAnalysisEngineSpecifiers>
  <analysisEngineMetaData>
    <name>Pipeline</name>
    <description>An aggregate that writes a sentence type of its own.</description>
    <configurationParameters>
      <configurationParameter>
        <name>ServerUrl</name>
        <type>String</type>
        <overrides>
          <parameter>Sentences/ServerUrl</parameter>
        </overrides>
      </configurationParameter>
      <configurationParameter>
        <name>SentenceType</name>
        <type>String</type>
        <overrides>
          <parameter>Sentences/SentenceType</parameter>
        </overrides>
      </configurationParameter>
    </configurationParameters>
    <configurationParameterSettings>
      <nameValuePair>
        <name>SentenceType</name>
        <value>
          <string>org.example.Sentence</string>
        </value>
      </nameValuePair>
    </configurationParameterSettings>
    <flowConstraints>
      <fixedFlow>
        <node>Sentences</node>
      </fixedFlow>
    </flowConstraints>
  </analysisEngineMetaData>
</analysisEngineDescription>
