<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillway</groupId>
    <artifactId>spillway-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>

  <artifactId>spillway-benchmarks</artifactId>
  <name>Spillway benchmarks</name>
  <description>Spillway beside ActiveMQ Classic, Artemis, RabbitMQ and the bare disk, and JMH benchmarks of its parts.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <jmh.version>1.37</jmh.version>
    <!-- The profiles say what runs. Without them nothing does. -->
    <benchmark.phase>none</benchmark.phase>
    <args/>
  </properties>

  <!-- The peers come first, so that any gain from the order of the class path is theirs. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-broker</artifactId>
      <version>${classic.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-kahadb-store</artifactId>
      <version>${classic.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-jakarta-server</artifactId>
      <version>2.57.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-amqp-protocol</artifactId>
      <version>2.57.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-stomp-protocol</artifactId>
      <version>2.57.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>activemq-stomp</artifactId>
      <version>${classic.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.qpid</groupId>
      <artifactId>qpid-jms-client</artifactId>
      <exclusions>
        <!-- It uses Artemis's. -->
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
      <version>5.38.0</version>
      <exclusions>
        <!-- Its default transport needs no Netty, and Artemis keeps its own version. -->
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.spillway</groupId>
      <artifactId>spillway-jms</artifactId>
    </dependency>
    <dependency>
      <!-- Only so that spillway.jar is built first. It runs by itself, so Artemis keeps its own version of Netty. -->
      <groupId>io.spillway</groupId>
      <artifactId>spillway-server</artifactId>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>${benchmark.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <workingDirectory>${maven.multiModuleProjectDirectory}</workingDirectory>
              <commandlineArgs>-classpath %classpath ${benchmark.main} ${args}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>compare</id>
      <properties>
        <benchmark.phase>package</benchmark.phase>
        <benchmark.main>io.spillway.benchmarks.Compare</benchmark.main>
      </properties>
    </profile>
    <profile>
      <id>failover</id>
      <properties>
        <benchmark.phase>package</benchmark.phase>
        <benchmark.main>io.spillway.benchmarks.Failover</benchmark.main>
      </properties>
    </profile>
    <profile>
      <id>volumes</id>
      <properties>
        <benchmark.phase>package</benchmark.phase>
        <benchmark.main>io.spillway.benchmarks.volumes.Volumes</benchmark.main>
      </properties>
    </profile>
    <profile>
      <id>jmh</id>
      <properties>
        <benchmark.phase>package</benchmark.phase>
        <benchmark.main>org.openjdk.jmh.Main</benchmark.main>
      </properties>
      <build>
        <!-- JMH's generated code is slow to compile, so only this profile makes it, in a folder of its own. -->
        <directory>${project.basedir}/target/jmh</directory>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <annotationProcessorPaths combine.children="append">
                    <path>
                      <groupId>org.openjdk.jmh</groupId>
                      <artifactId>jmh-generator-annprocess</artifactId>
                      <version>${jmh.version}</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
