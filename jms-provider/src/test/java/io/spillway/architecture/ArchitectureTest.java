package io.spillway.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.spillway");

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
