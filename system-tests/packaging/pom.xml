<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillway</groupId>
    <artifactId>spillway-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>spillway-packaging-tests</artifactId>
  <name>Spillway packaging tests</name>
  <description>Runs applications on the built jars, for jakarta.jms and javax.jms, with and without the broker, with -Pslow.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.spillway</groupId>
      <artifactId>spillway-jms</artifactId>
      <exclusions>
        <exclusion>
          <groupId>io.spillway</groupId>
          <artifactId>spillway-broker</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- This scope keeps the broker out of the client's jars, and in the full set. -->
      <groupId>io.spillway</groupId>
      <artifactId>spillway-broker</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <!-- Here to be built first. The tests take the runnable jar from its target folder. -->
      <groupId>io.spillway</groupId>
      <artifactId>spillway-server</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <!-- These are here to be built first. The tests run the two examples on their own jars. -->
      <dependencies>
        <dependency>
          <groupId>io.spillway</groupId>
          <artifactId>spillway-example-spring-5</artifactId>
          <version>${project.version}</version>
          <scope>test</scope>
          <type>pom</type>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>io.spillway</groupId>
          <artifactId>spillway-example-spring-boot</artifactId>
          <version>${project.version}</version>
          <scope>test</scope>
          <type>pom</type>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>client-jars</id>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputFile>${project.build.directory}/client-jars.txt</outputFile>
                </configuration>
              </execution>
              <execution>
                <id>all-jars</id>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <includeScope>compile</includeScope>
                  <excludeGroupIds>org.jspecify</excludeGroupIds>
                  <outputFile>${project.build.directory}/all-jars.txt</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
