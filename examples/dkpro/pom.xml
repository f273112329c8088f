<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars that the example runs on. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cassis.segmenter</groupId>
  <artifactId>dkpro-example</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <dkpro.version>2.5.0</dkpro.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.dkpro.core</groupId>
      <artifactId>dkpro-core-io-text-asl</artifactId>
      <version>${dkpro.version}</version>
    </dependency>
    <dependency>
      <groupId>org.dkpro.core</groupId>
      <artifactId>dkpro-core-io-xmi-asl</artifactId>
      <version>${dkpro.version}</version>
    </dependency>
    <dependency>
      <groupId>org.dkpro.core</groupId>
      <artifactId>dkpro-core-tokit-asl</artifactId>
      <version>${dkpro.version}</version>
    </dependency>
  </dependencies>
</project>
