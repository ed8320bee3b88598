package io.spillway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The producer and consumer as a named module, which requires Spillway and nothing else. */
@Tag("slow")
class ModulePathTest {
  /** {@code spillway-jms} and what it brings, as jars or as the build's class folders. */
  private static final Pattern RUNTIME =
      Pattern.compile(
          "(jms-provider|core|broker|store-[a-z]+).target.classes$|(spillway-(jms|core|broker|store)|jakarta.jms-api"
              + "|slf4j-api|cron-utils|mapdb|kotlin-stdlib|eclipse-collections|elsa|lz4-java)[^/\\\\]*jar$");

  @TempDir Path directory;

  @Test
  void aModuleSendsExitsAndLaterReceivesOnce() throws Exception {
    String libraries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(RUNTIME.asPredicate())
            .collect(Collectors.joining(File.pathSeparator));
    Path classes = directory.resolve("shop");
    Path descriptor =
        Files.writeString(
            directory.resolve("module-info.java"), "module shop { requires io.spillway.jms; }");
    String[] compile = {
      "-d",
      classes.toString(),
      "-p",
      libraries,
      descriptor.toString(),
      "src/main/java/io/spillway/examples/Producer.java",
      "src/main/java/io/spillway/examples/Consumer.java"
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, compile)).isZero();
    Files.copy(Path.of("src/main/resources/jndi.properties"), classes.resolve("jndi.properties"));
    String path = classes + File.pathSeparator + libraries;

    assertThat(run(path, Producer.class)).contains("Sent tea");
    assertThat(run(path, Consumer.class))
        .containsExactly("Received tea", "Received scones", "Received jam", "The queue is empty");
    assertThat(run(path, Consumer.class)).containsExactly("The queue is empty");
  }

  private List<String> run(String modulePath, Class<?> main) throws Exception {
    return Jvm.run(directory, List.of("-p", modulePath, "-m", "shop/" + main.getName()));
  }
}
