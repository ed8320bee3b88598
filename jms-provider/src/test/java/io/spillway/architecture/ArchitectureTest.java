package io.spillway.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String TESTS =
      ArchitectureTest.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains(TESTS))
          .importPackages("io.spillway");

  /** The packages under the broker's own, from the top down. Each may use only those after it. */
  private static final List<String> BROKER_ORDER =
      List.of(
          "jmx",
          "admin",
          "advisory",
          "schedule",
          "body",
          "transaction",
          "destination",
          "queue",
          "dispatch",
          "paging",
          "flow",
          "statistics",
          "storage",
          "log",
          "audit",
          "error");

  @Test
  void arrowsPointDownOnly() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("jndi")
        .definedBy("io.spillway.jndi..")
        .layer("tools")
        .definedBy("io.spillway.tools..")
        .layer("factory")
        .definedBy("io.spillway.jms..")
        .layer("client")
        .definedBy("io.spillway.client..")
        .layer("link")
        .definedBy("io.spillway.link..")
        .layer("remote")
        .definedBy("io.spillway.remote..")
        .layer("wire")
        .definedBy("io.spillway.wire..")
        .layer("broker")
        .definedBy("io.spillway.broker..")
        .layer("store")
        .definedBy("io.spillway.store..")
        .layer("journal")
        .definedBy("io.spillway.journal..")
        .layer("index")
        .definedBy("io.spillway.index..")
        .whereLayer("jndi")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("tools")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("factory")
        .mayOnlyBeAccessedByLayers("jndi")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers("jndi", "factory")
        .whereLayer("link")
        .mayOnlyBeAccessedByLayers("factory", "client", "broker", "remote", "wire", "tools")
        .whereLayer("remote")
        .mayOnlyBeAccessedByLayers("factory")
        .whereLayer("wire")
        .mayOnlyBeAccessedByLayers("remote")
        .whereLayer("broker")
        .mayOnlyBeAccessedByLayers("factory", "tools")
        .whereLayer("store")
        .mayOnlyBeAccessedByLayers("broker", "tools")
        .whereLayer("journal")
        .mayOnlyBeAccessedByLayers("store", "tools")
        .whereLayer("index")
        .mayOnlyBeAccessedByLayers("store", "broker")
        .check(PRODUCT);
  }

  @Test
  void arrowsPointDownOnlyInsideTheBroker() {
    List<String> above = new ArrayList<>(List.of("io.spillway.broker"));
    for (String name : BROKER_ORDER) {
      String layer = "io.spillway.broker." + name + "..";
      noClasses()
          .that()
          .resideInAPackage(layer)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(PRODUCT);
      above.add(layer);
    }
    classes()
        .that()
        .resideInAPackage("io.spillway.broker..")
        .should()
        .resideInAnyPackage(above.toArray(String[]::new))
        .because("each package needs a place in the order")
        .check(PRODUCT);
  }

  @Test
  void noClassReachesIntoTheFieldsOfAnother() {
    noClasses()
        .that()
        .resideInAPackage("io.spillway.broker..")
        .should()
        .accessFieldWhere(
            describe("it is another class's, and no constant", ArchitectureTest::reachesIn))
        .check(PRODUCT);
  }

  private static boolean reachesIn(JavaFieldAccess access) {
    boolean constant =
        access
            .getTarget()
            .resolveMember()
            .map(
                field ->
                    field
                        .getModifiers()
                        .containsAll(Set.of(JavaModifier.STATIC, JavaModifier.FINAL)))
            .orElse(false);
    return !constant
        && access.getTargetOwner().getPackageName().startsWith("io.spillway")
        && !topLevel(access.getOriginOwner()).equals(topLevel(access.getTargetOwner()));
  }

  private static JavaClass topLevel(JavaClass type) {
    return type.getEnclosingClass().map(ArchitectureTest::topLevel).orElse(type);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.spillway.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheClientSideKnowsJms() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.spillway.client..", "io.spillway.jms..", "io.spillway.jndi..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jakarta.jms..")
        .check(PRODUCT);
  }

  @Test
  void theBrokerNeverDeserializes() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.spillway.client..", "io.spillway.jms..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(java.io.ObjectInputStream.class)
        .check(PRODUCT);
  }

  @Test
  void allFileAccessGoesThroughTheDisk() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.spillway.platform..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.nio\\.file\\.Files|java\\.nio\\.channels\\..*|java\\.io\\.(RandomAccessFile|File(In|Out)putStream)")
        .check(PRODUCT);
  }
}
