package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Open Liberty as a Java EE 8 server, with the javax adapter and the application renamed to fit.
 */
final class JavaEe8Liberty extends OpenLiberty {
  private static final Path EXAMPLE =
      Path.of("../../examples/message-driven-bean/src/main/java/io/spillway/shop");

  @Override
  String configuration() throws IOException {
    return super.configuration()
        .replaceFirst(
            "(?s)<featureManager>.*</featureManager>",
            Archives.configuration("open-liberty/java-ee-8-features.xml"));
  }

  @Override
  void deploy(Path server, String addedPackage) throws IOException {
    Files.copy(Archives.adapter("resource-adapter-javax"), server.resolve("spillway.rar"));

    // Liberty takes a folder in place of an archive.
    Path classes = Files.createDirectories(server.resolve("apps/shop.war/WEB-INF/classes"));
    String classPath =
        Archives.SERVERS.resolve("javaee-api.jar")
            + File.pathSeparator
            + System.getProperty("java.class.path");
    List<String> arguments =
        new ArrayList<>(
            List.of("--release", "17", "-proc:none", "-cp", classPath, "-d", classes.toString()));
    Path renamed = Files.createDirectories(server.resolve("sources"));
    for (Path folder :
        List.of(EXAMPLE, Path.of("src/test/java/io/spillway/servers", addedPackage))) {
      try (Stream<Path> sources = Files.list(folder)) {
        for (Path source : sources.toList()) {
          String text = Files.readString(source).replace("jakarta.", "javax.");
          arguments.add(Files.writeString(renamed.resolve(source.getFileName()), text).toString());
        }
      }
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
  }
}
