package io.spillway.server.migrate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads the source provider from its own jars. It shares only the JMS and logging APIs with us,
 * since our Netty or Jackson may be of other versions.
 */
final class ProviderLoader extends URLClassLoader {
  private static final List<String> SHARED = List.of("jakarta.jms.", "org.slf4j.");

  private ProviderLoader(URL[] jars) {
    super("source-provider", jars, getPlatformClassLoader());
  }

  /** Each path is a jar, or a directory with jars at any depth. */
  static ProviderLoader of(List<Path> paths) throws MigrationException {
    List<URL> jars = new ArrayList<>();
    for (Path path : paths) {
      try (Stream<Path> files = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
        List<Path> found = files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
        if (found.isEmpty()) {
          throw new MigrationException(
              "There is no jar at %s. Give the provider's client jars, or their directory."
                  .formatted(path));
        }
        for (Path jar : found) {
          jars.add(jar.toUri().toURL());
        }
      } catch (IOException | UncheckedIOException e) {
        throw new MigrationException("Cannot read the jars at " + path + ": " + e);
      }
    }
    return new ProviderLoader(jars.toArray(URL[]::new));
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return SHARED.stream().anyMatch(name::startsWith)
        ? ProviderLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }
}
