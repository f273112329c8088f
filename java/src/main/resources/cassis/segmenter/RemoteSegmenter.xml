<?xml version="1.0" encoding="UTF-8"?>
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>true</primitive>
  <annotatorImplementationName>cassis.segmenter.RemoteSegmenter</annotatorImplementationName>
  <analysisEngineMetaData>
    <name>RemoteSegmenter</name>
    <description>Adds sentences and non-sentences by asking a cassis-segment server.</description>
    <version>1</version>
    <configurationParameters>
      <configurationParameter>
        <name>ServerUrl</name>
        <description>Where the server listens. The default is http://127.0.0.1:8080.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>TokenFile</name>
        <description>A file with the bearer token, in place of the variable CASSIS_SEGMENT_TOKEN.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>CertificateFile</name>
        <description>A PEM file of certificates to trust, in place of the JVM's.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>TimeoutSeconds</name>
        <description>How long to wait for one reply. The default is 120.</description>
        <type>Integer</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>RetrySeconds</name>
        <description>How long to go on trying after a document's first failure. The default is 60.</description>
        <type>Integer</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>Profile</name>
        <description>auto (the default), ctakes, dkpro or both.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>SentenceType</name>
        <description>A sentence type in place of the profile's.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>Views</name>
        <description>The views to annotate. The default is a mapped view, or else the one with the note.</description>
        <type>String</type>
        <multiValued>true</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>SegmentsToSkip</name>
        <description>The ids of cTAKES Segments that get no sentences.</description>
        <type>String</type>
        <multiValued>true</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>Tables</name>
        <description>rows (the default) also covers table rows with sentences; exclude does not.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>Existing</name>
        <description>For sentences already there: replace (the default), keep or fail.</description>
        <type>String</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
      <configurationParameter>
        <name>NonSentences</name>
        <description>Whether to write NonSentence. The default is true.</description>
        <type>Boolean</type>
        <multiValued>false</multiValued>
        <mandatory>false</mandatory>
      </configurationParameter>
    </configurationParameters>
    <typeSystemDescription>
      <imports>
        <import name="cassis.segmenter.type.NonSentence"/>
      </imports>
    </typeSystemDescription>
    <capabilities>
      <capability>
        <inputs/>
        <outputs>
          <type>cassis.segmenter.type.NonSentence</type>
        </outputs>
      </capability>
    </capabilities>
    <operationalProperties>
      <modifiesCas>true</modifiesCas>
      <multipleDeploymentAllowed>true</multipleDeploymentAllowed>
      <outputsNewCASes>false</outputsNewCASes>
    </operationalProperties>
  </analysisEngineMetaData>
</analysisEngineDescription>
