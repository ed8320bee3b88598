package io.spillway.protocol.openwire;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MODULE =
      new ClassFileImporter()
          .importUrl(OpenWireProtocol.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.spillway.(**)").should().beFreeOfCycles().check(MODULE);
  }

  @Test
  void activeMqNeverReadsAClientsBytes() {
    noClasses()
        .should()
        .callMethodWhere(describe("it unmarshals, inflates or fetches", ArchitectureTest::reads))
        .because("ActiveMQ's readers allocate claimed sizes, and construct named classes")
        .check(MODULE);
  }

  private static boolean reads(JavaMethodCall call) {
    return call.getTargetOwner().getPackageName().startsWith("org.apache.activemq")
        && call.getName()
            .matches("(?i).*unmarshal.*|get(Object|Text|Body|InputStream|URL|Propert(y|ies))");
  }

  @Test
  void nothingNamesAJmsClass() {
    noClasses()
        .should()
        .accessClassesThat()
        .resideInAPackage("jakarta.jms..")
        .orShould()
        .callMethodWhere(describe("its signature does", ArchitectureTest::namesJms))
        .because("an application may put a release for javax.jms in place of ActiveMQ's jar")
        .check(MODULE);
  }

  private static boolean namesJms(JavaMethodCall call) {
    return call.getTarget().getFullName().contains("jakarta.jms.")
        || call.getTarget().getRawReturnType().getName().startsWith("jakarta.jms.");
  }
}
