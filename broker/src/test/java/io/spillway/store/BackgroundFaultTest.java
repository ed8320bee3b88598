package io.spillway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackgroundFaultTest {
  @TempDir Path directory;

  @Test
  void aWorkerThatMeetsAnErrorIsAFaultAndGoesOnOnceItCan() {
    var health = new WorkerHealth(Platform.system().scheduler());
    var broken = new AtomicBoolean(true);
    Scheduler.Step step =
        () -> {
          if (broken.get()) {
            throw new NoClassDefFoundError("some/Library");
          }
          return Scheduler.UNTIL_WOKEN;
        };
    try (Scheduler.Worker worker = health.start("test-worker", step)) {
      worker.wake();
      await().until(() -> health.fault().isPresent());
      assertThat(health.fault().orElseThrow())
          .contains("test-worker", "NoClassDefFoundError: some/Library");

      broken.set(false);
      worker.wake();

      await().until(() -> health.fault().isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "net.jpountz., lz4-java",
    "kotlin., kotlin-stdlib",
    "org.eclipse.collections.impl., eclipse-collections",
    "org.mapdb., mapdb"
  })
  void aStoreDoesNotOpenWithoutALibraryThatItsCheckpointsNeed(String hidden, String artifact)
      throws ReflectiveOperationException {
    var opener =
        (Runnable)
            new Without(hidden)
                .loadClass(Opener.class.getName())
                .getConstructor(Path.class)
                .newInstance(directory);

    assertThatThrownBy(opener::run).hasMessageContaining(artifact);
  }

  public record Opener(Path directory) implements Runnable {
    @Override
    public void run() {
      MessageStore.open(Platform.system(), StoreOptions.offline(directory), DiskLimits.NONE)
          .close();
    }
  }

  /** Loads Spillway afresh, and does not find the classes of one package. */
  private static final class Without extends ClassLoader {
    private final String hidden;

    Without(String hidden) {
      super(BackgroundFaultTest.class.getClassLoader());
      this.hidden = hidden;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith(hidden)) {
        throw new ClassNotFoundException(name);
      }
      if (!name.startsWith("io.spillway.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : define(name);
    }

    @Override
    public URL getResource(String name) {
      return name.replace('/', '.').startsWith(hidden) ? null : super.getResource(name);
    }

    private Class<?> define(String name) throws ClassNotFoundException {
      try (var in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
