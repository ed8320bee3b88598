<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>rar</id>
  <formats>
    <format>rar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/generated-sources/javax/rar</directory>
      <outputDirectory/>
      <filtered>true</filtered>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <scope>runtime</scope>
      <excludes>
        <exclude>javax.jms:javax.jms-api</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
