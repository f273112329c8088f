<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the jars that the PBJ tests run against: a broker, a JMS client and UIMA. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>cassis.segmenter</groupId>
  <artifactId>test-classpath-pbj</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <artemis.version>2.37.0</artemis.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>artemis-server</artifactId>
      <version>${artemis.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>artemis-stomp-protocol</artifactId>
      <version>${artemis.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>artemis-jms-client</artifactId>
      <version>${artemis.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-core</artifactId>
      <version>2.10.2</version>
    </dependency>
  </dependencies>
</project>
