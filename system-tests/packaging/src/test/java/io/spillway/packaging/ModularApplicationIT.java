package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.packaging.application.EmbeddedClient;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A module reaches the broker, the admin API and the store tools through one {@code requires}. */
class ModularApplicationIT {
  private static final String SUCCESS = "Depth 1, sound true";
  private static final Configuration BOOT = ModuleLayer.boot().configuration();

  @TempDir Path folder;
  private Application application;
  private ModuleFinder modules;

  @BeforeEach
  void compile() throws IOException {
    application = Application.compile(EmbeddedClient.class, folder, Application.allJars());
    modules = ModuleFinder.of(application.classesAnd(Application.allJars()).toArray(Path[]::new));
  }

  @Test
  void itRunsOnTheModulePathWithNoFurtherOption() throws Exception {
    assertThat(application.runOnModulePath(Application.allJars())).containsExactly(SUCCESS);
  }

  @Test
  void itRunsInALayerThatBindsServices() throws Exception {
    Set<String> roots = Set.of(Application.MODULE);

    assertThat(runIn(BOOT.resolveAndBind(modules, ModuleFinder.of(), roots))).isEqualTo(SUCCESS);
  }

  @Test
  void itRunsInALayerThatBindsNoServicesButNamesTheBroker() throws Exception {
    Set<String> roots = Set.of(Application.MODULE, "io.spillway.broker");

    assertThat(runIn(BOOT.resolve(modules, ModuleFinder.of(), roots))).isEqualTo(SUCCESS);
  }

  @Test
  void aLayerThatLeavesTheBrokerOutIsToldWhatIsMissing() {
    Set<String> roots = Set.of(Application.MODULE);

    assertThatThrownBy(() -> runIn(BOOT.resolve(modules, ModuleFinder.of(), roots)))
        .cause()
        .hasMessageContaining("io.spillway:spillway-broker");
  }

  /** The layer's parent is the platform's loader, which cannot see this test's copy of Spillway. */
  private Object runIn(Configuration configuration) throws ReflectiveOperationException {
    return ModuleLayer.boot()
        .defineModulesWithOneLoader(configuration, ClassLoader.getPlatformClassLoader())
        .findLoader(Application.MODULE)
        .loadClass(EmbeddedClient.class.getName())
        .getMethod("run", Path.class)
        .invoke(null, folder.resolve("data"));
  }
}
