package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** One class, compiled as a module that requires {@code io.spillway.jms} and nothing else. */
record Application(Class<?> mainClass, Path folder) {
  static final String MODULE = "shop";
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  /** Returns the jars that Maven gives a client that excludes {@code spillway-broker}. */
  static List<Path> clientJars() throws IOException {
    return jarsListedIn(Path.of("target/client-jars.txt"));
  }

  /** Returns {@code spillway-jms} and all the jars that it brings. */
  static List<Path> allJars() throws IOException {
    return jarsListedIn(Path.of("target/all-jars.txt"));
  }

  static List<Path> jarsListedIn(Path file) throws IOException {
    return Stream.of(Files.readString(file).strip().split(File.pathSeparator))
        .map(Path::of)
        .toList();
  }

  static Application compile(Class<?> mainClass, Path folder, List<Path> jars) throws IOException {
    return compile(mainClass, sourceOf(mainClass), folder, jars);
  }

  /** Compiles the class with {@code javax.jms} wherever it has {@code jakarta.jms}. */
  static Application compileForJavax(Class<?> mainClass, Path folder) throws IOException {
    Path original = sourceOf(mainClass);
    Path source =
        Files.writeString(
            Files.createDirectories(folder).resolve(original.getFileName()),
            Files.readString(original).replace("jakarta.jms", "javax.jms"));
    return compile(mainClass, source, folder, JavaxJars.all());
  }

  private static Path sourceOf(Class<?> type) {
    return Path.of("src/test/java", type.getName().replace('.', '/') + ".java");
  }

  private static Application compile(Class<?> mainClass, Path source, Path folder, List<Path> jars)
      throws IOException {
    Path descriptor =
        Files.writeString(
            Files.createDirectories(folder).resolve("module-info.java"),
            "module %s { requires io.spillway.jms; exports %s; }"
                .formatted(MODULE, mainClass.getPackageName()));
    String[] arguments = {
      "-d",
      folder.resolve(MODULE).toString(),
      "--module-path",
      join(jars),
      descriptor.toString(),
      source.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();
    return new Application(mainClass, folder);
  }

  List<Path> classesAnd(List<Path> jars) {
    return Stream.concat(Stream.of(folder.resolve(MODULE)), jars.stream()).toList();
  }

  List<String> runOnClassPath(List<Path> jars, String... arguments) throws Exception {
    return run(List.of("--class-path", join(classesAnd(jars)), mainClass.getName()), arguments);
  }

  List<String> runOnModulePath(List<Path> jars, String... arguments) throws Exception {
    String main = MODULE + "/" + mainClass.getName();
    return run(List.of("--module-path", join(classesAnd(jars)), "--module", main), arguments);
  }

  private List<String> run(List<String> options, String... arguments) throws Exception {
    return runIn(folder, options, arguments);
  }

  /** Runs a JVM, which has to succeed and to exit by itself, and returns its standard output. */
  static List<String> runIn(Path folder, List<String> options, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>(List.of(JAVA));
    command.addAll(options);
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output.txt");
    Path errors = folder.resolve("errors.txt");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("exits by itself").isTrue();
      assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }

  static String join(List<Path> entries) {
    return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }
}
