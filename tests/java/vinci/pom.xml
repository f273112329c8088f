<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the jars that the Vinci tests run against. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cassis.segmenter</groupId>
  <artifactId>test-classpath-vinci</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <uima.version>3.6.0</uima.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-adapter-vinci</artifactId>
      <version>${uima.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-cpe</artifactId>
      <version>${uima.version}</version>
    </dependency>
  </dependencies>
</project>
