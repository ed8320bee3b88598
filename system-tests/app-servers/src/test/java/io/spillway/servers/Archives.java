package io.spillway.servers;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The archives that the build has made, and the test applications that are made from them. */
final class Archives {
  static final Path SERVERS = Path.of("target", "servers").toAbsolutePath();
  private static final Path CLASSES = Path.of("target", "test-classes");

  private Archives() {}

  static void copyAdapter(Path folder) throws IOException {
    Files.copy(adapter("resource-adapter"), folder.resolve("spillway.rar"));
  }

  static Path adapter(String module) {
    String name = "spillway-" + module + "-" + System.getProperty("spillway.version") + ".rar";
    return Path.of("../../integrations", module, "target", name);
  }

  /** Writes the example application, with the classes of one more package in it. */
  static Path writeApplication(Path folder, String addedPackage) throws IOException {
    Path war = Files.createDirectories(folder).resolve("shop.war");
    Files.copy(Path.of("../../examples/message-driven-bean/target/shop.war"), war);
    addPackage(war, addedPackage);
    return war;
  }

  /** Adds a package of the tests' classes to an application, which is created if it is missing. */
  static void addPackage(Path war, String addedPackage) throws IOException {
    String path = "io/spillway/servers/" + addedPackage;
    try (var zip = FileSystems.newFileSystem(war, Map.of("create", true));
        Stream<Path> classes = Files.list(CLASSES.resolve(path))) {
      Path target = Files.createDirectories(zip.getPath("WEB-INF/classes", path));
      for (Path file : classes.toList()) {
        Files.copy(file, target.resolve(file.getFileName().toString()));
      }
    }
  }

  static String configuration(String name) throws IOException {
    return Files.readString(CLASSES.resolve(name));
  }

  static Path newFolder(String prefix) throws IOException {
    return Files.createTempDirectory(
        Files.createDirectories(Path.of("target", "runs").toAbsolutePath()), prefix + "-");
  }
}
