<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.spillway</groupId>
    <artifactId>spillway-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>

  <artifactId>spillway-tck-runner</artifactId>
  <name>Spillway TCK runner</name>
  <description>Runs Spillway's conformance suite, and TCK classes that the user supplies.</description>

  <properties>
    <!-- Folders or jars of TCK classes, separated as in a class path. -->
    <tck.classes/>
    <!-- Runs only the tests whose class#method contains this text. -->
    <tck.only/>
    <!-- How the TCK reaches its brokers: vm, tcp, failover, cluster, openwire with ActiveMQ Classic's client, or amqp with Qpid JMS. -->
    <tck.transport>vm</tck.transport>
    <tck.lanes>16</tck.lanes>
    <skipTests>false</skipTests>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <!-- Qpid JMS would bring an older Netty than the server needs. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>${netty.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.spillway</groupId>
      <artifactId>spillway-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.qpid</groupId>
      <artifactId>qpid-jms-client</artifactId>
    </dependency>
    <!-- The harness of the TCK's JUnit form. Its messaging part needs none of its dependencies. -->
    <dependency>
      <groupId>jakarta.tck</groupId>
      <artifactId>common</artifactId>
      <version>11.1.0</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>over-tcp</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/conformance/*Test</include>
              </includes>
              <skip>${test.skipSlow}</skip>
              <reportNameSuffix>tcp</reportNameSuffix>
              <systemPropertyVariables>
                <tck.transport>tcp</tck.transport>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>tck</id>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <executable>${java.home}/bin/java</executable>
              <workingDirectory>${session.executionRootDirectory}</workingDirectory>
              <!-- For the logger. -->
              <classpathScope>test</classpathScope>
              <arguments>
                <argument>-Xmx1g</argument>
                <argument>-Dtck.classes=${tck.classes}</argument>
                <argument>-Dtck.only=${tck.only}</argument>
                <argument>-Dtck.transport=${tck.transport}</argument>
                <argument>-Dtck.lanes=${tck.lanes}</argument>
                <argument>-Dtck.output=${project.build.directory}/tck</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>io.spillway.tck.TckRunner</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>slow</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>over-failover</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>**/conformance/*Test</include>
                  </includes>
                  <reportNameSuffix>failover</reportNameSuffix>
                  <systemPropertyVariables>
                    <tck.transport>failover</tck.transport>
                  </systemPropertyVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
