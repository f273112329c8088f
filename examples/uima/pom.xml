<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars that the example runs on. -Duima.version=2.10.2 works too. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cassis.segmenter</groupId>
  <artifactId>uima-example</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <uima.version>3.6.0</uima.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-core</artifactId>
      <version>${uima.version}</version>
    </dependency>
  </dependencies>
</project>
