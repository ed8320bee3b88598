<?xml version="1.0" encoding="UTF-8"?>
<!--
  Copies the folder ${from} to ${to}, with Jakarta EE's names changed to those of Java EE 8.

  Renaming sources rather than classes also reaches the names inside sentences and the module
  descriptor, and lets the compiler prove that the code needs nothing that JMS 2.0 lacks.
-->
<project default="rename">
  <target name="rename">
    <!-- Else a class that has left the source would stay in the build. -->
    <delete dir="${to}"/>
    <copy todir="${to}" encoding="UTF-8" preservelastmodified="true">
      <fileset dir="${from}"/>
      <filterchain>
        <tokenfilter>
          <filetokenizer/>
          <replaceregex pattern="\bjakarta\.(jms|resource)\b" replace="javax.\1" flags="g"/>
          <replaceregex pattern="Jakarta Messaging( 3\.1)?" replace="JMS 2.0" flags="g"/>
          <replaceregex pattern="Jakarta Connectors( 2\.1)?" replace="Connector 1.7" flags="g"/>

          <!-- module-info.java. The API's jar declares no module, so its file name gives the name. -->
          <replacestring from="transitive jakarta.messaging;" to="transitive javax.jms.api;"/>

          <!-- ActivationConfig takes the other build's names for a destinationType too. -->
          <replacestring from='"^javax\\.", "jakarta."' to='"^jakarta\\.", "javax."'/>

          <!-- In JMS 2.0, no constructor of JMSException takes the linked exception. -->
          <replaceregex pattern="(\w+) =(\s+new JMSException\([^;]*),\s+null,\s+(\w+)\);"
                        replace="\1 =\2); \1.setLinkedException(\3);" flags="g"/>
          <replaceregex pattern="throw (new JMSException\([^;]*),\s+null,\s+(\w+)\);"
                        replace="{ var linked = \1); linked.setLinkedException(\2); throw linked; }" flags="g"/>

          <!-- ra.xml -->
          <replacestring from="https://jakarta.ee/xml/ns/jakartaee" to="http://xmlns.jcp.org/xml/ns/javaee"/>
          <replacestring from="connector_2_1.xsd" to="connector_1_7.xsd"/>
          <replacestring from='version="2.1" metadata-complete' to='version="1.7" metadata-complete'/>
        </tokenfilter>
      </filterchain>
    </copy>
  </target>
</project>
