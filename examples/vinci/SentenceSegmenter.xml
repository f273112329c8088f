<?xml version="1.0" encoding="UTF-8"?>
<!-- Start `cassis-segment vinci`, and import this in place of your sentence detector. -->
<uriSpecifier xmlns="http://uima.apache.org/resourceSpecifier">
  <resourceType>AnalysisEngine</resourceType>
  <uri>cassis.segmenter</uri>
  <protocol>Vinci</protocol>
  <!-- Milliseconds for one document. -->
  <timeout>600000</timeout>
  <parameters>
    <parameter name="VNS_HOST" value="127.0.0.1"/>
    <parameter name="VNS_PORT" value="9000"/>
  </parameters>
</uriSpecifier>
