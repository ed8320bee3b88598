package io.spillway.packaging;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The jars of the javax build, as Maven resolved them for the Spring 5 example. */
final class JavaxJars {
  static final Path EXAMPLE = Path.of("../../examples/spring-5/target").toAbsolutePath();

  private JavaxJars() {}

  /** Returns the jars of a client that excludes {@code spillway-broker}. */
  static List<Path> client() throws IOException {
    return Application.jarsListedIn(EXAMPLE.resolve("runtime-classpath.txt")).stream()
        .filter(jar -> !jar.getFileName().toString().startsWith("spring-"))
        .toList();
  }

  /** Returns those and the broker's jars, which are the same for both builds. */
  static List<Path> all() throws IOException {
    List<Path> jakartaClient = Application.clientJars();
    Stream<Path> broker =
        Application.allJars().stream().filter(jar -> !jakartaClient.contains(jar));
    return Stream.concat(client().stream(), broker).toList();
  }
}
