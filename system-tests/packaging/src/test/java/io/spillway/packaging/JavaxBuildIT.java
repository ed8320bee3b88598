package io.spillway.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.packaging.application.EmbeddedClient;
import io.spillway.packaging.application.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code spillway-jms-javax}, alone and beside the build that it is generated from. */
class JavaxBuildIT {
  @TempDir Path folder;

  @Test
  void itHasEveryFileOfTheOriginalAndNoneMentionsJakarta() throws IOException {
    Map<String, String> javax = providerFilesAmong(JavaxJars.client());

    assertThat(javax.keySet()).isEqualTo(providerFilesAmong(Application.clientJars()).keySet());
    assertThat(javax.keySet())
        .filteredOn(name -> javax.get(name).matches("(?is).*jakarta.*"))
        .isEmpty();
  }

  @Test
  void itEmbedsABrokerOnTheModulePath() throws Exception {
    Application application = Application.compileForJavax(EmbeddedClient.class, folder);

    assertThat(application.runOnModulePath(JavaxJars.all())).containsExactly("Depth 1, sound true");
  }

  @Test
  void bothBuildsTakeTurnsAtOneDataDirectory() throws Exception {
    Application javax = Application.compileForJavax(Relay.class, folder.resolve("javax"));
    Application jakarta =
        Application.compile(Relay.class, folder.resolve("jakarta"), Application.allJars());

    assertThat(javax.runOnClassPath(JavaxJars.all(), "../data")).isEmpty();
    assertThat(jakarta.runOnClassPath(Application.allJars(), "../data"))
        .containsExactly("baton from JMS 2.0");
    assertThat(javax.runOnClassPath(JavaxJars.all(), "../data"))
        .containsExactly("baton from JMS 3.1");
  }

  @Test
  void bothBuildsOnOneClassPathAreRefusedInEitherOrder() throws Exception {
    Application javax = Application.compileForJavax(Relay.class, folder);
    List<Path> both = new ArrayList<>(Application.allJars());
    both.addAll(JavaxJars.client());

    List<String> output = new ArrayList<>(javax.runOnClassPath(both, "data"));
    Collections.reverse(both);
    output.addAll(javax.runOnClassPath(both, "data"));

    assertThat(output)
        .hasSize(2)
        .allMatch(line -> line.contains("Both spillway-jms and spillway-jms-javax are on the"));
    assertThat(folder.resolve("data")).doesNotExist();
  }

  /** Returns the text of each file in the provider's jar, except for Maven's own. */
  private static Map<String, String> providerFilesAmong(List<Path> jars) throws IOException {
    Path provider =
        jars.stream()
            .filter(jar -> jar.getFileName().toString().startsWith("spillway-jms-"))
            .findFirst()
            .orElseThrow();
    Map<String, String> files = new TreeMap<>();
    try (var zip = new ZipFile(provider.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.getName().startsWith("META-INF/maven/")) {
          files.put(
              entry.getName(), new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1));
        }
      }
    }
    return files;
  }
}
