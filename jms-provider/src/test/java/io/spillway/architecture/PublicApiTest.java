package io.spillway.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds what the modules export to what the manual promises. It reads their sources, since most of
 * them are built after this one.
 */
class PublicApiTest {
  private static final Path ROOT = Path.of("..");
  private static final String RA_XML = "integrations/resource-adapter/src/main/rar/META-INF/ra.xml";
  private static final String BOOT_IMPORTS =
      "integrations/spring-boot-starter/src/main/resources/META-INF/spring/"
          + "org.springframework.boot.autoconfigure.AutoConfiguration.imports";
  private static final Pattern CREATED_BY_A_SERVER =
      Pattern.compile("(?<!impl)-class>(io\\.spillway[\\w.]+)<");
  private static final Pattern EXPORT_TO_ALL = Pattern.compile("exports\\s+([\\w.]+)\\s*;");
  private static final Pattern PUBLIC_TYPE =
      Pattern.compile("(?m)^public [a-z -]*(?:class|@?interface|record|enum) (\\w+)");
  private static final Pattern MODULE = Pattern.compile("<module>(.+)</module>");
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");

  @Test
  void theExportedTypesAreExactlyThoseOnTheReleasePage() throws IOException {
    Map<String, List<String>> exported = new TreeMap<>();
    for (Path module : modules()) {
      Path sources = module.resolve("src/main/java");
      Path descriptor = sources.resolve("module-info.java");
      if (Files.exists(descriptor)) {
        for (String name : matches(EXPORT_TO_ALL, Files.readString(descriptor))) {
          exported.put(name, publicTypes(sources.resolve(name.replace('.', '/'))));
        }
      }
    }
    assertThat(exported).isNotEmpty().isEqualTo(promised("| Package | Types |"));
  }

  @Test
  void theClassesThatAContainerCreatesAreExactlyThoseOnTheReleasePage() throws IOException {
    List<String> named =
        new ArrayList<>(matches(CREATED_BY_A_SERVER, Files.readString(ROOT.resolve(RA_XML))));
    named.addAll(Files.readAllLines(ROOT.resolve(BOOT_IMPORTS)));
    List<String> promised = new ArrayList<>();
    promised("| Package | Classes |")
        .forEach((name, types) -> types.forEach(type -> promised.add(name + "." + type)));
    assertThat(named).containsExactlyInAnyOrderElementsOf(promised);
  }

  private static List<Path> modules() throws IOException {
    return matches(MODULE, Files.readString(ROOT.resolve("pom.xml"))).stream()
        .map(ROOT::resolve)
        .toList();
  }

  private static Map<String, List<String>> promised(String heading) throws IOException {
    Map<String, List<String>> promised = new TreeMap<>();
    Files.readAllLines(ROOT.resolve("docs/reference/release.md")).stream()
        .dropWhile(line -> !line.startsWith(heading))
        .takeWhile(line -> line.startsWith("|"))
        .skip(2)
        .map(row -> matches(CODE, row))
        .forEach(names -> promised.put(names.get(0), names.stream().skip(1).sorted().toList()));
    return promised;
  }

  private static List<String> publicTypes(Path folder) throws IOException {
    List<String> types = new ArrayList<>();
    for (Path file : list(folder)) {
      if (file.toString().endsWith(".java")) {
        types.addAll(matches(PUBLIC_TYPE, Files.readString(file)));
      }
    }
    return types.stream().sorted().toList();
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }
}
