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

  <artifactId>hubcap-log-miner</artifactId>
  <description>Archives the journal, and searches it or its files.</description>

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
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.53.4.0</version>
    </dependency>
    <dependency>
      <groupId>dev.hubcap</groupId>
      <artifactId>hubcap-schemas</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The whole-system tests use MemoryHistory. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
