<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hubcap</groupId>
    <artifactId>hubcap</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>hubcap-cli</artifactId>
  <description>The hubcap command and the one-process mode.</description>

  <dependencies>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-schemas</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-databases</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-connectors</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-streams-router</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-apply-sink</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-schema-registry</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-runtime</artifactId>
    </dependency>
  </dependencies>
</project>
